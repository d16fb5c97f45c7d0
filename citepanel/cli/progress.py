"""What `run` shows while it captures and follows redirects."""

import sys
import time
from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from capture.study.records import LinkEnding, Resolution, Trial
from capture.study.rows import Row
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.preflight import Preflight, expected_seconds
from citepanel.cli.announcing import announce
from citepanel.cli.commands import debug_command
from citepanel.cli.options import HERE
from citepanel.cli.output import counted, inert, one_line, say
from extractors.outcomes import Outcome

_BELL = "\a"


class RunProgress(Listener):
    """A bar at a terminal. In a log, where a bar cannot move, a line for each trial."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = Progress(
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TextColumn("{task.fields[left]}  {task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", left="")
        self._study = HERE
        self._total = self._done = 0
        self._each = self._began = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            with suppress(OSError):  # The terminal may have been closed.
                self._bar.stop()

    def planned(self, plan: Plan, checks: Preflight) -> None:
        announce(plan, checks)
        self._study = plan.study.folder
        self._begin(len(plan.to_do), expected_seconds(plan) / len(plan.to_do))

    def asking(self, trial: Trial, left: int) -> None:
        now = time.monotonic()
        if self._began:
            # A running mean that follows the recent pace, pauses included.
            self._each += (now - self._began - self._each) / min(self._done + 1, 20)
        self._began, self._total = now, self._done + left
        self._bar.update(self._task, total=self._total, description=f"asking {_name(trial)}")

    def recorded(self, row: Row) -> None:
        detail = row.reason or counted(len(row.citations), "citation")
        line = f"{_name(row)}: {row.outcome} ({one_line(detail)})"
        self._advance(line, notable=row.outcome is not Outcome.RENDERED)

    def misread(self, row: Row) -> None:
        trouble = f"may have the wrong citations: {row.mismatch}" if row.is_short else None
        trouble = trouble or f"loaded, but is {row.outcome} by {row.stamp}: {row.reason}"
        self.warning(
            f"{_name(row)} {one_line(trouble)}. Google may have changed its layout. The run goes "
            "on, since every page is saved and can be read again later. To see why:\n"
            f"  {debug_command(row.key, self._study)}"
        )

    def walled(self, row: Row, minutes: float) -> None:
        self._began = 0  # The wait says nothing of the pace.
        self._bar.update(self._task, description="waiting for you")
        with suppress(OSError):
            print(_BELL, end="", file=sys.__stderr__, flush=True)
        self.news(
            f"{row.reason}. Clear it in the browser's open tab: answer the page, or if it only "
            "says to wait, reload it later. Nothing is sent meanwhile, and the run goes on by "
            f"itself once the wall is gone. It waits {minutes:g} minutes; Ctrl-C stops it."
        )

    def following(self, count: int) -> None:
        self.news(f"Following {counted(count, 'redirect')} whose destination the page hides.")
        self._begin(count, 0)

    def followed(self, resolution: Resolution) -> None:
        line = one_line(resolution.url or f"unresolved ({resolution.reason})")
        self._advance(line, notable=resolution.ending is not LinkEnding.RESOLVED)

    def news(self, message: str) -> None:
        if self._console.is_terminal:
            with suppress(OSError):
                self._console.print(inert(message), soft_wrap=True)
        else:
            say(message)

    def warning(self, message: str) -> None:
        self.news(f"Warning: {message}")

    def _begin(self, total: int, each: float) -> None:
        self._total, self._done, self._each = total, 0, each
        self._bar.reset(self._task, total=total, left=self._time_left(), description="")
        self._bar.start()

    def _advance(self, line: str, *, notable: bool) -> None:
        self._done += 1
        self._bar.update(self._task, advance=1, left=self._time_left(), description="pausing")
        if not self._console.is_terminal:
            place = ", ".join(filter(None, [f"{self._done}/{self._total}", self._time_left()]))
            say(f"[{place}] {line}")
        elif notable:
            self.news(line)

    def _time_left(self) -> str:
        minutes, seconds = divmod(round((self._total - self._done) * self._each), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left" if self._each else ""


def _name(trial: Trial) -> str:
    return one_line(f"{trial.prompt_id} on {trial.engine}")
