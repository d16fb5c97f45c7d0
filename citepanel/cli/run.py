"""`citepanel run`."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli.options import HERE, BaseUrlOption, HeadlessOption, ProfileOption, StudyOption


def run(
    window: Annotated[
        str, typer.Argument(metavar="WINDOW", help="The round's name, such as W1 or 2027-01-04.")
    ],
    study: StudyOption = HERE,
    panel: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The prompts. Default: the study's.")
    ] = None,
    profile: ProfileOption = None,
    engine: Annotated[
        list[str] | None,
        typer.Option(metavar="E", help="aio or ai-mode; may be repeated. Default: both."),
    ] = None,
    draws: Annotated[
        int | None, typer.Option(metavar="N", help="Times to ask each prompt. Default: 1.")
    ] = None,
    base_url: BaseUrlOption = None,
    headless: HeadlessOption = False,
    pause: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The wait between loads. Default: 20.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The limit for one page. Default: 45.")
    ] = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Also ask again for walled, incomplete and error rows.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the trials still to do, and write nothing.")
    ] = False,
) -> None:
    """Capture a window, or the part of it that is not yet recorded."""
    from capture.profile import GOOGLE
    from capture.window.plan import Request, make_plan
    from citepanel.cli import progress, summary
    from citepanel.collecting import collect_window

    request = Request(
        window=window,
        study=study,
        panel=panel,
        profile=profile,
        engines=engine or (),
        draws=draws,
        base_url=GOOGLE if base_url is None else base_url,
        headless=headless,
        pause=pause,
        timeout=timeout,
        retry=retry,
    )
    if dry_run:
        progress.list_trials(make_plan(request))
        return
    with progress.RunProgress() as listener:
        result = collect_window(request, listener)
    summary.print_summary(request, result)
    raise typer.Exit(0 if result.finished else 1)
