"""A sentence of a claim or of a page, with what the stages compare in it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import regex

from citepanel.verification.text.figure import Figure
from citepanel.verification.text.figure_parser import figures_in, without
from citepanel.verification.text.qualifiers import Qualifier, Qualifiers, hinted, qualifiers_of
from citepanel.verification.text.words import content_words, folded, length

_UNSAID = regex.compile(r"[[\p{P}\s]--[#%]]", regex.V1)
_LABEL = regex.compile(r"([^:.!?\d]{1,60}):\s+(?=\S)")


@dataclass(frozen=True)
class Statement:
    text: str

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)

    @cached_property
    def qualifiers(self) -> list[Qualifiers]:
        """The qualifiers of each figure, in the same order."""
        return qualifiers_of(self.text, self.figures)

    @cached_property
    def hints(self) -> frozenset[Qualifier]:
        """The qualifiers that any of its words could stand for."""
        return hinted(self.text)

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stems of the content words, without the figures."""
        return frozenset(content_words(without(self.figures, self.text)))

    @cached_property
    def frame(self) -> str:
        """The wording without capitals and punctuation, with a placeholder for each figure."""
        return _UNSAID.sub("", folded(without(self.figures, self.text, "\0").replace("&", "and")))

    @cached_property
    def length(self) -> int:
        return length(self.text)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(" ".join(self.text.split()).encode(errors="replace")).hexdigest()

    @property
    def labelled(self) -> tuple[str, str]:
        """The label of a list's item, such as `Hosting:`, and the rest."""
        label = _LABEL.match(self.text)
        return (label[1], self.text[label.end() :]) if label else ("", self.text)
