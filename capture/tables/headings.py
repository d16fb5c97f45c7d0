"""The columns that a caller asks for, and which row of a table is their header."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from capture.errors import InputError

TITLE_ROWS = 30
"""How many filled rows are searched for the header."""

Headings = Mapping[str, Sequence[str]]
"""For each column, the headings accepted for it, the preferred one first."""

_DECORATION = re.compile(r"[\s_\-\u200b\ufeff?:*]")
_LETTER = re.compile(r"[^\W\d_]")
_OTHER_REPORTS = ("country", "device", "searchappearance")
"""Search Console's other tables, which have the shape of its queries."""


def plain_heading(heading: str) -> str:
    return _DECORATION.sub("", heading.lower())


def is_wide(names: Iterable[str]) -> bool:
    return sum(map(bool, names)) > 1


@dataclass(frozen=True)
class Layout:
    wanted: Headings
    optional: Headings = field(default_factory=dict)
    headerless: bool = False
    """Whether a file with no header is read, in the order of `wanted`."""
    sheet_names: tuple[str, ...] = ()
    """The sheets of a workbook that are preferred, in lower case."""
    max_rows: int | None = None
    remedy: str | None = None
    """What to do about unknown headings, if there is a better way than to rename them."""

    @property
    def is_list(self) -> bool:
        """Whether the file may be a bare list, with one item a line."""
        return self.headerless and len(self.wanted) == 1

    @property
    def usual_header(self) -> list[str]:
        return [headings[0] for headings in self.wanted.values()]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        every = {**self.wanted, **self.optional}
        return {name: list(filter(None, map(plain_heading, every[name]))) for name in every}

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset().union(*self._spellings.values())

    def places(self, names: Sequence[str]) -> dict[str, int]:
        """Where each column is among these headings, from 0. The wanted ones come first."""
        plain = list(map(plain_heading, names))
        return {
            name: plain.index(found)
            for name, spellings in self._spellings.items()
            if (found := next((spelling for spelling in spellings if spelling in plain), None))
        }

    def is_known(self, name: str) -> bool:
        return plain_heading(name) in self._known

    def identity(self, name: str) -> str:
        """Equal for two headings that mean the same column."""
        return plain_heading(name) if self.is_known(name) else name.strip().lower()

    def could_head(self, names: Sequence[str]) -> bool:
        places = self.places(names)
        return bool(places) and self.wanted.keys() <= places.keys()

    def is_certain(self, names: Iterable[str]) -> bool:
        """A title or a note may hold one known heading, but hardly two."""
        return len(self._known.intersection(map(plain_heading, names))) > 1

    def best_header(self, rows: Mapping[int, Sequence[str]]) -> int:
        """Of the numbered rows that could be the header, the one that is not a title above it."""
        if certain := [number for number, names in rows.items() if self.is_certain(names)]:
            return certain[0]
        first = min(rows)
        word = "".join(rows[first]).lower()
        if is_wide(rows[first]) or (word.isalpha() and not word.endswith("s")):
            return first
        # "Prompts" alone may be a title, with the real header below it.
        below = (n for n, names in rows.items() if is_wide(names) or first < n <= first + 2)
        return next(below, first)

    def header_of_figures(self, rows: Mapping[int, Sequence[str]]) -> int | None:
        """The header of one column of words beside figures, which is a list in any language.

        A known heading counts only above the figures. Among them, "keywords" is a query.
        """
        wide = {number: cells for number, cells in rows.items() if is_wide(cells)}
        if not self.is_list or len(wide) < max(2, 0.75 * len(rows)):
            return None
        header, *body = wide.values()
        if plain_heading(header[0]) in _OTHER_REPORTS or not all(map(_LETTER.search, header[:2])):
            return None
        if any(map(self.could_head, takewhile(lambda cells: cells is not body[0], rows.values()))):
            return None
        words = sum(bool(_LETTER.search(cells[0])) and "://" not in cells[0] for cells in body)
        has_other_words = any(_LETTER.search(cell) for cells in body for cell in cells[1:])
        return None if has_other_words or 2 * words <= len(body) else min(wide)

    def check_row_count(self, count: int) -> None:
        if self.max_rows and count > self.max_rows:
            raise InputError(f"there are more than {self.max_rows:,} {self._item}s. Split the file")

    def no_header(self, rows: Iterable[Sequence[str]]) -> InputError:
        """The error for a table none of whose top `rows` is the header."""
        lacking = (names for names in rows if not self.could_head(names))
        nearest = max(lacking, key=lambda names: (len(self.places(names)), len(names)), default=[])
        columns = self.wanted or self.optional
        missing = columns[next(name for name in columns if name not in self.places(nearest))]
        # Plurals and longer forms of an earlier spelling go without saying.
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
            f'there is no header, so "{first[:80]}" is taken as the first {self._item}. '
            f'To be sure, put "{self._item}" above the {self._item}s'
        )
        return [note] if self.is_list else []

    def figures_note(self, heading: str) -> str:
        return f'the column "{heading[:80]}" is taken as the {self._item}s: the others are figures'

    @property
    def _item(self) -> str:
        return next(iter(self.wanted), "row")


def title_note(heading: str) -> str:
    return f'what stands above the heading "{heading}" is taken as a title, and is left out'
