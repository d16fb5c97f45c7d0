"""`citepanel init`: starts a study."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli.options import HERE, ProfileOption, StudyOption
from citepanel.cli.output import command_line, say, study_option


def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="The study's folder, in place of --study.")
    ] = None,
    study: StudyOption = HERE,
    profile: ProfileOption = None,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Preset a protocol's sub-panels and gap: aliq-2026."),
    ] = None,
) -> None:
    """Start a study, with commented settings and an example panel."""
    from capture.study.folder import create_study

    created = create_study(folder or study, profile, protocol)
    where = study_option(created.folder)
    say(
        f"Started a study in {created.folder.absolute()}.\n"
        f"  1. Put your prompts in {created.folder / created.settings().panel}\n"
        f"  2. Check the market in {created.settings_path}\n"
        f"  3. {command_line('browser', 'login', *where)}\n"
        f"  4. {command_line('run', 'W1', *where)}"
    )
