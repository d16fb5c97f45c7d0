"""`citepanel demo`."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli.options import HeadlessOption
from citepanel.cli.output import say

_SYNTHETIC = "The data is synthetic: invented pages, served on this machine. Google is not asked."


def demo(
    study: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder for the study. Default: citepanel-demo."),
    ] = None,
    headless: HeadlessOption = False,
) -> None:
    """Capture two windows of synthetic pages in a real browser."""
    from capture.study.folder import Study
    from citepanel.cli.commands import command_line
    from citepanel.cli.progress import RunProgress
    from citepanel.cli.tables import print_outcomes, print_table
    from citepanel.demo.sites import most_cited
    from citepanel.demo.study import free_folder, run_demo
    from citepanel.reading import read_rows
    from citepanel.status import study_status

    folder = study or free_folder()
    say(_SYNTHETIC)
    if not run_demo(folder, RunProgress, say, headless=headless):
        say(f"The demo did not finish. What it captured is in {folder}.")
        raise typer.Exit(1)
    rows = read_rows(folder)
    print("\nOutcomes (synthetic data)\n")
    print_outcomes([tally for one in study_status(Study(folder)) for tally in one.tallies])
    print("\nMost-cited sites (synthetic data; both windows; failed trials left out)\n")
    print_table(
        ["site", "engine", "of answers shown", "of searches made"],
        [
            [rate.site, rate.engine, _share(rate.cited, rate.shown), _share(rate.cited, rate.made)]
            for rate in most_cited(rows)
        ],
        labels=2,
    )
    export = command_line("rows", "--study", str(folder), "--out", "demo.xlsx")
    say(f"\n{_SYNTHETIC}")
    say(f"The study, with every page and screenshot, is in {folder}. Try:\n  {export}")


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.1%}"
