"""The text of a cited page, cut into passages that can be looked up."""

import hashlib
import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from citepanel.analysis.sentences import sentences
from citepanel.cited_pages.text import Block, plain_text_blocks
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import FigureKind
from citepanel.verification.text.languages import language_of
from citepanel.verification.text.qualifiers import Qualifier, is_about_prices
from citepanel.verification.text.table_rows import row_text

MOST_CHARACTERS = 1_000_000
_PIECE_CHARACTERS = 450
_HEADING_WORDS = 25
_NOTICE = re.compile(
    r"\b(?:enable javascript|checking your browser|verify (?:that )?you are (?:a )?human"
    r"|down for maintenance|we(?:.ll| will) be back (?:soon|shortly))\b",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 300


@dataclass(frozen=True, eq=False)
class Piece(Statement):
    """A sentence of a page, or a part of a very long one."""

    place: int
    """The piece's index among the pieces of its page."""
    section: str
    """The heading above the piece, or its page number in a PDF."""
    heading: Statement | None

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    @cached_property
    def scope(self) -> frozenset[str]:
        """The stems of the piece and of its heading, which alone may say what a price is for."""
        return self.stems | self.heading.stems if self.heading else self.stems


@dataclass(frozen=True, eq=False)
class SourceText:
    """The text of one cited page, with the indexes by which its passages are found."""

    name: str = ""
    """The page's address."""
    blocks: list[Block] = field(default_factory=list)
    doubt: str | None = None
    """The reason why the page, or some of it, was not read."""

    @cached_property
    def pieces(self) -> list[Piece]:
        found: list[Piece] = []
        heading, section = None, ""
        for block in self.blocks:
            if block.is_heading or block.section != section:
                heading, section = None, block.section
            for text in _cut(block.text):
                found.append(Piece(text, len(found), block.section, heading))
            if block.is_heading and len(block.text.split()) <= _HEADING_WORDS:
                heading = Statement(block.text)
        return found

    @cached_property
    def title(self) -> Piece | None:
        """The page's first line, if it is short. It usually says whom the rest is about."""
        first = next(iter(self.pieces), None)
        return first if first and first.length <= _HEADING_WORDS else None

    @cached_property
    def by_stem(self) -> dict[str, list[Piece]]:
        index = defaultdict(list)
        for piece in self.pieces:
            for stem in piece.scope:
                index[stem].append(piece)
        return dict(index)

    @cached_property
    def by_frame(self) -> dict[str, list[Piece]]:
        index = defaultdict(list)
        for piece in self.pieces:
            index[piece.frame].append(piece)
        return dict(index)

    @cached_property
    def with_figures(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.figures]

    @cached_property
    def price_hints(self) -> frozenset[Qualifier]:
        """The qualifiers that the page may give all its prices at once: "Prices are per month"."""
        return frozenset(
            hint
            for piece in self.pieces
            if is_about_prices(piece.text)
            and not any(figure.kind is FigureKind.MONEY for figure in piece.figures)
            for hint in piece.hints
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @cached_property
    def language(self) -> str | None:
        return language_of(self.text)[0]

    @cached_property
    def text_sha256(self) -> str:
        """The hash of the text. Unlike the page's hash, it stays when only scripts change."""
        parts = [self.doubt or "", *(f"{block.section}\t{block.text}" for block in self.blocks)]
        return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()


def source_from_blocks(name: str, blocks: Iterable[Block], doubt: str | None = None) -> SourceText:
    """Returns a source of the blocks, cut to `MOST_CHARACTERS`, or an empty one if they say
    nothing.
    """
    kept, room = [], MOST_CHARACTERS
    for block in blocks:
        if (room := room - len(block.text)) < 0:
            kept.append(Block(block.text[:room], block.section))
            doubt = f"only its first {MOST_CHARACTERS:,} characters were read"
            break
        kept.append(block)
    if not any(letter.isalnum() for block in kept for letter in block.text):
        return SourceText(name, [], doubt or "it has no text")
    if MOST_CHARACTERS - room < _LONGEST_NOTICE and any(
        _NOTICE.search(block.text) for block in kept
    ):
        return SourceText(name, [], doubt or "it shows only a notice, in place of the page")
    return SourceText(name, kept, doubt)


def plain_blocks(text: str) -> Iterator[Block]:
    """Yields the blocks of a text that the user supplied, read as a cited text file is."""
    return plain_text_blocks(text, row_text)


def _cut(paragraph: str) -> Iterator[str]:
    for sentence in sentences(paragraph):
        if len(sentence) <= _PIECE_CHARACTERS:
            yield sentence
        else:
            parts = math.ceil(len(sentence) / _PIECE_CHARACTERS)
            yield from textwrap.wrap(sentence, len(sentence) // parts + 20, break_on_hyphens=False)
