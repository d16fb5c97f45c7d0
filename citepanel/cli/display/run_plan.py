"""Describes a run's plan: before the first load, for `--dry-run`, and as a command to resume."""

import math
from collections.abc import Collection

from capture.profile import GOOGLE
from capture.rules.builtin import default_rule
from capture.study.evidence import MEGABYTE
from capture.study.records import minute, now
from capture.window.budget import dollars
from capture.window.departures import departures
from capture.window.plan import Plan
from capture.window.preflight import (
    Preflight,
    api_obstacles,
    api_warnings,
    expected_cost,
    expected_seconds,
    needed_bytes,
)
from citepanel.cli.output import command_line, one_line, option_words, say, study_option, warn
from citepanel.tables.figures import counted
from extractors.addresses import split
from extractors.outcomes import Engine

ASSIST_ADVICE = (
    "Google may not serve a browser that a program drives. You can finish the window in your own "
    "Chrome or Edge, with one key press for each search."
)


def announce(plan: Plan, checks: Preflight | None = None) -> None:
    """Says what the run will do. A dry run has made no `checks`."""
    panel = plan.panel
    retired = sum(prompt.retired for prompt in panel.prompts)
    prompts = counted(len(panel.prompts), "prompt") + (f", {retired:,} retired" if retired else "")
    engines = (
        f"{part.engine}, {counted(len(part.prompt_ids), 'prompt')} x {counted(part.draws, 'draw')}"
        for part in (listed.part for listed in plan.lists.values())
    )
    say(f"Market: {plan.profile_name} ({plan.profile.market()})")
    if plan.base_url != GOOGLE and any(engine.is_surface for engine in plan.lists):
        say(f"Server: {split(plan.base_url).netloc}, in place of Google")
    say(f"Panel: {prompts} (sha256 {plan.panel_sha256[:12]})")
    say(f"Engines: {'; '.join(engines)}")
    if any(rule is not default_rule(engine) for engine, rule in plan.rules.items()):
        say(f"Rules: {', '.join(str(rule.stamp) for rule in plan.rules.values())}")
    if plan.request.trace:
        say(f"Traces: {plan.study.traces / plan.window}, for `playwright show-trace FILE`")
    if checks and checks.browser:
        say(f"Browser: {checks.browser}")
        say(f"Profile: {checks.data}")
    _announce_apis(plan)
    if checks:
        needed = math.ceil(needed_bytes(plan) / MEGABYTE)
        say(f"Disk: {checks.free_bytes // MEGABYTE:,} MB free, and about {needed:,} MB needed")
    where = " in the browser" if plan.calls_to_make else ""
    pace = f"{plan.profile.pause:g} s apart{where}, " if plan.in_browser or not plan.apis else ""
    pace = "a key press for each search, " if plan.in_browser and plan.request.assist else pace
    say(
        f"Window {plan.window}: {counted(len(plan.to_do), 'trial')} to do, "
        f"{pace}in about {_duration(expected_seconds(plan))}. "
        f"Its time runs until {minute(plan.closes_at(now()))}."
    )
    warnings = checks.warnings if checks else [*api_obstacles(plan), *api_warnings(plan)]
    for warning in [*plan.warnings, *warnings]:
        warn(warning)
    for entry in departures(plan, plan.header()) if plan.to_do else []:
        warn(f"{entry.text} This {'goes' if checks else 'would go'} in the deviations log.")


def _announce_apis(plan: Plan) -> None:
    if not plan.calls_to_make:
        return
    total = expected_cost(plan)
    for engine, calls in plan.calls_to_make.items():
        config = plan.apis[engine]
        place = {"none": "no location can be set", "country": f"from {plan.profile.gl.upper()}"}
        parts = [
            config.model,
            f"{counted(calls, 'call')} {config.pause:g} s apart",
            f"about {dollars(plan.budget.each(engine))} each",
            place.get(config.location_control(plan.profile), f"from {plan.profile.city}"),
        ]
        say(f"API {engine}: {', '.join(parts)}")
        if config.access.source:
            say(f"  Key: {config.access.source}")
        if config.access.server != config.service.server:
            say(f"  Server: {config.access.server}, in place of the vendor's")
    say(f"Expected cost: about {dollars(total)}. {spending(plan)}")


def spending(plan: Plan) -> str:
    cap = plan.settings.cost_cap
    limit = "and has no cost_cap" if cap is None else f"of its cap of {dollars(cap)}"
    return f"The study has spent about {dollars(plan.budget.spent())}, {limit}."


def list_trials(plan: Plan) -> None:
    announce(plan)
    if lateness := plan.lateness():
        warn(lateness)
    for trial in map(plan.trial, plan.to_do):
        cells = (trial.window, trial.prompt_id, trial.engine, f"draw {trial.draw}", trial.prompt)
        print("\t".join(map(one_line, cells)))


def study_and_profile_options(plan: Plan) -> list[str]:
    """Returns the options that name the plan's study, profile and server."""
    request = plan.request
    base_url = request.base_url != GOOGLE and request.base_url
    named = request.profile or plan.profile_name != plan.settings.profile
    profile = plan.profile_name if named else None
    return study_option(request.study) + option_words(
        {"--profile": profile, "--base-url": base_url}
    )


def run_command(
    plan: Plan, opened: Collection[Engine], *, retry: bool, late: bool, assist: bool = False
) -> str:
    """Returns the `run` command that goes on with the plan's window.

    `opened` holds the engines whose trials the window has fixed by now.
    """
    request = plan.request
    words = ["run", plan.window, *study_and_profile_options(plan)]
    words += [word for engine in request.engines for word in ("--engine", engine)]
    words += [word for rule in request.rules for word in ("--rule", rule)]
    driven = {
        # An address with a password or a token in it stays out of logs.
        "--attach": "URL" if {"@", "?"} & {*(request.attach or "")} else request.attach,
        "--headless": request.headless,
        "--trace": request.trace,
    }
    options = {
        "--panel": None if opened else request.panel,
        "--draws": None if {*opened} >= {*plan.lists} else request.draws,
        "--pause": request.pause,
        "--timeout": request.timeout,
        **({"--assist": True} if assist or request.assist else driven),
        "--no-resolve": request.resolve is False,
        "--retry": retry,
        "--late": late,
    }
    return command_line(*words, *option_words(options))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(round(seconds), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 7200 else f"{seconds / 3600:,.1f} hours"
    )
