"""Every way in which the rule may lie behind a change between two windows."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.ledger import Doubts
from capture.study.rows import Row, window_rows
from capture.study.rule_comparison import unlike_rules
from capture.study.timeline import read_timeline
from citepanel.rule_tools.drift.window_pages import FIGURES, SHARES, Side, Twin, figures_of
from extractors.outcomes import SURFACES, Engine, Outcome

_SHARE_FALLS = 0.1
_MEAN_FALLS = 0.2
_ANCHOR_FALLS = 0.5
_USUAL = 0.25
_SHOWN = 6


@dataclass(frozen=True)
class Drift:
    engine: Engine
    sides: tuple[Side, Side]

    @cached_property
    def shared(self) -> dict[Twin, None]:
        """The trials that have a page in both windows. Figures are of these alone."""
        return dict.fromkeys(twin for twin in self.sides[0].rows if twin in self.sides[1].rows)

    def fallen(self, side: Side) -> list[Twin]:
        """Its trials that have half of some figure of their like in the other window, or less."""
        other = self._other(side)
        pairs = ((x, figures_of(side.rows[x]), figures_of(other.rows[x])) for x in self.shared)
        return [
            twin
            for twin, low, high in pairs
            if any(0 < high.get(name, 0) >= 2 * value for name, value in low.items())
        ]

    def own_marks(self, side: Side) -> list[str]:
        """Markup that the other window has nowhere, that which may matter first."""
        usual = self._new(side, [marks.anywhere for marks in side.marks.values()])
        misread = [one.anywhere for twin, one in side.marks.items() if side.rows[twin].is_misread]
        return list(dict.fromkeys([*self._suspect_marks(side), *self._new(side, misread), *usual]))

    def doubts(self) -> list[str]:
        """Why a change in the figures may come from the rule. With none, it is Google's."""
        every = [row for side in self.sides for row in side.rows.values()]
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

    def worth_a_look(self) -> Row | None:
        later_first = self.sides[::-1]
        rows = [row for side in later_first for row in side.rows.values() if row.is_misread]
        rows += [side.rows[twin] for side in later_first for twin in self.fallen(side)]
        return next(iter(rows), None)

    def _other(self, side: Side) -> Side:
        return self.sides[side is self.sides[0]]

    def _misreadings(self, side: Side) -> Iterator[str]:
        other, pages = self._other(side), f"of {len(side.rows):,} pages of {side.window}"
        if short := side.short:
            yield f"{len(short):,} {pages} have a mismatch ({short[0].mismatch})."
        # Where the same trials are out of both windows' figures, they cannot have moved them.
        unread = side.having(Outcome.UNRECOGNISED)
        if unread.keys() - other.having(Outcome.UNRECOGNISED) or unread.keys() == side.rows.keys():
            reason = next(iter(unread.values())).reason
            yield f"{len(unread):,} {pages} could not be read, and are in no figure ({reason})."
        # A few answers do stop short, in any layout.
        cut, usual = (one.having(Outcome.INCOMPLETE) for one in (side, other))
        if round(len(cut) / len(side.rows) - len(usual) / len(other.rows), 9) >= _SHARE_FALLS:
            reason = next(iter(cut.values())).reason
            yield f"{len(cut):,} {pages} loaded whole, but read as incomplete ({reason})."

    def _falls(self, side: Side) -> Iterator[str]:
        """A rule that misses something gives too little, so the lower window is the suspect."""
        other = self._other(side)
        low, high = side.figures(self.shared), other.figures(self.shared)
        lower = [label for name, label in FIGURES.items() if _is_lower(name, low[name], high[name])]
        if not lower:
            return
        fall = f"{side.window} has fewer {' and '.join(lower)} than {other.window}"
        if marks := self._suspect_marks(side):
            yield f"{fall}, and markup that {other.window} lacks: {', '.join(marks[:_SHOWN])}."
        met, usual = side.anchors(Outcome.RENDERED), other.anchors(Outcome.RENDERED)
        gone = [name for name in usual if met and usual[name] - met.get(name, 0) >= _ANCHOR_FALLS]
        if gone:
            yield f"{fall}, and most of its answers lack anchors: {', '.join(gone)}."

    def _suspect_marks(self, side: Side) -> list[str]:
        """Those inside its answers, and those elsewhere that go with the trials that fell."""
        inside = self._new(side, [one.in_answer for one in side.marks.values() if one.in_answer])
        fallen = set(self.fallen(side))
        steady = side.having(Outcome.RENDERED).keys() - fallen
        fell, stood = (
            [marks.anywhere for twin, marks in side.marks.items() if twin in trials]
            for trials in (fallen, steady)
        )
        beside = [x for x in self._new(side, fell) if _share(x, fell) >= 2 * _share(x, stood)]
        return list(dict.fromkeys([*inside, *beside]))

    def _new(self, side: Side, pages: list[frozenset[str]]) -> list[str]:
        """The marks that are usual on these pages, and nowhere in the other window."""
        other = self._other(side).marks.values()
        known = frozenset[str]().union(*(marks.anywhere for marks in other))
        counts = Counter(mark for marks in pages for mark in sorted(marks - known))
        # One page of several can have anything.
        least = max(_USUAL * len(pages), min(len(pages), 2))
        usual = [mark for mark, count in counts.most_common() if other and count >= least]
        # An attribute that is new says as much as its values.
        return [x for x in usual if not ("=" in x and f"{x.partition('=')[0]}]" in usual)]


def _share(mark: str, pages: Collection[frozenset[str]]) -> float:
    return sum(mark in page for page in pages) / max(len(pages), 1)


def _is_lower(name: str, low: float | None, high: float | None) -> bool:
    if low is None or high is None or low >= high:
        return False
    fall, least = (high - low, _SHARE_FALLS) if name in SHARES else (1 - low / high, _MEAN_FALLS)
    return round(fall, 9) >= least


# JOINED: Two windows of a study, paired trial by trial on each engine.

SAMPLE = 100


def drifts(
    study: Study, windows: tuple[str, str], engine: Engine | None, warn: Callable[[str], None]
) -> list[Drift]:
    for warning in read_timeline(study).warnings:
        warn(warning)
    first, second = (study.chosen_windows(name)[0] for name in windows)
    if first == second:
        raise InputError(f"Both windows are {first}. Name two, as in `rule drift W1 W2`.")
    doubts = Doubts()
    rows = {name: window_rows(study, [name], doubts) for name in (first, second)}
    for warning in doubts.warnings():
        warn(warning)
    found = []
    for one in [engine] if engine else SURFACES:
        earlier, later = (_side(name, own, one) for name, own in rows.items())
        if earlier.rows and later.rows:
            found.append(drift := Drift(one, (earlier, later)))
            _look_at_pages(drift, study, warn)
        elif earlier.rows or later.rows:
            warn(f"{second if earlier.rows else first} has no whole page on {one} to compare.")
    if not found:
        raise InputError(
            f"{first} and {second} have no engine with whole pages in both. See `citepanel status`."
        )
    return found


def _side(window: str, rows: list[Row], engine: Engine) -> Side:
    own = (row for row in rows if row.counted and row.engine is engine and row.page_sha256)
    pages = (row for row in own if row.page_type == "html")
    whole = (row for row in pages if row.is_misread or not row.outcome.may_be_retried)
    return Side(window, {(row.prompt_id, row.profile, row.draw): row for row in whole})


def _look_at_pages(drift: Drift, study: Study, warn: Callable[[str], None]) -> None:
    odd = [twin for side in drift.sides for twin in drift.fallen(side)]
    odd += [twin for side in drift.sides for twin, row in side.rows.items() if row.is_misread]
    for side in drift.sides:
        side.look_at_pages(study.evidence, _some(list(drift.shared or side.rows)) | _some(odd))
    if missing := sum(side.missing for side in drift.sides):
        warn(f"{missing:,} of the pages are missing or damaged. Run `citepanel study check`.")
    if not drift.shared:
        warn(f"No prompt has a page on {drift.engine} in both windows, with the same profile.")


def _some(trials: list[Twin]) -> set[Twin]:
    return set(trials[:: math.ceil(len(trials) / SAMPLE) or 1])
