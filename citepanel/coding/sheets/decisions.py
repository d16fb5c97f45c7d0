"""A filled-in coding sheet to decisions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError, listed
from capture.study.coding_records import CodeField, Decision
from capture.study.folder import open_study
from citepanel.coding.cited import cited_sites
from citepanel.coding.codebook import CLEAR, FIELDS, plain_code, study_codebook
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import (
    CodeKey,
    Codes,
    CodingUnit,
    plain_key,
    plain_unit,
    read_coding_log,
)
from citepanel.coding.sheets.cells import CODE_HEADINGS, YES_OR_NO, Filled
from citepanel.coding.sheets.coding_sheet import HEADER, made_at

_HEADINGS = {
    **CODE_HEADINGS,
    **{f"draft_{field}": (f"draft_{field}",) for field in FIELDS},
    "accept": ("accept",),
    "note": ("note", "notes", "comment"),
}
_TYPED = "chosen by the coder"


@dataclass(frozen=True, slots=True)
class Applied:
    decisions: list[Decision]
    warnings: list[str]
    is_spent: bool = False
    """Whether they are from a sheet of citepanel's that holds nothing which the log lacks."""


def from_sheet(coded: CodedStudy, path: Path, coder: str | None = None) -> Applied:
    filled = Filled(path, "coding sheet", _HEADINGS, coded.codebook)
    if filled.has("round"):
        raise InputError(
            f"{path} is a sheet of the reliability sample. Give it to `citepanel code reliability`."
        )
    if not any(map(filled.has, (*FIELDS, "accept"))):
        raise InputError(f"In {filled.where}, no column is headed {' or '.join(FIELDS)}. Add one.")
    reader = _Reader(coded, filled, path.name, coder)
    rows = list(filled.units(cited_sites(coded.whole), "cited in this study"))
    decisions = {
        (one.site, one.page, one.field): one for at, unit in rows for one in reader.row(at, unit)
    }
    filled.check()
    if reader.stale:
        filled.warnings.append(
            f"These cells of {filled.where} are passed over, since their codes were decided "
            f"otherwise after it was made: {listed(reader.stale)}. Change them in a new sheet."
        )
    is_spent = filled.is_headed(HEADER) and not (decisions or reader.has_unlogged)
    return Applied(list(decisions.values()), filled.warnings, is_spent)


class _Reader:
    def __init__(self, coded: CodedStudy, filled: Filled, source: str, coder: str | None) -> None:
        self._codes, self._filled = coded.codes, filled
        self._stamp = {"logged_at": coded.log.next_moment(), "source": source, "coder": coder}
        self._history: defaultdict[CodeKey, list[Decision]] = defaultdict(list)
        for one in coded.log.of_kind(Decision):
            self._history[plain_key(one.site, one.page, one.field)].append(one)
        self.stale: list[str] = []
        self.has_unlogged = False

    def row(self, at: int, unit: CodingUnit) -> Iterator[Decision]:
        filled = self._filled
        accepts = filled.choice(at, "accept", YES_OR_NO) == "yes"
        given = {field: self._given(at, (*unit, field), accepts) for field in FIELDS}
        changes = {
            field: one
            for field, one in given.items()
            if one and self._is_new(at, (*unit, field), one[0])
        }
        note, mark = filled.cell(at, "note"), filled.cell(at, "sheet").lower() or None
        logged = (one.note for field in FIELDS for one in self._history[plain_key(*unit, field)])
        if note and not changes and note not in logged:
            changes = self._restated(unit)
        for field, (code, basis) in changes.items():
            yield Decision.model_validate(
                self._stamp
                | {"site": unit[0], "page": unit[1], "field": field, "basis": basis, "note": note}
                | {"code": None if code == CLEAR else code, "sheet": mark}
                | {"was": self._codes.decided((*unit, field))}
            )

    def _given(self, at: int, key: CodeKey, accepts: bool) -> tuple[str, str] | None:
        """A draft is accepted as the sheet shows it, which is what the coder saw."""
        field, filled, codes = key[2], self._filled, self._codes
        if code := filled.code(at, field, field, CLEAR):
            return code, _TYPED
        if not accepts or codes.decided(key):
            return None
        shown = filled.has(column := f"draft_{field}")
        code = filled.code(at, column, field) if shown else codes.drafted(key)
        basis = (
            f": {codes.drafts[plain_key(*key)].basis}"
            if code and code == codes.drafted(key)
            else ""
        )
        return (code, f"accepted draft{basis}") if code else None

    def _is_new(self, at: int, key: CodeKey, code: str) -> bool:
        filled = self._filled
        filled.once(at, key[2] if filled.has(key[2]) else "accept", key, code)
        if (self._codes.decided(key) or CLEAR) == code:
            return False
        mark, history = filled.cell(at, "sheet").lower(), self._history[plain_key(*key)]
        made = made_at(mark)
        if not (made and history and history[-1].logged_at >= made):
            return True
        # A sheet may be applied again and again, or copied for several coders. A cell that is
        # still as citepanel filled it in is nobody's decision.
        at_first = [None, *(one.code for one in history if one.logged_at < made)][-1]
        if history[-1].sheet == mark and code != at_first:
            return True
        self.stale.append(f"{filled.row(at)} ({key[2]})")
        self.has_unlogged |= code not in (one.code or CLEAR for one in history)
        return False

    def _restated(self, unit: CodingUnit) -> dict[CodeField, tuple[str, str]]:
        """A new note alone is logged with the source type as it stands."""
        last = self._codes.decisions.get(plain_key(*unit, "source_type"))
        return {"source_type": (last.code or CLEAR, last.basis) if last else (CLEAR, "a note")}


# JOINED: An earlier study's decisions, for the sites and pages that this one cites.


def from_study(coded: CodedStudy, folder: Path, coder: str | None = None) -> Applied:
    """Nothing decided here is changed."""
    if folder.resolve() == coded.study.folder.resolve():
        raise InputError(f"{folder} is this study. Name an earlier one, or a filled-in sheet.")
    other = open_study(folder)
    units = {
        plain_unit(*unit) for cited in cited_sites(coded.whole).values() for unit in cited.units
    }
    log, codebook = read_coding_log(other), study_codebook(other)
    theirs = [one for one in Codes(log, codebook).decisions.values() if one.code]
    if not theirs:
        raise InputError(f"Nobody has decided a code in the study {folder}. Name another.")
    # What is foreign to one study may be at home in another.
    abroad = codebook.home.iso != coded.codebook.home.iso
    theirs = [
        one
        for one in theirs
        if plain_unit(one.site, one.page) in units and not (abroad and one.field == "country")
    ]
    stamp = {"logged_at": coded.log.next_moment(), "source": f"the study {folder.resolve().name}"}
    decisions, unknown, differing = [], set(), set()
    for one in theirs:
        here = coded.codes.decided((one.site, one.page, one.field))
        spellings = {plain_code(code): code for code in coded.codebook.meanings[one.field]}
        code = spellings.get(plain_code(one.code or ""))
        # A page's code would override what was decided here for its site.
        above = coded.codes.decisions.get((one.site, None, one.field))
        if above and one.page and not here and above.source != stamp["source"]:
            here = above.code
        if code is None:
            unknown.add(str(one.code))
        elif here is None:
            own = {"code": code, "was": None, "sheet": None, "coder": one.coder or coder}
            decisions.append(one.model_copy(update=stamp | own))
        elif here != code:
            differing.add(one.page or one.site)
    doubts = {
        f"The home country of {folder} is {codebook.home.country}, so no country is taken.": abroad,
        f"These codes are not in this codebook, so not taken: {listed(sorted(unknown))}.": unknown,
        f"These are decided otherwise here, and stay so: {listed(sorted(differing))}.": differing,
    }
    return Applied(decisions, [*log.warnings, *(text for text, holds in doubts.items() if holds)])
