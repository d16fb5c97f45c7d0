"""`citepanel audit`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, ColumnsOption, DatesOption, StudyOption


@with_option_groups
def audit(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A file of answers to audit in place of the study."),
    ] = None,
    study: StudyOption = HERE,
    *,
    brand_options: o.BrandOptions,
    filters: o.Filters,
    panel: o.PanelOptions,
    column: ColumnsOption = None,
    dates: DatesOption = None,
    output_options: o.OutputOptions,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10_000,
            help="Show every table, with N lines of each long one. Default: one screen.",
        ),
    ] = None,
) -> None:
    """Count how often a brand is mentioned, and how often cited."""
    from capture.study.folder import Study, open_study
    from citepanel.analysis.answers_file import file_sample, in_window_order
    from citepanel.analysis.audit.result import audit, overview
    from citepanel.analysis.brands import no_brand, tracked_brands
    from citepanel.analysis.changes.pairs import with_window_before
    from citepanel.analysis.selection import in_chosen_windows, narrowed
    from citepanel.analysis.site_types.sample_types import site_types_for
    from citepanel.analysis.splits import split_by

    if file and file.is_dir():
        raise InputError(f"{file} is a folder. Name a study with --study {file}.")
    output = result_output(study, output_options, top, file)
    settings = (Study(study) if file and study == HERE else open_study(study)).settings()
    if not (brands := tracked_brands(settings, brand_options.flags())):
        raise no_brand()
    choice = filters.choice(panel.weight)
    if file:
        answers = file_sample(file, choice.engines, column or (), dates)
        whole = narrowed(in_window_order(answers, settings.window_order), choice)
    else:
        whole = with_window_before(Study(study), choice)
    sample = in_chosen_windows(whole, choice.windows)
    own_types = study / settings.site_types if settings.site_types else None
    analyse = partial(audit, brands=brands, site_types=site_types_for(sample, brands, own_types))
    output.write(split_by(panel.by, analyse, sample, whole), overview=overview(sample))
