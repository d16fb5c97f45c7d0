"""What `run` shows when it ends: the outcomes, and what to do next."""

from capture.profile import GOOGLE
from capture.window.stopping import Cause
from citepanel.cli.commands import command_line, in_study, options
from citepanel.cli.output import counted, say, warn
from citepanel.cli.status import remarks
from citepanel.cli.tables import print_outcomes
from citepanel.collecting import Summary
from citepanel.status import rule_warnings

_REMEDIES = {
    Cause.DISK: "Make room on the disk, and check that you may write there. No row is lost.",
    Cause.FAILURES: "Check the network, or wait a while.",
}


def print_summary(summary: Summary) -> None:
    status, stop, window = summary.status, summary.stop, summary.plan.window
    if any(tally.outcomes for tally in status.tallies):
        print_outcomes(status.tallies)
    # A run can stop before its window has opened.
    remaining = status.remaining if status.tallies else len(summary.plan.to_do)
    if stop:
        say(f"Stopped: {stop.reason}.")
        if remedy := _remedy(summary, stop.cause):
            say(remedy)
    left_out = [tally for tally in summary.other_engines if tally.remaining]
    if remaining:
        say(f"Window {window} has {counted(remaining, 'trial')} not yet asked.")
    elif not stop or stop.cause is Cause.LINKS:
        part = f" on {' and '.join(summary.plan.lists)}" if left_out else ""
        say(f"Window {window} is finished{part}: every trial has a row.")
    for tally in left_out:
        say(f"This run left out {tally.engine}, with {counted(tally.remaining, 'trial')} to ask.")
    for engine in status.failed_engines if not stop else []:
        say(f"Every trial on {engine} failed. The rows give the reasons.")
    for remark in remarks(status, summary.plan.study.folder):
        say(remark)
    for warning in rule_warnings([status]):
        warn(warning)
    _say_how_to_go_on(summary, remaining)


def _say_how_to_go_on(summary: Summary, remaining: int) -> None:
    if retryable := summary.status.total("retryable"):
        rest = "go on, and " if remaining else ""
        again = _run_command(summary, retry=True)
        say(f"To {rest}ask again for {counted(retryable, 'failed trial')}:\n  {again}")
    elif remaining or (summary.stop and summary.stop.cause is not Cause.WALL):
        say(f"To go on:\n  {_run_command(summary, retry=False)}")


def _remedy(summary: Summary, cause: Cause) -> str | None:
    if cause is not Cause.WALL:
        return _REMEDIES.get(cause)
    if summary.plan.request.attach:
        return "Wait a while, or clear the wall by hand: search for anything in your browser."
    login = command_line("browser", "login", *_place(summary))
    return f"Wait a while, or clear the wall by hand in the profile's browser:\n  {login}"


def _place(summary: Summary) -> list[str]:
    request = summary.plan.request
    base_url = request.base_url != GOOGLE and request.base_url
    named = request.profile or summary.plan.profile_name != summary.plan.settings.profile
    profile = summary.plan.profile_name if named else None
    return in_study(request.study) + options({"--profile": profile, "--base-url": base_url})


def _run_command(summary: Summary, *, retry: bool) -> str:
    plan, request, tallies = summary.plan, summary.plan.request, summary.status.tallies
    words = ["run", plan.window, *_place(summary)]
    words += [word for engine in request.engines for word in ("--engine", engine)]
    words += [word for rule in request.rules for word in ("--rule", rule)]
    given = {
        "--panel": None if tallies else request.panel,
        "--draws": None if {tally.engine for tally in tallies} >= {*plan.lists} else request.draws,
        "--pause": request.pause,
        "--timeout": request.timeout,
        # An address with a password or a token in it stays out of logs.
        "--attach": "URL" if {"@", "?"} & {*(request.attach or "")} else request.attach,
        "--headless": request.headless,
        "--no-resolve": request.resolve is False,
        "--trace": request.trace,
        "--retry": retry,
        "--late": summary.status.closed,
    }
    return command_line(*words, *options(given))
