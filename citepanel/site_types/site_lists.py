"""A user's list of sites, each typed as a site, a host or the address of a page."""

from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError, listed
from capture.study.brands import host_and_rest
from capture.tables.columns import Sheet, read_sheet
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
