"""What the page's script knows of every trial, from which it lists searches and draws the grid."""

from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from capture.errors import InputError
from citepanel.analysis.audit.counts import BRAND_COUNTS
from citepanel.analysis.panel_columns import BLANK, panel_column
from citepanel.analysis.sample import ANSWERED, SEARCHED, Sample
from citepanel.report.data import ReportData
from citepanel.report.labels import OUTCOME_WORDS, engine_name
from citepanel.report.packing import marks
from citepanel.tables.traces import Count

_TOPIC_COLUMNS = ("topic", "category")


def trial_index(data: ReportData) -> dict[str, object]:
    """Gives each trial's place in lists that state every window, prompt and so on just once."""
    sample, trials, labels = data.sample, data.sample.trials, data.labels
    texts = dict(trials.select("prompt_id", "prompt").rows())
    topics = _topics(sample)
    covered = [part for market in data.markets for part in market.coverages]
    used = {part.window for part in covered if part.is_usable}
    lists: dict[str, dict[str, object]] = {
        "window": {
            name: {
                "lines": labels.window_lines(name),
                "name": labels.window(name),
                "isShort": name not in used,
            }
            for name in labels.windows
        },
        "engine": {
            name: {"id": name, "name": engine_name(name)} for name in sample.values("engine")
        },
        "profile": {name: {"id": name, "name": market} for name, market in labels.markets.items()},
        "prompt_id": {
            key: {"id": key, "name": text, "topic": topics.get(key, "")}
            for key, text in texts.items()
        },
        "outcome": {
            outcome.value: {"name": words, "status": outcome.status.value}
            for outcome, words in OUTCOME_WORDS.items()
        },
    }
    codes = trials.select(
        "trial",
        "draw",
        *(pl.col(name).replace_strict(list(own), range(len(own))) for name, own in lists.items()),
    )
    return {
        "trials": codes.to_dict(as_series=False),
        "lists": {name: list(own.values()) for name, own in lists.items()},
        "measures": list(_measures(data)),
    }


def _topics(sample: Sample) -> dict[str, str]:
    for name in _TOPIC_COLUMNS:
        with suppress(InputError):
            cells = panel_column(sample, name).cells
            return {key: cell for key, cell in cells.items() if cell != BLANK}
    return {}


def _measures(data: ReportData) -> Iterator[dict[str, str]]:
    """Yields what the grid can show, each with a mark for every trial."""
    named, cited = BRAND_COUNTS["mentioned"], BRAND_COUNTS["cited"]
    either = Count(
        pl.col("mentioned") | pl.col("cited"),
        pl.col("may_mention") | pl.col("undetermined"),
        SEARCHED,
    )
    for brand in data.brands:
        assert data.brand_matches
        lines = data.brand_matches.lines.filter(brand=brand.label)
        ways = {
            "named or cited": (brand.name and brand.domains, either),
            "named": (brand.name, named),
            "cited": (brand.domains, cited),
        }
        for way, (is_measured, count) in ways.items():
            if is_measured:
                name = f"{brand.label} is {way}"
                yield {"name": name, "brand": brand.label, "way": way, "marks": marks(lines, count)}
    answered = marks(data.sample.trials, Count(ANSWERED, among=SEARCHED))
    yield {"name": "An AI answer is shown", "brand": "", "marks": answered}
