"""`citepanel demo`: captures a synthetic study and reports on it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli.options import HeadlessOption
from citepanel.cli.output import command_line, say

if TYPE_CHECKING:
    from citepanel.analysis.sample import Sample

_SYNTHETIC_NOTE = (
    "The data is synthetic: invented answers, served on this machine. No site is contacted."
)


def demo(
    study: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder for the study. Default: citepanel-demo."),
    ] = None,
    headless: HeadlessOption = False,
) -> None:
    """Capture two windows of synthetic pages, and report on them."""
    from capture.study.folder import Study
    from capture.study.status import study_status
    from citepanel.cli.display.run_progress import RunProgress
    from citepanel.cli.display.tables import print_outcomes
    from citepanel.cli.report import default_path, write_page
    from citepanel.demo.study import run_demo, unused_folder
    from citepanel.report.build import ReportRequest, prepare_report

    folder = study or unused_folder()
    say(_SYNTHETIC_NOTE)
    if not run_demo(folder, RunProgress, say, headless=headless):
        say(f"The demo did not finish. What it captured is in {folder}.")
        raise typer.Exit(1)
    print("\nOutcomes (synthetic data)\n")
    print_outcomes([tally for window in study_status(Study(folder)) for tally in window.tallies])
    report = prepare_report(ReportRequest(folder))
    _print_sites(report.findings.sample)
    print(flush=True)
    study_words = ("--study", str(folder))
    commands = [
        command_line("audit", *study_words),
        command_line("rows", *study_words, "--out", "demo.xlsx"),
    ]
    commands.append(command_line("verify", "repairs", *study_words))
    say(_SYNTHETIC_NOTE)
    say(
        "\n  ".join([f"The study, with every page and screenshot, is in {folder}. Try:", *commands])
    )
    say("")
    write_page(report, default_path(folder), folder)


def _print_sites(sample: "Sample") -> None:
    from citepanel.analysis.sources.site_rates import panel_rates
    from citepanel.cli.display.tables import print_table

    rates = panel_rates(sample, sample.citations, "site")
    leading = rates.group_by("engine", maintain_order=True).head(5)
    print("\nMost-cited sites (synthetic data; both windows; failed trials left out)\n")
    print_table(
        ["site", "engine", "of answers shown", "of searches made"],
        [
            [site, engine, *(f"{cited}/{total} = {cited / total:.1%}" for total in totals)]
            for site, engine, cited, *totals in leading[
                "site", "engine", "cited", "completed", "searches"
            ].rows()
        ],
        labels=2,
    )
