"""What `run` shows while it captures and follows redirects."""

import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from capture.study.records import LinkEnding, Resolution, Trial
from capture.study.rows import Row
from capture.window.listener import Listener
from capture.window.preflight import Preflight, lane_seconds
from capture.window.run_plan import RunPlan
from capture.window.stopping import StoppedError
from citepanel.cli.display.run_plan import ASSIST_ADVICE, announce, run_command
from citepanel.cli.output import (
    debug_command,
    one_line,
    say,
    terminal_safe,
)
from citepanel.tables.figures import counted
from extractors.outcomes import BROWSER, Outcome

_BELL = "\a"


@dataclass(slots=True)
class _Pace:
    """One lane's progress, from which the time left is estimated."""

    left: int
    seconds_each: float
    began: float = 0
    done: int = 0


class RunProgress(Listener):
    """Shows a bar at a terminal. In a log, where a bar cannot move, each trial gets a line."""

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
        self._trials_task = self._bar.add_task("", left="", visible=False)
        self._links_task = self._bar.add_task("redirects", left="", visible=False)
        self._run: RunPlan
        self._walls = 0
        self._paces: dict[str, _Pace] = {}
        self._followed = self._to_follow = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            with suppress(OSError):  # The terminal may have been closed.
                self._bar.stop()

    def pairing(self, address: str) -> None:
        self.news(
            f"Open this address in your own Chrome or Edge:\n  {address}\n"
            "The first time, it shows how to load the extension. Ctrl-C stops the run."
        )

    def planned(self, run: RunPlan, checks: Preflight) -> None:
        announce(run, checks)
        self._run = run
        trials = Counter(key[2].lane for plan in run.plans for key in plan.to_do)
        for lane, seconds in lane_seconds(run).items():
            self._paces[lane] = _Pace(trials[lane], seconds / trials[lane])
        self._bar.update(self._trials_task, total=run.trials, left=self._time_left(), visible=True)
        if run.first.request.assist and run.loads:
            self.news("For each search, press Ctrl+Shift+Y there (on a Mac, Command+Shift+Y).")
        self._bar.start()

    def asking(self, trial: Trial, left: int) -> None:
        now, pace = time.monotonic(), self._paces[trial.engine.lane]
        if pace.began:
            # A running mean that follows the recent pace, pauses included.
            pace.seconds_each += (now - pace.began - pace.seconds_each) / min(pace.done + 1, 20)
        pace.began, pace.left = now, left
        self._bar.update(
            self._trials_task, total=self._counts()[1], description=f"asking {self._label(trial)}"
        )

    def recorded(self, row: Row) -> None:
        pace = self._paces[row.engine.lane]
        pace.done, pace.left = pace.done + 1, pace.left - 1
        self._bar.update(
            self._trials_task, advance=1, left=self._time_left(), description="pausing"
        )
        detail = row.reason or counted(len(row.citations), "citation")
        self._log(
            "{}/{}, {}".format(*self._counts(), self._time_left()),
            f"{self._label(row)}: {row.outcome} ({one_line(detail)})",
            notable=row.outcome is not Outcome.RENDERED,
        )

    def stopped(self, stop: StoppedError) -> None:
        if pace := self._paces.get(stop.engine or BROWSER):
            pace.seconds_each = 0
        lane = f"The lane of {stop.engine}" if stop.engine else "A lane"
        self.news(f"{lane} has stopped, and any others go on: {one_line(stop.reason)}.")

    def misread(self, row: Row) -> None:
        problem = f"may have the wrong citations: {row.mismatch}" if row.has_mismatch else None
        problem = problem or f"loaded, but is {row.outcome} by {row.stamp}: {row.reason}"
        change = "Google may have changed its layout."
        change = change if row.engine.is_surface else "The API may have changed."
        self.warning(
            f"{self._label(row)} {one_line(problem)}. {change} The run goes "
            "on, since every page is saved and can be read again later. To see why:\n"
            f"  {debug_command(row.key, self._run.first.study.folder)}"
        )

    def walled(self, row: Row, minutes: float) -> None:
        self._paces[BROWSER].began = 0  # The wait says nothing of the pace.
        self._bar.update(self._trials_task, description="waiting for you")
        with suppress(OSError):
            print(_BELL, end="", file=sys.__stderr__, flush=True)
        self.news(
            f"{row.reason}. Clear it in the browser's open tab: answer the page, or if it only "
            "says to wait, reload it later. Nothing is sent meanwhile, and the run goes on by "
            f"itself once the wall is gone. It waits {minutes:g} minutes; Ctrl-C stops it."
        )
        self._walls += 1
        if not (run := self._run).first.request.assist:
            command = run_command(
                run, run.engines, retry=True, late=row.late, assist=True, markets=[row.profile]
            )
            lead = "Walls keep coming." if self._walls > 1 else "More walls may follow."
            self.news(f"{lead} {ASSIST_ADVICE} Press Ctrl-C, and type:\n  {command}")

    def following(self, count: int) -> None:
        self.news(f"Following {counted(count, 'redirect')} whose destination the page hides.")
        self._followed, self._to_follow = 0, count
        self._bar.reset(self._links_task, total=count, left="", visible=True)
        self._bar.start()

    def followed(self, resolution: Resolution) -> None:
        line = one_line(resolution.url or f"unresolved ({resolution.reason})")
        self._followed += 1
        self._bar.update(self._links_task, advance=1)
        position = f"{self._followed}/{self._to_follow}"
        self._log(position, line, notable=resolution.ending is not LinkEnding.RESOLVED)

    def news(self, message: str) -> None:
        if self._console.is_terminal:
            with suppress(OSError):
                self._console.print(terminal_safe(message), soft_wrap=True)
        else:
            say(message)

    def warning(self, message: str) -> None:
        self.news(f"Warning: {message}")

    def _log(self, position: str, line: str, *, notable: bool) -> None:
        """Writes a line to a log. At a terminal, only a notable line is shown."""
        if not self._console.is_terminal:
            say(f"[{position}] {line}")
        elif notable:
            self.news(line)

    def _counts(self) -> tuple[int, int]:
        """Returns the number of trials done, and the total."""
        done = sum(pace.done for pace in self._paces.values())
        return done, done + sum(pace.left for pace in self._paces.values())

    def _time_left(self) -> str:
        longest = max(pace.left * pace.seconds_each for pace in self._paces.values())
        minutes, seconds = divmod(round(longest), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left"

    def _label(self, trial: Trial) -> str:
        market = f" in {trial.profile}" if self._run.names_markets else ""
        return one_line(f"{trial.prompt_id} on {trial.engine}{market}")
