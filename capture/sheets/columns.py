"""Which row of a table is its header, and which columns are the ones asked for."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from capture.errors import InputError
from capture.panel.tables import Line, listed

Headings = Mapping[str, Sequence[str]]
"""For each column, the headings accepted for it, the preferred one first."""

_DECORATION = re.compile(r"[\s_\-\u200b\ufeff]|^['#]|[:*?]+\s*$")


@dataclass(frozen=True, slots=True)
class Header:
    number: int
    """Its line, or 0 for a table that has none."""
    cells: list[str]
    places: dict[str, int]


@dataclass(frozen=True, slots=True)
class Request:
    wanted: Headings
    optional: Headings

    def header_in(self, top: list[Line]) -> Header | None:
        """The row most like a header, though it may lack some columns."""
        headers = [Header(number, cells, self._places(cells)) for number, cells in top]
        best = max(map(self.rank, headers), default=None)
        # Of two such rows together, the upper is a title: "Sites" above "site".
        from_best = dropwhile(lambda header: self.rank(header) != best, headers)
        together = list(takewhile(lambda header: self.rank(header) == best, from_best))
        return together[-1] if together and together[-1].places else None

    def rank(self, header: Header) -> tuple[int, int, int]:
        """A title may be the same word as a heading, but has no other headings beside it."""
        found = sum(name in header.places for name in self.wanted)
        return found, len(header.places), sum(bool(cell.strip()) for cell in header.cells)

    def is_met(self, header: Header) -> bool:
        return self.wanted.keys() <= header.places.keys()

    def by_position(self, margin: int = 0) -> Header:
        places = {name: place for place, name in enumerate(self.wanted, margin)}
        return Header(0, [""] * (margin + len(places)), places)

    def check(self, header: Header) -> None:
        missing = next((name for name in self.wanted if name not in header.places), None)
        if missing is not None:
            headings = [cell.strip()[:40] for cell in header.cells if cell.strip()]
            raise InputError(
                f"no column is headed {' or '.join(self.wanted[missing][:5])}. Its headings are: "
                f"{', '.join(headings[:60])}. Put the right heading above that column"
            )
        plain = list(map(plain_heading, header.cells))
        for place in header.places.values():
            same = [index + 1 for index, cell in enumerate(plain) if cell == plain[place]]
            if len(same) > 1:
                raise InputError(
                    f'columns {listed(same)} are all headed "{header.cells[place].strip()}". '
                    "Rename or delete all but one"
                )

    def _places(self, cells: list[str]) -> dict[str, int]:
        plain = list(map(plain_heading, cells))
        places = {}
        for name, headings in {**self.wanted, **self.optional}.items():
            found = [heading for heading in map(plain_heading, headings) if heading in plain]
            if found and found[0]:
                places[name] = plain.index(found[0])
        return places


def plain_heading(heading: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", heading).strip().casefold())
