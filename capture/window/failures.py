"""Failures in a row: waiting longer after each, and giving up before the panel is used up."""

from collections import Counter

from capture.study.rows import Row
from extractors.outcomes import Engine, Outcome

_SHORTEST_WAIT = 0.25
_LONGEST_WAIT = 300


def wait_after(failures: int, pause: float) -> float:
    """Doubles with each failure, so that a short outage costs few trials."""
    if not failures:
        return pause
    doubled = max(pause, _SHORTEST_WAIT) * (1 << min(failures - 1, 20))
    return max(pause, min(doubled, _LONGEST_WAIT))


class Failures:
    """Counted for each engine too, since one can be down while the other's rows break the run."""

    def __init__(self, limit: int) -> None:
        self.in_a_row = 0
        self._limit = limit
        self._of_engine: Counter[Engine] = Counter()
        self._reasons: dict[Engine, str | None] = {}
        self._reason: str | None = None

    def count(self, row: Row) -> None:
        """An unrecognised page is no failure: it is saved, and can be read later."""
        if row.outcome in (Outcome.ERROR, Outcome.INCOMPLETE):
            self.in_a_row += 1
            self._of_engine[row.engine] += 1
            self._reason = self._reasons[row.engine] = row.reason
        elif row.outcome is not Outcome.WALLED:
            self.in_a_row = self._of_engine[row.engine] = 0

    def everywhere(self) -> str | None:
        if self.in_a_row < self._limit:
            return None
        return f"{self._limit} trials failed in a row (the last: {self._reason})"

    def on(self, engine: Engine) -> str | None:
        if self._of_engine[engine] < self._limit:
            return None
        last = self._reasons[engine]
        return f"{self._limit} trials on {engine} failed in a row (the last: {last})"
