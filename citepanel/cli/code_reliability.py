"""`citepanel code reliability`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.code_options import Coder, SheetOut
from citepanel.cli.code_tables import print_tables
from citepanel.cli.commands import command_line, in_study
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import counted, one_line, say, warn

if TYPE_CHECKING:
    from capture.study.coding_records import Decision
    from citepanel.coding.coded import Coded
    from citepanel.coding.reliability.rounds import Standing

_SHOWN = 20


def reliability(
    study: StudyOption = HERE,
    score: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the second reader's filled-in sheet.")
    ] = None,
    resolve: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the filled-in sheet of disagreements.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Draw another round. Earlier ones stay listed.")
    ] = False,
    seed: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=10**15, help="Of the draw. Default: 1, then 2 and on."
        ),
    ] = None,
    window: o.Windows = None,
    out: SheetOut = None,
    coder: Coder = None,
    as_json: o.AsJson = False,
) -> None:
    """Draw a blind sample for a second reader, and score it."""
    from capture.study.folder import open_study
    from citepanel.analysis.choosing import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.log import changing_codes
    from citepanel.coding.reliability.rounds import rounds_in
    from citepanel.coding.sheets.saving import check_free

    of_draw = bool(fresh or window) or seed is not None
    if sum(map(bool, (score, resolve, of_draw))) > 1:
        raise InputError("Drawing, --score and --resolve are three steps. Take one at a time.")
    with changing_codes(open_study(study)):
        coded = load_coded(study, Choice(window or ()))
        for warning in coded.sample.warnings:
            warn(one_line(warning))
        if out:
            check_free(coded, out)
        if score:
            _score(coded, score, coder, out)
        elif resolve:
            _resolve(coded, resolve, coder)
        elif fresh or not rounds_in(coded.log):
            _draw(coded, seed, out)
        elif of_draw:
            raise InputError("A sample has been drawn already. For another round, add --fresh.")
        else:
            _hand_out(coded, rounds_in(coded.log)[-1], out)
    if not _show(coded, as_json) and score:
        raise typer.Exit(1)


def _draw(coded: "Coded", seed: int | None, out: Path | None) -> None:
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.reliability.rounds import draw_round, rounds_in
    from citepanel.coding.sheets.saving import check_free

    drawn = draw_round(coded, seed)
    check_free(coded, out or _usual_path(coded, len(rounds_in(coded.log)) + 1, ""))
    if any(one.drawn.rows == drawn.rows for one in rounds_in(coded.log)):
        warn("An earlier round drew the same rows. For a fresh sample, give another --seed.")
    keep_codebook(coded.study)
    coded.log.append([drawn])
    say("The first codes of the sample are frozen as they stand now.")
    _hand_out(coded, rounds_in(coded.log)[-1], out)


def _score(coded: "Coded", path: Path, coder: str | None, out: Path | None) -> None:
    from citepanel.coding.reliability.blind import read_second
    from citepanel.coding.reliability.rounds import rounds_in

    standing, reading, warnings = read_second(coded, path, coder)
    if standing.reading is None:
        coded.log.append([reading])
    elif standing.reading.second != reading.second:
        raise InputError(
            f"Round {standing.number} has been scored, and its score cannot move. Correct codes "
            "with --resolve, or draw another round with --fresh."
        )
    if standing.drawn.codebook_sha256 != coded.codebook.sha256:
        warnings.append("The codebook has changed since this sample was drawn.")
    for warning in warnings:
        warn(one_line(warning))
    _hand_out(coded, rounds_in(coded.log)[standing.number - 1], out)


def _resolve(coded: "Coded", path: Path, coder: str | None) -> None:
    from citepanel.coding.drafting.drafts import log_decisions
    from citepanel.coding.reliability.settling import read_resolutions

    records, warnings = read_resolutions(coded, path, coder)
    log_decisions(coded, records)
    for warning in warnings:
        warn(one_line(warning))
    say(f"Logged {counted(sum(one.kind == 'settlement' for one in records), 'resolution')}.")
    say_decided([one for one in records if one.kind == "decision"])


def say_decided(decisions: list["Decision"]) -> None:
    """A code that was decided before never changes unseen."""
    new = sum(one.was is None and one.code is not None for one in decisions)
    changed = [one for one in decisions if one.was not in (None, one.code)]
    say(f"Codes decided: {new:,}. Changed or taken back: {len(changed):,}.")
    for one in changed[:_SHOWN]:
        say(one_line(f"  {one.page or one.site}: {one.was} to {one.code or 'none'} ({one.field})"))
    if len(changed) > _SHOWN:
        say("  For the rest, see `citepanel code sheet --changes`.")


def _hand_out(coded: "Coded", standing: "Standing", out: Path | None) -> None:
    """The sheet that the round needs next. One that is already in its place is left alone."""
    from citepanel.coding.reliability.blind import blind_form
    from citepanel.coding.reliability.scores import unsettled
    from citepanel.coding.reliability.settling import disagreement_form
    from citepanel.coding.sheets.saving import save_new

    if standing.reading is None:
        form, ending, flag, who = blind_form(coded, standing), "", "--score", "A second person"
    elif unsettled(standing):
        form, ending = disagreement_form(coded, standing), "-disagreements"
        flag, who = "--resolve", "Either reader"
    else:
        return
    path = out or _usual_path(coded, standing.number, ending)
    if not path.exists():
        save_new(coded, form, path)
    then = command_line("code", "reliability", flag, str(path), *in_study(coded.study.folder))
    say(f"{who} fills in {path}. Then:\n  {then}")


def _usual_path(coded: "Coded", number: int, ending: str) -> Path:
    return coded.study.folder / "sheets" / f"round-{number}{ending}.xlsx"


def _show(coded: "Coded", as_json: bool) -> bool:
    """Whether the round that was scored last reached the level."""
    from citepanel.coding.codebook import FIELDS
    from citepanel.coding.reliability.rounds import rounds_in
    from citepanel.coding.tables.agreement import agreement, low_agreement
    from citepanel.coding.tables.making import Tables
    from citepanel.coding.tables.scope import scope_of

    scope = scope_of(coded, None)
    made = Tables(scope, agreement(scope, FIELDS))
    scored = [(one.reading.logged_at, one) for one in rounds_in(coded.log) if one.reading]
    low = low_agreement(max(scored, key=lambda pair: pair[0])[1]) if scored else []
    advice = "Revise the rules, code everything again, and draw another round with --fresh."
    warnings = [*coded.log.warnings, *(f"{flag} {advice}" for flag in low)]
    if not (scored or as_json):
        say(" ".join(made.tables[0].notes))
    print_tables(made, made.tables if scored or as_json else [], [], warnings, as_json=as_json)
    return not low
