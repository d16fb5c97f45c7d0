"""The steps of a round: drawing the sample, scoring it, and resolving the disagreements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError
from capture.study.coding_records import CodingRecord
from capture.study.folder import open_study
from citepanel.analysis.selection import Choice
from citepanel.coding.codebook import keep_codebook
from citepanel.coding.coded import CodedStudy, load_coded
from citepanel.coding.codes import changing_codes
from citepanel.coding.drafting.drafts import log_decisions
from citepanel.coding.reliability import sheets
from citepanel.coding.reliability.rounds import SampleRound, draw_round, rounds_in, unsettled
from citepanel.coding.sheets.saving import check_unused
from citepanel.tables.saving import save_output

_Print = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class StepOptions:
    """The options of `code reliability`. `score` and `resolve` are filled-in sheets."""

    score: Path | None
    resolve: Path | None
    fresh: bool
    seed: int | None
    windows: Sequence[str]
    out: Path | None
    coder: str | None


@dataclass(frozen=True, slots=True)
class NextSheet:
    """The sheet that a round needs filled in: the blind one, or else that of disagreements."""

    path: Path
    is_blind: bool


@dataclass(frozen=True, slots=True)
class StepResult:
    coded: CodedStudy
    next_sheet: NextSheet | None = None
    resolved: Sequence[CodingRecord] = ()
    """The resolutions that were logged, and the decisions that they made."""


def take_step(folder: Path, options: StepOptions, say: _Print, warn: _Print) -> StepResult:
    """Takes the step that the options ask for, or else the next step of the latest round."""
    asks_to_draw = bool(options.fresh or options.windows) or options.seed is not None
    if sum(map(bool, (options.score, options.resolve, asks_to_draw))) > 1:
        raise InputError("Drawing, --score and --resolve are three steps. Take one at a time.")
    with changing_codes(open_study(folder)):
        coded = load_coded(folder, Choice(options.windows))
        for warning in coded.sample.warnings:
            warn(warning)
        if options.out:
            check_unused(coded, options.out)
        if options.resolve:
            return StepResult(coded, resolved=_resolve(coded, options.resolve, options.coder, warn))
        if options.score:
            round_ = _score(coded, options.score, options.coder, warn)
        elif options.fresh or not rounds_in(coded.log):
            round_ = _draw(coded, options, warn)
            say("The first codes of the sample are frozen as they stand now.")
        elif asks_to_draw:
            raise InputError("A sample has been drawn already. For another round, add --fresh.")
        else:
            round_ = rounds_in(coded.log)[-1]
        return StepResult(coded, _save_next_sheet(coded, round_, options.out))


def _draw(coded: CodedStudy, options: StepOptions, warn: _Print) -> SampleRound:
    drawn, earlier = draw_round(coded, options.seed), rounds_in(coded.log)
    check_unused(coded, options.out or _default_path(coded, len(earlier) + 1, is_blind=True))
    if any(round_.drawn.rows == drawn.rows for round_ in earlier):
        warn("An earlier round drew the same rows. For a fresh sample, give another --seed.")
    keep_codebook(coded.study)
    coded.log.append([drawn])
    return rounds_in(coded.log)[-1]


def _score(coded: CodedStudy, path: Path, coder: str | None, warn: _Print) -> SampleRound:
    round_, reading, warnings = sheets.read_second_reading(coded, path, coder)
    if round_.reading is None:
        coded.log.append([reading])
    elif round_.reading.second != reading.second:
        raise InputError(
            f"Round {round_.number} has been scored, and its score cannot move. Correct codes "
            "with --resolve, or draw another round with --fresh."
        )
    for warning in warnings:
        warn(warning)
    if round_.drawn.codebook_sha256 != coded.codebook.sha256:
        warn("The codebook has changed since this sample was drawn.")
    return rounds_in(coded.log)[round_.number - 1]


def _resolve(coded: CodedStudy, path: Path, coder: str | None, warn: _Print) -> list[CodingRecord]:
    records, warnings = sheets.read_resolutions(coded, path, coder)
    log_decisions(coded, records)
    for warning in warnings:
        warn(warning)
    return records


def _save_next_sheet(coded: CodedStudy, round_: SampleRound, out: Path | None) -> NextSheet | None:
    """Saves the sheet that a round needs next, if any. An existing file is left alone."""
    is_blind = round_.reading is None
    if not (is_blind or unsettled(round_)):
        return None
    path = out or _default_path(coded, round_.number, is_blind=is_blind)
    if not path.exists():
        to_fill = (sheets.blind_sheet if is_blind else sheets.disagreement_sheet)(coded, round_)
        save_output(to_fill.as_file(path), path, coded.study.folder)
    return NextSheet(path, is_blind)


def _default_path(coded: CodedStudy, number: int, *, is_blind: bool) -> Path:
    ending = "" if is_blind else "-disagreements"
    return coded.study.folder / "sheets" / f"round-{number}{ending}.xlsx"
