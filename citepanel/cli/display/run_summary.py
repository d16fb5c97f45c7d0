"""What `run` shows when it ends: the outcomes, and what to do next."""

from capture.study.status import rule_warnings
from capture.vendors.services import askable_engines
from capture.window.run import Summary
from capture.window.stopping import Cause, StoppedError
from citepanel.cli.display.run_plan import (
    ASSIST_ADVICE,
    run_command,
    spending,
    study_and_profile_options,
)
from citepanel.cli.display.tables import print_outcomes
from citepanel.cli.display.window_notes import window_notes
from citepanel.cli.output import command_line, one_line, say, warn
from citepanel.tables.figures import counted
from extractors.outcomes import Outcome

_REMEDIES = {
    Cause.DISK: "Make room on the disk, and check that you may write there. No row is lost.",
    Cause.FAILURES: "Check the network, or wait a while.",
    Cause.QUOTA: "Add to the balance, or wait until the quota is renewed. No row is lost.",
    Cause.BILLING: (
        "Gemini's search needs billing. Enable it for the key's project at "
        "https://aistudio.google.com/apikey. If it is enabled already, the project has used up "
        "its quota of searches."
    ),
    Cause.SETUP: "Check the model's name in study.toml, and that your account may use it.",
    Cause.CAP: "To spend more, raise cost_cap in study.toml.",
}


def print_summary(summary: Summary) -> None:
    status, stops, window = summary.status, summary.stops, summary.plan.window
    if any(tally.outcomes for tally in status.tallies):
        print_outcomes(status.tallies)
    # A run can stop before its window has opened.
    remaining = status.remaining if status.tallies else len(summary.plan.to_do)
    _say_stops(summary)
    left_out = [
        tally
        for tally in summary.other_engines
        if tally.remaining and tally.engine in askable_engines()
    ]
    if remaining:
        say(f"Window {window} has {counted(remaining, 'trial')} not yet asked.")
    elif all(stop.cause is Cause.LINKS for stop in stops):
        part = f" on {' and '.join(summary.plan.lists)}" if left_out else ""
        say(f"Window {window} is finished{part}: every trial has a row.")
    for tally in left_out:
        say(f"This run left out {tally.engine}, with {counted(tally.remaining, 'trial')} to ask.")
    for engine in status.failed_engines if not stops else []:
        say(f"Every trial on {engine} failed. The rows give the reasons.")
    for note in window_notes(status, summary.plan.study.folder):
        say(note)
    for warning in rule_warnings([status]):
        warn(warning)
    if summary.plan.calls_to_make and status.tallies:
        say(spending(summary.plan))
    _say_how_to_go_on(summary, remaining)


def _say_stops(summary: Summary) -> None:
    for stop in summary.stops:
        say(one_line(f"Stopped{f' {stop.engine}' if stop.engine else ''}: {stop.reason}."))
    for remedy in dict.fromkeys(filter(None, (_remedy(summary, stop) for stop in summary.stops))):
        say(remedy)


def _say_how_to_go_on(summary: Summary, remaining: int) -> None:
    if retryable := summary.status.total("retryable"):
        rest = "go on, and " if remaining else ""
        again = _run_command(summary, retry=True)
        say(f"To {rest}ask again for {counted(retryable, 'failed trial')}:\n  {again}")
    elif remaining or any(stop.cause is not Cause.WALL for stop in summary.stops):
        say(f"To go on:\n  {_run_command(summary, retry=False)}")
    is_walled = any(tally.outcomes[Outcome.WALLED] for tally in summary.status.tallies)
    if is_walled and not summary.plan.request.assist:
        assisted = _run_command(summary, retry=True, assist=True)
        say(f"{ASSIST_ADVICE} If walls keep coming, type:\n  {assisted}")


def _remedy(summary: Summary, stop: StoppedError) -> str | None:
    if stop.cause is Cause.KEY and stop.engine:
        return f"Put a valid key in place of {summary.plan.apis[stop.engine].access.source}."
    if stop.cause is Cause.FAILURES and stop.engine:
        return "Wait a while, or check the network. For rate limits, give a longer --pause."
    if stop.cause is not Cause.WALL:
        return _REMEDIES.get(stop.cause)
    request = summary.plan.request
    if request.attach or request.assist:
        return "Wait a while, or clear the wall by hand: search for anything in your browser."
    login = command_line("browser", "login", *study_and_profile_options(summary.plan))
    return f"Wait a while, or clear the wall by hand in the profile's browser:\n  {login}"


def _run_command(summary: Summary, *, retry: bool, assist: bool = False) -> str:
    opened = {tally.engine for tally in summary.status.tallies}
    return run_command(summary.plan, opened, retry=retry, late=summary.status.closed, assist=assist)
