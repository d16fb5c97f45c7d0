"""Every table that the report draws on. Those of one moment are of the latest window."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import polars as pl

from capture.errors import InputError
from capture.study.brands import Brand
from citepanel.analysis.audit import counts, prompts
from citepanel.analysis.audit.result import last_pairs
from citepanel.analysis.audit.spellings import review_table
from citepanel.analysis.brands import Marks, brand_doubts, mark
from citepanel.analysis.conditions import result_of, stated
from citepanel.analysis.inference.measures import measured
from citepanel.analysis.inference.overview import USUAL_CHANGE, design_table, rate_table
from citepanel.analysis.inference.trends import trend_tables
from citepanel.analysis.overlap.result import Pair, overlap
from citepanel.analysis.overlap.tables import BY_PROMPT, OVERLAP
from citepanel.analysis.sample import SEARCHED, Sample
from citepanel.analysis.site_types.typed_sample import Typing
from citepanel.analysis.sources.result import site_table
from citepanel.analysis.sources.type_shares import type_table
from citepanel.coding.tables.build import Tables
from citepanel.report.listings import deviation_table, outcome_table
from citepanel.tables.columns import Filled, Layout, Result
from citepanel.verification.summary import Verified


@dataclass(frozen=True)
class Findings:
    sample: Sample
    latest: Sample
    marks: Marks | None
    measures: pl.DataFrame
    result: Result
    compared: Filled
    """The overlap of each prompt."""
    coding: Tables | None
    verified: Verified | None

    def table(self, name: str) -> Filled:
        return self.result.by_name[name]

    def now(self, name: str) -> Filled:
        """Its lines for each engine's latest window."""
        table, keys = self.table(name), ["window", "engine", "profile"]
        groups = self.latest.trials.select(keys).unique()
        return Filled(
            table.layout, table.frame.join(groups, on=keys, how="semi", maintain_order="left")
        )

    @property
    def brands(self) -> list[Brand]:
        return self.marks.brands if self.marks else []

    @cached_property
    def several_profiles(self) -> bool:
        return self.sample.trials["profile"].n_unique() > 1


def gather(
    sample: Sample,
    brands: list[Brand],
    typing: Typing,
    coding: Tables | None = None,
    verified: Verified | None = None,
) -> Findings:
    marks = mark(sample, brands) if brands else None
    measures, latest = measured(sample, marks), sample.latest()
    of_brands, doubts = _brand_tables(sample, marks) if marks else ([], [])
    overlaps = list(_overlaps(sample))

    def joined(layout: Layout) -> Filled:
        frames = [one.by_name[layout.name].frame for one in overlaps]
        return stated(sample, layout, pl.concat(frames, how="vertical_relaxed") if frames else [])

    tables = [
        rate_table(sample, measures),
        outcome_table(sample),
        *of_brands,
        site_table(latest, typing),
        type_table(latest, typing),
        *trend_tables(sample, measures),
        design_table(sample, measures, USUAL_CHANGE),
        joined(OVERLAP),
        deviation_table(sample),
        *(table.filled for table in (coding.tables if coding else ())),
        *(verified.tables if verified else ()),
    ]
    doubts += coding.own_warnings() if coding else []
    doubts += verified.warnings if verified else []
    result = result_of(sample, tables, warnings=[*brand_doubts(brands), *doubts, *typing.warnings])
    return Findings(sample, latest, marks, measures, result, joined(BY_PROMPT), coding, verified)


def _brand_tables(sample: Sample, marks: Marks) -> tuple[list[Filled], list[str]]:
    review, doubts = review_table(sample, marks)
    return [
        counts.brand_table(sample, marks),
        counts.branded_table(sample, marks),
        prompts.gap_table(sample, marks),
        *prompts.change_tables(last_pairs(sample, sample), marks, sample),
        review,
    ], doubts


def _overlaps(sample: Sample) -> Iterator[Result]:
    """Each two engines in their latest common window, then each engine's last two windows."""
    searched = sample.where(SEARCHED)
    asked = []
    for profile in searched.values("profile"):
        market = searched.where(profile=profile)
        for engines in combinations(market.values("engine"), 2):
            first, second = (market.where(engine=one).windows() for one in engines)
            if common := [window for window in first if window in second]:
                asked.append((market.in_windows(common[-1:]), Pair("engine", engines)))
    for series in searched.series() if sample.may_show_change else ():
        if len(windows := series.windows()) > 1:
            asked.append((series, Pair("window", (windows[-2], windows[-1]))))
    for part, pair in asked:
        with suppress(InputError):  # The two have nothing to compare.
            yield overlap(part, pair)
