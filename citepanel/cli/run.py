"""`citepanel run`: captures a window."""

import sys
from typing import Annotated

import typer

from capture.errors import InputError
from citepanel.cli.options import (
    HERE,
    AttachOption,
    BaseUrlOption,
    DrawsOption,
    EnginesOption,
    HeadlessOption,
    LateOption,
    PanelOption,
    ProfilesOption,
    RulesOption,
    StudyOption,
    TimeoutOption,
    named_profiles,
)


def run(
    window: Annotated[
        str | None,
        typer.Argument(metavar="WINDOW", help="The window's name, such as W1 or 2027-01-04."),
    ] = None,
    next_window: Annotated[
        bool, typer.Option("--next", help="Resume the open window, or open one named by the date.")
    ] = False,
    study: StudyOption = HERE,
    panel: PanelOption = None,
    profile: ProfilesOption = None,
    engine: EnginesOption = None,
    draws: DrawsOption = None,
    base_url: BaseUrlOption = None,
    headless: HeadlessOption = False,
    attach: AttachOption = None,
    assist: Annotated[
        bool, typer.Option("--assist", help="Make each search yourself, in your own browser.")
    ] = False,
    pause: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="The wait between trials. Default: 20 in the browser."
        ),
    ] = None,
    timeout: TimeoutOption = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Also ask again for walled, incomplete and error rows.")
    ] = False,
    late: LateOption = False,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="Stop at a wall, rather than wait for a person.")
    ] = False,
    no_resolve: Annotated[
        bool,
        typer.Option("--no-resolve", help="Leave the redirects for `study resolve` to follow."),
    ] = False,
    rule: RulesOption = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Keep a Playwright trace of each load, in traces/.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the trials to do and their cost; write nothing.")
    ] = False,
) -> None:
    """Capture a window in every market, or the part of it that is not yet recorded."""
    from capture.profile import GOOGLE
    from capture.window.request import Request
    from capture.window.run import collect_window
    from capture.window.run_plan import plan_run
    from citepanel.cli.display import run_plan, run_progress, run_summary

    if (window is not None) == next_window:
        raise InputError("Either name the window, as in `citepanel run W1`, or give --next.")
    request = Request(
        window=window,
        study=study,
        panel=panel,
        profile=named_profiles(profile),
        engines=engine or (),
        draws=draws,
        base_url=GOOGLE if base_url is None else base_url,
        headless=headless,
        pause=pause,
        timeout=timeout,
        attach=attach,
        assist=assist,
        retry=retry,
        late=late,
        resolve=False if no_resolve else None,
        rules=rule or (),
        trace=trace,
        attended=(assist or sys.stderr.isatty()) and not unattended,
    )
    if dry_run:
        run_plan.list_trials(plan_run(request))
        return
    with run_progress.RunProgress() as listener:
        result = collect_window(request, listener)
    run_summary.print_summary(result)
    raise typer.Exit(0 if result.finished else 1)
