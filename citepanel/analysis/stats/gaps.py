"""Warnings of what the searches behind a rate could not see."""

from collections.abc import Iterator

import polars as pl

from citepanel.analysis.sample import GROUP, SEARCHED, Sample
from citepanel.results.figures import some


def gaps(sample: Sample, lines: pl.DataFrame) -> Iterator[str]:
    groups = sample.trials.group_by(GROUP, maintain_order=True).agg(seen=SEARCHED.any())
    failed = groups.filter(~pl.col("seen")).select(pl.format("{} on {} ({})", *GROUP))
    if failed.height:
        yield f"Every trial failed in {some(failed.to_series().to_list())}: there is no rate there."
    if hidden := lines["maybe"].sum():
        yield (
            "Searches with a link of unknown site or unread sources, which could be the brand's: "
            f"{hidden:,}. Rates and changes count only the citations that are known. Intervals "
            "and p-values cover either case."
        )
