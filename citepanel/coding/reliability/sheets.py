"""The second reader's sheet, which shows no code, and reading it back."""

from pathlib import Path

from capture.errors import InputError, listed
from capture.study.coding_records import CodingRecord, Decision, SecondReading, Settlement
from citepanel.coding.codebook import FIELDS, plain_code
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import CodeKey, Codes, CodingLog, CodingUnit
from citepanel.coding.reliability.rounds import Standing, disagreements, given_codes, rounds_in
from citepanel.coding.sheets.cells import CODE_HEADINGS, Filled
from citepanel.coding.sheets.workbook import Form
from citepanel.tables.figures import Value

_INSTRUCTIONS = [
    "You are the second reader. Do not look at the first codes, or discuss them, until you finish.",
    "Open each link, and fill in the yellow cells. Every page needs a source type.",
    "A code in a site's row holds for its pages. Code a page where it differs from its site.",
]


def blind_form(coded: CodedStudy, standing: Standing) -> Form:
    """By the alphabet: the order of the first coder's sheet could be a hint."""
    blank: list[Value] = [*(None for _ in FIELDS), standing.drawn.mark]
    lines: list[list[Value]] = []
    for site, cited in sorted(standing.sites.items()):
        lines.append([site, None, cited.citations, *blank])
        lines += [[site, page.url, page.citations, *blank] for page in cited.pages]
    choices = {str(field): list(codes) for field, codes in coded.codebook.meanings.items()}
    header = ["site", "page", "rows", *FIELDS, "round"]
    return Form("second reader", header, lines, choices, _INSTRUCTIONS, coded.codebook)


def round_of(coded: CodedStudy, filled: Filled) -> Standing:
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
    coded: CodedStudy, path: Path, coder: str | None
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


def _given(filled: Filled, rows: list[tuple[int, CodingUnit]]) -> dict[CodeKey, str]:
    given: dict[CodeKey, str] = {}
    for at, unit in rows:
        for field in FIELDS:
            if code := filled.code(at, field, field):
                filled.once(at, field, (*unit, field), code)
                given[*unit, field] = code
    filled.check()
    return given


def _as_codes(coded: CodedStudy, given: dict[CodeKey, str]) -> Codes:
    """So that a page takes its site's code by the same rule for both readers."""
    rest = {"logged_at": coded.log.next_moment(), "basis": "", "was": None, "source": ""}
    decisions = [
        Decision.model_validate(rest | {"site": site, "page": page, "field": field, "code": code})
        for (site, page, field), code in given.items()
    ]
    return Codes(CodingLog(coded.study, [*decisions], []), coded.codebook)


# JOINED: The sheet of a round's disagreements, and the decisions that resolve them.

_SIDES = ("first", "second")
_HEADINGS = {"field": ("field",), "resolution": ("resolution",), "reason": ("reason", "note")}
_INSTRUCTIONS_2 = [
    "Under resolution, choose the code that is to stand, or first or second. Give the reason.",
    "Then give the file to `citepanel code reliability --resolve`.",
    "That corrects the study's codes. The round's score stays as it is.",
]


def disagreement_form(coded: CodedStudy, standing: Standing) -> Form:
    found = disagreements(standing)
    lines: list[list[Value]] = [
        [*key, one.rows, one.first, one.second, None, None, standing.drawn.mark]
        for key, one in found.items()
    ]
    header = ["site", "page", "field", "rows", *_SIDES, "resolution", "reason", "round"]
    by_line = {at: [*_SIDES, *coded.codebook.meanings[key[2]]] for at, key in enumerate(found)}
    to_fill: dict[str, list[str]] = {"resolution": [], "reason": []}
    return Form("disagreements", header, lines, to_fill, _INSTRUCTIONS_2, coded.codebook, by_line)


def read_resolutions(
    coded: CodedStudy, path: Path, coder: str | None
) -> tuple[list[CodingRecord], list[str]]:
    """What is new: each resolution, and the decision that it makes."""
    filled = Filled(path, "sheet of disagreements", _HEADINGS, coded.codebook)
    if not (filled.has("field") and filled.has("resolution")):
        raise InputError(f"In {filled.where}, the columns field and resolution are needed.")
    standing = round_of(coded, filled)
    if standing.reading is None:
        raise InputError(f"Round {standing.number} is not scored yet. Use --score first.")
    before = {
        (one.site, one.page, one.field): (one.code, one.reason) for one in standing.settlements
    }
    records: list[CodingRecord] = []
    for key, (code, reason) in _resolutions(filled, standing).items():
        if before.get(key) == (code, reason):
            continue
        entry = {"site": key[0], "page": key[1], "field": key[2], "code": code, "coder": coder}
        stamped = entry | {"logged_at": coded.log.next_moment()}
        records.append(
            Settlement.model_validate(stamped | {"mark": standing.drawn.mark, "reason": reason})
        )
        # A new reason for the same resolution must not undo a correction made since.
        is_new = key not in before or before[key][0] != code
        if is_new and (was := coded.codes.decided(key)) != code:
            basis = f"resolved in round {standing.number}"
            records.append(
                Decision.model_validate(stamped | {"basis": basis, "was": was, "source": path.name})
            )
    return records, filled.warnings


def _resolutions(filled: Filled, standing: Standing) -> dict[CodeKey, tuple[str, str]]:
    found, given = disagreements(standing), {}
    fields = {plain_code(field): field for field in FIELDS}
    for at, unit in filled.units(standing.sites, "in the sample"):
        if (field := fields.get(plain_code(filled.cell(at, "field")))) is None:
            filled.fault(at, "field", f"choose from {', '.join(FIELDS)}.")
        elif code := filled.code(at, "resolution", field, *_SIDES):
            if (one := found.get(key := (*unit, field))) is None:
                filled.fault(at, "field", "the readers did not disagree on this. Delete the row.")
                continue
            code = {"first": one.first, "second": one.second}.get(code, code)
            filled.once(at, "resolution", key, code)
            given[key] = code, filled.cell(at, "reason")
    filled.check()
    return given
