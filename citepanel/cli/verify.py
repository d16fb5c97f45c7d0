"""`citepanel verify`."""

import sys
import time
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli import fetching
from citepanel.cli.display.results import delivery
from citepanel.cli.options import HERE, JsonOption, StudyOption, WindowsArgument
from citepanel.cli.output import command_line, in_study, inert, one_line, say, warn, write_data

if TYPE_CHECKING:
    from pathlib import Path

    from citepanel.crawlers.log_reader import Account
    from citepanel.tables.columns import Filled, Result
    from citepanel.verification.repairs.queue import Mark


# JOINED: `citepanel verify crawlers`.

MAX_PAGES = 50_000
_QUIET_SECONDS = 5

Logs = Annotated[
    list[str],
    typer.Argument(
        metavar="LOG",
        help="Combined or JSON access logs, plain or gzipped. Wildcards work; - is standard input.",
    ),
]
JoinedStudy = Annotated[
    Path | None,
    typer.Option("--study", metavar="DIR", help="Compare with the pages that this study cites."),
]
Domains = Annotated[
    list[str] | None,
    typer.Option(
        "--domain",
        metavar="HOST",
        help="The site of the logs; may be repeated. Default: the study's brand's.",
    ),
]
MaxPages = Annotated[
    int,
    typer.Option(
        "--max-pages",
        metavar="N",
        min=1,
        show_default=False,
        help=f"Pages to list, which bounds the memory used. Default: {MAX_PAGES:,}.",
    ),
]


def crawlers(
    names: Logs,
    study: JoinedStudy = None,
    domain: Domains = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    max_pages: MaxPages = MAX_PAGES,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """Count AI crawlers' requests in a server's logs."""
    from citepanel.analysis.selection import Choice, study_sample
    from citepanel.crawlers.citations import cited_on, joined
    from citepanel.crawlers.log_files import named_logs
    from citepanel.crawlers.log_reader import read_logs
    from citepanel.crawlers.result import crawler_result
    from citepanel.crawlers.tables import check_table_name
    from citepanel.crawlers.traffic import Traffic
    from citepanel.verification.own_site import site_domains

    if (window or engine) and not study:
        raise InputError("--window and --engine choose among a study's answers. Add --study DIR.")
    logs, repeated = named_logs(names)
    paths = (log.path for log in logs)
    hand_over = delivery(study or HERE, (as_json, as_csv, form), table, out, top, *paths)
    check_table_name(table, with_study=study is not None)
    domains = site_domains(domain or (), study)
    choice = Choice(window or (), engine or ())
    cited = cited_on(domains, study_sample(study, choice)) if study else None
    traffic = Traffic(max_pages, domains, cited.pages.keys() if cited else frozenset())
    result = crawler_result(traffic, read_logs(logs, traffic, _progress()), repeated)
    hand_over.make(joined(result, traffic, cited) if cited else result)


def _progress() -> Callable[["Account"], None]:
    last_told = time.monotonic()

    def tell(account: "Account") -> None:
        nonlocal last_told
        if time.monotonic() - last_told >= _QUIET_SECONDS:
            last_told, share = time.monotonic(), account.log.share_read
            done = "" if share is None else f" ({share:.0%})"
            say(f"Reading {account.log.name}: {account.lines:,} lines{done}")

    return tell


# JOINED: `citepanel verify readiness`.


def readiness(
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="An address, or an HTML, Markdown or PDF file.")
    ],
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Where the file will be, for its robots.txt."),
    ] = None,
    robots: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A robots.txt to use in place of the site's."),
    ] = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
) -> None:
    """Check that a page can be quoted, and crawled."""
    from citepanel.verification.readiness.draft import load_draft
    from citepanel.verification.readiness.result import readiness_result

    hand_over = delivery(HERE, (as_json, as_csv, form), table, out, o.TOP, Path(page), robots)
    draft = load_draft(page, url, robots)
    result = readiness_result(draft)
    if hand_over.form is o.Form.TABLE and not table:
        _print_statements(result.tables[0])
    hand_over.make(result)
    if result.headline["flagged"] is None or (draft.robots and draft.robots.failure):
        raise typer.Exit(1)


def _print_statements(table: "Filled") -> None:
    lines = table.frame.to_dicts()
    for (section, text), own in groupby(lines, lambda one: (one["section"], one["statement"])):
        print(one_line(f"[{section}] {text}" if section else text))
        for line in own:
            print(one_line(f"    {line['fault']} ({line['words']}). {line['remedy']}"))
        print()


# JOINED: `citepanel verify claims` and `citepanel verify pairs`.

_QUIET_SECONDS_2 = 10

Models = Annotated[
    Path | None,
    typer.Option("--models", metavar="DIR", help="Your own copies of the models, a folder each."),
]


def claims(
    window: WindowsArgument = None,
    study: StudyOption = HERE,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Only claims that cite this site; may be repeated."),
    ] = None,
    engine: o.Engines = None,
    pages: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read pages from this folder, if it has them."),
    ] = None,
    offline: fetching.Offline = False,
    retry: fetching.Retry = False,
    pause: fetching.Pause = None,
    base_url: fetching.StandIn = None,
    models: Models = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """Check each claim against the pages that it cites."""
    from capture.study.folder import open_study
    from citepanel.analysis.selection import Choice, study_sample
    from citepanel.cited_pages.folder import Folder
    from citepanel.cited_pages.gathering import Gathering
    from citepanel.verification.claims import tables
    from citepanel.verification.claims.answers import read_log, said_in
    from citepanel.verification.claims.checking import Check, checking, give_way
    from citepanel.verification.judging.model_stage import Asking
    from citepanel.verification.model.files import NoModelError
    from citepanel.verification.own_site import brand_domains, typed_domains

    hand_over = delivery(study, (as_json, as_csv, form), table, out, top)
    manner = fetching.manner(
        pause, base_url, offline=offline, retry=retry and not (pages and offline)
    )
    opened, chosen = open_study(study), typed_domains(domain or ())
    own = chosen or brand_domains(opened)
    folder = Folder(pages, own) if pages else None
    gathering = Gathering(manner, folder, retry, fetching.show_progress)
    give_way()
    sample, failure = study_sample(study, Choice([window] if window else (), engine or ())), None
    with checking(opened):
        said = said_in(opened, sample, read_log(opened), sample.windows())
        check = Check(opened, said, chosen, gathering, Asking(models, say), _progress_2("claims"))
        try:
            check.run()
        except NoModelError as error:
            failure = error
        except KeyboardInterrupt:
            say("\nStopped. The work so far is kept: type the command again to go on.")
            raise typer.Exit(1) from None
    fetching.say_of_fetches(check.fetched)
    stages = ", ".join(f"{count:,} {name}" for name, count in check.stages.most_common())
    say(f"New verdicts, by stage: {stages}." if stages else "No new verdict.")
    result = tables.claim_result(said, own, only_own=bool(chosen))
    hand_over.make(result, shown_first=[tables.COUNTS.name])
    if failure:
        say(f"\n{result.headline[tables.NOT_JUDGED]:,} claims are left for the model. {failure}")
        raise typer.Exit(1)
    if own:
        sites = [word for host in chosen for word in ("--domain", host)]
        say(f"For what to mend:\n  {command_line('verify', 'repairs', *sites, *in_study(study))}")


def pairs(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help='JSON Lines of "id", "claim" and "source_text".')
    ],
    as_json: JsonOption = False,
    models: Models = None,
) -> None:
    """Judge your own pairs of claim and source text."""
    from citepanel.tables.json_lines import json_line
    from citepanel.verification.judging.model_stage import Asking
    from citepanel.verification.model.files import NoModelError
    from citepanel.verification.pairs import judge_pairs, pair_fields, read_pairs
    from citepanel.verification.verdict_columns import LEADS

    given, counts, progress = read_pairs(file, warn), Counter[str](), _progress_2("pairs")
    try:
        for pair, judgement in judge_pairs(given, Asking(models, say)):
            fields = pair_fields(pair, judgement)
            counts[verdict := str(fields["verdict"] or "not judged")] += 1
            if as_json:
                write_data(json_line(fields))
            else:
                print(one_line(f"{pair.id}: {verdict}: {fields['reason']}"), flush=True)
            if not sys.stdout.isatty():
                progress(counts.total(), len(given))
    except NoModelError as error:
        say(f"{counts['not judged']:,} of {len(given):,} pairs are left for the model. {error}")
        raise typer.Exit(1) from None
    say(f"{', '.join(f'{count:,} {name}' for name, count in counts.most_common())}. {LEADS}")


def _progress_2(noun: str) -> Callable[[int, int], None]:
    last_told = time.monotonic()

    def tell(done: int, total: int) -> None:
        nonlocal last_told
        text = f"Judged: {done:,} of {total:,} {noun}"
        if sys.stderr.isatty():
            # A message that comes next starts where this does, and is longer.
            print(text, end="\n" if done == total else "\r", file=sys.stderr, flush=True)
        elif time.monotonic() - last_told >= _QUIET_SECONDS_2:
            last_told = time.monotonic()
            say(text)

    return tell


# JOINED: `citepanel verify repairs`.


class Form(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    MARKDOWN = "markdown"
    MD = "md"


def _tickets(help_text: str) -> object:
    return typer.Option(metavar="TICKET", help=f"{help_text}; may be repeated.")


def repairs(
    study: StudyOption = HERE,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Your site; may be repeated. Default: the brand's."),
    ] = None,
    fixed: Annotated[list[str] | None, _tickets("Mark it as fixed")] = None,
    dismiss: Annotated[list[str] | None, _tickets("Mark it as no fault")] = None,
    reopen: Annotated[list[str] | None, _tickets("Take a mark back")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What you did, or why.")] = "",
    after: Annotated[
        str | None,
        typer.Option(metavar="WINDOW", help="The last window before the fix. Default: the latest."),
    ] = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: Annotated[
        Form | None,
        typer.Option(
            "--format",
            metavar="table|json|csv|xlsx|markdown",
            case_sensitive=False,
            help="Default: as --out ends, or table.",
        ),
    ] = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """List what to mend on your site, and mark what is fixed."""
    from capture.study.folder import open_study
    from citepanel.analysis.selection import Choice, study_sample
    from citepanel.verification.claims.answers import checked_in
    from citepanel.verification.own_site import site_domains
    from citepanel.verification.repairs import tables
    from citepanel.verification.repairs.queue import mark, queue_of

    marks = _marks({"fixed": fixed, "dismissed": dismiss, "open": reopen}, note, after)
    is_markdown = _is_markdown(form, out, as_json or as_csv)
    usual = None if is_markdown or form is None else o.Form(form)
    hand_over = delivery(study, (as_json, as_csv, usual), None, None if is_markdown else out, top)
    opened, domains = open_study(study), site_domains(domain or (), study)
    said = checked_in(opened, study_sample(study, Choice()))
    queue = queue_of(opened, said, domains)
    if marks:
        mark(opened, said, queue, marks, note, after)
        say(f"Marked: {', '.join(f'{name} as {state}' for name, state in marks.items())}.")
        queue = queue_of(opened, said, domains)
    result = tables.queue_result(queue, [*said.sample.warnings, *said.log.warnings])
    if is_markdown:
        _write(tables.as_markdown(result), out, study)
    elif hand_over.form is o.Form.TABLE:
        _print_queue(result, top)
    else:
        hand_over.make(result)
        return
    for warning in result.warnings:
        warn(one_line(warning))
    if to_do := next((one.id for one in queue.tickets if one.is_to_do and not marks), None):
        sites = [word for host in domain or () for word in ("--domain", host)]
        command = command_line("verify", "repairs", "--fixed", to_do, *sites, *in_study(study))
        say(f"When one is mended:\n  {command}")


def _marks(
    given: "dict[Mark, list[str] | None]", note: str, after: str | None
) -> "dict[str, Mark]":
    marks: dict[str, Mark] = {}
    for state, names in given.items():
        for name in ",".join(names or ()).replace(",", " ").split():
            if marks.setdefault(name.capitalize(), state) != state:
                raise InputError(f"The ticket {name} is given two marks. Choose one.")
    if after and "fixed" not in marks.values():
        raise InputError("--after says when a ticket was fixed. Add --fixed TICKET.")
    if not marks and (note or any(given.values())):
        raise InputError("No ticket is named. Give its id to --fixed, --dismiss or --reopen.")
    return marks


def _is_markdown(form: Form | None, out: "Path | None", has_flag: bool) -> bool:
    is_asked = form in (Form.MARKDOWN, Form.MD)
    ending = out.suffix.lower().removeprefix(".") if out else ""
    is_named = ending in (Form.MARKDOWN, Form.MD)
    is_other = has_flag or (form and not is_asked) or ending in tuple(o.Form)
    if (is_asked or is_named) and is_other:
        raise InputError("Both Markdown and another format are asked for. Choose one.")
    return is_asked or is_named


def _write(markdown: bytes, out: "Path | None", study: "Path") -> None:
    from citepanel.tables.saving import save_export

    if out:
        save_export(markdown, out, study)
        say(f"Saved to {out}.")
    else:
        write_data(inert(markdown.decode()).encode())


def _print_queue(result: "Result", top: int) -> None:
    from citepanel.verification.repairs.tables import card

    lines = result.tables[0].frame.to_dicts()
    print(*map(one_line, result.findings), sep="\n")
    for heading, parts in map(card, lines[:top]):
        print(f"\n{one_line(heading)}")
        for label, text in parts:
            print(one_line(f"  {label + ':':17}{text}"))
    if lines[top:]:
        print(f"\n{len(lines) - top:,} more with --top {len(lines)}, --csv or --out repairs.md")
    print("", *result.notes, sep="\n")
    sys.stdout.flush()


app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Check answers against the pages that they cite.",
)
for command in (claims, pairs, repairs, readiness, crawlers):
    app.command()(command)
