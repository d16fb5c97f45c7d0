"""`citepanel analyse`."""

from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.results import delivery
from citepanel.cli.stats import stats

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Sources, their types, overlap and statistics.",
)


@app.command()
def sources(
    study: StudyOption = HERE,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    cluster: o.Cluster = None,
    types: o.Types = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """Show which sites are cited, for each prompt and in all."""
    from citepanel.analysis.choosing import Choice, narrowed, study_sample
    from citepanel.analysis.site_typing import study_typing
    from citepanel.analysis.sources import sources

    hand_over = delivery(study, (as_json, as_csv, form), table, out, top, types)
    every_engine = study_sample(study, Choice(window or (), (), profile, cluster))
    sample = narrowed(every_engine, Choice(engines=engine or ()))
    result = sources(sample, every_engine, study_typing(sample, types))
    hand_over.make(result, shown_first=("sites", "counts"))


@app.command()
def types(
    study: StudyOption = HERE,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    cluster: o.Cluster = None,
    types: o.Types = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """Group the cited sites by type, and list those of none."""
    from citepanel.analysis.choosing import Choice, study_sample
    from citepanel.analysis.site_typing import study_typing
    from citepanel.analysis.type_shares import type_shares

    hand_over = delivery(study, (as_json, as_csv, form), table, out, top, types)
    sample = study_sample(study, Choice(window or (), engine or (), profile, cluster))
    hand_over.make(type_shares(sample, study_typing(sample, types)))


@app.command()
def overlap(
    first: Annotated[str, typer.Argument(metavar="A", help="An engine or a window.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another of the same kind.")],
    study: StudyOption = HERE,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split the prompts by this panel column.")
    ] = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    cluster: o.Cluster = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """Compare the sources of two engines, or of two windows."""
    from citepanel.analysis.choosing import Choice, study_sample
    from citepanel.analysis.overlap.result import overlap, pair_of
    from citepanel.analysis.panel_columns import panel_column

    hand_over = delivery(study, (as_json, as_csv, form), table, out, top)
    sample = study_sample(study, Choice(window or (), engine or (), profile, cluster))
    split = panel_column(sample, by) if by else None
    hand_over.make(overlap(sample, pair_of(sample, first, second), split))


app.command()(stats)
