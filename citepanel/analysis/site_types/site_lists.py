"""A user's list of sites, each typed as a site, a host or the address of a page."""

import difflib
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from capture.errors import InputError, listed
from capture.study.brands import host_and_rest
from capture.tables.reader import Sheet, read_sheet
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
_WHAT = "list of sites"


@dataclass(frozen=True, slots=True)
class SiteList:
    pairs: list[tuple[str | None, str]]
    """Each once: a prompt's id, or None for every prompt, and a site."""
    warnings: list[str]


def read_site_list(path: Path) -> SiteList:
    wanted = {"site": SITE_HEADINGS}
    sheet = read_sheet(path, _WHAT, wanted, optional=_PROMPT_HEADINGS, headerless=True)
    if "prompt_id" not in sheet.columns and any(sheet.columns.get("prompt", ())):
        raise InputError(
            f"The {_WHAT} {path} has a column of prompts, but none of their ids. Add a column "
            "headed prompt_id, or delete the prompts to use every site for every prompt."
        )
    sites, widened = sites_in(sheet, f"the {_WHAT} {path}")
    prompts = sheet.columns.get("prompt_id", [""] * len(sites))
    pairs = [(prompt or None, site) for prompt, site in zip(prompts, sites, strict=True) if site]
    if not pairs:
        raise InputError(f"The {_WHAT} {path} is empty. Give it one site a line.")
    warnings = sheet.warnings + widened
    if 0 < (open_rows := sum(prompt is None for prompt, _ in pairs)) < len(pairs):
        warnings.append(
            f"In the {_WHAT} {path}, a site with no prompt_id ({open_rows:,} of {len(pairs):,}) "
            "is used for every prompt. If it belongs to one prompt, fill in the id."
        )
    return SiteList(list(dict.fromkeys(pairs)), warnings)


def sites_in(sheet: Sheet, where: str) -> tuple[list[str | None], list[str]]:
    """The site of each row (None for a blank or a comment), and a warning if any was widened."""
    known: dict[str, str | None] = {"": None}
    widened = []
    for number, cell in zip(sheet.numbers, sheet.columns["site"], strict=True):
        if cell in known:
            continue
        if cell.startswith("# "):
            known[cell] = None
            continue
        try:
            host, rest = host_and_rest(cell)
        except ValueError as error:
            hint = ', or the heading "site"' if number == sheet.numbers[0] else ""
            raise InputError(f"In {where}, {sheet.unit} {number}: {error}{hint}.") from None
        known[cell] = site = site_of(f"https://{host}")
        if rest or site != host:
            widened.append(f"{cell[:80]} as {site}")
    warning = f"In {where}, a page or subdomain stands for its whole site: {listed(widened)}."
    return [known[cell] for cell in sheet.columns["site"]], [warning] if widened else []


# JOINED: The user's own table of sites and their types.

_WHAT_2 = "types file"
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
    where = f"the {_WHAT_2} {path}"
    sheet = _typed_rows(read_sheet(path, _WHAT_2, _HEADINGS, headerless=True), where)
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
