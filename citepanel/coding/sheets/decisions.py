"""Takes decisions from a filled-in coding sheet or from an earlier study."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError, listed
from capture.study.coding_records import CodeField, Decision
from capture.study.folder import open_study
from citepanel.coding.cited import cited_sites
from citepanel.coding.codebook import CLEAR, FIELDS, keep_codebook, plain_code, study_codebook
from citepanel.coding.coded import CodedStudy, load_coded
from citepanel.coding.codes import (
    CodeKey,
    Codes,
    CodingUnit,
    changing_codes,
    plain_key,
    plain_unit,
    read_coding_log,
)
from citepanel.coding.drafting.drafts import log_decisions
from citepanel.coding.sheets.coding_sheet import HEADER, made_at
from citepanel.coding.sheets.filled_sheet import CODE_HEADINGS, YES_OR_NO, FilledSheet

_HEADINGS = {
    **CODE_HEADINGS,
    **{f"draft_{field}": (f"draft_{field}",) for field in FIELDS},
    "accept": ("accept",),
    "note": ("note", "notes", "comment"),
}
_TYPED = "chosen by the coder"


@dataclass(frozen=True, slots=True)
class NewDecisions:
    """The decisions that a sheet or an earlier study holds and the log lacks."""

    decisions: list[Decision]
    warnings: list[str]
    is_applied: bool = False
    """Whether the source is a sheet that citepanel made, and holds nothing that the log lacks."""


def apply_codes(folder: Path, source: Path, coder: str | None) -> tuple[CodedStudy, NewDecisions]:
    """Logs the decisions of a sheet or an earlier study, and returns the study with them."""
    with changing_codes(open_study(folder)):
        coded = load_coded(folder)
        new = (_from_study if source.is_dir() else from_sheet)(coded, source, coder)
        keep_codebook(coded.study)
        return log_decisions(coded, new.decisions), new


def from_sheet(coded: CodedStudy, path: Path, coder: str | None = None) -> NewDecisions:
    """Returns the new decisions in a sheet, or refuses it whole if any cell is at fault."""
    filled = FilledSheet(path, "coding sheet", _HEADINGS, coded.codebook)
    if filled.has("round"):
        raise InputError(
            f"{path} is a sheet of the reliability sample. Give it to `citepanel code reliability`."
        )
    if not any(map(filled.has, (*FIELDS, "accept"))):
        raise InputError(f"In {filled.where}, no column is headed {' or '.join(FIELDS)}. Add one.")
    reader = _DecisionReader(coded, filled, path.name, coder)
    rows = list(filled.units(cited_sites(coded.whole), "cited in this study"))
    decisions = {
        (decision.site, decision.page, decision.field): decision
        for at, unit in rows
        for decision in reader.row(at, unit)
    }
    filled.raise_faults()
    if reader.outdated:
        filled.warnings.append(
            f"These cells of {filled.where} are passed over, since their codes were decided "
            f"otherwise after it was made: {listed(reader.outdated)}. Change them in a new sheet."
        )
    is_applied = filled.has_header(HEADER) and not (decisions or reader.has_unlogged)
    return NewDecisions(list(decisions.values()), filled.warnings, is_applied)


class _DecisionReader:
    """Turns a sheet's rows into decisions, and notes the cells that a later decision outdates."""

    def __init__(
        self, coded: CodedStudy, filled: FilledSheet, source: str, coder: str | None
    ) -> None:
        self._codes, self._filled = coded.codes, filled
        self._stamp = {"logged_at": coded.log.next_moment(), "source": source, "coder": coder}
        self._history: defaultdict[CodeKey, list[Decision]] = defaultdict(list)
        for decision in coded.log.of_kind(Decision):
            self._history[plain_key(decision.site, decision.page, decision.field)].append(decision)
        self.outdated: list[str] = []
        self.has_unlogged = False

    def row(self, at: int, unit: CodingUnit) -> Iterator[Decision]:
        """Yields the new decisions in one row."""
        filled = self._filled
        accepts = filled.choice(at, "accept", YES_OR_NO) == "yes"
        given = {field: self._given(at, (*unit, field), accepts) for field in FIELDS}
        changes = {
            field: choice
            for field, choice in given.items()
            if choice and self._is_new(at, (*unit, field), choice[0])
        }
        note, sheet_id = filled.cell(at, "note"), filled.cell(at, "sheet").lower() or None
        logged = (
            decision.note for field in FIELDS for decision in self._history[plain_key(*unit, field)]
        )
        if note and not changes and note not in logged:
            changes = self._restated(unit)
        for field, (code, basis) in changes.items():
            yield Decision.model_validate(
                self._stamp
                | {"site": unit[0], "page": unit[1], "field": field, "basis": basis, "note": note}
                | {"code": None if code == CLEAR else code, "sheet": sheet_id}
                | {"was": self._codes.decided((*unit, field))}
            )

    def _given(self, at: int, key: CodeKey, accepts: bool) -> tuple[str, str] | None:
        """Returns the code and basis that a row gives. A draft is accepted as the coder saw it."""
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
        """Says whether a code changes the study, and would not undo a decision made since."""
        filled = self._filled
        filled.check_consistent(at, key[2] if filled.has(key[2]) else "accept", key, code)
        if (self._codes.decided(key) or CLEAR) == code:
            return False
        sheet_id, history = filled.cell(at, "sheet").lower(), self._history[plain_key(*key)]
        made = made_at(sheet_id)
        if not (made and history and history[-1].logged_at >= made):
            return True
        # A sheet may be applied again and again, or copied for several coders. A cell that is
        # still as citepanel filled it in is nobody's decision.
        at_first = [None, *(decision.code for decision in history if decision.logged_at < made)][-1]
        if history[-1].sheet == sheet_id and code != at_first:
            return True
        self.outdated.append(f"{filled.row_name(at)} ({key[2]})")
        self.has_unlogged |= code not in (decision.code or CLEAR for decision in history)
        return False

    def _restated(self, unit: CodingUnit) -> dict[CodeField, tuple[str, str]]:
        """Returns the source type as it stands, so that a new note alone can be logged with it."""
        last = self._codes.decisions.get(plain_key(*unit, "source_type"))
        return {"source_type": (last.code or CLEAR, last.basis) if last else (CLEAR, "a note")}


def _from_study(coded: CodedStudy, folder: Path, coder: str | None = None) -> NewDecisions:
    """Returns an earlier study's decisions for the sites and pages that this one cites.

    Nothing that is decided in this study is changed.
    """
    if folder.resolve() == coded.study.folder.resolve():
        raise InputError(f"{folder} is this study. Name an earlier one, or a filled-in sheet.")
    other = open_study(folder)
    units = {
        plain_unit(*unit) for cited in cited_sites(coded.whole).values() for unit in cited.units
    }
    log, codebook = read_coding_log(other), study_codebook(other)
    theirs = [decision for decision in Codes(log, codebook).decisions.values() if decision.code]
    if not theirs:
        raise InputError(f"Nobody has decided a code in the study {folder}. Name another.")
    # What is foreign to one study may be at home in another.
    abroad = codebook.home.iso != coded.codebook.home.iso
    theirs = [
        decision
        for decision in theirs
        if plain_unit(decision.site, decision.page) in units
        and not (abroad and decision.field == "country")
    ]
    stamp = {"logged_at": coded.log.next_moment(), "source": f"the study {folder.resolve().name}"}
    decisions, unknown, differing = [], set(), set()
    for decision in theirs:
        here = coded.codes.decided((decision.site, decision.page, decision.field))
        spellings = {plain_code(code): code for code in coded.codebook.meanings[decision.field]}
        code = spellings.get(plain_code(decision.code or ""))
        # A page's code would override what was decided here for its site.
        above = coded.codes.decisions.get((decision.site, None, decision.field))
        if above and decision.page and not here and above.source != stamp["source"]:
            here = above.code
        if code is None:
            unknown.add(str(decision.code))
        elif here is None:
            own = {"code": code, "was": None, "sheet": None, "coder": decision.coder or coder}
            decisions.append(decision.model_copy(update=stamp | own))
        elif here != code:
            differing.add(decision.page or decision.site)
    possible_warnings = {
        f"The home country of {folder} is {codebook.home.country}, so no country is taken.": abroad,
        f"Codes that this codebook lacks are not taken: {listed(sorted(unknown))}.": unknown,
        f"Codes decided otherwise here are kept for {listed(sorted(differing))}.": differing,
    }
    return NewDecisions(
        decisions, [*log.warnings, *(text for text, holds in possible_warnings.items() if holds)]
    )
