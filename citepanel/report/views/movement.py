"""What changed since the last window, in a sentence for each engine."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from citepanel.analysis.changes.pairs import SIDES, like_for_like
from citepanel.analysis.conditions import condition_warnings
from citepanel.analysis.inference.measures import HITS, measured
from citepanel.analysis.inference.pairing import is_clear
from citepanel.analysis.inference.trends import steps
from citepanel.analysis.sample import SEARCHED, Sample
from citepanel.report.content import Text, count, count_of, joined, strong
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.report.markets import Market
from citepanel.report.views.standing import NOUNS
from citepanel.tables.figures import TableLine, counted
from citepanel.tables.traces import Trace

_NOUNS = NOUNS | {"answered": "AI answers"}


@dataclass(frozen=True, slots=True)
class _Change:
    """One measure in two windows, on the searches that can be set side by side."""

    noun: str
    before: Trace
    after: Trace
    step: TableLine

    @property
    def is_exact(self) -> bool:
        return all(side.counts.least == side.counts.most for side in (self.before, self.after))

    @property
    def has_moved(self) -> bool:
        return not self.is_exact or self.before.counts != self.after.counts

    def words(self) -> Text:
        if not self.has_moved:
            return [f"{self.noun} stayed at ", count_of(self.after)]
        return [f"{self.noun} went from ", count(self.before), " to ", count_of(self.after)]


def pairs_of(data: ReportData, market: Market) -> dict[str, Sample]:
    """Gives the two windows of each of the market's current engines that has two."""
    own = (pair for pair in data.pairs if pair.trials["profile"][0] == market.profile)
    return {engine: pair for pair in own if (engine := pair.trials["engine"][0]) in market.engines}


def movement(data: ReportData, market: Market) -> tuple[str, list[Text]]:
    """Gives a heading that names the earlier window, and the sentences."""
    if not data.sample.may_show_change and len(data.sample.windows()) > 1:
        return "Since last time", [
            "No change is given: a window is missing, or their order is in doubt."
        ]
    pairs = pairs_of(data, market)
    earlier = {
        engine: data.labels.window(pair.windows()[0], profile=market.profile)
        for engine, pair in pairs.items()
    }
    since = set(earlier.values())
    sentences: list[Text] = [
        [
            strong(f"{engine_name(engine)}{f', since {earlier[engine]}' * (len(since) > 1)}: "),
            *_sentences(data, pair),
        ]
        for engine, pair in pairs.items()
    ]
    return f"Since {last_time(data, market)}", sentences


def last_time(data: ReportData, market: Market) -> str:
    """Names the earlier window, if all the market's engines have the same one."""
    earlier = {pair.windows()[0] for pair in pairs_of(data, market).values()}
    return (
        data.labels.window(*earlier, profile=market.profile) if len(earlier) == 1 else "last time"
    )


def _sentences(data: ReportData, pair: Sample) -> Text:
    changes = list(_changes(data, pair))
    if not changes:
        return ["no prompt was searched both times, so nothing can be compared."]
    words = [*joined((change.words() for change in changes), ", and "), f". {_chance(changes)}"]
    first, last = pair.windows()
    compared = changes[0].after.counts.whole
    if left_out := pair.where(SEARCHED, window=last).trials.height - compared:
        words.append(
            f" This leaves out {counted(left_out, 'search')} that failed or "
            f"{'was' if left_out == 1 else 'were'} not made in {first}."
        )
    if any(condition_warnings(pair)):
        words.append(" The answers were not collected or read in the same way both times.")
    return words


def _changes(data: ReportData, pair: Sample) -> Iterator[_Change]:
    found = {own.measure: (own.searches, own.step) for own in data.compared if own.pair is pair}
    if not found:
        answered = measured(pair, None)
        step = next(iter(steps(pair, "answered", answered)), {})
        found["answered"] = like_for_like(answered, pair.windows()), step
    for measure, noun in _NOUNS.items():
        searches, step = found.get(measure, (pl.DataFrame(), {}))
        if searches.height:
            before, after = (HITS.trace(searches.filter(side=side)) for side in SIDES)
            yield _Change(noun, before, after, step)


def _chance(changes: list[_Change]) -> str:
    moved = [change for change in changes if change.has_moved]
    if clear := [change.noun for change in moved if is_clear(change.step)]:
        others = " The other could be chance." * (len(clear) < len(moved))
        return f"The change in {' and '.join(clear)} is more than chance.{others}"
    if not all(change.is_exact for change in moved):
        return "That could be chance, or come from what could not be read."
    if any(change.step["p"] is None for change in moved):
        return "That is too few prompts to judge by."
    return "That could be chance." * bool(moved)
