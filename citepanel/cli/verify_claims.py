"""`citepanel verify claims` and `citepanel verify pairs`."""

import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli import fetching
from citepanel.cli.commands import command_line, in_study
from citepanel.cli.options import HERE, JsonOption, StudyOption, WindowsArgument
from citepanel.cli.output import one_line, say, warn, write_data
from citepanel.cli.results import delivery

_QUIET_SECONDS = 10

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
    from citepanel.analysis.choosing import Choice, study_sample
    from citepanel.verification.claims import tables
    from citepanel.verification.claims.answers import said_in
    from citepanel.verification.claims.checking import Check, checking, give_way
    from citepanel.verification.claims.log import read_log
    from citepanel.verification.judging.concluding import Asking
    from citepanel.verification.model.files import NoModelError
    from citepanel.verification.own_site import brand_domains, typed_domains
    from citepanel.verification.pages.folder import Folder
    from citepanel.verification.pages.gathering import Gathering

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
        check = Check(opened, said, chosen, gathering, Asking(models, say), _progress("claims"))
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
    from citepanel.export.json_lines import json_line
    from citepanel.verification.judging.concluding import Asking
    from citepanel.verification.model.files import NoModelError
    from citepanel.verification.pairs import judge_pairs, pair_fields, read_pairs
    from citepanel.verification.verdict_columns import LEADS

    given, counts, progress = read_pairs(file, warn), Counter[str](), _progress("pairs")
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


def _progress(noun: str) -> Callable[[int, int], None]:
    last_told = time.monotonic()

    def tell(done: int, total: int) -> None:
        nonlocal last_told
        text = f"Judged: {done:,} of {total:,} {noun}"
        if sys.stderr.isatty():
            # A message that comes next starts where this does, and is longer.
            print(text, end="\n" if done == total else "\r", file=sys.stderr, flush=True)
        elif time.monotonic() - last_told >= _QUIET_SECONDS:
            last_told = time.monotonic()
            say(text)

    return tell
