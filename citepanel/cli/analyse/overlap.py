"""`citepanel analyse overlap`."""

from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption


@with_option_groups
def overlap(
    first: Annotated[str, typer.Argument(metavar="A", help="An engine, a window or a profile.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another of the same kind.")],
    study: StudyOption = HERE,
    by: o.By = None,
    *,
    filters: o.Filters,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Compare the sources of two engines, windows or markets."""
    from citepanel.analysis.overlap.result import overlap, pair_of
    from citepanel.analysis.panel_columns import panel_column
    from citepanel.analysis.selection import study_sample

    output = result_output(study, output_options, top)
    sample = study_sample(study, filters.choice())
    split = panel_column(sample, by) if by else None
    output.write(overlap(sample, pair_of(sample, first, second), split))
