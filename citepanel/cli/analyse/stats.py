"""`citepanel analyse stats`."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption

_Repeated = list[str] | None


@with_option_groups
def stats(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A CSV to fit a model to, in place of the study."),
    ] = None,
    study: StudyOption = HERE,
    brand: o.Brands = None,
    domain: o.Domains = None,
    case_sensitive: o.CaseSensitive = None,
    measure: Annotated[
        _Repeated,
        typer.Option(
            metavar="M", help="Rate only cited, mentioned or answered. Default: all three."
        ),
    ] = None,
    change: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="The change to plan for, as 0.1 or 10%. Default: 0.1."),
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(metavar="DAY", help="Compare before and after this day, or this window."),
    ] = None,
    control: Annotated[
        _Repeated,
        typer.Option(metavar="COLUMN=VALUE", help="The control prompts; may be repeated."),
    ] = None,
    test: Annotated[
        _Repeated,
        typer.Option(metavar="COLUMN=VALUE", help="The test prompts. Default: all the others."),
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="Test whether engine B cites what engine A does."),
    ] = None,
    universe: Annotated[
        _Repeated,
        typer.Option(metavar="W|FILE", help="The window, or file, that lists the possible sites."),
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A model's outcome: an engine, or a column of FILE."),
    ] = None,
    factors: Annotated[
        _Repeated,
        typer.Option(metavar="NAMES", help="A model's factors, such as aio_cited,source_type."),
    ] = None,
    types: o.Types = None,
    *,
    filters: o.Filters,
    panel: o.PanelOptions,
    output_options: o.OutputOptions,
) -> None:
    """Give rates with intervals, test a change, or fit a model."""
    from citepanel.analysis.brands import BrandFlags
    from citepanel.analysis.inference.questions import StatsOptions, run_stats

    inputs = (file, types, *map(Path, universe or ()))
    output = result_output(study, output_options, o.TOP, *inputs)
    options = StatsOptions(
        file=file,
        brand=BrandFlags(brand or (), domain or (), (), case_sensitive or ()),
        measure=measure or (),
        change=change,
        date=date,
        control=control or (),
        test=test or (),
        between=between,
        universe=universe or (),
        outcome=outcome,
        factors=factors or (),
        types=types,
        by=panel.by,
        weight=panel.weight,
    )
    output.write(run_stats(options, study, filters.choice()))
