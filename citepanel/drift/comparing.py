"""Two windows side by side, and every way in which the rule may lie behind a change."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.ledger import Doubts
from capture.study.likeness import unlike_rules
from capture.study.rows import Row
from citepanel.drift.sides import Side, side_of
from citepanel.reading import window_rows
from extractors.outcomes import Engine, Outcome

FIGURES = {
    "answered": "searches with an answer",
    "with_citations": "searches with a citation",
    "citations": "citations an answer",
    "inline": "inline citations an answer",
    "characters": "characters an answer",
}
SHARES = ("answered", "with_citations")
_SHARE_FALLS = 0.1
_MEAN_FALLS = 0.2
_ANCHOR_FALLS = 0.5
_USUAL_MARK = 0.25
_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Drift:
    engine: Engine
    sides: tuple[Side, Side]

    def own_marks(self, side: Side) -> list[str]:
        """Those that are usual in its answers, and nowhere in the other window's pages."""
        other = self._other(side).marks
        known = frozenset[str]().union(*(one.anywhere for one in other))
        own = Counter(mark for one in side.marks for mark in sorted(one.in_answer - known))
        usual = [mark for mark, n in own.most_common() if n >= _USUAL_MARK * len(side.marks)]
        # An attribute that is new says as much as its values.
        return [x for x in usual if other and not ("=" in x and f"{x.split('=')[0]}]" in usual)]

    def doubts(self) -> list[str]:
        """Why a change in the figures may come from the rule. With none, it is Google's."""
        every = [row for side in self.sides for row in side.rows]
        doubts = unlike_rules((row.window, row.engine, row.stamp) for row in every)
        if len(versions := sorted({row.normaliser for row in every if row.normaliser})) > 1:
            doubts.append(
                f"Addresses were cleaned by {' and by '.join(versions)}, so sites may differ. "
                "`citepanel reextract` brings both windows up to date."
            )
        for side in self.sides:
            doubts += self._misreadings(side)
            doubts += self._falls(side)
        return doubts

    def first_misread(self) -> Row | None:
        later_first = (row for side in self.sides[::-1] for row in side.unrecognised + side.short)
        return next(later_first, None)

    def _other(self, side: Side) -> Side:
        return self.sides[side is self.sides[0]]

    def _misreadings(self, side: Side) -> Iterator[str]:
        pages = f"of {len(side.rows):,} pages of {side.window}"
        if short := side.short:
            yield f"On {len(short):,} {pages}, signs of sources went unread ({short[0].mismatch})."
        # Where the same trials are out of both windows' figures, they cannot have moved them.
        own, others = ({row.key[1:] for row in x.unrecognised} for x in (side, self._other(side)))
        if own - others or 0 < len(own) == len(side.rows):
            reason = side.unrecognised[0].reason
            yield f"{len(own):,} {pages} could not be read, and are in no figure ({reason})."

    def _falls(self, side: Side) -> Iterator[str]:
        """A rule that misses something gives too little, so the lower window is the suspect."""
        other = self._other(side)
        low, high = side.figures(), other.figures()
        lower = [label for name, label in FIGURES.items() if _is_lower(name, low[name], high[name])]
        if not lower:
            return
        fall = f"{side.window} has fewer {' and '.join(lower)} than {other.window}"
        if marks := self.own_marks(side):
            yield f"{fall}, and markup that {other.window} lacks: {', '.join(marks[:_SHOWN])}."
        met, usual = side.anchors(Outcome.RENDERED), other.anchors(Outcome.RENDERED)
        gone = [name for name in usual if met and usual[name] - met.get(name, 0) >= _ANCHOR_FALLS]
        if gone:
            yield f"{fall}, and most of its answers lack anchors: {', '.join(gone)}."


def drifts(
    study: Study, windows: tuple[str, str], engine: Engine | None, warn: Callable[[str], None]
) -> list[Drift]:
    first, second = (study.chosen_windows(name)[0] for name in windows)
    if first == second:
        raise InputError(f"Both windows are {first}. Name two, as in `rule drift W1 W2`.")
    doubts = Doubts()
    rows = {name: window_rows(study, [name], doubts) for name in (first, second)}
    for warning in doubts.warnings():
        warn(warning)
    found = []
    for one in [engine] if engine else Engine:
        earlier, later = (
            side_of(name, [x for x in own if x.counted and x.engine is one], study.evidence)
            for name, own in rows.items()
        )
        if earlier.rows and later.rows:
            found.append(Drift(one, (earlier, later)))
        elif earlier.rows or later.rows:
            warn(f"{second if earlier.rows else first} has no whole page on {one} to compare.")
        if missing := earlier.missing + later.missing:
            warn(f"{missing:,} of the pages are missing or damaged. Run `citepanel study check`.")
    if not found:
        raise InputError(
            f"{first} and {second} have no engine with whole pages in both. See `citepanel status`."
        )
    return found


def _is_lower(name: str, low: float | None, high: float | None) -> bool:
    if low is None or high is None or low >= high:
        return False
    fall, least = (high - low, _SHARE_FALLS) if name in SHARES else (1 - low / high, _MEAN_FALLS)
    return round(fall, 9) >= least
