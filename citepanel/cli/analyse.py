"""`citepanel analyse`, with its commands `sources`, `types`, `overlap` and `stats`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption

_Repeated = list[str] | None


app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Analyse sources, their types, overlap and changes.",
)


@app.command()
@with_option_groups
def sources(
    study: StudyOption = HERE,
    *,
    filters: o.Filters,
    types: o.Types = None,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Show which sites are cited, for each prompt and overall."""
    from citepanel.analysis.selection import Choice, narrowed, study_sample
    from citepanel.analysis.site_types.sample_types import study_site_types
    from citepanel.analysis.sources.result import sources

    output = result_output(study, output_options, top, types)
    every_engine = study_sample(study, replace(filters, engine=None).choice())
    sample = narrowed(every_engine, Choice(engines=filters.engine or ()))
    result = sources(sample, every_engine, study_site_types(sample, types))
    output.write(result, shown_first=("sites", "counts"))


@app.command()
@with_option_groups
def types(
    study: StudyOption = HERE,
    *,
    filters: o.Filters,
    types: o.Types = None,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Group the cited sites by type, and list those that have no type."""
    from citepanel.analysis.selection import study_sample
    from citepanel.analysis.site_types.sample_types import study_site_types
    from citepanel.analysis.sources.type_shares import type_shares

    output = result_output(study, output_options, top, types)
    sample = study_sample(study, filters.choice())
    output.write(type_shares(sample, study_site_types(sample, types)))


@app.command()
@with_option_groups
def overlap(
    first: Annotated[str, typer.Argument(metavar="A", help="An engine or a window.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another engine, or another window.")],
    study: StudyOption = HERE,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split the prompts by this panel column.")
    ] = None,
    *,
    filters: o.Filters,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Compare the sources of two engines, or of two windows."""
    from citepanel.analysis.overlap.result import overlap, pair_of
    from citepanel.analysis.panel_columns import panel_column
    from citepanel.analysis.selection import study_sample

    output = result_output(study, output_options, top)
    sample = study_sample(study, filters.choice())
    split = panel_column(sample, by) if by else None
    output.write(overlap(sample, pair_of(sample, first, second), split))


@app.command()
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
    )
    output.write(run_stats(options, study, filters.choice()))
