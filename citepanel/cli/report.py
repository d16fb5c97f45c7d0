"""`citepanel report`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import delivery
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import one_line, say, warn

if TYPE_CHECKING:
    from citepanel.report.build import Report

USUAL_MEGABYTES = 40


class Kind(StrEnum):
    HTML = "html"
    XLSX = "xlsx"
    JSON = "json"
    CSV = "csv"


def report(
    study: StudyOption = HERE,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: reports/report.html in the study.")
    ] = None,
    kind: Annotated[
        Kind | None,
        typer.Option(
            "--format",
            metavar="html|xlsx|json|csv",
            case_sensitive=False,
            help="Default: as --out ends, or html.",
        ),
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Default: the study's report_title.")
    ] = None,
    logo: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A PNG, JPEG or SVG. Default: the study's report_logo."),
    ] = None,
    brand: o.Brands = None,
    domain: o.Domains = None,
    competitor: o.Competitors = None,
    case_sensitive: o.CaseSensitive = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    cluster: o.Cluster = None,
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
            help=f"Megabytes for answers and screenshots. Default: {USUAL_MEGABYTES}.",
        ),
    ] = USUAL_MEGABYTES,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    table: o.TableName = None,
) -> None:
    """Write the report for a client, as one file."""
    from citepanel.analysis.brands import BrandFlags
    from citepanel.analysis.selection import Choice
    from citepanel.report.build import ReportRequest, prepare_report

    kind = _kind(kind, as_json, as_csv, out)
    if kind in (Kind.HTML, Kind.XLSX):
        out = out or usual_path(study, kind)
    if kind is Kind.HTML and table:
        raise InputError("A web page holds every table. Leave out --table, or add --csv.")
    choice = Choice(window or (), engine or (), profile, cluster)
    flags = BrandFlags(brand or (), domain or (), competitor or (), case_sensitive or ())
    order = ReportRequest(study, choice, flags, types, title, logo)
    if kind is Kind.HTML and out:
        write_page(
            prepare_report(order), out, study, max_mb, signed_in, [*filter(None, (types, logo))]
        )
    else:
        hand_over = delivery(study, (False, False, o.Form(kind)), table, out, o.TOP, types, logo)
        hand_over.make(prepare_report(order).as_result())


def usual_path(study: Path, kind: Kind = Kind.HTML) -> Path:
    return study / "reports" / f"report.{kind}"


def write_page(
    made: "Report",
    out: Path,
    study: Path,
    megabytes: int = USUAL_MEGABYTES,
    signed_in: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    from citepanel.cli.display.results import print_view
    from citepanel.report.page import PageOptions, render_page
    from citepanel.tables.saving import save_output

    data, omissions = render_page(
        made.findings, PageOptions(made.title, made.logo, megabytes * 10**6, signed_in)
    )
    save_output(data, out, study, inputs)
    print(one_line(made.title))
    rates = made.findings.latest_lines("rates")
    print_view(rates, rates.spec.views[0], o.TOP)
    for warning in made.findings.result.warnings:
        warn(one_line(warning))
    for omission in omissions:
        say(omission)
    if omissions:
        say("--max-mb and --signed-in-screenshots let more in.")
    if not made.findings.brands:
        say("To report on a brand, give --brand and --domain, or add [brand] to study.toml.")
    say(f"\nThe report is {out} ({len(data) / 10**6:.1f} MB). Open it in a browser.")


def _kind(given: Kind | None, as_json: bool, as_csv: bool, out: Path | None) -> Kind:
    asked = {kind for kind in (given, as_json and Kind.JSON, as_csv and Kind.CSV) if kind}
    ending = out.suffix.lower().lstrip(".") if out else ""
    of_name = next((kind for kind in Kind if kind == {"htm": "html"}.get(ending, ending)), None)
    if len(both := asked | {of_name} - {None}) > 1:
        raise InputError(f"Both {' and '.join(sorted(map(str, both)))} are asked for. Choose one.")
    if ending and not (asked or of_name):
        printing = " For a PDF, print the web page." if ending == "pdf" else ""
        raise InputError(f"End the name {out} in .html or .xlsx, or give --format.{printing}")
    return asked.pop() if asked else of_name or Kind.HTML
