"""The tables that share out (trial, URL) pairs among codes: T3, T4, T5, T8 and T10b to T10d."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from capture.study.coding_records import CodeField
from citepanel.analysis.sample import ANSWERED, EACH_CITATION, SERIES, Sample
from citepanel.coding.codebook import UNCODED, UNKNOWN_COUNTRY
from citepanel.coding.coded import NO_ADDRESS
from citepanel.coding.tables import specs
from citepanel.coding.tables.rounding import percent_of
from citepanel.coding.tables.scope import (
    TableScope,
    groups,
    paper_table,
    partly_read_notes,
    profile_notes,
)
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table, TableSpec
from citepanel.tables.traces import tracer


@dataclass(frozen=True)
class _Coding:
    """The citations that a table shares out, and the column that holds their codes."""

    citations: pl.DataFrame
    column: str
    codes: list[str]
    is_draft: pl.Expr

    def draft_notes(self) -> list[str]:
        drafts = self.citations.select(self.is_draft.sum()).item()
        note = f"Of {self.citations.height:,} citations, {drafts:,} have only a machine's draft."
        return [note] if drafts else []


def by_engine(
    scope: TableScope,
    spec: TableSpec,
    sample: Sample,
    column: str,
    *further_keys: str,
    notes: Sequence[str] = (),
) -> Table:
    """Makes the table of each engine's citations by source type, group or country."""
    codebook = scope.coded.codebook
    field: CodeField = "country" if column == "country" else "source_type"
    codes = codebook.groups if column == "group" else codebook.meanings[field]
    coding = _Coding(scope.citations(sample), column, [*codes], pl.col(f"{field}_is_draft"))
    notes = [*coding.draft_notes(), *_unresolved_notes(scope, coding), *notes]
    return _table(spec, sample, coding, [*SERIES, *further_keys], notes + partly_read_notes(sample))


def by_intent(scope: TableScope) -> Table:
    """Makes T10d, which gives the source types for each engine and intent."""
    left_out = scope.every.trials.height - scope.main_arms.trials.height
    notes = [f"Trials of exploratory arms are left out: {left_out:,}."] if left_out else []
    return by_engine(scope, specs.T10D, scope.main_arms, "source_type", "intent", notes=notes)


def page_types(scope: TableScope) -> Table:
    """Makes T8, which gives the types of the providers' pages that are cited."""
    codebook, citations = scope.coded.codebook, scope.citations(scope.main)
    coding = _Coding(
        citations.filter(pl.col("source_type").is_in(codebook.in_t8)),
        "page_type",
        [*codebook.page_types, NO_ADDRESS],
        pl.col("page_type_is_draft") | pl.col("source_type_is_draft"),
    )
    notes = [f"The citations are those coded {' or '.join(codebook.in_t8)}. Engines are pooled."]
    notes += coding.draft_notes()
    if uncoded := citations.filter(source_type=UNCODED).height:
        notes.append(f"Citations with no source type yet, which may belong here: {uncoded:,}.")
    notes += scope.exploratory_notes() + partly_read_notes(scope.main)
    return _table(specs.T8, scope.main, coding, [], notes + profile_notes(_answered(scope.main)))


def _unresolved_notes(scope: TableScope, coding: _Coding) -> Iterator[str]:
    codebook, citations = scope.coded.codebook, coding.citations
    counts_as = {
        "source_type": codebook.unresolved,
        "group": codebook.source_types[codebook.unresolved].group,
        "country": UNKNOWN_COUNTRY,
    }
    if unresolved := citations["site"].null_count():
        yield f"Links of unknown site, counted as {counts_as[coding.column]}: {unresolved:,}."
    only_sites = citations.filter(pl.col("url").is_null(), pl.col("site").is_not_null())
    if counts := only_sites.group_by("engine", maintain_order=True).len().rows():
        each = ", ".join(f"{engine} {count:,}" for engine, count in counts)
        yield (
            "A link with no address takes its site's code, so codes that belong to single pages "
            f"are undercounted. Such links: {each}."
        )


def _table(
    spec: TableSpec, sample: Sample, coding: _Coding, keys: Sequence[str], notes: list[str]
) -> Table:
    """Gives every code a line, so that a share of none is told from one that was not worked out."""
    keys, column = ["split", *keys], coding.column
    lines: list[TableLine] = []
    for key, part in groups(sample, keys):
        citations = coding.citations.filter(pl.col("trial").is_in(part.trials["trial"].implode()))
        sums = citations.group_by(column).agg(pl.len(), coding.is_draft.sum().alias("drafts"))
        counts = {code: (count, drafts) for code, count, drafts in sums.iter_rows()}
        for code in (*coding.codes, UNCODED):
            count, drafts = counts.get(code, (0, 0))
            share = {"of": citations.height, "percent": percent_of(count, citations.height)}
            lines.append(key | {column: code, "citations": count, "drafts": drafts} | share)
    answered = _answered(sample)
    citing = tracer(coding.citations, keys, EACH_CITATION, share_of=column)
    return paper_table(spec, lines, answered, notes, {"citations": citing})


def _answered(sample: Sample) -> Sample:
    """Keeps the trials with an answer. If none has one, all are kept, to state their conditions."""
    return sample.where(ANSWERED) if sample.trials.select(ANSWERED.any()).item() else sample
