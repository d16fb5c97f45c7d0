"""`citepanel init`: starts a study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli.analysis_options import BrandOptions
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, ProfilesOption, StudyOption, named_profiles
from citepanel.cli.output import command_line, one_line, say, study_option, warn

if TYPE_CHECKING:
    from capture.study.brands import Brand


@with_option_groups
def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="The study's folder, in place of --study.")
    ] = None,
    study: StudyOption = HERE,
    profile: ProfilesOption = None,
    *,
    brand_options: BrandOptions,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Preset a protocol's sub-panels and gap: aliq-2026."),
    ] = None,
) -> None:
    """Start a study, with its brand, its markets and an example panel."""
    from capture.study.folder import create_study

    brands = _brands(brand_options)
    created = create_study(folder or study, named_profiles(profile), protocol, brands)
    settings, where = created.settings(), study_option(created.folder)
    say(f"Started a study in {created.folder.absolute()}.")
    for number, brand in enumerate(brands):
        domains = ", ".join(brand.domains) or "no domain, so its citations are not counted"
        say(one_line(f"{'Competitor' if number else 'Brand'}: {brand.label} ({domains})"))
    markets = f"market{'s' * (len(settings.profiles) > 1)} ({', '.join(settings.profiles)})"
    say(
        f"  1. Put your prompts in {created.folder / settings.panel}\n"
        f"  2. {'Check' if brands else 'Name your brand, and check'} the {markets} "
        f"in {created.settings_path}\n"
        f"  3. {command_line('browser', 'login', *where)}\n"
        f"  4. {command_line('run', 'W1', *where)}"
    )


def _brands(options: BrandOptions) -> list["Brand"]:
    """Reads the brands as `audit` does, the user's own first."""
    if options == BrandOptions():
        return []
    if not (options.brand or options.domain):
        raise InputError("No brand is named. Give --brand NAME and --domain HOST too.")
    from capture.study.settings import Settings
    from citepanel.analysis.brands import brand_warnings, tracked_brands

    brands = tracked_brands(Settings(), options.flags())
    for warning in brand_warnings(brands):
        warn(one_line(warning))
    return brands
