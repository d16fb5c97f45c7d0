"""The `run` command that goes on with a window."""

from collections.abc import Collection

from capture.profile import GOOGLE
from capture.window.plan import Plan
from citepanel.cli.commands import command_line, in_study, options
from extractors.outcomes import Engine

BY_HAND = (
    "Google may not serve a browser that a program drives. You can finish the window in your own "
    "Chrome or Edge, with one key press for each search."
)


def place_of(plan: Plan) -> list[str]:
    """The options that name the study, the profile and the server."""
    request = plan.request
    base_url = request.base_url != GOOGLE and request.base_url
    named = request.profile or plan.profile_name != plan.settings.profile
    profile = plan.profile_name if named else None
    return in_study(request.study) + options({"--profile": profile, "--base-url": base_url})


def run_command(
    plan: Plan, opened: Collection[Engine], *, retry: bool, late: bool, assist: bool = False
) -> str:
    """`opened` are the engines whose trials the window has fixed by now."""
    request = plan.request
    words = ["run", plan.window, *place_of(plan)]
    words += [word for engine in request.engines for word in ("--engine", engine)]
    words += [word for rule in request.rules for word in ("--rule", rule)]
    driven = {
        # An address with a password or a token in it stays out of logs.
        "--attach": "URL" if {"@", "?"} & {*(request.attach or "")} else request.attach,
        "--headless": request.headless,
        "--trace": request.trace,
    }
    given = {
        "--panel": None if opened else request.panel,
        "--draws": None if {*opened} >= {*plan.lists} else request.draws,
        "--pause": request.pause,
        "--timeout": request.timeout,
        **({"--assist": True} if assist or request.assist else driven),
        "--no-resolve": request.resolve is False,
        "--retry": retry,
        "--late": late,
    }
    return command_line(*words, *options(given))
