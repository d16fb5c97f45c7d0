"""An answer imported from a table: the record that stands as its evidence, and its sources."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from extractors.addresses import is_source, is_web, token_of
from extractors.api.markdown import LINK, addresses_in
from extractors.imported.link_labels import as_markdown
from extractors.normaliser import host_named, site_of
from extractors.outcomes import Engine, Outcome

_FIRST_KEY = "noted_answer"
OPENING = f'{{"{_FIRST_KEY}":'.encode()

# An address may hold a comma or a semicolon, but not one with a space or another address after it.
_NEXT = r"(?=\s|$|https?://|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:[/,;\s]|$))"
_NUMBER = r"(?:\[\d{1,3}\]|\(?\d{1,3}[.)](?=\s))"
_ENTRIES = re.compile(rf"\n|\s(?={_NUMBER})")
_SEPARATOR = re.compile(rf"[|\uff1b\u3001\uff0c]|[,;]{_NEXT}", re.IGNORECASE)
_JOINING = ("and", "&", "+", "/")
_BULLET = re.compile(rf"\A(?:{_NUMBER}|[-*\u2022](?=\s))")
_WRAPPING = " \t\"'[]<>\u201c\u201d\u2018\u2019"
_NOTHING = re.compile(
    r"\W*(?:n/?a|null|nan|nil|no|false|0(?:\.0+)?|(?:none|nothing)(?: [\w ]+)?"
    r"|(?:no|0) (?:source|citation|link|url|site)s?(?: [\w ]+)?)?\W*",
    re.IGNORECASE,
)
_OTHER_SCHEME = re.compile(r"(?:mailto|tel|sms|javascript|data|file|ftp):", re.IGNORECASE)
_ANY_OTHER_SCHEME = re.compile(r"(?!https?:)(?:[a-z][a-z0-9+-]*:(?![\d\s])|tel:|sms:)", re.I)


class NotedSource(BaseModel):
    """One source of an imported answer."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    address: str
    site: str | None = None
    title: str | None = None


class Noted(BaseModel):
    """An imported answer's cells, as they were in the file.

    A text in `sources` may list several.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    noted_answer: int = 1
    """Which of the file's identical answers this is, so that each has evidence of its own."""
    engine: Engine
    prompt: str
    outcome: Outcome | None = None
    """The outcome that the file gives, or None if there was an answer."""
    answer: str = ""
    sources: tuple[str | NotedSource, ...] = ()
    model: str | None = None
    labels: tuple[str, ...] = ()
    """The answer's draw, date and market, which tell it from an equal answer in another file."""


class _Piece(NamedTuple):
    """A cell's text between two separators."""

    text: str
    addresses: list[str]
    is_prose: bool

    @property
    def full_addresses(self) -> list[str]:
        """The piece's addresses that have a scheme."""
        return list(filter(is_web, self.addresses))


def _says_nothing(cell: str) -> bool:
    """Whether a cell is a way of saying that there are no sources."""
    return len(cell) < 100 and bool(_NOTHING.fullmatch(cell))


def sources_in(cell: str) -> Iterator[NotedSource]:
    """Yield the sources in a cell. Words that are no address's title are a source with no site."""
    cell = as_markdown(cell)
    labels = {address: label for label, address in LINK.findall(cell)}
    entries = list(map(_pieces, _ENTRIES.split(LINK.sub(lambda link: f" {link[2]} ", cell))))
    every = [piece for entry in entries for piece in entry]
    has_titles = _has_titles(every, may_alternate=";" not in cell)
    sites = {site_of(address) for piece in every for address in piece.full_addresses}
    for entry in entries:
        in_title = False
        for piece in entry:
            addresses = piece.addresses or [piece.text]
            if has_titles and (piece.full_addresses or piece.is_prose or in_title):
                # A site that a title or a description names is not cited by it.
                addresses = piece.full_addresses if piece.is_prose or in_title else addresses
                in_title = not piece.full_addresses
            elif has_titles:
                addresses = [
                    address for address in addresses if site_of(f"https://{address}") not in sites
                ]
            for address in addresses:
                yield NotedSource(address=address, title=labels.get(address))


def _pieces(entry: str) -> list[_Piece]:
    texts = (_BULLET.sub("", text.strip()).strip(_WRAPPING) for text in _SEPARATOR.split(entry))
    return [
        _Piece(text, _addresses(text), any(map(_is_prose, text.split())))
        for text in texts
        if not (_says_nothing(text) or _OTHER_SCHEME.match(text))
    ]


def _is_prose(word: str) -> bool:
    return word not in _JOINING and not _addresses(word)


def _has_titles(pieces: list[_Piece], *, may_alternate: bool) -> bool:
    """Whether words stand beside a whole address, or before each of them."""
    if any(piece.full_addresses and piece.is_prose for piece in pieces):
        return True
    kinds = [
        bool(piece.full_addresses) for piece in pieces if piece.full_addresses or piece.is_prose
    ]
    is_titled = not any(this and before for before, this in pairwise([True, *kinds]))
    return may_alternate and any(kinds) and is_titled


def _addresses(piece: str) -> list[str]:
    found = []
    for word in piece.split():
        bare = word.strip(_WRAPPING + "():.")
        found += addresses_in(word)[:1] or ([bare] if token_of(bare) or host_in(bare) else [])
    # A host beside a whole address on that site is its label.
    sites = {site_of(address) for address in found if is_web(address)}
    return [
        address for address in found if "/" in address or site_of(f"https://{address}") not in sites
    ]


def sources_listed(cells: Iterable[str | NotedSource]) -> list[NotedSource]:
    return [
        source
        for cell in cells
        for source in (sources_in(cell) if isinstance(cell, str) else [cell])
    ]


@lru_cache(maxsize=65536)
def is_citable(source: NotedSource) -> bool:
    """Whether a source can be a citation, which Google's searches, Maps and ads cannot."""
    address = source.address
    return is_source(address) if is_web(address) else not _ANY_OTHER_SCHEME.match(address)


@lru_cache(maxsize=65536)
def host_in(address: str) -> str | None:
    """Return the host of an address with no scheme, such as `example.com` or `example.com/page`."""
    return host_named(address.partition("/")[0])
