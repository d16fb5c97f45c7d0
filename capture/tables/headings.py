"""The columns that a caller asks for, and which row of a table is their header."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from capture.errors import InputError

TITLE_ROWS = 30
"""The number of filled rows, from the top, that are searched for the header."""

Headings = Mapping[str, Sequence[str]]
"""The headings that are accepted for each column, with the preferred one first."""

_DECORATION = re.compile(r"[\s_\-\u200b\ufeff?:*]")
_LETTER = re.compile(r"[^\W\d_]")
_OTHER_REPORTS = ("country", "device", "searchappearance")
"""The first headings of Search Console's other tables, which have the shape of its queries."""


def plain_heading(heading: str) -> str:
    """Return a heading in lower case, without the spaces and punctuation that people vary."""
    return _DECORATION.sub("", heading.lower())


def fills_several_cells(names: Iterable[str]) -> bool:
    return sum(map(bool, names)) > 1


@dataclass(frozen=True)
class ExpectedColumns:
    """The columns that a caller expects in a table, and the tests that find their header."""

    required: Headings
    optional: Headings = field(default_factory=dict)
    headerless: bool = False
    """Whether a file with no header is read, with its columns in the order of `required`."""
    sheet_names: tuple[str, ...] = ()
    """The names of the sheets that are preferred in a workbook, in lower case."""
    max_rows: int | None = None
    remedy: str | None = None
    """The advice to give about unknown headings, if there is a better way than to rename them."""

    @property
    def is_list(self) -> bool:
        """Whether the file may be a bare list, with one item a line."""
        return self.headerless and len(self.required) == 1

    @property
    def usual_header(self) -> list[str]:
        return [headings[0] for headings in self.required.values()]

    @cached_property
    def _plain_headings(self) -> dict[str, list[str]]:
        columns = {**self.required, **self.optional}
        return {name: list(filter(None, map(plain_heading, columns[name]))) for name in columns}

    @cached_property
    def _known_headings(self) -> frozenset[str]:
        return frozenset().union(*self._plain_headings.values())

    def positions_in(self, names: Sequence[str]) -> dict[str, int]:
        """Return each column's position among these headings, from 0, required columns first."""
        plain = list(map(plain_heading, names))
        return {
            name: plain.index(found)
            for name, spellings in self._plain_headings.items()
            if (found := next((spelling for spelling in spellings if spelling in plain), None))
        }

    def _is_known(self, name: str) -> bool:
        return plain_heading(name) in self._known_headings

    def heading_key(self, name: str) -> str:
        """Return a key that is equal for two headings that mean the same column."""
        return plain_heading(name) if self._is_known(name) else name.strip().lower()

    def could_be_header(self, names: Sequence[str]) -> bool:
        """Return whether a row has a heading for every required column."""
        positions = self.positions_in(names)
        return bool(positions) and self.required.keys() <= positions.keys()

    def is_surely_header(self, names: Iterable[str]) -> bool:
        """Return whether a row has two known headings.

        A title or a note may hold one, but hardly two.
        """
        return len(self._known_headings.intersection(map(plain_heading, names))) > 1

    def best_header(self, rows: Mapping[int, Sequence[str]]) -> int:
        """Return the number of the header, among rows that could each be the header or a title."""
        if certain := [number for number, names in rows.items() if self.is_surely_header(names)]:
            return certain[0]
        first = min(rows)
        word = "".join(rows[first]).lower()
        if fills_several_cells(rows[first]) or (word.isalpha() and not word.endswith("s")):
            return first
        # "Prompts" alone may be a title, with the real header below it.
        below = (
            n for n, names in rows.items() if fills_several_cells(names) or first < n <= first + 2
        )
        return next(below, first)

    def header_of_figures(self, rows: Mapping[int, Sequence[str]]) -> int | None:
        """Return the number of the header row, if the table is one column of words beside figures.

        Such a table is a list, whatever the language of its headings. A known heading counts only
        above the figures: among them, "keywords" is a query.
        """
        table_rows = {number: cells for number, cells in rows.items() if fills_several_cells(cells)}
        if not self.is_list or len(table_rows) < max(2, 0.75 * len(rows)):
            return None
        header, *body = table_rows.values()
        if plain_heading(header[0]) in _OTHER_REPORTS or not all(map(_LETTER.search, header[:2])):
            return None
        if any(
            map(self.could_be_header, takewhile(lambda cells: cells is not body[0], rows.values()))
        ):
            return None
        words = sum(bool(_LETTER.search(cells[0])) and "://" not in cells[0] for cells in body)
        has_other_words = any(_LETTER.search(cell) for cells in body for cell in cells[1:])
        return None if has_other_words or 2 * words <= len(body) else min(table_rows)

    def check_row_count(self, count: int) -> None:
        if self.max_rows and count > self.max_rows:
            raise InputError(
                f"there are more than {self.max_rows:,} {self._row_noun}s. Split the file"
            )

    def no_header_error(self, rows: Iterable[Sequence[str]]) -> InputError:
        """Return the error for a table in which none of the top `rows` is the header."""
        non_headers = (names for names in rows if not self.could_be_header(names))
        nearest = max(
            non_headers, key=lambda names: (len(self.positions_in(names)), len(names)), default=[]
        )
        columns = self.required or self.optional
        missing = columns[next(name for name in columns if name not in self.positions_in(nearest))]
        # The message leaves out plurals and longer forms of a spelling that it already shows.
        shown = [
            spelling
            for at, spelling in enumerate(missing)
            if not any(spelling.startswith(earlier[:-1]) for earlier in missing[:at])
        ]
        found = ", ".join(name.strip()[:40] for name in nearest[:60] if name.strip())
        return InputError(
            f"no column is headed {' or '.join(shown[:5])}. "
            + (f"Its headings seem to be: {found}. " if found else "")
            + (self.remedy or f'Put "{missing[0]}" above that column')
        )

    def headerless_notes(self, first: str) -> list[str]:
        note = (
            f'there is no header, so "{first[:80]}" is taken as the first {self._row_noun}. '
            f'To be sure, put "{self._row_noun}" above the {self._row_noun}s'
        )
        return [note] if self.is_list else []

    def figures_note(self, heading: str) -> str:
        return (
            f'the column "{heading[:80]}" is taken as the {self._row_noun}s: the others are figures'
        )

    @property
    def _row_noun(self) -> str:
        return next(iter(self.required), "row")


def title_note(heading: str) -> str:
    return f'what stands above the heading "{heading}" is taken as a title, and is left out'
