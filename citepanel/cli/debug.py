"""The `citepanel debug` command."""

from pathlib import Path
from typing import Annotated

import typer

from capture.errors import InputError
from citepanel.cli.options import (
    HERE,
    AttachOption,
    AttemptOption,
    BaseUrlOption,
    DrawOption,
    EngineOption,
    HeadlessOption,
    ProfileOption,
    RulesOption,
    StudyOption,
    TimeoutOption,
)
from citepanel.cli.output import say


def debug(
    target: Annotated[
        str,
        typer.Argument(metavar="TARGET", help="A query in quotes, a saved page, or WINDOW/ID."),
    ],
    rule: RulesOption = None,
    screenshot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the picture as .png or .jpg, and open no window."),
    ] = None,
    study: StudyOption = HERE,
    engine: EngineOption = None,
    profile: ProfileOption = None,
    draw: DrawOption = None,
    attempt: AttemptOption = None,
    query: Annotated[
        bool,
        typer.Option("--query", help="Search for TARGET, even if it looks like a file's name."),
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the page in this new file.")
    ] = None,
    base_url: BaseUrlOption = None,
    headless: HeadlessOption = False,
    attach: AttachOption = None,
    timeout: TimeoutOption = None,
) -> None:
    """Show what the rules make of one page, and why."""
    import asyncio
    from contextlib import suppress

    from capture.browser.machine import NO_DISPLAY, has_display
    from capture.files.access import write_atomically
    from capture.profile import GOOGLE
    from capture.rules.lookup import named_engine, named_rule
    from capture.study.folder import Study
    from capture.window.request import Request
    from citepanel.cli.display.debug import print_explanations
    from citepanel.rule_tools.debug.overlay import PICTURES, DebugSession
    from citepanel.rule_tools.debug.targets import asked_once, is_query
    from citepanel.rule_tools.named_page import AttemptFilter, saved_source
    from extractors.outcomes import SURFACES

    if screenshot and (screenshot.suffix.lower() not in PICTURES or screenshot.is_dir()):
        raise InputError(f"End the name of the screenshot {screenshot} in .png or .jpg.")
    if save and save.exists():
        raise InputError(f"{save} exists already. Give --save a new name.")
    # A fault in a rule's file shows before a load is spent.
    engines = [named_rule(text).engine for text in rule or ()]
    windowless = headless or not has_display()
    live = query or is_query(target, Study(study))
    if live:
        server = GOOGLE if base_url is None else base_url
        request = Request(
            None,
            study,
            profile=profile,
            base_url=server,
            headless=windowless,
            attach=attach,
            timeout=timeout,
        )
        surface = named_engine(engine or [*engines, "aio"][0], SURFACES)
        source = asked_once(target, surface, request, say)
    else:
        engine = engine or (engines[0] if engines else None)
        source = saved_source(target, AttemptFilter(study, engine, profile, draw, attempt))
    if save:
        write_atomically(save, source.data)
        say(f"Saved the page to {save}. It may hold personal data, which `fixture add` removes.")
    for note in source.notes:
        say(note)
    conditions = Study(study).profile(profile if live else None)[1]
    session = DebugSession(source, rule or (), conditions, print_explanations, say)
    if screenshot:
        asyncio.run(session.picture(screenshot))
        say(f"Saved the picture to {screenshot}.")
    elif windowless:
        session.read()
        say(f"{'' if headless else f'{NO_DISPLAY} '}For the overlay, add --screenshot page.png.")
    else:
        with suppress(KeyboardInterrupt):
            asyncio.run(session.watch())
