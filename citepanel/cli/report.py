"""`citepanel report`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import one_line, say, warn

if TYPE_CHECKING:
    from citepanel.report.build import Report

DEFAULT_MEGABYTES = 40


class ReportFormat(StrEnum):
    HTML = "html"
    XLSX = "xlsx"
    JSON = "json"
    CSV = "csv"


@with_option_groups
def report(
    study: StudyOption = HERE,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where to save it. Default: reports/report.html in the study."
        ),
    ] = None,
    file_format: Annotated[
        ReportFormat | None,
        typer.Option(
            "--format",
            metavar="html|xlsx|json|csv",
            case_sensitive=False,
            help="The output format. Default: from --out, or html.",
        ),
    ] = None,
    title: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The report's title. Default: the study's report_title."),
    ] = None,
    logo: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A PNG, JPEG or SVG logo. Default: the study's report_logo."
        ),
    ] = None,
    *,
    brand_options: o.BrandOptions,
    filters: o.Filters,
    types: o.Types = None,
    signed_in: Annotated[
        bool,
        typer.Option(
            "--signed-in-screenshots", help="Include screenshots that may show an account."
        ),
    ] = False,
    max_mb: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=400,
            show_default=False,
            help=f"Megabytes for answers and screenshots. Default: {DEFAULT_MEGABYTES}.",
        ),
    ] = DEFAULT_MEGABYTES,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    table: o.TableName = None,
) -> None:
    """Write the report for a client, as one file."""
    from citepanel.report.build import ReportRequest, prepare_report

    file_format = _chosen_format(file_format, as_json, as_csv, out)
    if file_format in (ReportFormat.HTML, ReportFormat.XLSX):
        out = out or default_path(study, file_format)
    if file_format is ReportFormat.HTML and table:
        raise InputError("A web page holds every table. Leave out --table, or add --csv.")
    request = ReportRequest(study, filters.choice(), brand_options.flags(), types, title, logo)
    if file_format is ReportFormat.HTML and out:
        write_page(
            prepare_report(request), out, study, max_mb, signed_in, [*filter(None, (types, logo))]
        )
    else:
        options = o.OutputOptions(form=o.OutputFormat(file_format), table=table, out=out)
        output = result_output(study, options, o.TOP, types, logo)
        output.write(prepare_report(request).as_result())


def default_path(study: Path, file_format: ReportFormat = ReportFormat.HTML) -> Path:
    return study / "reports" / f"report.{file_format}"


def write_page(
    prepared: "Report",
    out: Path,
    study: Path,
    megabytes: int = DEFAULT_MEGABYTES,
    signed_in: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    """Saves the report as a web page, and prints its latest rates and its warnings."""
    from citepanel.cli.display.views import print_view
    from citepanel.report.page import PageOptions, render_page
    from citepanel.tables.saving import save_output

    data, omissions = render_page(
        prepared.findings, PageOptions(prepared.title, prepared.logo, megabytes * 10**6, signed_in)
    )
    save_output(data, out, study, inputs)
    print(one_line(prepared.title))
    rates = prepared.findings.latest_lines("rates")
    print_view(rates, rates.spec.views[0], o.TOP)
    for warning in prepared.findings.result.warnings:
        warn(one_line(warning))
    for omission in omissions:
        say(omission)
    if omissions:
        say("To include more, raise --max-mb or give --signed-in-screenshots.")
    if not prepared.findings.brands:
        say("To report on a brand, give --brand and --domain, or add [brand] to study.toml.")
    say(f"\nThe report is {out} ({len(data) / 10**6:.1f} MB). Open it in a browser.")


def _chosen_format(
    given: ReportFormat | None, as_json: bool, as_csv: bool, out: Path | None
) -> ReportFormat:
    asked = {
        known
        for known in (given, as_json and ReportFormat.JSON, as_csv and ReportFormat.CSV)
        if known
    }
    ending = out.suffix.lower().lstrip(".") if out else ""
    from_name = next(
        (known for known in ReportFormat if known == {"htm": "html"}.get(ending, ending)),
        None,
    )
    if len(both := asked | {from_name} - {None}) > 1:
        raise InputError(f"Both {' and '.join(sorted(map(str, both)))} are asked for. Choose one.")
    if ending and not (asked or from_name):
        printing = " For a PDF, print the web page." if ending == "pdf" else ""
        raise InputError(f"End the name {out} in .html or .xlsx, or give --format.{printing}")
    return asked.pop() if asked else from_name or ReportFormat.HTML
