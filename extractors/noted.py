"""An answer that was noted in a table: the record that stands as its evidence, and its sources."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from extractors.addresses import is_web, token_of
from extractors.api.prose import LINK, addresses_in
from extractors.normaliser import host_named, site_of
from extractors.outcomes import Engine, Outcome

_MARK = "noted_answer"
OPENING = f'{{"{_MARK}":'.encode()

# An address may hold a comma or a semicolon, but not one with a space or another address after it.
_NEXT = r"(?=\s|$|https?://|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/,;\s]|$))"
_NUMBER = r"(?:\[\d{1,3}\]|\(?\d{1,3}[.)](?=\s))"
_ENTRIES = re.compile(rf"[\n|\uff1b\u3001\uff0c]|;{_NEXT}|\s(?={_NUMBER})", re.IGNORECASE)
_COMMA = re.compile(rf",{_NEXT}", re.IGNORECASE)
_BULLET = re.compile(rf"\A(?:{_NUMBER}|[-*\u2022](?=\s))")
_WRAPPING = " \t\"'[]<>\u201c\u201d\u2018\u2019"
_NOTHING = re.compile(
    r"\W*(?:n/?a|null|nan|nil|no|false|0(?:\.0+)?|(?:none|nothing)(?: [\w ]+)?"
    r"|(?:no|0) (?:source|citation|link|url|site)s?(?: [\w ]+)?)?\W*",
    re.IGNORECASE,
)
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


def says_nothing(cell: str) -> bool:
    return len(cell) < 100 and bool(_NOTHING.fullmatch(cell))


def sources_in(cell: str) -> Iterator[NotedSource]:
    """Words that are not the title of an address stay a source, whose site is not known."""
    labels = {address: label for label, address in LINK.findall(cell)}
    for entry in _ENTRIES.split(LINK.sub(lambda link: f" {link[2]} ", cell)):
        pieces = [_BULLET.sub("", one.strip()).strip(_WRAPPING) for one in _COMMA.split(entry)]
        pieces = [one for one in pieces if not (says_nothing(one) or _OTHER_SCHEME.match(one))]
        found = list(map(_addresses, pieces))
        beside = any(
            0 < len(own) < len(one.split()) for one, own in zip(pieces, found, strict=True)
        )
        has_title = "://" in entry and (beside or (len(found) == 2 and not found[0]))
        for piece, own in zip(pieces, found, strict=True):
            for address in own or ([] if has_title else [piece]):
                yield NotedSource(address=address, title=labels.get(address))


def _addresses(piece: str) -> list[str]:
    found = []
    for word in piece.split():
        bare = word.strip(_WRAPPING + "():.")
        found += addresses_in(word)[:1] or ([bare] if token_of(bare) or host_in(bare) else [])
    # A host beside a whole address on that site is its label.
    sites = {site_of(address) for address in found if is_web(address)}
    return [one for one in found if "/" in one or site_of(f"https://{one}") not in sites]


def host_in(address: str) -> str | None:
    """That of `example.com` or `example.com/page`."""
    return host_named(address.partition("/")[0])
