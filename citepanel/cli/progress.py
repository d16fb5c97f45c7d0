"""What `run` shows before and while it captures."""

import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from capture.profile import GOOGLE
from capture.study.records import Trial
from capture.study.rows import Row
from capture.window.plan import Plan
from capture.window.runner import Listener
from citepanel.cli.output import counted, inert, one_line, say
from extractors.outcomes import Outcome

_USUAL_LOAD_SECONDS = 8


def announce(plan: Plan) -> None:
    for warning in plan.warnings:
        say(f"Warning: {warning}")
    say(f"Market: {plan.profile_name} ({plan.profile.market()})")
    if plan.base_url != GOOGLE:
        say(f"Asking {plan.base_url} in place of Google.")
    say(
        f"Window {plan.window}: {counted(len(plan.trials), 'trial')} to do, from "
        f"{counted(len(plan.panel.prompts), 'prompt')} on {' and '.join(plan.settings.engines)}, "
        f"{plan.profile.pause:g} s apart."
    )


def list_trials(plan: Plan) -> None:
    announce(plan)
    for trial in plan.trials:
        cells = (trial.window, trial.prompt_id, trial.engine, f"draw {trial.draw}", trial.prompt)
        print("\t".join(map(one_line, cells)))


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
        self._total = self._done = 0
        self._pause = self._loading = self._began = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def planned(self, plan: Plan) -> None:
        announce(plan)
        self._total, self._done, self._loading = len(plan.trials), 0, 0
        self._pause = plan.profile.pause
        self._bar.reset(self._task, total=self._total, left=self._time_left())
        self._bar.start()

    def asking(self, trial: Trial) -> None:
        self._began = time.monotonic()
        self._bar.update(self._task, description=f"asking {_name(trial)}")

    def recorded(self, row: Row) -> None:
        self._done += 1
        self._loading += time.monotonic() - self._began
        self._bar.update(self._task, advance=1, left=self._time_left(), description="pausing")
        detail = row.reason or counted(len(row.citations), "citation")
        line = f"{_name(row)}: {row.outcome} ({one_line(detail)})"
        if not self._console.is_terminal:
            say(f"[{self._done}/{self._total}, {self._time_left()}] {line}")
        elif row.outcome is not Outcome.RENDERED:
            self._console.print(line)

    def warning(self, message: str) -> None:
        self._console.print(inert(f"Warning: {message}"), soft_wrap=True)

    def _time_left(self) -> str:
        load = self._loading / self._done if self._done else _USUAL_LOAD_SECONDS
        minutes, seconds = divmod(round((self._total - self._done) * (load + self._pause)), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left"


def _name(trial: Trial) -> str:
    return one_line(f"{trial.prompt_id} on {trial.engine}")
