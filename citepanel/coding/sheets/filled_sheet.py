"""Reads a filled-in sheet: the site or page that each row is about, and the codes in its cells."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError, first_lines, listed
from capture.study.brands import host_and_rest
from capture.study.coding_records import CodeField
from capture.tables.headings import Headings
from capture.tables.reader import read_columns, without_formula_guard
from citepanel.analysis.site_types.site_lists import SITE_HEADINGS
from citepanel.coding.cited import CitedSite
from citepanel.coding.codebook import UNCODED, Codebook, plain_code
from citepanel.coding.codes import CodeKey, CodingUnit
from extractors.normaliser import plain_url, site_of, stated_url

CODE_HEADINGS: Headings = {
    "source_type": ("source_type", "type"),
    "country": ("country", "publisher_country"),
    "page_type": ("page_type",),
    "sponsored": ("sponsored",),
}
YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "ya", "\u2713", "\u2714"), "yes"),
    **dict.fromkeys(("no", "n", "false", "0", "tidak"), "no"),
}
_ID_HEADINGS: Headings = {"sheet": ("sheet",), "round": ("round",)}
_BLANKS = ("", "n/a", "na", "null", UNCODED)
_FAULTS_SHOWN = 20


class FilledSheet:
    """A sheet that a person has saved. Faults are gathered, so that all can be mended at once.

    The methods take a row as `at`, its index among the rows of data.
    """

    def __init__(self, path: Path, what: str, headings: Headings, codebook: Codebook) -> None:
        optional = {"page": ("page", "url", "address", "link"), **_ID_HEADINGS, **headings}
        self._sheet = read_columns(path, what, {"site": SITE_HEADINGS}, optional=optional)
        self.where = f"the {what} {path}"
        self.warnings = list(self._sheet.warnings)
        self._faults: list[str] = []
        self._seen: dict[CodeKey, tuple[int, str]] = {}
        self._spellings = {
            field: {plain_code(code): code for code in codes}
            for field, codes in codebook.meanings.items()
        }
        if not self.has("page") and any(map(self.has, _ID_HEADINGS)):
            raise InputError(f"In {self.where}, the column headed page is gone. Put it back.")

    def has(self, column: str) -> bool:
        return column in self._sheet.columns

    def has_header(self, header: list[str]) -> bool:
        """Says whether the sheet has exactly these columns, in any order."""
        return sorted(filter(None, self._sheet.headings)) == sorted(header)

    def cell(self, at: int, column: str) -> str:
        return without_formula_guard(self._sheet.columns[column][at]) if self.has(column) else ""

    def ids(self, column: str) -> set[str]:
        """Returns the distinct ids in the column `sheet` or `round`."""
        return {cell.lower() for cell in self._sheet.columns.get(column, ()) if cell}

    def row_name(self, at: int) -> str:
        return f"row {self._sheet.numbers[at]}"

    def add_fault(self, at: int, column: str, text: str) -> None:
        from xlsxwriter.utility import xl_col_to_name

        letter = xl_col_to_name(self._sheet.places[column])
        self._faults.append(f"{self.row_name(at)}, column {letter} ({column}): {text}")

    def check_consistent(self, at: int, column: str, key: CodeKey, code: str) -> None:
        """Adds a fault if an earlier row gave the same thing another code."""
        other, its_code = self._seen.setdefault(key, (at, code))
        if its_code != code:
            self.add_fault(
                at, column, f"it is {code}, but {its_code} on {self.row_name(other)}. Keep one."
            )

    def raise_faults(self) -> None:
        if faults := self._faults:
            lines = "\n  ".join(first_lines(faults, _FAULTS_SHOWN))
            raise InputError(f"Nothing was taken from {self.where}. Mend these first:\n  {lines}")

    def code(self, at: int, column: str, field: CodeField, *also: str) -> str | None:
        """Returns the code in a cell, which is one of the field's codes or a word in `also`."""
        codes = self._spellings[field] | {word: word for word in also}
        return self.choice(at, column, codes | YES_OR_NO if field == "sponsored" else codes)

    def choice(self, at: int, column: str, spellings: Mapping[str, str]) -> str | None:
        """Returns the choice in a cell, or None if it is blank. Any other text adds a fault."""
        cell = " ".join(self.cell(at, column).split())
        if (key := plain_code(cell)) in spellings or key in _BLANKS:
            return spellings.get(key)
        close = difflib.get_close_matches(key, spellings, n=1, cutoff=0.8)
        known = ", ".join(dict.fromkeys(spellings.values()))
        remedy = f"Did you mean {spellings[close[0]]}?" if close else f"Choose from {known}."
        self.add_fault(at, column, f'"{cell[:60]}" is not a code. {remedy}')
        return None

    def units(self, sites: Mapping[str, CitedSite], among: str) -> Iterator[tuple[int, CodingUnit]]:
        """Yields each row about one of these sites or their pages, and warns of the other rows."""
        pages, others = _Pages(sites), []
        for at in range(len(self._sheet.numbers)):
            try:
                unit = self._unit(at, sites, pages)
            except ValueError as error:
                self.add_fault(at, "site", f"{error}.")
                continue
            if unit:
                yield at, unit
            else:
                others.append(self._sheet.numbers[at])
        if others:
            self.warnings.append(
                f"In {self.where}, these rows are passed over, since their site or page is not "
                f"{among}: {listed(others)}."
            )

    def _unit(self, at: int, sites: Mapping[str, CitedSite], pages: "_Pages") -> CodingUnit | None:
        named, page = self.cell(at, "site"), self.cell(at, "page")
        if self._sheet.places.get("page") == self._sheet.places["site"]:
            page = page if page in pages.exact else ""
        if not page and named not in sites:
            if not named:
                raise ValueError("it is empty. Name the site that the row is about")
            host, rest = host_and_rest(named)
            page, named = (named, "") if rest else ("", host)
        if not page:
            if named not in sites and (site := site_of(f"https://{named}")) != named:
                raise ValueError(
                    f"{named} is part of {site}. Give that site, or one page's address"
                )
            return (named, None) if named in sites else None
        unit = pages.find(page)
        if unit and named and unit[0] not in (named, _site_in(named)):
            raise ValueError(f"the page is on {unit[0]}, not {named}. Was one column sorted alone?")
        return unit


def _site_in(cell: str) -> str | None:
    with suppress(ValueError):
        return site_of(f"https://{host_and_rest(cell)[0]}")
    return None


class _Pages:
    def __init__(self, sites: Mapping[str, CitedSite]) -> None:
        self.exact = {page.url: site for site, cited in sites.items() for page in cited.pages}
        self._plain = {plain_url(url): url for url in self.exact}
        self._caseless: dict[str, list[str]] = {}
        for plain, url in self._plain.items():
            self._caseless.setdefault(plain.casefold(), []).append(url)

    def find(self, cell: str) -> CodingUnit | None:
        """Returns the cited page in a cell, as the sheet gave it or as copied from a browser."""
        url = (
            cell if cell in self.exact else stated_url(cell if "://" in cell else f"https://{cell}")
        )
        if url not in self.exact:
            plain = plain_url(url or "")
            alike = self._caseless.get(plain.casefold(), [])
            url = alike[0] if len(alike) == 1 else self._plain.get(plain)
        return (self.exact[url], url) if url else None
