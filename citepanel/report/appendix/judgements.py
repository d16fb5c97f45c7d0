"""The sections of the appendix about verdicts on claims, and about the coding of sources."""

from dataclasses import replace

import polars as pl

from capture.study.verdict_records import Severity
from citepanel.coding.tables.files import title_of
from citepanel.report.appendix.layout import Columns, block_of, shown
from citepanel.report.content import MAX_ROWS, Section, TableBlock, Text, address, count
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.tables.figures import NOTHING
from citepanel.tables.traces import Trace
from citepanel.verification.claims.tables import EXACT_SHARE, NOT_JUDGED, exact_share
from citepanel.verification.repairs.tables import RULE
from citepanel.verification.repairs.tickets import TicketState
from citepanel.verification.summary import VerificationSummary

_VERDICTS_LEAD = (
    "Whether the cited pages say what the answers say. A claim is exact if its pages support it, "
    "minor if they support a part, and major if they contradict it or do not support it."
)
_CODING_LEAD = (
    "What kind of publisher each citation has. A share is of (trial, URL) pairs, so a page counts "
    "in each answer that cites it."
)


def verdicts(data: ReportData) -> Section:
    if not (verified := data.verified):
        return Section([])
    names = ["citing", "claims", *map(str, Severity)]
    if len(verified.counts.where(pl.col(NOT_JUDGED) > 0)):
        names.append(NOT_JUDGED)
    columns: Columns = {name.replace("_", " "): name for name in names}
    columns[EXACT_SHARE] = exact_share
    blocks = [*shown(data, "Verdicts", verified.counts, columns), *_major_verdicts(data, verified)]
    has_tickets = bool(verified.queue and verified.queue.tickets)
    return Section(blocks, "Claims", [_VERDICTS_LEAD, *verified.notes, *[RULE] * has_tickets])


def _major_verdicts(data: ReportData, verified: VerificationSummary) -> list[TableBlock]:
    """Lists each claim once, however many answers have it, unless the user has dismissed it."""
    dismissed = [
        claim
        for ticket in (verified.queue.tickets if verified.queue else ())
        if ticket.state_and_window[0] is TicketState.DISMISSED
        for claim in ticket.claims
    ]
    major = verified.verdicts.where(
        ~pl.col("claim_sha256").is_in(dismissed), verdict=Severity.MAJOR.value
    )
    by_claim = major.frame.group_by("claim", "reason", maintain_order=True)
    lines = by_claim.agg(pl.col("url", "passage").last(), "attempt_id").to_dicts()
    lines.sort(key=lambda line: -len(line["attempt_id"]))
    rows: list[list[Text]] = []
    for line in lines[:MAX_ROWS]:
        answers = data.sample.trials_of(line["attempt_id"]).to_frame()
        trace = Trace(answers.with_columns(quote=pl.lit(line["claim"])), "answer")
        texts = (line[name] or NOTHING for name in ("claim", "reason", "passage"))
        rows.append([*texts, [address(line["url"])], [count(trace)]])
    header = ["the answer said", "why", "the page says", "page", "answers"]
    table = TableBlock(
        "Major verdicts, on any page", header, rows, left_out=len(lines) - len(rows), is_folded=True
    )
    return [table] if rows else []


def coding(data: ReportData) -> Section:
    """Shows T1 to T11. A table whose name ends in a letter is a detail, and starts closed."""
    if not data.coding:
        return Section([])
    tables = [
        block_of(
            replace(part, title=title_of(table) + f" ({part.title})" * bool(part.title)),
            is_folded=table.name[-1].isalpha(),
        )
        for table in data.coding.tables
        for part in data.coding.displays(table, engine_name)
    ]
    return Section(tables, "Source coding", [_CODING_LEAD])
