"""A page's text as blocks, and the blocks of plain text."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_NOT_A_WORD = re.compile(r"[^\w#]+|_")
_MARKDOWN_HEADING = re.compile(r"#{1,6}\s+")
_TABLE_RULE = re.compile(r"(?=.*-)(?=.*\|)[\s|:-]+")
_HYPHENATED = re.compile(r"(?<=[a-z])[-\u00ad]\n(?=[a-z])")
_SHORTEST_WRAPPED = 40

RowText = Callable[[Sequence[str], Sequence[str]], str]
"""A function that words a table's row as one line, given the table's header and the row's cells.

The reader of a page supplies it, so that rows are worded like the text they are compared with.
"""


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, list item or table row."""

    text: str
    section: str = ""
    """The heading above the block, or its page number in a PDF."""
    is_heading: bool = False
    is_code: bool = False


@dataclass(frozen=True, slots=True)
class PageText:
    """The text that could be read from a page."""

    blocks: list[Block]
    title: str = ""
    heading: str = ""
    """The text of the first H1."""
    unread: str | None = None
    """The reason why the page, or some of it, could not be read."""


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def plain_words(text: str) -> str:
    """Returns the text as lower-case words with one space between them."""
    text = re.sub("['\u2019]", "", unicodedata.normalize("NFKC", text).casefold())
    return single_spaced(_NOT_A_WORD.sub(" ", text))


def plain_text_blocks(text: str, row_text: RowText, section: str = "") -> Iterator[Block]:
    """Yields the blocks of plain text, which may have Markdown's headings and tables."""
    text = _HYPHENATED.sub("", text.replace("\r\n", "\n"))
    for line in _unwrapped(_with_rows_joined(text.splitlines(), row_text)):
        if heading := _MARKDOWN_HEADING.match(line):
            section = line[heading.end() :]
            yield Block(section, section, is_heading=True)
        else:
            yield Block(line, section)


def markdown_cells(line: str) -> list[str]:
    """Returns the cells of one line of a Markdown table."""
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _with_rows_joined(lines: Sequence[str], row_text: RowText) -> list[str]:
    """Returns the lines, with each row of a Markdown table as a paragraph of its own."""
    found: list[str] = []
    header: list[str] = []
    for line in lines:
        if _TABLE_RULE.fullmatch(line) and found and "|" in found[-1]:
            header = markdown_cells(found.pop())
        elif header and "|" in line:
            found += [row_text(header, markdown_cells(line)), ""]
        else:
            header = []
            found.append(line)
    return found


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Yields the paragraphs of the lines, joining a line to the last if it was only wrapped."""
    parts: list[str] = []
    for line in map(single_spaced, lines):
        last = parts[-1] if parts else ""
        is_open = last.endswith(",") or (len(last) > _SHORTEST_WRAPPED and last[-1].isalnum())
        if not (is_open and line[:1].islower()) and parts:
            yield " ".join(parts)
            parts = []
        if line:
            parts.append(line)
    if parts:
        yield " ".join(parts)
