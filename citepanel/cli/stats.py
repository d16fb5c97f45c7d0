"""`citepanel analyse stats`."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.results import delivery

_Words = list[str] | None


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
        _Words, typer.Option(metavar="M", help="cited, mentioned or answered. Default: all three.")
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
        _Words, typer.Option(metavar="COLUMN=VALUE", help="The control prompts; may be repeated.")
    ] = None,
    test: Annotated[
        _Words,
        typer.Option(metavar="COLUMN=VALUE", help="The test prompts. Default: all the others."),
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="Does engine B cite what engine A does?"),
    ] = None,
    universe: Annotated[
        _Words,
        typer.Option(metavar="W|FILE", help="The possible sites: another window's, or your list."),
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A model's outcome: an engine, or a column of FILE."),
    ] = None,
    factors: Annotated[
        _Words, typer.Option(metavar="NAMES", help="Its factors, such as aio_cited,source_type.")
    ] = None,
    types: o.Types = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    cluster: o.Cluster = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
) -> None:
    """Give rates with intervals, test a change, or fit a model."""
    from citepanel.analysis.choosing import Choice
    from citepanel.analysis.stats.questions import Question, answer
    from citepanel.analysis.tracking import BrandFlags

    inputs = (file, types, *map(Path, universe or ()))
    hand_over = delivery(study, (as_json, as_csv, form), table, out, o.TOP, *inputs)
    question = Question(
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
    hand_over.make(answer(question, study, Choice(window or (), engine or (), profile, cluster)))
