"""`citepanel init`."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli.options import HERE, ProfileOption, StudyOption
from citepanel.cli.output import say


def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="The same as --study.")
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
    from citepanel.cli.output import command_line

    made = create_study(folder or study, profile, protocol)
    where = [] if made.folder == HERE else ["--study", str(made.folder)]
    say(
        f"Started a study in {made.folder.absolute()}.\n"
        f"  1. Put your prompts in {made.folder / made.settings().panel}\n"
        f"  2. Check the market in {made.settings_path}\n"
        f"  3. {command_line('browser', 'login', *where)}\n"
        f"  4. {command_line('run', 'W1', *where)}"
    )
