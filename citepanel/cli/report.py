"""`citepanel report`."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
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
    PDF = "pdf"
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
            metavar="html|pdf|xlsx|json|csv",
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
    commentary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own words for the first screen, in Markdown."),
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
    if file_format not in (ReportFormat.JSON, ReportFormat.CSV):
        out = out or default_path(study, file_format)
    is_document = file_format in (ReportFormat.HTML, ReportFormat.PDF)
    if is_document and table:
        raise InputError("A web page or PDF holds every table. Leave out --table, or add --csv.")
    request = ReportRequest(
        study, filters.choice(), brand_options.flags(), types, title, logo, commentary
    )
    inputs = [*filter(None, (types, logo, commentary))]
    if file_format is ReportFormat.HTML and out:
        write_page(prepare_report(request), out, study, max_mb, signed_in, inputs)
    elif is_document and out:
        _write_pdf(prepare_report(request), out, study, inputs)
    else:
        from citepanel.report.workbook import front_sheets

        options = o.OutputOptions(form=o.OutputFormat(file_format), table=table, out=out)
        output, prepared = result_output(study, options, o.TOP, *inputs), prepare_report(request)
        sheets = front_sheets(prepared) if file_format is ReportFormat.XLSX else ()
        output.write(replace(prepared.as_result(), front_sheets=sheets))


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
    """Saves the report as a web page, and prints its summary and its warnings."""
    from citepanel.report.page import screen_page
    from citepanel.tables.saving import save_output

    data, omissions = screen_page(prepared, megabytes * 10**6, signed_in=signed_in)
    save_output(data, out, study, inputs)
    _print_summary(prepared)
    for omission in omissions:
        say(omission)
    if omissions:
        say("To include more, raise --max-mb or give --signed-in-screenshots.")
    say(f"\nThe report is {out} ({len(data) / 10**6:.1f} MB). Open it in a browser.")


def _write_pdf(prepared: "Report", out: Path, study: Path, inputs: Sequence[Path]) -> None:
    from capture.browser.printing import as_pdf
    from capture.study.folder import Study
    from citepanel.report.page import paper_page
    from citepanel.tables.saving import save_output

    save_output(as_pdf(paper_page(prepared), Study(study).profile(None)[1]), out, study, inputs)
    _print_summary(prepared)
    say(f"\nThe report is {out}.")


def _print_summary(prepared: "Report") -> None:
    print(one_line(prepared.title))
    for about, statements in groupby(prepared.statements(), itemgetter(0)):
        print(f"\n{one_line(about)}")
        for _, sentence in statements:
            print(f"  {one_line(sentence)}")
    print(flush=True)
    for warning in prepared.warnings:
        warn(one_line(warning))
    if not prepared.findings.brands:
        say("To report on a brand, give --brand and --domain, or add [brand] to study.toml.")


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
        raise InputError(f"End the name {out} in .html, .pdf or .xlsx, or give --format.")
    return asked.pop() if asked else from_name or ReportFormat.HTML
