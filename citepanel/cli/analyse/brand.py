"""`citepanel analyse changes`, `pages` and `ranks`, which say what a brand might do."""

from dataclasses import replace
from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption


@with_option_groups
def changes(
    study: StudyOption = HERE,
    prompt: Annotated[
        str | None,
        typer.Option(metavar="ID|WORDS", help="Give the history of this one prompt."),
    ] = None,
    *,
    brand_options: o.BrandOptions,
    filters: o.Filters,
    types: o.Types = None,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Show what changed since the last window, and why."""
    from capture.study.folder import open_study
    from citepanel.analysis.brands import tracked_brands
    from citepanel.analysis.changes.result import changes
    from citepanel.analysis.prompt_choice import chosen_prompt
    from citepanel.analysis.selection import in_chosen_windows, study_sample
    from citepanel.analysis.site_types.sample_types import site_types_for

    output = result_output(study, output_options, top, types)
    brands = tracked_brands(open_study(study).settings(), brand_options.flags())
    choice = replace(filters.choice(), with_passages=True)
    whole = study_sample(study, choice, every_window=True)
    sample = in_chosen_windows(whole, choice.windows)
    asked = dict(sample.trials.select("prompt_id", "prompt").iter_rows())
    prompt_id = None if prompt is None else chosen_prompt(prompt, asked)
    result = changes(sample, whole, brands, site_types_for(whole, brands, types), prompt_id)
    output.write(result, shown_first=("turnover",))


@with_option_groups
def pages(
    study: StudyOption = HERE,
    *,
    brand_options: o.BrandOptions,
    filters: o.Filters,
    types: o.Types = None,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """List your cited pages, your competitors', and pages to pitch."""
    from capture.study.folder import open_study
    from citepanel.analysis.brands import tracked_brands
    from citepanel.analysis.pages import pages
    from citepanel.analysis.selection import in_chosen_windows, study_sample
    from citepanel.analysis.site_types.sample_types import site_types_for

    output = result_output(study, output_options, top, types)
    brands = tracked_brands(open_study(study).settings(), brand_options.flags())
    choice = filters.choice()
    whole = study_sample(study, choice, every_window=True)
    sample = in_chosen_windows(whole, choice.windows)
    output.write(pages(sample, whole, brands, site_types_for(sample, brands, types)))


@with_option_groups
def ranks(
    study: StudyOption = HERE,
    *,
    brand_options: o.BrandOptions,
    filters: o.Filters,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Set organic rank beside citation."""
    from capture.study.folder import open_study
    from citepanel.analysis.brands import tracked_brands
    from citepanel.analysis.ranks.result import ranks
    from citepanel.analysis.selection import study_sample

    output = result_output(study, output_options, top)
    brands = tracked_brands(open_study(study).settings(), brand_options.flags())
    output.write(ranks(study_sample(study, filters.choice()), brands))
