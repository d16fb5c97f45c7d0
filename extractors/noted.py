"""An answer that was noted in a table: the record that stands as its evidence, and its sources."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from extractors.addresses import is_web, token_of
from extractors.api.prose import LINK, addresses_in
from extractors.normaliser import host_named
from extractors.outcomes import Engine, Outcome

_MARK = "noted_answer"
OPENING = f'{{"{_MARK}":'.encode()

# An address may hold a comma or a semicolon, but not one with a space or another address after it.
_NEXT = r"(?=\s|$|https?://|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/,;\s]|$))"
_ENTRIES = re.compile(rf"[\n|\uff1b\u3001\uff0c]|;{_NEXT}", re.IGNORECASE)
_COMMA = re.compile(rf",{_NEXT}", re.IGNORECASE)
_NUMBER = re.compile(r"\A(?:\[\d+\]|\(?\d+[.)](?=\s)|[-*\u2022](?=\s))")
_WRAPPING = " \t\"'[]<>\u201c\u201d\u2018\u2019"
_NOTHING = re.compile(r"\W*|n/?a|none|null|nan|nil|no|0|no (?:sources?|citations?|links?)", re.I)
_OTHER_SCHEME = re.compile(r"(?:mailto|tel|sms|javascript|data|file|ftp):", re.IGNORECASE)


class NotedSource(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    address: str
    site: str | None = None
    title: str | None = None


class Noted(BaseModel):
    """The cells as they were in the file. Text in `sources` may list several."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    noted_answer: int = 1
    """Which of the file's identical answers this is, so that each has evidence of its own."""
    engine: Engine
    prompt: str
    outcome: Outcome | None = None
    """None if there was an answer."""
    answer: str = ""
    sources: tuple[str | NotedSource, ...] = ()
    model: str | None = None
    labels: tuple[str, ...] = ()
    """Its draw and date, which tell it from a like answer in another file."""


def sources_in(cell: str) -> Iterator[NotedSource]:
    """Words with no address beside them stay a source, whose site is not known."""
    cell = LINK.sub(lambda link: f" {link[2]} ", cell)
    for entry in _ENTRIES.split(cell):
        pieces = [_NUMBER.sub("", one.strip()).strip(_WRAPPING) for one in _COMMA.split(entry)]
        for piece in pieces:
            if found := _addresses(piece):
                yield from (NotedSource(address=address) for address in found)
            elif not ("://" in entry or _NOTHING.fullmatch(piece) or _OTHER_SCHEME.match(piece)):
                yield NotedSource(address=piece)


def _addresses(piece: str) -> list[str]:
    words = [word.strip(_WRAPPING + "():.") if "/" not in word else word for word in piece.split()]
    hosts = [word for word in words if is_web(word) or token_of(word) or host_in(word)]
    # A host beside a whole address is its label, unless the piece holds nothing but addresses.
    if "://" in piece and len(hosts) < len(words):
        return addresses_in(piece)
    return [next(iter(addresses_in(word)), word) for word in hosts]


def host_in(address: str) -> str | None:
    """That of `example.com` or `example.com/page`."""
    return host_named(address.partition("/")[0])
