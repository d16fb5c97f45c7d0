"""Writes and reads a round's two sheets: the second reader's, and that of the disagreements."""

from pathlib import Path

from capture.errors import InputError, listed
from capture.study.coding_records import CodingRecord, Decision, SecondReading, Settlement
from citepanel.coding.codebook import FIELDS, plain_code
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import CodeKey, Codes, CodingLog, CodingUnit
from citepanel.coding.reliability.rounds import SampleRound, disagreements, given_codes, rounds_in
from citepanel.coding.sheets.filled_sheet import CODE_HEADINGS, FilledSheet
from citepanel.coding.sheets.workbook import SheetToFill
from citepanel.tables.figures import Value

_BLIND_GUIDE = [
    "You are the second reader. Do not look at the first codes, or discuss them, until you finish.",
    "Open each link, and fill in the yellow cells. Every page needs a source type.",
    "A code in a site's row holds for its pages. Code a page where it differs from its site.",
]
_SIDES = ("first", "second")
_HEADINGS = {"field": ("field",), "resolution": ("resolution",), "reason": ("reason", "note")}
_RESOLVING_GUIDE = [
    "Under resolution, choose the code that is to stand, or first or second. Give the reason.",
    "Then give the file to `citepanel code reliability --resolve`.",
    "That corrects the study's codes. The round's score stays as it is.",
]


def blind_sheet(coded: CodedStudy, round_: SampleRound) -> SheetToFill:
    """Returns the second reader's sheet, which shows no code.

    It is in alphabetical order, since the order of the first coder's sheet could be a hint.
    """
    blank: list[Value] = [*(None for _ in FIELDS), round_.drawn.mark]
    lines: list[list[Value]] = []
    for site, cited in sorted(round_.sites.items()):
        lines.append([site, None, cited.citations, *blank])
        lines += [[site, page.url, page.citations, *blank] for page in cited.pages]
    choices = {str(field): list(codes) for field, codes in coded.codebook.meanings.items()}
    header = ["site", "page", "rows", *FIELDS, "round"]
    return SheetToFill("second reader", header, lines, choices, _BLIND_GUIDE, coded.codebook)


def _round_of(coded: CodedStudy, filled: FilledSheet) -> SampleRound:
    """Returns the round whose id the sheet holds, or the latest round if it holds none."""
    rounds, ids = rounds_in(coded.log), filled.ids("round")
    own = [round_ for round_ in rounds if not ids or ids == {round_.drawn.mark}]
    if not own:
        cause = f"{filled.where} names no round of this study" if rounds else "there is no sample"
        raise InputError(
            "A score needs first codes that were frozen when the sample was drawn, but "
            f"{cause}. Draw a sample with `citepanel code reliability`."
        )
    return own[-1]


def read_second_reading(
    coded: CodedStudy, path: Path, coder: str | None
) -> tuple[SampleRound, SecondReading, list[str]]:
    """Reads the second reader's sheet, and returns its round, its codes and any warnings."""
    filled = FilledSheet(path, "second reader's sheet", CODE_HEADINGS, coded.codebook)
    if filled.has("sheet"):
        raise InputError(f"{path} is the first coder's sheet. Give the blind one, filled in.")
    round_ = _round_of(coded, filled)
    rows = list(filled.units(round_.sites, "in the sample"))
    codes = _as_codes(coded, _given(filled, rows))
    units = list(dict.fromkeys((row.site, row.page) for row in round_.drawn.rows))
    if lacking := [unit for unit in units if codes.of(*unit, "source_type").code is None]:
        places = {unit: filled.row_name(at) for at, unit in reversed(rows)}
        named = [places.get(unit) or unit[1] or unit[0] for unit in sorted(lacking, key=str)]
        raise InputError(
            f"In {filled.where}, these have no source_type, on their own row or their site's: "
            f"{listed(named)}. Fill them in: leaving out the hard ones would raise the score."
        )
    reading = SecondReading(
        logged_at=coded.log.next_moment(),
        mark=round_.drawn.mark,
        source=path.name,
        coder=coder,
        second=given_codes(codes, units),
    )
    return round_, reading, filled.warnings


def _given(filled: FilledSheet, rows: list[tuple[int, CodingUnit]]) -> dict[CodeKey, str]:
    given: dict[CodeKey, str] = {}
    for at, unit in rows:
        for field in FIELDS:
            if code := filled.code(at, field, field):
                filled.check_consistent(at, field, (*unit, field), code)
                given[*unit, field] = code
    filled.raise_faults()
    return given


def _as_codes(coded: CodedStudy, given: dict[CodeKey, str]) -> Codes:
    """Wraps the second reader's codes, so that pages inherit by the first reader's rule."""
    rest = {"logged_at": coded.log.next_moment(), "basis": "", "was": None, "source": ""}
    decisions = [
        Decision.model_validate(rest | {"site": site, "page": page, "field": field, "code": code})
        for (site, page, field), code in given.items()
    ]
    return Codes(CodingLog(coded.study, [*decisions], []), coded.codebook)


def disagreement_sheet(coded: CodedStudy, round_: SampleRound) -> SheetToFill:
    """Returns the sheet in which either reader resolves the round's disagreements."""
    found = disagreements(round_)
    lines: list[list[Value]] = [
        [*key, codes.rows, codes.first, codes.second, None, None, round_.drawn.mark]
        for key, codes in found.items()
    ]
    header = ["site", "page", "field", "rows", *_SIDES, "resolution", "reason", "round"]
    by_line = {at: [*_SIDES, *coded.codebook.meanings[key[2]]] for at, key in enumerate(found)}
    to_fill: dict[str, list[str]] = {"resolution": [], "reason": []}
    return SheetToFill(
        "disagreements", header, lines, to_fill, _RESOLVING_GUIDE, coded.codebook, by_line
    )


def read_resolutions(
    coded: CodedStudy, path: Path, coder: str | None
) -> tuple[list[CodingRecord], list[str]]:
    """Returns the records of a sheet's new resolutions and their decisions, and any warnings."""
    filled = FilledSheet(path, "sheet of disagreements", _HEADINGS, coded.codebook)
    if not (filled.has("field") and filled.has("resolution")):
        raise InputError(f"In {filled.where}, the columns field and resolution are needed.")
    round_ = _round_of(coded, filled)
    if round_.reading is None:
        raise InputError(f"Round {round_.number} is not scored yet. Use --score first.")
    before = {
        (entry.site, entry.page, entry.field): (entry.code, entry.reason)
        for entry in round_.settlements
    }
    records: list[CodingRecord] = []
    for key, (code, reason) in _resolutions(filled, round_).items():
        if before.get(key) == (code, reason):
            continue
        entry = {"site": key[0], "page": key[1], "field": key[2], "code": code, "coder": coder}
        stamped = entry | {"logged_at": coded.log.next_moment()}
        records.append(
            Settlement.model_validate(stamped | {"mark": round_.drawn.mark, "reason": reason})
        )
        # A new reason for the same resolution must not undo a correction made since.
        is_new = key not in before or before[key][0] != code
        if is_new and (was := coded.codes.decided(key)) != code:
            basis = f"resolved in round {round_.number}"
            records.append(
                Decision.model_validate(stamped | {"basis": basis, "was": was, "source": path.name})
            )
    return records, filled.warnings


def _resolutions(filled: FilledSheet, round_: SampleRound) -> dict[CodeKey, tuple[str, str]]:
    """Returns the code and the reason that the sheet gives for each disagreement."""
    found, given = disagreements(round_), {}
    fields = {plain_code(field): field for field in FIELDS}
    for at, unit in filled.units(round_.sites, "in the sample"):
        if (field := fields.get(plain_code(filled.cell(at, "field")))) is None:
            filled.add_fault(at, "field", f"choose from {', '.join(FIELDS)}.")
        elif code := filled.code(at, "resolution", field, *_SIDES):
            if (disagreement := found.get(key := (*unit, field))) is None:
                filled.add_fault(
                    at, "field", "the readers did not disagree on this. Delete the row."
                )
                continue
            code = {"first": disagreement.first, "second": disagreement.second}.get(code, code)
            filled.check_consistent(at, "resolution", key, code)
            given[key] = code, filled.cell(at, "reason")
    filled.raise_faults()
    return given
