"""Whether the brand is ahead of, level with or behind each competitor."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from citepanel.analysis.inference.pairing import is_clear, paired
from citepanel.analysis.sample import Sample
from citepanel.report.content import Text, count, strong
from citepanel.report.data import ReportData
from citepanel.report.markets import Market
from citepanel.tables.table import Table
from citepanel.tables.traces import Trace, pooled

NOUNS = {"mentioned": "mentions", "cited": "citations"}
VERBS = {"mentioned": "named", "cited": "cited"}
_LEVEL = 0.2
"""A gap that chance could explain is called level if it is under this share of the higher count."""
RULE = (
    "The brand is ahead of or behind a competitor if the gap between them, prompt for prompt over "
    "the latest window's engines, is more than chance. Otherwise they are about level if the gap "
    f"is one search, or under {_LEVEL:.0%} of the higher count. A wider gap is given with the "
    "words “which could be chance”."
)


def brand_total(brands: Table, brand: str, measure: str) -> Trace | None:
    """Adds up a brand's lines, or gives None if the measure is known in none of them."""
    lines = [line for line in brands.where(brand=brand).lines if line[measure] is not None]
    return pooled(map(brands.tracers[f"{measure}_rate"], lines)) if lines else None


def standings(data: ReportData, market: Market) -> Iterator[Text]:
    """Yields a sentence for each competitor that can be set against the brand."""
    brands, (own, *rivals) = market.now(data.table("brands")), data.brands
    totals = {measure: brand_total(brands, own.label, measure) for measure in NOUNS}
    for rival in rivals:
        sentence: Text = []
        said = ""
        for measure, ours in totals.items():
            if ours and (theirs := brand_total(brands, rival.label, measure)):
                words, doubt = _standing(market.current, ours, theirs)
                if sentence:
                    again: Text = [" and"] if words == said else [", and ", strong(words), " it"]
                    opening: Text = [*sentence, *again]
                else:
                    opening = [strong(f"{words.capitalize()} {rival.label}")]
                first, second = (
                    replace(
                        count(trace), about=f"Searches in which {brand.label} is {VERBS[measure]}"
                    )
                    for trace, brand in ((ours, own), (theirs, rival))
                )
                figures: Text = [" (", first, " against ", second, f"{doubt})"]
                sentence = [*opening, f" in {NOUNS[measure]}", *figures]
                said = words
        if sentence:
            yield [*sentence, "."]


def _standing(sample: Sample, ours: Trace, theirs: Trace) -> tuple[str, str]:
    """Gives the words for the brand's place, and any doubt about them."""
    own, rival = ours.counts, theirs.counts
    least, most = own.least - rival.most, own.most - rival.least
    words, test = "ahead of" if least > 0 else "behind", _paired_gap(sample, ours, theirs)
    if test is not None and (least > 0 if test else most < 0):
        return words, ""
    if max(-least, most) < max(_LEVEL * max(own.most, rival.most), 2):
        return "level with" if least == most == 0 else "about level with", ""
    if least <= 0 <= most:
        return "not known to be ahead of or behind", ""
    return f"perhaps {words}", ", which could be chance"


def _paired_gap(sample: Sample, ours: Trace, theirs: Trace) -> bool | None:
    """Says whether the brand leads, prompt for prompt. It is None if chance could explain it."""
    sides = [trace.things.with_columns(is_own=trace is ours) for trace in (theirs, ours)]
    lines = sample.keyed(pl.concat(sides), "prompt_id", "unit", "window", "weight")
    common = paired(lines.cast({"is_own": pl.Int8}), "is_own", [0, 1])
    gap = common.change() if common else None
    return bool(gap["change"] > 0) if gap and is_clear(gap) else None
