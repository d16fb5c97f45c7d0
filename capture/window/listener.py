"""How the work on a window is shown, which is the command line's business."""

from capture.study.records import Resolution, Trial
from capture.study.rows import Row
from capture.window.plan import Plan
from capture.window.preflight import Preflight
from capture.window.stopping import StoppedError


class Listener:
    """Hears how a run is going. This one does nothing about it."""

    def planned(self, plan: Plan, checks: Preflight) -> None:
        """The checks have passed, and nothing has been loaded yet."""

    def pairing(self, address: str) -> None:
        """The run waits for a person to open this address in their own browser."""

    def asking(self, trial: Trial, left: int) -> None:
        """A load is about to begin. `left` is its lane's, and counts this one."""

    def recorded(self, row: Row) -> None:
        """The row is on disk."""

    def misread(self, row: Row) -> None:
        """The first page of its engine with which the rule had this kind of trouble."""

    def walled(self, row: Row, minutes: float) -> None:
        """The run waits for a person to clear this wall."""

    def stopped(self, stop: StoppedError) -> None:
        """One lane has stopped, and others go on."""

    def following(self, count: int) -> None:
        """This many redirects are about to be followed."""

    def followed(self, resolution: Resolution) -> None:
        """The resolution is on disk."""

    def news(self, message: str) -> None:
        """Something happened that does not affect the figures."""

    def warning(self, message: str) -> None:
        """Something may affect the figures, but the run goes on."""
