"""`citepanel analyse names`."""

from dataclasses import replace

from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import result_output
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import terminal_safe


@with_option_groups
def names(
    study: StudyOption = HERE,
    *,
    brand_options: o.BrandOptions,
    filters: o.Filters,
    output_options: o.OutputOptions,
    top: o.Top = o.TOP,
) -> None:
    """Suggest businesses to track, and list what answers say of the brand."""
    from capture.study.folder import open_study
    from citepanel.analysis.brands import tracked_brands
    from citepanel.analysis.names.result import names
    from citepanel.analysis.selection import study_sample
    from citepanel.tables.result_files import chosen_table

    output = result_output(study, output_options, top)
    brands = tracked_brands(open_study(study).settings(), brand_options.flags())
    sample = study_sample(study, replace(filters.choice(), with_passages=bool(brands)))
    result = names(sample, brands)
    output.write(result, shown_first=("sentences",))
    suggestions = result.by_name["suggestions"]
    is_shown = (
        output.form is o.OutputFormat.TABLE and chosen_table(result, output.table) is suggestions
    )
    if suggestions and is_shown:
        print("\n# Paste those that are rivals at the end of study.toml.\n")
        print(terminal_safe("\n".join(suggestions.frame["toml"].head(top))), end="")
