"""The sheet of a round's disagreements, and the decisions that resolve them."""

from pathlib import Path

from capture.errors import InputError
from capture.study.coding_records import CodingRecord, Decision, Settlement
from citepanel.coding.codebook import FIELDS, plain_code
from citepanel.coding.coded import Coded
from citepanel.coding.codes import Key
from citepanel.coding.reliability.blind import round_of
from citepanel.coding.reliability.rounds import Standing
from citepanel.coding.reliability.scores import disagreements
from citepanel.coding.sheets.cells import Filled
from citepanel.coding.sheets.forms import Form
from citepanel.export.tables import Cell

_SIDES = ("first", "second")
_HEADINGS = {"field": ("field",), "resolution": ("resolution",), "reason": ("reason", "note")}
_INSTRUCTIONS = [
    "Under resolution, choose the code that is to stand, or first or second. Give the reason.",
    "Then give the file to `citepanel code reliability --resolve`.",
    "That corrects the study's codes. The round's score stays as it is.",
]


def disagreement_form(coded: Coded, standing: Standing) -> Form:
    found = disagreements(standing)
    lines: list[list[Cell]] = [
        [*key, one.rows, one.first, one.second, None, None, standing.drawn.mark]
        for key, one in found.items()
    ]
    header = ["site", "page", "field", "rows", *_SIDES, "resolution", "reason", "round"]
    by_line = {at: [*_SIDES, *coded.codebook.meanings[key[2]]] for at, key in enumerate(found)}
    to_fill: dict[str, list[str]] = {"resolution": [], "reason": []}
    return Form("disagreements", header, lines, to_fill, _INSTRUCTIONS, coded.codebook, by_line)


def read_resolutions(
    coded: Coded, path: Path, coder: str | None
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


def _resolutions(filled: Filled, standing: Standing) -> dict[Key, tuple[str, str]]:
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
