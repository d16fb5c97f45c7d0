"""The events of a run, which the command line listens to in order to show them."""

from capture.lane import LaneListener
from capture.study.records import Resolution, Trial
from capture.study.rows import Row
from capture.window.preflight import Preflight
from capture.window.run_plan import RunPlan
from capture.window.stopping import StoppedError


class Listener(LaneListener):
    """Hears how a run is going. This base class does nothing about it."""

    def planned(self, run: RunPlan, checks: Preflight) -> None:
        """The checks have passed, and nothing has been loaded yet."""

    def asking(self, trial: Trial, left: int) -> None:
        """A load is about to begin. `left` counts its lane's trials, including this one."""

    def recorded(self, row: Row) -> None:
        """The row is on disk."""

    def misread(self, row: Row) -> None:
        """The rule has misread a page of this engine in this way for the first time."""

    def walled(self, row: Row, minutes: float) -> None:
        """The run waits for a person to clear this wall."""

    def stopped(self, stop: StoppedError) -> None:
        """One lane has stopped, and others go on."""

    def following(self, count: int) -> None:
        """This many redirects are about to be followed."""

    def followed(self, resolution: Resolution) -> None:
        """The resolution is on disk."""
