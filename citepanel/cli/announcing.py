"""What `run` shows before the first load, and what `--dry-run` shows in its place."""

import math

from capture.profile import GOOGLE
from capture.study.records import minute, now
from capture.window.conditions import departures
from capture.window.plan import Plan
from capture.window.preflight import MEGABYTE, Preflight, expected_seconds, needed_bytes
from citepanel.cli.output import counted, one_line, say, warn
from extractors.rules import DEFAULT_RULES


def announce(plan: Plan, checks: Preflight | None = None) -> None:
    panel = plan.panel
    retired = sum(prompt.retired for prompt in panel.prompts)
    prompts = counted(len(panel.prompts), "prompt") + (f", {retired:,} retired" if retired else "")
    shares = (
        f"{part.engine}, {counted(len(part.prompt_ids), 'prompt')} x {counted(part.draws, 'draw')}"
        for part in (listed.part for listed in plan.lists.values())
    )
    say(f"Market: {plan.profile_name} ({plan.profile.market()})")
    if plan.base_url != GOOGLE:
        say(f"Server: {plan.base_url}, in place of Google")
    say(f"Panel: {prompts} (sha256 {plan.panel_sha256[:12]})")
    say(f"Engines: {'; '.join(shares)}")
    if any(rule is not DEFAULT_RULES[engine] for engine, rule in plan.rules.items()):
        say(f"Rules: {', '.join(str(rule.stamp) for rule in plan.rules.values())}")
    if plan.request.trace:
        say(f"Traces: {plan.study.traces / plan.window}, for `playwright show-trace FILE`")
    if checks:
        say(f"Browser: {checks.browser}")
        say(f"Profile: {checks.data}")
        needed = math.ceil(needed_bytes(plan) / MEGABYTE)
        say(f"Disk: {checks.free_bytes // MEGABYTE:,} MB free, and about {needed:,} MB needed")
    say(
        f"Window {plan.window}: {counted(len(plan.to_do), 'trial')} to do, "
        f"{plan.profile.pause:g} s apart, in about {_duration(expected_seconds(plan))}. "
        f"Its time runs until {minute(plan.closes_at(now()))}."
    )
    for warning in [*plan.warnings, *(checks.warnings if checks else [])]:
        warn(warning)
    for entry in departures(plan, plan.header()) if plan.to_do else []:
        warn(f"{entry.text} This {'goes' if checks else 'would go'} in the deviations log.")


def list_trials(plan: Plan) -> None:
    announce(plan)
    if lateness := plan.lateness():
        warn(lateness)
    for trial in map(plan.trial, plan.to_do):
        cells = (trial.window, trial.prompt_id, trial.engine, f"draw {trial.draw}", trial.prompt)
        print("\t".join(map(one_line, cells)))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(round(seconds), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 7200 else f"{seconds / 3600:,.1f} hours"
    )
