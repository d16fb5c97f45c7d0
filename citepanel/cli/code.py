"""`citepanel code`, and its commands for drafting and deciding codes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError, first_lines
from citepanel.cli import analysis_options as o
from citepanel.cli import fetching
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import command_line, one_line, say, study_option, warn, write_data
from citepanel.tables.figures import counted

if TYPE_CHECKING:
    from capture.study.coding_records import Decision
    from citepanel.coding.coded import CodedStudy
    from citepanel.coding.publishing.release import Proposal
    from citepanel.coding.reliability.rounds import Standing
    from citepanel.coding.tables.build import PaperTables
    from citepanel.coding.tables.method import Fact
    from citepanel.tables.table import Table


# JOINED: The options that the commands of `citepanel code` share.

Coder = Annotated[
    str | None,
    typer.Option("--coder", metavar="NAME", help="Who decided, for the log. It is not published."),
]
SheetOut = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="FILE", help="An .xlsx or .csv. Default: in the study's sheets/."
    ),
]
Pair = Annotated[
    tuple[str, str] | None,
    typer.Option("--pair", metavar="A B", help="The two windows of T7. Default: the last two."),
]


# JOINED: `citepanel code tables`.


def tables(
    study: StudyOption = HERE,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split each table by this panel column.")
    ] = None,
    pair: Pair = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print only this one, such as T3.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: reports/tables in the study.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Write T1 to T11 and the facts of the method."""
    from citepanel.analysis.selection import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.tables.build import make_tables
    from citepanel.coding.tables.files import table_files
    from citepanel.coding.tables.method import method_facts
    from citepanel.tables.saving import save_output

    out = out or study / "reports" / "tables"
    if out.is_file() or (
        out.suffix.lower() in (".md", ".csv", ".json", ".xlsx") and not out.is_dir()
    ):
        raise InputError(f"The tables are several files. Give --out a folder, not {out}.")
    coded = load_coded(study, Choice(window or (), engine or (), profile))
    made, facts = make_tables(coded, by, pair), method_facts(coded)
    shown, warnings = _chosen(made.tables, table), made.warnings()
    for name, data in table_files(made, facts, warnings).items():
        save_output(data, out / name, study)
    print_tables(made, shown, facts, warnings, as_json=as_json)
    say(f"Saved in {out}: tables.md, tables.json, a CSV file for each table, and method.md.")


def _chosen(every: list["Table"], name: str | None) -> list["Table"]:
    """T10 is all of T10a to T10d."""
    asked = f"t{(name or '').strip().lower().removeprefix('t')}"
    names = [(one, one.name.lower()) for one in every]
    chosen = [one for one, own in names if name is None or asked in (own, own.rstrip("abcd"))]
    if not chosen:
        known = ", ".join(one.name for one in every)
        raise InputError(f"There is no table {name}. Choose from {known}.")
    return chosen


def print_tables(
    made: "PaperTables",
    shown: list["Table"],
    facts: list["Fact"],
    warnings: list[str],
    *,
    as_json: bool,
) -> None:
    from citepanel.cli.display.tables import print_table
    from citepanel.coding.tables import files

    if as_json:
        write_data(files.as_json(made, shown, facts, warnings))
    for table in () if as_json else shown:
        print(f"\n{files.title_of(table)}")
        for display in made.displays(table):
            print(f"\n{one_line(display.title)}" if display.title else "")
            print_table(display.header, display.texts, labels=0, words=display.text_columns)
        notes = files.notes_of(table)
        print("".join(f"\n{one_line(note)}" for note in notes))
    sys.stdout.flush()
    for warning in warnings:
        warn(one_line(warning))


# JOINED: `citepanel code publish`.

_SHOWN = 20
_OF_LEAKS = (
    "--mask withholds the prompts and log entries that are at fault. If a name is only an "
    "ordinary word there, add it to ordinary_words in study.toml."
)


def publish(
    study: StudyOption = HERE,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder. Default: package in the study."),
    ] = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    pair: Pair = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="That of the data set.")] = None,
    mask: Annotated[
        bool,
        typer.Option("--mask", help="Withhold any prompt or log entry that would fail the gate."),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Approve the list of sites to be named, without asking.")
    ] = False,
) -> None:
    """Write a data package that names no provider."""
    from citepanel.analysis.selection import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.publishing import release

    def approve(proposal: "Proposal") -> bool:
        _show(proposal)
        if yes or not sys.stdin.isatty():
            return yes
        return typer.confirm("Name these sites in public?", err=True)

    out = out or study / "package"
    coded = load_coded(study, Choice(window or (), engine or (), profile))
    wishes = release.Wishes(title or release.USUAL_TITLE, pair, mask)
    verdict = release.publish(coded, out, wishes, approve)
    if verdict.published:
        say(f"The gate is passed, and the package is in {out}. Read it before you upload it.")
        return
    if faults := verdict.open_codes or verdict.leaks:
        lines = ["The gate has failed, and no package is written:", *first_lines(faults, _SHOWN)]
        say("\n  ".join(map(one_line, lines)))
        todo = command_line("code", "sheet", "--todo", *study_option(study))
        say(_OF_LEAKS if verdict.leaks else f"Decide their codes in:\n  {todo}")
    else:
        say(
            "The list is not approved, so no package is written. To approve it, add --yes. "
            "To keep a site off it, change its code or add it to withheld_sites in study.toml."
        )
    raise typer.Exit(1)


def _show(proposal: "Proposal") -> None:
    from citepanel.cli.display.tables import print_table

    allowed, own = proposal.allowed, proposal.own
    print(f"Sites to be named: {len(proposal.named):,}\n")
    if proposal.named:
        print_table(["site", "source type", "citations"], proposal.named, labels=2)
    lists = {
        "Addresses to be published whole": proposal.whole_addresses,
        "Withheld too, as each holds the name of a withheld site": [
            f"{site} ({other})" for site, other in allowed.alike.items()
        ],
        "Withheld, but named with ordinary words, so that text is searched only for the domain": (
            allowed.names.ordinary
        ),
        "Masked": proposal.masked,
    }
    for heading, lines in lists.items():
        if lines:
            print("\n  ".join([f"\n{heading}:", *map(one_line, lines)]))
    if own:
        print(
            f"\nCitations of the author ({', '.join(own.hosts)}): {own.citations:,} of {own.of:,}."
        )
    else:
        print("\nNo site is listed as the author's own, under author_sites in study.toml.")
    sys.stdout.flush()
    for warning in proposal.warnings:
        warn(one_line(warning))


# JOINED: `citepanel code reliability`.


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
    from citepanel.analysis.selection import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.codes import changing_codes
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
    if not _show_2(coded, as_json) and score:
        raise typer.Exit(1)


def _draw(coded: "CodedStudy", seed: int | None, out: Path | None) -> None:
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


def _score(coded: "CodedStudy", path: Path, coder: str | None, out: Path | None) -> None:
    from citepanel.coding.reliability.rounds import rounds_in
    from citepanel.coding.reliability.sheets import read_second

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


def _resolve(coded: "CodedStudy", path: Path, coder: str | None) -> None:
    from citepanel.coding.drafting.drafts import log_decisions
    from citepanel.coding.reliability.sheets import read_resolutions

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


def _hand_out(coded: "CodedStudy", standing: "Standing", out: Path | None) -> None:
    """The sheet that the round needs next. One that is already in its place is left alone."""
    from citepanel.coding.reliability.rounds import unsettled
    from citepanel.coding.reliability.sheets import blind_form, disagreement_form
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
    then = command_line("code", "reliability", flag, str(path), *study_option(coded.study.folder))
    say(f"{who} fills in {path}. Then:\n  {then}")


def _usual_path(coded: "CodedStudy", number: int, ending: str) -> Path:
    return coded.study.folder / "sheets" / f"round-{number}{ending}.xlsx"


def _show_2(coded: "CodedStudy", as_json: bool) -> bool:
    """Whether the round that was scored last reached the level."""
    from citepanel.coding.codebook import FIELDS
    from citepanel.coding.reliability.rounds import rounds_in
    from citepanel.coding.tables.agreement import agreement, low_agreement
    from citepanel.coding.tables.build import PaperTables
    from citepanel.coding.tables.scope import scope_of

    scope = scope_of(coded, None)
    made = PaperTables(scope, agreement(scope, FIELDS))
    scored = [(one.reading.logged_at, one) for one in rounds_in(coded.log) if one.reading]
    low = low_agreement(max(scored, key=lambda pair: pair[0])[1]) if scored else []
    advice = "Revise the rules, code everything again, and draw another round with --fresh."
    warnings = [*coded.log.warnings, *(f"{flag} {advice}" for flag in low)]
    if not (scored or as_json):
        say(" ".join(made.tables[0].notes))
    print_tables(made, made.tables if scored or as_json else [], [], warnings, as_json=as_json)
    return not low


app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Code the sources, tabulate them and publish the data.",
)


@app.command()
def draft(
    study: StudyOption = HERE,
    window: o.Windows = None,
    offline: fetching.OfflineOption = False,
    retry: fetching.RetryOption = False,
    pause: fetching.PauseOption = None,
    base_url: fetching.StandInOption = None,
) -> None:
    """Draft the codes of each cited site and page, by rule."""
    from citepanel.analysis.selection import Choice
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.coded import load_coded
    from citepanel.coding.drafting import drafts

    manner = fetching.checked_fetch_options(pause, base_url, offline=offline, retry=retry)
    coded = load_coded(study, Choice(window or ()))
    if keep_codebook(coded.study):
        say(f"The codes are in {coded.study.codebook_path}. Change that file to use your own.")
    try:
        done = drafts.draft(coded, manner, fetching.show_progress)
    except KeyboardInterrupt:
        say("\nStopped. The pages so far are kept: type the command again to go on.")
        raise typer.Exit(1) from None
    fetching.say_fetch_counts(done.fetched)
    say(f"Drafts that are new or have changed: {done.changes:,}.")
    _print_standing(done.coded, done.warnings)
    say(f"Drafts are only suggestions. Decide on them in:\n  {_next('sheet', study)}")


def _print_standing(coded: "CodedStudy", warnings: list[str]) -> None:
    from citepanel.cli.display.tables import print_table
    from citepanel.coding.codebook import FIELDS, UNCODED
    from citepanel.coding.coded import NO_ADDRESS

    rows, sites = coded.rows.drop_nulls("site"), coded.sites_by_state
    lines: list[list[object]] = [["sites, by type and country", *map(len, sites.values())]]
    for field in FIELDS:
        drafts, uncoded = int(rows[f"{field}_is_draft"].sum()), int((rows[field] == UNCODED).sum())
        whole = int((rows[field] != NO_ADDRESS).sum())
        lines.append([f"citations, by {field}", whole - drafts - uncoded, drafts, uncoded])
    print_table(["", *sites], lines)
    sys.stdout.flush()
    for warning in (*coded.sample.warnings, *warnings, *coded.warnings()):
        warn(one_line(warning))


def _next(command: str, study: Path, *words: str) -> str:
    return command_line("code", command, *words, *study_option(study))


@app.command()
def sheet(
    study: StudyOption = HERE,
    out: SheetOut = None,
    window: o.Windows = None,
    todo: Annotated[bool, typer.Option("--todo", help="Only what is not decided yet.")] = False,
    changes: Annotated[
        bool, typer.Option("--changes", help="Write the log of every change instead.")
    ] = False,
) -> None:
    """Write the spreadsheet in which a person decides the codes."""
    from citepanel.analysis.selection import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.sheets import saving

    out = out or study / "sheets" / ("changes.xlsx" if changes else "codes.xlsx")
    coded = load_coded(study, Choice(window or ()))
    if changes:
        say(f"Saved {counted(saving.save_changes(coded, out), 'change')} to {out}.")
        return
    rows = saving.save_coding_sheet(coded, out, only_open=todo)
    for warning in (*coded.sample.warnings, *coded.log.warnings):
        warn(one_line(warning))
    say(f"Saved {counted(rows, 'row')} to {out}. Fill it in, save it, and then:")
    say(f"  {_next('apply', study, str(out))}")


@app.command()
def apply(
    source: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A filled-in sheet, or an earlier study's folder."),
    ],
    study: StudyOption = HERE,
    coder: Coder = None,
) -> None:
    """Take the codes from a filled-in sheet or an earlier study."""
    from capture.study.folder import open_study
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.coded import load_coded
    from citepanel.coding.codes import changing_codes
    from citepanel.coding.drafting.drafts import log_decisions
    from citepanel.coding.sheets.decisions import from_sheet, from_study

    with changing_codes(open_study(study)):
        coded = load_coded(study)
        applied = (from_study if source.is_dir() else from_sheet)(coded, source, coder)
        keep_codebook(coded.study)
        coded = log_decisions(coded, applied.decisions)
    say_decided(applied.decisions)
    _print_standing(coded, applied.warnings)


for command in (reliability, tables, publish):
    app.command()(command)
