"""The section with the verdicts and the queue of repairs, for a study whose claims are checked."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import polars as pl

from capture.study.verdict_records import Severity
from citepanel.analysis.sample import GROUP
from citepanel.report.tables import Columns, Drawer, Entry, ReportTable, Section, kept
from citepanel.report.tracing import Behind
from citepanel.tables.figures import NOTHING, Line, counted
from citepanel.verification.claims.tables import EXACT_SHARE, NOT_JUDGED, exact_share, severity_of
from citepanel.verification.repairs import tables as forms
from citepanel.verification.repairs.queue import Queue
from citepanel.verification.summary import Verified

_SHOWN = 15


def verdicts(draw: Drawer) -> Section:
    verified = draw.findings.verified
    assert verified
    tables = [*_queue(draw, verified.queue), *_counts(draw, verified), *_majors(draw, verified)]
    lead = (
        "Whether the cited pages say what the answers say. A claim is exact if its pages support "
        "it, minor if they support a part, and major if they contradict it or do not support it. "
        "The verdicts are a program's, and some are wrong."
    )
    return Section("claims", "Claims and repairs", lead, tables, notes=verified.notes)


def _counts(draw: Drawer, verified: Verified) -> list[ReportTable]:
    def behind(severity: str | None, line: Line) -> Behind:
        own = [
            claim
            for claim in verified.scopes[line["citing"]]
            if all(getattr(claim.answer, name) == line[name] for name in GROUP)
        ]
        ids = [one.answer.attempt_id for one in own if severity == severity_of(one)]
        lines = _trials(draw, (one.answer.attempt_id for one in own))
        return Behind(lines, pl.col("attempt_id").is_in(ids) if severity else None)

    names = [
        *map(str, Severity),
        *[NOT_JUDGED] * len(kept(verified.counts, pl.col(NOT_JUDGED) > 0)),
    ]
    columns: Columns = {"citing": "citing", "claims": ("claims", partial(behind, None))}
    columns |= {name.replace("_", " "): (name, partial(behind, name)) for name in names}
    columns[EXACT_SHARE] = exact_share
    tables = draw.table("Verdicts", verified.counts, columns)
    note = "A count is of claims, and opens the answers that have them."
    return [replace(table, notes=[note]) for table in tables]


def _majors(draw: Drawer, verified: Verified) -> list[ReportTable]:
    """Each claim once, however many answers have it."""
    frame = kept(verified.verdicts, verdict=Severity.MAJOR.value).frame
    same = frame.group_by("claim", "reason", maintain_order=True)
    lines = same.agg(pl.col("url", "passage").last(), "attempt_id").to_dicts()
    lines.sort(key=lambda line: -len(line["attempt_id"]))
    rows = [
        [
            *(Entry(line[name] or NOTHING) for name in ("claim", "reason", "passage", "url")),
            _seen(draw, line["claim"], line["attempt_id"]),
        ]
        for line in lines[:_SHOWN]
    ]
    header = ["the answer said", "why", "the page says", "page", "answers"]
    left_out = sum(len(line["attempt_id"]) for line in lines[_SHOWN:])
    title = "Major verdicts, on any page"
    return [ReportTable(title, header, rows, left_out, folded=bool(verified.queue))] if rows else []


def _queue(draw: Drawer, queue: Queue | None) -> list[ReportTable]:
    if queue is None:
        return []
    rows = []
    for ticket in queue.tickets[:_SHOWN]:
        line = forms.ticket_line(ticket)
        place = f", under \u201c{line['section']}\u201d" if line["section"] else ""
        texts = (
            line["ticket"],
            f"{line['severity']}, {forms.state_of(line)}",
            line["answer_said"],
            line["page_says"] or NOTHING,
            line["reason"],
            f"{line['url']}{place}",
        )
        ids = [one.attempt_id for one in ticket.answers]
        rows.append([*map(Entry, texts), _seen(draw, line["ticket"], ids)])
    header = ["ticket", "state", "the answer said", "the page says", "why", "to mend", "answers"]
    notes = [f"{forms.summary(queue)} They are of every window and engine.", forms.RULE]
    left_out = len(queue.tickets) - len(rows)
    return [ReportTable("What to repair", header if rows else [], rows, left_out, notes=notes)]


def _seen(draw: Drawer, name: str, ids: list[str]) -> Entry:
    """It opens them only if the report has them all."""
    trials, count = _trials(draw, ids), len(set(ids))
    label = f"{name} \u00b7 {counted(count, 'answer')}"
    return Entry(
        f"{count:,}", draw.tracer.link(label, Behind(trials)) if len(trials) == count else None
    )


def _trials(draw: Drawer, ids: Iterable[str]) -> pl.DataFrame:
    return draw.findings.sample.trials.filter(pl.col("attempt_id").is_in(list(ids)))
