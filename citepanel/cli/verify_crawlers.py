"""`citepanel verify crawlers`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.options import HERE
from citepanel.cli.output import say
from citepanel.cli.results import delivery

if TYPE_CHECKING:
    from citepanel.verification.crawlers.reading import Account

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
    from citepanel.analysis.choosing import Choice, study_sample
    from citepanel.verification.crawlers.citations import cited_on
    from citepanel.verification.crawlers.joining import joined
    from citepanel.verification.crawlers.layouts import check_table_name
    from citepanel.verification.crawlers.log_files import named_logs
    from citepanel.verification.crawlers.reading import read_logs
    from citepanel.verification.crawlers.result import crawler_result
    from citepanel.verification.crawlers.traffic import Traffic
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
