"""What `run` shows when it ends: the outcomes, and what to do next."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.table import Table

from capture.profile import GOOGLE
from capture.study.rows import Row
from capture.window.plan import Request
from citepanel.cli.commands import command_line
from citepanel.cli.options import HERE
from citepanel.cli.output import counted, one_line, say
from citepanel.collecting import Summary
from extractors.outcomes import Outcome


def print_table(
    header: Sequence[str], lines: Iterable[Sequence[object]], *, labels: int = 1
) -> None:
    """The first `labels` columns are words, and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, name in enumerate(header):
        table.add_column(
            one_line(name), justify="left" if index < labels else "right", overflow="fold"
        )
    for line in lines:
        table.add_row(*(one_line(str(cell)) for cell in line))
    Console(markup=False, highlight=False, emoji=False).print(table)


def print_outcomes(rows: list[Row]) -> None:
    groups = sorted({(row.window, row.engine) for row in rows}, key=lambda g: (g[0], g[1] != "aio"))
    counts = Counter((row.window, row.engine, row.outcome) for row in rows)
    totals = Counter((row.window, row.engine) for row in rows)
    lines = [
        [outcome, outcome.status, *(counts[*group, outcome] for group in groups)]
        for outcome in Outcome
    ]
    lines.append(["trials", "", *(totals[group] for group in groups)])
    print_table(["outcome", "status", *map(" ".join, groups)], lines, labels=2)


def print_summary(request: Request, summary: Summary) -> None:
    if summary.rows:
        print_outcomes(summary.rows)
    if summary.stop:
        say(f"Stopped: {summary.stop.reason}. {counted(summary.remaining, 'trial')} not yet asked.")
    elif not summary.remaining:
        say(f"Window {request.window} is finished: every trial has a row.")
    if summary.stop and summary.stop.at_wall:
        login = command_line("browser", "login", *_place(request))
        say(f"Wait a while, or clear the wall by hand in the profile's browser:\n  {login}")
    for engine in summary.failed_engines if not summary.stop else []:
        say(f"Every trial on {engine} failed. The rows give the reasons.")
    if summary.retryable:
        again = _run_command(replace(request, retry=True))
        rest = "go on, and " if summary.remaining else ""
        say(f"To {rest}ask again for {counted(summary.retryable, 'failed trial')}:\n  {again}")
    elif summary.remaining:
        say(f"To go on:\n  {_run_command(request)}")


def _place(request: Request) -> list[str]:
    options = {
        "--study": None if request.study == HERE else request.study,
        "--profile": request.profile,
        "--base-url": None if request.base_url == GOOGLE else request.base_url,
    }
    return _given(options)


def _run_command(request: Request) -> str:
    words = ["run", request.window, *_place(request)]
    words += [word for engine in request.engines for word in ("--engine", engine)]
    words += _given(
        {"--draws": request.draws, "--pause": request.pause, "--timeout": request.timeout}
    )
    words += ["--headless"] * request.headless + ["--retry"] * request.retry
    return command_line(*words)


def _given(options: Mapping[str, object]) -> list[str]:
    pairs = ((name, str(value)) for name, value in options.items() if value is not None)
    return [word for pair in pairs for word in pair]
