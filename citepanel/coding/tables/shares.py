"""The tables that share out (trial, URL) pairs among codes: T3, T4, T5, T8 and the rest of T10."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from capture.study.coding_records import CodeField
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.coding.codebook import UNCODED, UNKNOWN_COUNTRY
from citepanel.coding.coded import NO_ADDRESS
from citepanel.coding.tables import layouts
from citepanel.coding.tables.rounding import percent_of, share
from citepanel.coding.tables.scope import Scope, groups
from citepanel.coding.tables.table import Pivot, Table
from citepanel.tables.columns import Layout
from citepanel.tables.figures import Line

_SERIES = ("engine", "profile")


def by_engine(scope: Scope, layout: Layout, sample: Sample, column: str, *further: str) -> Table:
    codebook, rows = scope.coded.codebook, scope.rows(sample)
    field: CodeField = "country" if column == "country" else "source_type"
    codes = codebook.groups if column == "group" else codebook.meanings[field]
    is_draft = pl.col(f"{field}_is_draft")
    table = _shares(layout, sample, rows, [*_SERIES, *further], (column, [*codes]), is_draft)
    counts_as = {
        "source_type": codebook.unresolved,
        "group": codebook.source_types[codebook.unresolved].group,
        "country": UNKNOWN_COUNTRY,
    }
    if unresolved := rows["site"].null_count():
        table.notes.append(
            f"Links of unknown site, counted as {counts_as[column]}: {unresolved:,}."
        )
    only_sites = rows.filter(pl.col("url").is_null(), pl.col("site").is_not_null())
    if counts := only_sites.group_by("engine", maintain_order=True).len().rows():
        table.notes.append(
            "A link with no address takes its site's code, so codes that belong to single pages "
            f"are undercounted. Such links: {', '.join(f'{one} {n:,}' for one, n in counts)}."
        )
    table.notes.extend(scope.kept_out() if sample is scope.main else ())
    return table


def by_intent(scope: Scope) -> Table:
    table = by_engine(scope, layouts.T10D, scope.main_arms, "source_type", "intent")
    if left_out := scope.every.trials.height - scope.main_arms.trials.height:
        table.notes.append(f"Trials of exploratory arms are left out: {left_out:,}.")
    return replace(
        table, shape=Pivot("source_type", ["intent"], share("citations", "of")), apart=["engine"]
    )


def page_types(scope: Scope) -> Table:
    codebook, rows = scope.coded.codebook, scope.rows(scope.main)
    own = rows.filter(pl.col("source_type").is_in(codebook.in_t8))
    codes = [*codebook.page_types, NO_ADDRESS]
    is_draft = pl.col("page_type_is_draft") | pl.col("source_type_is_draft")
    table = _shares(layouts.T8, scope.main, own, [], ("page_type", codes), is_draft)
    table.notes.insert(0, f"Of citations coded {' or '.join(codebook.in_t8)}, engines pooled.")
    if uncoded := rows.filter(source_type=UNCODED).height:
        table.notes.append(
            f"Citations with no source type yet, which may belong here: {uncoded:,}."
        )
    table.notes.extend(scope.kept_out())
    return table


def _shares(
    layout: Layout,
    sample: Sample,
    rows: pl.DataFrame,
    keys: Sequence[str],
    coded_as: tuple[str, list[str]],
    is_draft: pl.Expr,
) -> Table:
    """Every code has a line, so that a share of none is told from one that was not worked out."""
    column, codes = coded_as
    lines: list[Line] = []
    for key, part in groups(sample, ["split", *keys]):
        own = rows.filter(pl.col("trial").is_in(part.trials["trial"].implode()))
        counted = own.group_by(column).agg(pl.len(), is_draft.sum().alias("drafts"))
        counts = {code: (count, drafts) for code, count, drafts in counted.iter_rows()}
        for code in (*codes, UNCODED):
            count, drafts = counts.get(code, (0, 0))
            figures = {"citations": count, "of": own.height, "drafts": drafts}
            lines.append(key | {column: code, "percent": percent_of(count, own.height)} | figures)
    notes = []
    if drafts := sum(line["drafts"] for line in lines):
        notes.append(f"Of {rows.height:,} citations, {drafts:,} have only a machine's draft.")
    shape = Pivot(column, [key for key in keys if key != "profile"], share("citations", "of"))
    answered = sample.where(ANSWERED) if sample.trials.select(ANSWERED.any()).item() else sample
    return Table(layout, lines, shape, answered, notes, hits=rows.select("trial", *keys, column))
