"""A paragraph cut into passages: each runs up to the chip that stands for it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from extractors.scope import Element

_CLOSING_PUNCTUATION = re.compile(r"\s*[.,;:!?)\]…。，、！？）]*")  # noqa: RUF001


@dataclass(slots=True)
class Run:
    words: list[str] = field(default_factory=list)
    pointers: list[Element] = field(default_factory=list)
    """The links and chips that are attached to it."""

    def text(self) -> str:
        return "".join(self.words)


class Runs:
    """The passages of the paragraph that is being written."""

    def __init__(self) -> None:
        self._runs = [Run()]
        self._ended = False

    def write(self, words: str) -> None:
        if self._ended:
            # A chip often stands before its sentence's full stop.
            end = len(words) - len(_CLOSING_PUNCTUATION.sub("", words, count=1))
            self._runs[-1].words.append(words[:end])
            words = words[end:]
            if words.strip():
                self.begin()
        self._runs[-1].words.append(words)

    def attach(self, pointers: Iterable[Element]) -> None:
        self._runs[-1].pointers.extend(pointers)

    def attach_to_next(self, pointers: Iterable[Element]) -> None:
        """A link's own words follow, so it belongs to no passage that a chip has ended."""
        if self._ended:
            self.begin()
        self.attach(pointers)

    def end(self) -> None:
        self._ended = bool(self._runs[-1].text().strip())

    def begin(self) -> None:
        if self._runs[-1].text().strip():
            self._runs.append(Run())
        self._ended = False

    def is_empty(self) -> bool:
        return not (self._runs[0].words or self._runs[0].pointers)

    def all(self) -> list[Run]:
        return self._runs
