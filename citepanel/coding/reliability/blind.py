"""The second reader's sheet, which shows no code, and reading it back."""

from pathlib import Path

from capture.errors import InputError, listed
from capture.study.coding_records import Decision, SecondReading
from citepanel.coding.codebook import FIELDS
from citepanel.coding.coded import Coded
from citepanel.coding.codes import Codes, Key, Unit
from citepanel.coding.log import Log
from citepanel.coding.reliability.rounds import Standing, given_codes, rounds_in
from citepanel.coding.sheets.cells import CODE_HEADINGS, Filled
from citepanel.coding.sheets.forms import Form
from citepanel.export.tables import Cell

_INSTRUCTIONS = [
    "You are the second reader. Do not look at the first codes, or discuss them, until you finish.",
    "Open each link, and fill in the yellow cells. Every page needs a source type.",
    "A code in a site's row holds for its pages. Code a page where it differs from its site.",
]


def blind_form(coded: Coded, standing: Standing) -> Form:
    """By the alphabet: the order of the first coder's sheet could be a hint."""
    blank: list[Cell] = [*(None for _ in FIELDS), standing.drawn.mark]
    lines: list[list[Cell]] = []
    for site, cited in sorted(standing.sites.items()):
        lines.append([site, None, cited.citations, *blank])
        lines += [[site, page.url, page.citations, *blank] for page in cited.pages]
    choices = {str(field): list(codes) for field, codes in coded.codebook.meanings.items()}
    header = ["site", "page", "rows", *FIELDS, "round"]
    return Form("second reader", header, lines, choices, _INSTRUCTIONS, coded.codebook)


def round_of(coded: Coded, filled: Filled) -> Standing:
    """The one that the sheet is marked with, or else the latest."""
    rounds, marks = rounds_in(coded.log), filled.marks("round")
    own = [one for one in rounds if not marks or marks == {one.drawn.mark}]
    if not own:
        cause = "no round of this study is the one in its column round" if rounds else "none is"
        raise InputError(
            f"A score needs first codes that were frozen when the sample was drawn, and for "
            f"{filled.where}, {cause}. Draw a sample with `citepanel code reliability`."
        )
    return own[-1]


def read_second(
    coded: Coded, path: Path, coder: str | None
) -> tuple[Standing, SecondReading, list[str]]:
    filled = Filled(path, "second reader's sheet", CODE_HEADINGS, coded.codebook)
    if filled.has("sheet"):
        raise InputError(f"{path} is the first coder's sheet. Give the blind one, filled in.")
    standing = round_of(coded, filled)
    rows = list(filled.units(standing.sites, "in the sample"))
    codes = _as_codes(coded, _given(filled, rows))
    units = list(dict.fromkeys((row.site, row.page) for row in standing.drawn.rows))
    if lacking := [unit for unit in units if codes.of(*unit, "source_type").code is None]:
        places = {unit: filled.row(at) for at, unit in reversed(rows)}
        named = [places.get(unit) or unit[1] or unit[0] for unit in sorted(lacking, key=str)]
        raise InputError(
            f"In {filled.where}, these have no source_type, on their own row or their site's: "
            f"{listed(named)}. Fill them in: leaving out the hard ones would raise the score."
        )
    reading = SecondReading(
        logged_at=coded.log.next_moment(),
        mark=standing.drawn.mark,
        source=path.name,
        coder=coder,
        second=given_codes(codes, units),
    )
    return standing, reading, filled.warnings


def _given(filled: Filled, rows: list[tuple[int, Unit]]) -> dict[Key, str]:
    given: dict[Key, str] = {}
    for at, unit in rows:
        for field in FIELDS:
            if code := filled.code(at, field, field):
                filled.once(at, field, (*unit, field), code)
                given[*unit, field] = code
    filled.check()
    return given


def _as_codes(coded: Coded, given: dict[Key, str]) -> Codes:
    """So that a page takes its site's code by the same rule for both readers."""
    rest = {"logged_at": coded.log.next_moment(), "basis": "", "was": None, "source": ""}
    decisions = [
        Decision.model_validate(rest | {"site": site, "page": page, "field": field, "code": code})
        for (site, page, field), code in given.items()
    ]
    return Codes(Log(coded.study, [*decisions], []), coded.codebook)
