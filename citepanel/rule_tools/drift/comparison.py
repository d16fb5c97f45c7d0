"""Two windows paired trial by trial, and the ways in which a rule may explain their difference."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.ledger import LedgerFlaws
from capture.study.rows import Row, window_rows
from capture.study.rule_comparison import unlike_rules
from capture.study.timeline import read_timeline
from citepanel.rule_tools.drift.window_pages import (
    FIGURES,
    SHARES,
    PairKey,
    WindowPages,
    figures_of,
)
from extractors.outcomes import SURFACES, Engine, Outcome

_SHARE_FALLS = 0.1
_MEAN_FALLS = 0.2
_ANCHOR_FALLS = 0.5
_USUAL = 0.25
_SHOWN = 6

_SAMPLE_SIZE = 100


@dataclass(frozen=True)
class Drift:
    """Two windows' pages on one engine, compared."""

    engine: Engine
    sides: tuple[WindowPages, WindowPages]

    @cached_property
    def shared(self) -> dict[PairKey, None]:
        """The trials that have a page in both windows. Figures are of these alone."""
        return dict.fromkeys(key for key in self.sides[0].rows if key in self.sides[1].rows)

    def fallen(self, side: WindowPages) -> list[PairKey]:
        """Return the trials in which some figure is at most half of that in the other window."""
        other = self._other(side)
        pairs = (
            (key, figures_of(side.rows[key]), figures_of(other.rows[key])) for key in self.shared
        )
        return [
            key
            for key, low, high in pairs
            if any(0 < high.get(name, 0) >= 2 * value for name, value in low.items())
        ]

    def own_markup(self, side: WindowPages) -> list[str]:
        """Return the markup that only this window has, starting with what may matter most."""
        usual = self._new(side, [markup.anywhere for markup in side.markup.values()])
        misread = [
            markup.anywhere for key, markup in side.markup.items() if side.rows[key].is_misread
        ]
        return list(dict.fromkeys([*self._suspect_markup(side), *self._new(side, misread), *usual]))

    def reasons_to_suspect_rule(self) -> list[str]:
        """Return the reasons why a change may come from the rule. With none, it is Google's."""
        every = [row for side in self.sides for row in side.rows.values()]
        reasons = unlike_rules((row.window, row.engine, row.stamp) for row in every)
        if len(versions := sorted({row.normaliser for row in every if row.normaliser})) > 1:
            reasons.append(
                f"Addresses were cleaned by {' and by '.join(versions)}, so sites may differ. "
                "`citepanel reextract` brings both windows up to date."
            )
        for side in self.sides:
            reasons += self._misreadings(side)
            reasons += self._falls(side)
        return reasons

    def row_to_debug(self) -> Row | None:
        """Return the row that best shows the trouble, if there is one."""
        later_first = self.sides[::-1]
        rows = [row for side in later_first for row in side.rows.values() if row.is_misread]
        rows += [side.rows[key] for side in later_first for key in self.fallen(side)]
        rows += [row for side in later_first for row in side.without_organic]
        return next(iter(rows), None)

    def _other(self, side: WindowPages) -> WindowPages:
        return self.sides[side is self.sides[0]]

    def _misreadings(self, side: WindowPages) -> Iterator[str]:
        other, pages = self._other(side), f"of {len(side.rows):,} pages of {side.window}"
        if mismatched := side.mismatched:
            yield f"{len(mismatched):,} {pages} have a mismatch ({mismatched[0].mismatch})."
        # Where the same trials are out of both windows' figures, they cannot have moved them.
        unread = side.having(Outcome.UNRECOGNISED)
        if unread.keys() - other.having(Outcome.UNRECOGNISED) or unread.keys() == side.rows.keys():
            reason = next(iter(unread.values())).reason
            yield f"{len(unread):,} {pages} could not be read, and are in no figure ({reason})."
        # A few answers do stop short, in any layout.
        if cut := self._more_often(side, lambda side: [*side.having(Outcome.INCOMPLETE).values()]):
            yield f"{len(cut):,} {pages} loaded whole, but read as incomplete ({cut[0].reason})."
        if unranked := self._more_often(side, lambda side: side.without_organic):
            yield f"On {len(unranked):,} {pages}, the ordinary results were not read."

    def _more_often(self, side: WindowPages, rows: Callable[[WindowPages], list[Row]]) -> list[Row]:
        """Return some of a window's rows, if their share is well above that in the other window."""
        own, usual = (len(rows(window)) / len(window.rows) for window in (side, self._other(side)))
        return rows(side) if round(own - usual, 9) >= _SHARE_FALLS else []

    def _falls(self, side: WindowPages) -> Iterator[str]:
        """Yield reasons to suspect lower figures, since a rule that misses gives too little."""
        other = self._other(side)
        low, high = side.figures(self.shared), other.figures(self.shared)
        lower = [label for name, label in FIGURES.items() if _is_lower(name, low[name], high[name])]
        if not lower:
            return
        fall = f"{side.window} has fewer {' and '.join(lower)} than {other.window}"
        if selectors := self._suspect_markup(side):
            yield f"{fall}, and markup that {other.window} lacks: {', '.join(selectors[:_SHOWN])}."
        anchors, usual = side.anchors(Outcome.RENDERED), other.anchors(Outcome.RENDERED)
        gone = [
            name
            for name in usual
            if anchors and usual[name] - anchors.get(name, 0) >= _ANCHOR_FALLS
        ]
        if gone:
            yield f"{fall}, and most of its answers lack anchors: {', '.join(gone)}."

    def _suspect_markup(self, side: WindowPages) -> list[str]:
        """Return new markup inside the window's answers, or on the pages whose figures fell."""
        inside = self._new(
            side, [markup.in_answer for markup in side.markup.values() if markup.in_answer]
        )
        fallen = set(self.fallen(side))
        steady = side.having(Outcome.RENDERED).keys() - fallen
        fell, stood = (
            [markup.anywhere for key, markup in side.markup.items() if key in trials]
            for trials in (fallen, steady)
        )
        beside = [
            selector
            for selector in self._new(side, fell)
            if _share(selector, fell) >= 2 * _share(selector, stood)
        ]
        return list(dict.fromkeys([*inside, *beside]))

    def _new(self, side: WindowPages, pages: list[frozenset[str]]) -> list[str]:
        """Return the selectors that are usual on these pages, and nowhere in the other window."""
        other = self._other(side).markup.values()
        known = frozenset[str]().union(*(markup.anywhere for markup in other))
        counts = Counter(selector for selectors in pages for selector in sorted(selectors - known))
        # One page of several can have anything.
        least = max(_USUAL * len(pages), min(len(pages), 2))
        usual = [selector for selector, count in counts.most_common() if other and count >= least]
        # An attribute that is new says as much as its values.
        return [
            selector
            for selector in usual
            if not ("=" in selector and f"{selector.partition('=')[0]}]" in usual)
        ]


def _share(selector: str, pages: Collection[frozenset[str]]) -> float:
    return sum(selector in page for page in pages) / max(len(pages), 1)


def _is_lower(name: str, low: float | None, high: float | None) -> bool:
    if low is None or high is None or low >= high:
        return False
    fall, least = (high - low, _SHARE_FALLS) if name in SHARES else (1 - low / high, _MEAN_FALLS)
    return round(fall, 9) >= least


def drifts(
    study: Study, windows: tuple[str, str], engine: Engine | None, warn: Callable[[str], None]
) -> list[Drift]:
    """Compare two windows on one engine, or on each of Google's that both windows have."""
    for warning in read_timeline(study).warnings:
        warn(warning)
    first, second = (study.chosen_windows(name)[0] for name in windows)
    if first == second:
        raise InputError(f"Both windows are {first}. Name two, as in `rule drift W1 W2`.")
    doubts = LedgerFlaws()
    rows = {name: window_rows(study, name, doubts) for name in (first, second)}
    for warning in doubts.warnings():
        warn(warning)
    found = []
    for surface in [engine] if engine else SURFACES:
        earlier, later = (_side(name, own, surface) for name, own in rows.items())
        if earlier.rows and later.rows:
            found.append(drift := Drift(surface, (earlier, later)))
            _look_at_pages(drift, study, warn)
        elif earlier.rows or later.rows:
            warn(f"{second if earlier.rows else first} has no whole page on {surface} to compare.")
    if not found:
        raise InputError(
            f"{first} and {second} have no engine with whole pages in both. See `citepanel status`."
        )
    return found


def _side(window: str, rows: list[Row], engine: Engine) -> WindowPages:
    own = (row for row in rows if row.counted and row.engine is engine and row.page_sha256)
    pages = (row for row in own if row.page_type == "html")
    whole = (row for row in pages if row.is_misread or not row.outcome.may_be_retried)
    return WindowPages(window, {(row.prompt_id, row.profile, row.draw): row for row in whole})


def _look_at_pages(drift: Drift, study: Study, warn: Callable[[str], None]) -> None:
    odd = [key for side in drift.sides for key in drift.fallen(side)]
    odd += [key for side in drift.sides for key, row in side.rows.items() if row.is_misread]
    for side in drift.sides:
        side.look_at_pages(study.evidence, _sample(list(drift.shared or side.rows)) | _sample(odd))
    if missing := sum(side.missing for side in drift.sides):
        warn(f"{missing:,} of the pages are missing or damaged. Run `citepanel study check`.")
    if not drift.shared:
        warn(f"No prompt has a page on {drift.engine} in both windows, with the same profile.")


def _sample(trials: list[PairKey]) -> set[PairKey]:
    """Return an evenly spaced sample of the trials."""
    return set(trials[:: math.ceil(len(trials) / _SAMPLE_SIZE) or 1])
