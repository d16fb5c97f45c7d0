"""Failures in a row: waiting longer after each, and giving up before the panel is used up."""

from collections import Counter

from capture.study.rows import Row
from extractors.outcomes import Engine, Outcome
from extractors.survey.page_survey import RESULTS

_SHORTEST_WAIT = 0.25
_LONGEST_WAIT = 300


def wait_after(failures: int, pause: float) -> float:
    """Returns a wait that doubles with each failure, so that a short outage costs few trials."""
    if not failures:
        return pause
    doubled = max(pause, _SHORTEST_WAIT) * (1 << min(failures - 1, 20))
    return max(pause, min(doubled, _LONGEST_WAIT))


class Failures:
    """Counts the browser's failures in a row, in all and for each engine.

    One engine can be down while the other's good rows keep resetting the overall count.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._in_a_row: list[Engine] = []
        self._of_engine: Counter[Engine] = Counter()
        self._reason: str | None = None

    @property
    def in_a_row(self) -> int:
        return len(self._in_a_row)

    def count(self, row: Row) -> None:
        if row.outcome in (Outcome.ERROR, Outcome.INCOMPLETE) or _is_unknown_page(row):
            self._in_a_row.append(row.engine)
            self._of_engine[row.engine] += 1
            self._reason = row.reason
        elif row.outcome is not Outcome.WALLED:
            self._in_a_row, self._of_engine[row.engine] = [], 0

    def give_up_on_all(self) -> str | None:
        """Returns a reason if the whole lane is to be given up."""
        if self.in_a_row < self._limit:
            return None
        return f"{self._limit} trials failed in a row (the last: {self._reason})"

    def give_up_on(self, engine: Engine) -> str | None:
        """Returns a reason if the engine is given up. Its failures then count against no other."""
        if self._of_engine[engine] < self._limit:
            return None
        self._in_a_row = [other for other in self._in_a_row if other is not engine]
        return f"{self._limit} trials on {engine} failed in a row (the last: {self._reason})"


def _is_unknown_page(row: Row) -> bool:
    """Says whether a page has no results and no sign of a source, unlike a mere new layout."""
    has_results = RESULTS in (row.anchors or ())
    return row.outcome is Outcome.UNRECOGNISED and row.signs_seen == 0 and not has_results
