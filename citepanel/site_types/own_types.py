"""The user's own table of sites and their types."""

import difflib
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from capture.errors import InputError, listed
from capture.tables.columns import Sheet, read_sheet
from capture.tables.table import ERROR_VALUES
from citepanel.site_types.classifier import TYPES, UNCLASSIFIED
from citepanel.site_types.site_lists import SITE_HEADINGS, sites_in

_WHAT = "types file"
_HEADINGS = {
    "site": SITE_HEADINGS,
    "type": ("type", "site_type", "source_type", "types", "category"),
}
_SPELLINGS = {
    "business": "business, businesses, company, companies",
    "directory-review": "directory, directories, review, reviews, directory review, "
    "directory reviews, directories reviews, review directory",
    "public-body": "public body, public bodies, regulator, regulators, government, "
    "public body regulator, public bodies regulators, regulator public body",
    "forum": "forum, forums",
    "publisher": "publisher, publishers",
    "video": "video, videos",
    UNCLASSIFIED: "unclassified, n a, na, null",
}
_CANONICAL = {
    spelling.replace(" ", ""): name
    for name, spellings in _SPELLINGS.items()
    for spelling in spellings.split(",")
}
_FILLER = re.compile(r"[\s_\-\u2010-\u2015/&,.?]+")


@dataclass(frozen=True, slots=True)
class OwnTypes:
    types: dict[str, str]
    warnings: list[str]


def read_own_types(path: Path) -> OwnTypes:
    where = f"the {_WHAT} {path}"
    sheet = _typed_rows(read_sheet(path, _WHAT, _HEADINGS, headerless=True), where)
    sites, widened = sites_in(sheet, where)
    first: dict[str, tuple[int, str]] = {}
    for number, site, name in zip(sheet.numbers, sites, sheet.columns["type"], strict=True):
        if site is None:
            continue
        earlier, other = first.setdefault(site, (number, name))
        if other != name:
            raise InputError(
                f'In {where}, {site} is "{other}" on {sheet.unit} {earlier} and "{name}" on '
                f"{sheet.unit} {number}. A site has one type, subdomains included: keep one."
            )
    types = {site: name for site, (_, name) in first.items()}
    warnings = sheet.warnings + widened + _misspellings(set(types.values()), where)
    if not types:
        warnings.append(f"In {where}, no site has a type yet. Fill in the type column.")
    return OwnTypes(types, warnings)


def _typed_rows(sheet: Sheet, where: str) -> Sheet:
    """The rows that give a type, with one spelling for each type."""
    by_key = {"": UNCLASSIFIED, **_CANONICAL}
    by_cell: dict[str, str] = {}
    rows = []
    cells = zip(sheet.numbers, sheet.columns["site"], sheet.columns["type"], strict=True)
    for number, site, cell in cells:
        if cell in ERROR_VALUES or cell.isdecimal():
            fault = "number" if cell.isdecimal() else "failed formula"
            raise InputError(
                f"In {where}, {sheet.unit} {number} has the {fault} {cell} for a type. "
                "Put a word there, or leave the cell empty."
            )
        if cell not in by_cell:
            spelling = " ".join(unicodedata.normalize("NFC", cell).lower().split())
            by_cell[cell] = by_key.setdefault(_key(spelling), spelling)
        if by_cell[cell] != UNCLASSIFIED:
            rows.append((number, site, by_cell[cell]))
    columns = {"site": [row[1] for row in rows], "type": [row[2] for row in rows]}
    return replace(sheet, columns=columns, numbers=[row[0] for row in rows])


def _key(spelling: str) -> str:
    words = _FILLER.split(spelling.casefold())
    telling = [word for word in words if word not in ("or", "and", "site", "sites")]
    return "".join(telling or words)


def _misspellings(names: set[str], where: str) -> list[str]:
    near = [
        f'"{name}" ({close[0]}?)'
        for name in sorted(names.difference(TYPES))
        if (close := difflib.get_close_matches(name, TYPES, n=1, cutoff=0.8))
    ]
    warning = f"In {where}, these count as types of your own, but may be misspelt: {listed(near)}."
    return [warning] if near else []
