"""The measures that are rated and compared over time: a yes or no for each search."""

from collections.abc import Iterator, Sequence

import polars as pl

from capture.errors import InputError
from capture.files.safe_names import normalised_name
from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.sample import ANSWERED, GROUP, SEARCHED, Sample
from citepanel.tables.figures import counted, first_few
from citepanel.tables.traces import Count

MEASURES = {
    "cited": "the brand was cited",
    "mentioned": "the brand was mentioned",
    "answered": "an answer was shown",
}
MEASURE_COLUMN = {
    "measure": (
        "What is counted: the brand `cited`, the brand `mentioned`, or the search `answered`"
    )
}
HITS = Count(pl.col("hit"), pl.col("maybe"))
"""How any measure is counted from the lines that `measured` gives."""
_NEEDS = {"cited": "--domain HOST", "mentioned": "--brand NAME"}


def measured(
    sample: Sample, matches: BrandMatches | None, asked: Sequence[str] = ()
) -> pl.DataFrame:
    """Makes a line for each search and measure. `maybe` is true where a `hit` may be unseen."""
    lines, never = sample.trials.filter(SEARCHED), pl.lit(False)
    known = {}
    if matches:
        lines = lines.join(
            matches.own.select("trial", *_NEEDS, "undetermined", "text_known", "may_mention"),
            on="trial",
            maintain_order="left",
        )
        if matches.brands[0].domains:
            known["cited"] = pl.col("cited"), pl.col("undetermined")
        if matches.brands[0].name:
            known["mentioned"] = pl.col("mentioned"), pl.col("may_mention")
    known["answered"] = ANSWERED, never
    for name in map(normalised_name, asked):
        if name not in MEASURES:
            raise InputError(f"There is no measure {name}. Choose from {', '.join(MEASURES)}.")
        if name not in known:
            raise InputError(f"The measure {name} needs {_NEEDS[name]}, or [brand] in study.toml.")
    carried = ["trial", *GROUP, "prompt_id", "unit", "weight", "status", "started_at"]
    found = pl.concat(
        lines.filter("text_known" if name == "mentioned" else True).select(
            *carried, measure=pl.lit(name), hit=hit, maybe=maybe
        )
        for name, (hit, maybe) in known.items()
        if not asked or name in map(normalised_name, asked)
    )
    if found.is_empty() and lines.height:
        raise InputError(
            "No answer has its text, so mentions cannot be rated. Import the answers with their "
            "text, or choose --measure cited."
        )
    return found


def missing_data_warnings(sample: Sample, lines: pl.DataFrame) -> Iterator[str]:
    """Warns of what the searches behind a rate could not see."""
    groups = sample.trials.group_by(GROUP, maintain_order=True).agg(seen=SEARCHED.any())
    failed = groups.filter(~pl.col("seen")).select(pl.format("{} on {} ({})", *GROUP))
    if failed.height:
        names = first_few(failed.to_series().to_list())
        yield f"Every trial failed in {names}, so there is no rate there."
    if hidden := int(lines["maybe"].sum()):
        yield (
            f"In {counted(hidden, 'case')}, an answer may have the brand unseen, through a link "
            "of unknown site, unread sources or missing text. Rates and changes count only what "
            "is known. Intervals and p-values cover either case."
        )
