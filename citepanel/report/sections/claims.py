"""The section with the verdicts and the queue of repairs, for a study whose claims are checked."""

from dataclasses import replace

import polars as pl

from capture.study.verdict_records import Severity
from citepanel.analysis.sample import Sample
from citepanel.report.data import ReportData
from citepanel.report.sections.section import Columns, Section, shown
from citepanel.tables.display import DisplayCell, DisplayTable
from citepanel.tables.figures import NOTHING
from citepanel.tables.table import Table
from citepanel.tables.traces import Trace
from citepanel.verification.claims.tables import EXACT_SHARE, NOT_JUDGED, exact_share
from citepanel.verification.repairs.queue import RepairQueue
from citepanel.verification.repairs.tables import RULE, state_of, summary, ticket_line
from citepanel.verification.summary import VerificationSummary

_MAX_ROWS = 15


def verdicts(data: ReportData) -> Section:
    verified = data.verified
    assert verified
    tables = [_repairs(data.sample, verified.queue)] if verified.queue is not None else []
    tables += [*_verdict_counts(verified.counts), *_major_verdicts(data.sample, verified)]
    lead = (
        "Whether the cited pages say what the answers say. A claim is exact if its pages support "
        "it, minor if they support a part, and major if they contradict it or do not support it. "
        "The verdicts are a program's, and some are wrong."
    )
    return Section("claims", "Claims and repairs", lead, tables, notes=verified.notes)


def _verdict_counts(counts: Table) -> list[DisplayTable]:
    names = ["citing", "claims", *map(str, Severity)]
    if len(counts.where(pl.col(NOT_JUDGED) > 0)):
        names.append(NOT_JUDGED)
    columns: Columns = {name.replace("_", " "): name for name in names}
    columns[EXACT_SHARE] = exact_share
    note = "A count is of claims, and opens the answers that have them."
    return [replace(table, notes=[note]) for table in shown("Verdicts", counts, columns)]


def _major_verdicts(sample: Sample, verified: VerificationSummary) -> list[DisplayTable]:
    """Lists each claim once, however many answers have it."""
    frame = verified.verdicts.where(verdict=Severity.MAJOR.value).frame
    by_claim = frame.group_by("claim", "reason", maintain_order=True)
    lines = by_claim.agg(pl.col("url", "passage").last(), "attempt_id").to_dicts()
    lines.sort(key=lambda line: -len(line["attempt_id"]))
    rows = [
        [
            *(DisplayCell(line[name] or NOTHING) for name in ("claim", "reason", "passage", "url")),
            _answer_count(sample, line["attempt_id"]),
        ]
        for line in lines[:_MAX_ROWS]
    ]
    table = DisplayTable(
        "Major verdicts, on any page",
        ["the answer said", "why", "the page says", "page", "answers"],
        rows,
        left_out=sum(len(line["attempt_id"]) for line in lines[_MAX_ROWS:]),
        folded=bool(verified.queue),
    )
    return [table] if rows else []


def _repairs(sample: Sample, queue: RepairQueue) -> DisplayTable:
    rows = []
    for ticket in queue.tickets[:_MAX_ROWS]:
        line = ticket_line(ticket)
        place = f", under \u201c{line['section']}\u201d" if line["section"] else ""
        texts = (
            line["ticket"],
            f"{line['severity']}, {state_of(line)}",
            line["answer_said"],
            line["page_says"] or NOTHING,
            line["reason"],
            f"{line['url']}{place}",
        )
        attempt_ids = [answer.attempt_id for answer in ticket.answers]
        rows.append([*map(DisplayCell, texts), _answer_count(sample, attempt_ids)])
    header = ["ticket", "state", "the answer said", "the page says", "why", "to mend", "answers"]
    return DisplayTable(
        "What to repair",
        header if rows else [],
        rows,
        left_out=len(queue.tickets) - len(rows),
        notes=[f"{summary(queue)} They are of every window and engine.", RULE],
    )


def _answer_count(sample: Sample, attempt_ids: list[str]) -> DisplayCell:
    """Counts the answers. The count opens them only if the report has all of them."""
    trials, count = sample.trials_of(attempt_ids), len(set(attempt_ids))
    return DisplayCell(f"{count:,}", (lambda: Trace(trials)) if len(trials) == count else None)
