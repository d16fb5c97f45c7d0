"""Reading the user's tables of sites: a plain list of sites, or a file that gives each a type.

A cell may hold a site, a host or the address of a page. Each stands for its whole site.
"""

import difflib
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from capture.errors import InputError, listed
from capture.study.brands import host_and_rest
from capture.tables.reader import NamedColumns, read_columns
from capture.tables.table import ERROR_VALUES
from citepanel.analysis.site_types.classifier import TYPES, UNCLASSIFIED
from extractors.normaliser import site_of

SITE_HEADINGS = (
    *("site", "domain", "host", "website", "url"),
    *("sites", "domains", "root domain", "domain name", "hostname", "websites", "urls"),
)
_PROMPT_HEADINGS = {
    "prompt_id": ("prompt_id", "query_id", "question_id"),
    "prompt": ("prompt", "query", "question", "keyword"),
}
_SITE_LIST = "list of sites"

_TYPES_FILE = "types file"
_TYPES_HEADINGS = {
    "site": SITE_HEADINGS,
    "type": ("type", "site_type", "source_type", "types", "category"),
}
_TYPE_SPELLINGS = {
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
_TYPE_BY_KEY = {
    spelling.replace(" ", ""): name
    for name, spellings in _TYPE_SPELLINGS.items()
    for spelling in spellings.split(",")
}
_FILLER = re.compile(r"[\s_\-\u2010-\u2015/&,.?]+")


@dataclass(frozen=True, slots=True)
class SiteList:
    pairs: list[tuple[str | None, str]]
    """The distinct pairs of a prompt's id and a site. An id of None means every prompt."""
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class UserTypes:
    """The type that the user's own file gives to each site."""

    types: dict[str, str]
    warnings: list[str]


def read_site_list(path: Path) -> SiteList:
    required = {"site": SITE_HEADINGS}
    table = read_columns(path, _SITE_LIST, required, optional=_PROMPT_HEADINGS, headerless=True)
    if "prompt_id" not in table.columns and any(table.columns.get("prompt", ())):
        raise InputError(
            f"The {_SITE_LIST} {path} has a column of prompts, but none of their ids. Add a column "
            "headed prompt_id, or delete the prompts to use every site for every prompt."
        )
    sites, widened = _sites_in(table, f"the {_SITE_LIST} {path}")
    prompts = table.columns.get("prompt_id", [""] * len(sites))
    pairs = [(prompt or None, site) for prompt, site in zip(prompts, sites, strict=True) if site]
    if not pairs:
        raise InputError(f"The {_SITE_LIST} {path} is empty. Give it one site a line.")
    warnings = table.warnings + widened
    if 0 < (shared := sum(prompt is None for prompt, _ in pairs)) < len(pairs):
        warnings.append(
            f"In the {_SITE_LIST} {path}, a site with no prompt_id "
            f"({shared:,} of {len(pairs):,}) is used for every prompt. "
            "If it belongs to one prompt, fill in the id."
        )
    return SiteList(list(dict.fromkeys(pairs)), warnings)


def read_user_types(path: Path) -> UserTypes:
    where = f"the {_TYPES_FILE} {path}"
    table = _rows_with_types(
        read_columns(path, _TYPES_FILE, _TYPES_HEADINGS, headerless=True), where
    )
    sites, widened = _sites_in(table, where)
    first: dict[str, tuple[int, str]] = {}
    for number, site, name in zip(table.numbers, sites, table.columns["type"], strict=True):
        if site is None:
            continue
        earlier, other = first.setdefault(site, (number, name))
        if other != name:
            raise InputError(
                f'In {where}, {site} is "{other}" on {table.unit} {earlier} and "{name}" on '
                f"{table.unit} {number}. A site has one type, subdomains included: keep one."
            )
    types = {site: name for site, (_, name) in first.items()}
    warnings = table.warnings + widened + _misspellings(set(types.values()), where)
    if not types:
        warnings.append(f"In {where}, no site has a type yet. Fill in the type column.")
    return UserTypes(types, warnings)


def _sites_in(table: NamedColumns, where: str) -> tuple[list[str | None], list[str]]:
    """Return each row's site, and a warning if a page or subdomain was widened to its site.

    The site is None for a blank cell or a comment.
    """
    known: dict[str, str | None] = {"": None}
    widened = []
    for number, cell in zip(table.numbers, table.columns["site"], strict=True):
        if cell in known:
            continue
        if cell.startswith("# "):
            known[cell] = None
            continue
        try:
            host, rest = host_and_rest(cell)
        except ValueError as error:
            hint = ', or the heading "site"' if number == table.numbers[0] else ""
            raise InputError(f"In {where}, {table.unit} {number}: {error}{hint}.") from None
        known[cell] = site = site_of(f"https://{host}")
        if rest or site != host:
            widened.append(f"{cell[:80]} as {site}")
    warning = f"In {where}, a page or subdomain stands for its whole site: {listed(widened)}."
    return [known[cell] for cell in table.columns["site"]], [warning] if widened else []


def _rows_with_types(table: NamedColumns, where: str) -> NamedColumns:
    """Return the rows that give a type, with one spelling for each type."""
    by_key = {"": UNCLASSIFIED, **_TYPE_BY_KEY}
    by_cell: dict[str, str] = {}
    rows = []
    cells = zip(table.numbers, table.columns["site"], table.columns["type"], strict=True)
    for number, site, cell in cells:
        if cell in ERROR_VALUES or cell.isdecimal():
            fault = "number" if cell.isdecimal() else "failed formula"
            raise InputError(
                f"In {where}, {table.unit} {number} has the {fault} {cell} for a type. "
                "Put a word there, or leave the cell empty."
            )
        if cell not in by_cell:
            spelling = " ".join(unicodedata.normalize("NFC", cell).lower().split())
            by_cell[cell] = by_key.setdefault(_type_key(spelling), spelling)
        if by_cell[cell] != UNCLASSIFIED:
            rows.append((number, site, by_cell[cell]))
    columns = {"site": [row[1] for row in rows], "type": [row[2] for row in rows]}
    return replace(table, columns=columns, numbers=[row[0] for row in rows])


def _type_key(spelling: str) -> str:
    words = _FILLER.split(spelling.casefold())
    meaningful = [word for word in words if word not in ("or", "and", "site", "sites")]
    return "".join(meaningful or words)


def _misspellings(names: set[str], where: str) -> list[str]:
    near = [
        f'"{name}" ({close[0]}?)'
        for name in sorted(names.difference(TYPES))
        if (close := difflib.get_close_matches(name, TYPES, n=1, cutoff=0.8))
    ]
    warning = f"In {where}, these count as types of your own, but may be misspelt: {listed(near)}."
    return [warning] if near else []
