"""`citepanel verify`: checks of claims, of a page's readiness to be cited, and of crawlers."""

import sys
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli import fetching
from citepanel.cli.display.results import result_output
from citepanel.cli.display.verify import (
    judging_progress,
    log_progress,
    print_statements,
    print_tickets,
)
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, JsonOption, StudyOption, WindowArgument
from citepanel.cli.output import (
    command_line,
    one_line,
    say,
    study_option,
    terminal_safe,
    warn,
    write_data,
)

if TYPE_CHECKING:
    from citepanel.verification.repairs.queue import UserState

_MAX_PAGES = 50_000

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Check answers against the pages that they cite.",
)

Models = Annotated[
    Path | None,
    typer.Option(
        "--models", metavar="DIR", help="Your own copies of the models, one in each subfolder."
    ),
]
Logs = Annotated[
    list[str],
    typer.Argument(
        metavar="LOG",
        help="Combined or JSON access logs, plain or gzipped. Wildcards work; - is standard input.",
    ),
]
ComparedStudy = Annotated[
    Path | None,
    typer.Option("--study", metavar="DIR", help="Compare with the pages that this study cites."),
]
Domains = Annotated[
    list[str] | None,
    typer.Option(
        "--domain",
        metavar="HOST",
        help="The site of the logs; may be repeated. Default: the brand's site.",
    ),
]
MaxPages = Annotated[
    int,
    typer.Option(
        "--max-pages",
        metavar="N",
        min=1,
        show_default=False,
        help=f"The most pages to list, which bounds the memory used. Default: {_MAX_PAGES:,}.",
    ),
]


class RepairsFormat(StrEnum):
    """The formats of `verify repairs`: those of every analysis, and Markdown."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    MARKDOWN = "markdown"
    MD = "md"


def _ticket_option(help_text: str) -> object:
    return typer.Option(metavar="TICKET", help=f"{help_text}; may be repeated.")


@app.command()
@with_option_groups
def claims(
    window: WindowArgument = None,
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
    offline: fetching.OfflineOption = False,
    retry: fetching.RetryOption = False,
    pause: fetching.PauseOption = None,
    base_url: fetching.StandInOption = None,
    models: Models = None,
    *,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Check each claim against the pages that it cites."""
    from capture.study.folder import open_study
    from citepanel.analysis.selection import Choice, study_sample
    from citepanel.cited_pages.folder import PageFolder
    from citepanel.cited_pages.gathering import PageSources
    from citepanel.verification.claims import tables
    from citepanel.verification.claims.answers import claims_of_windows, read_verdict_log
    from citepanel.verification.claims.checking import ClaimCheck, changing_verdicts, lower_priority
    from citepanel.verification.judging.model_stage import ModelJudge
    from citepanel.verification.model.files import NoModelError
    from citepanel.verification.own_site import brand_domains, typed_domains

    output = result_output(study, output_options, top)
    fetch_options = fetching.checked_fetch_options(
        pause, base_url, offline=offline, retry=retry and not (pages and offline)
    )
    opened, chosen_domains = open_study(study), typed_domains(domain or ())
    own_domains = chosen_domains or brand_domains(opened)
    folder = PageFolder(pages, own_domains) if pages else None
    page_sources = PageSources(fetch_options, folder, retry, fetching.show_progress)
    lower_priority()
    sample = study_sample(study, Choice([window] if window else (), engine or ()))
    failure = None
    with changing_verdicts(opened):
        study_claims = claims_of_windows(opened, sample, read_verdict_log(opened), sample.windows())
        check = ClaimCheck(
            opened,
            study_claims,
            chosen_domains,
            page_sources,
            ModelJudge(models, say),
            judging_progress("claims"),
        )
        try:
            check.run()
        except NoModelError as error:
            failure = error
        except KeyboardInterrupt:
            say("\nStopped. The work so far is kept: run the command again to resume.")
            raise typer.Exit(1) from None
    fetching.say_fetch_counts(check.fetched)
    stages = ", ".join(f"{count:,} {name}" for name, count in check.stages.most_common())
    say(f"New verdicts, by stage: {stages}." if stages else "No new verdict.")
    result = tables.claim_result(study_claims, own_domains, only_own=bool(chosen_domains))
    output.write(result, shown_first=[tables.COUNTS.name])
    if failure:
        say(f"\n{result.headline[tables.NOT_JUDGED]:,} claims are left for the model. {failure}")
        raise typer.Exit(1)
    if own_domains:
        say(f"To list what to fix on your site:\n  {_repairs_command(study, chosen_domains)}")


@app.command()
def pairs(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help='JSON Lines of "id", "claim" and "source_text".')
    ],
    as_json: JsonOption = False,
    models: Models = None,
) -> None:
    """Judge your own pairs of claim and source text."""
    from citepanel.tables.json_lines import json_line
    from citepanel.verification.judging.model_stage import ModelJudge
    from citepanel.verification.model.files import NoModelError
    from citepanel.verification.pairs import judge_pairs, pair_fields, read_pairs
    from citepanel.verification.verdict_columns import REVIEW_NOTE

    given_pairs = read_pairs(file, warn)
    counts, progress = Counter[str](), judging_progress("pairs")
    try:
        for pair, judgement in judge_pairs(given_pairs, ModelJudge(models, say)):
            fields = pair_fields(pair, judgement)
            counts[verdict := str(fields["verdict"] or "not judged")] += 1
            if as_json:
                write_data(json_line(fields))
            else:
                print(one_line(f"{pair.id}: {verdict}: {fields['reason']}"), flush=True)
            if not sys.stdout.isatty():
                progress(counts.total(), len(given_pairs))
    except NoModelError as error:
        left = counts["not judged"]
        say(f"{left:,} of {len(given_pairs):,} pairs are left for the model. {error}")
        raise typer.Exit(1) from None
    say(f"{', '.join(f'{count:,} {name}' for name, count in counts.most_common())}. {REVIEW_NOTE}")


@app.command()
def repairs(
    study: StudyOption = HERE,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Your site; may be repeated. Default: the brand's."),
    ] = None,
    fixed: Annotated[list[str] | None, _ticket_option("Mark this ticket as fixed")] = None,
    dismiss: Annotated[list[str] | None, _ticket_option("Mark this ticket as not a fault")] = None,
    reopen: Annotated[list[str] | None, _ticket_option("Open this ticket again")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A note of what you did, or why.")] = "",
    after: Annotated[
        str | None,
        typer.Option(metavar="WINDOW", help="The last window before the fix. Default: the latest."),
    ] = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: Annotated[
        RepairsFormat | None,
        typer.Option(
            "--format",
            metavar="table|json|csv|xlsx|markdown",
            case_sensitive=False,
            help="The output's format. Default: from the ending of --out, or table.",
        ),
    ] = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """List what to fix on your site, and mark what is fixed."""
    from capture.study.folder import open_study
    from citepanel.analysis.selection import Choice, study_sample
    from citepanel.verification.claims.answers import checked_claims
    from citepanel.verification.own_site import site_domains
    from citepanel.verification.repairs import tables
    from citepanel.verification.repairs.queue import log_states, queue_of

    new_states = _new_states({"fixed": fixed, "dismissed": dismiss, "open": reopen}, note, after)
    is_markdown = _is_markdown(form, out, as_json or as_csv)
    other_format = None if is_markdown or form is None else o.OutputFormat(form)
    options = o.OutputOptions(as_json, as_csv, other_format, out=None if is_markdown else out)
    output = result_output(study, options, top)
    opened, domains = open_study(study), site_domains(domain or (), study)
    study_claims = checked_claims(opened, study_sample(study, Choice()))
    queue = queue_of(opened, study_claims, domains)
    if new_states:
        log_states(opened, study_claims, queue, new_states, note, after)
        say(f"Marked: {', '.join(f'{name} as {state}' for name, state in new_states.items())}.")
        queue = queue_of(opened, study_claims, domains)
    result = tables.queue_result(queue, [*study_claims.sample.warnings, *study_claims.log.warnings])
    if is_markdown:
        _write_markdown(tables.as_markdown(result), out, study)
    elif output.form is o.OutputFormat.TABLE:
        print_tickets(result, top)
    else:
        output.write(result)
        return
    for warning in result.warnings:
        warn(one_line(warning))
    if to_do := next(
        (ticket.id for ticket in queue.tickets if ticket.is_to_do and not new_states), None
    ):
        command = _repairs_command(study, domain or (), "--fixed", to_do)
        say(f"To mark a ticket as fixed:\n  {command}")


@app.command()
@with_option_groups
def readiness(
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="An address, or an HTML, Markdown or PDF file.")
    ],
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="The file's future address, to check its robots.txt."
        ),
    ] = None,
    robots: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A robots.txt to use in place of the site's."),
    ] = None,
    *,
    output_options: o.OutputOptions,
) -> None:
    """Check that a page can be quoted, and crawled."""
    from citepanel.verification.readiness.page_to_check import load_page_to_check
    from citepanel.verification.readiness.result import readiness_result

    output = result_output(HERE, output_options, o.TOP, Path(page), robots)
    loaded = load_page_to_check(page, url, robots)
    result = readiness_result(loaded)
    if output.form is o.OutputFormat.TABLE and not output.table:
        print_statements(result.tables[0])
    output.write(result)
    if result.headline["flagged"] is None or (loaded.robots and loaded.robots.failure):
        raise typer.Exit(1)


@app.command()
@with_option_groups
def crawlers(
    names: Logs,
    study: ComparedStudy = None,
    domain: Domains = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    max_pages: MaxPages = _MAX_PAGES,
    *,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Count AI crawlers' requests in a server's logs."""
    from citepanel.analysis.selection import Choice, study_sample
    from citepanel.crawlers.citations import site_citations, with_citations
    from citepanel.crawlers.log_files import find_logs
    from citepanel.crawlers.log_reader import read_logs
    from citepanel.crawlers.result import crawler_result
    from citepanel.crawlers.tables import check_table_name
    from citepanel.crawlers.traffic import SiteTraffic
    from citepanel.verification.own_site import site_domains

    if (window or engine) and not study:
        raise InputError("--window and --engine choose among a study's answers. Add --study DIR.")
    logs, named_twice = find_logs(names)
    paths = (log.path for log in logs)
    output = result_output(study or HERE, output_options, top, *paths)
    check_table_name(output.table, with_study=study is not None)
    domains = site_domains(domain or (), study)
    choice = Choice(window or (), engine or ())
    cited = site_citations(domains, study_sample(study, choice)) if study else None
    traffic = SiteTraffic(max_pages, domains, cited.pages.keys() if cited else frozenset())
    result = crawler_result(traffic, read_logs(logs, traffic, log_progress()), named_twice)
    output.write(with_citations(result, traffic, cited) if cited else result)


def _repairs_command(study: Path, domains: Sequence[str], *words: str) -> str:
    domain_options = [word for host in domains for word in ("--domain", host)]
    return command_line("verify", "repairs", *words, *domain_options, *study_option(study))


def _new_states(
    tickets_by_state: "dict[UserState, list[str] | None]", note: str, after: str | None
) -> "dict[str, UserState]":
    """Returns the state that the options give to each ticket, and refuses options that conflict."""
    states: dict[str, UserState] = {}
    for state, names in tickets_by_state.items():
        for name in ",".join(names or ()).replace(",", " ").split():
            if states.setdefault(name.capitalize(), state) != state:
                raise InputError(f"The ticket {name} is given two marks. Choose one.")
    if after and "fixed" not in states.values():
        raise InputError("--after says when a ticket was fixed. Add --fixed TICKET.")
    if not states and (note or any(tickets_by_state.values())):
        raise InputError("No ticket is named. Give its id to --fixed, --dismiss or --reopen.")
    return states


def _is_markdown(form: RepairsFormat | None, out: Path | None, has_format_flag: bool) -> bool:
    """Says whether `--format` or the ending of `--out` asks for Markdown."""
    is_asked = form in (RepairsFormat.MARKDOWN, RepairsFormat.MD)
    ending = out.suffix.lower().removeprefix(".") if out else ""
    is_named = ending in (RepairsFormat.MARKDOWN, RepairsFormat.MD)
    is_other = has_format_flag or (form and not is_asked) or ending in tuple(o.OutputFormat)
    if (is_asked or is_named) and is_other:
        raise InputError("Both Markdown and another format are asked for. Choose one.")
    return is_asked or is_named


def _write_markdown(markdown: bytes, out: Path | None, study: Path) -> None:
    from citepanel.tables.saving import save_output

    if out:
        save_output(markdown, out, study)
        say(f"Saved to {out}.")
    else:
        write_data(terminal_safe(markdown.decode()).encode())
