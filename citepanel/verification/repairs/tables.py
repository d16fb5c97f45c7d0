"""The queue of repairs as a table, and as text for the terminal and for Markdown."""

from collections import Counter
from collections.abc import Iterator

from citepanel.analysis.conditions import JOINER
from citepanel.tables.figures import TableLine, counted
from citepanel.tables.markdown import escaped, markdown_file
from citepanel.tables.table import NO_CONDITIONS, AnalysisResult, Table, TableSpec
from citepanel.verification.repairs.queue import RepairQueue
from citepanel.verification.repairs.tickets import Ticket, TicketState
from citepanel.verification.verdict_columns import REVIEW_NOTE, VERDICT_COLUMNS

TICKETS = TableSpec(
    "tickets",
    "What to mend on your pages. What is to do comes first, by severity and then by `seen`.",
    {
        "ticket": "The ticket's id, for `--fixed`",
        "state": "`open`, `fixed` (by your word), `confirmed`, `reopened` or `dismissed`",
        "severity": "`major` or `minor`. A dead address is `major`",
        "kind": "`misread claim` or `dead address`",
        "seen": "Answers that had the fault",
        "url": "Your page",
        "section": "The section to mend",
        "answer_said": "The latest of the ticket's gravest claims",
        "page_says": "The passage that comes nearest, as it was in that answer's window",
        **{name: VERDICT_COLUMNS[name] for name in ("reason", "field", "claimed", "stated")},
        "windows": "The windows of the answers that had the fault",
        "engines": "The engines of the answers that had the fault",
        "marked_on": "The day on which you last marked the ticket",
        "decided_in": "The window that confirmed or reopened the ticket",
        "note": "Your note",
    },
    of_trials=False,
)
RULE = (
    "A fixed ticket is confirmed by a later answer that gets the same fact right, or cites the "
    "address when it is there again. Not being cited again confirms nothing."
)


def ticket_table(queue: RepairQueue) -> Table:
    return TICKETS.table(map(ticket_line, queue.tickets))


def ticket_line(ticket: Ticket) -> TableLine:
    fault, repair, (state, window) = ticket.shown, ticket.repair, ticket.state_and_window
    return {
        "ticket": ticket.id,
        "state": state.value,
        "severity": fault.severity.value,
        "kind": ticket.kind,
        "seen": len(ticket.answers),
        "url": ticket.url,
        "answer_said": fault.answer_said,
        **{
            name: getattr(fault, name)
            for name in ("section", "page_says", "reason", "field", "claimed", "stated")
        },
        "windows": JOINER.join(dict.fromkeys(answer.window for answer in ticket.answers)),
        "engines": JOINER.join(sorted({answer.engine for answer in ticket.answers})),
        "marked_on": repair and f"{repair.logged_at:%Y-%m-%d}",
        "decided_in": window,
        "note": (repair and repair.note) or None,
    }


def summary(queue: RepairQueue) -> str:
    counts = Counter(ticket.state_and_window[0] for ticket in queue.tickets)
    states = ", ".join(f"{counts[state]:,} {state}" for state in TicketState if counts[state])
    about = f"{counted(len(queue.tickets), 'ticket')} for {', '.join(queue.domains)}"
    return f"{about}: {states}." if states else f"{about}."


def queue_result(queue: RepairQueue, warnings: list[str]) -> AnalysisResult:
    return AnalysisResult(
        NO_CONDITIONS,
        [ticket_table(queue)],
        {"domains": list(queue.domains)},
        [summary(queue)],
        [REVIEW_NOTE, RULE],
        [*warnings, *queue.gaps],
    )


def state_of(line: TableLine) -> str:
    if line["state"] == TicketState.FIXED:
        return "fixed, not confirmed yet"
    return f"{line['state']} in {line['decided_in']}" if line["decided_in"] else str(line["state"])


def remedy(line: TableLine) -> str:
    """Says what the page's owner can do about a ticket."""
    if line["kind"] != "misread claim":
        return "Restore the page, or redirect the address to the nearest one."
    if line["claimed"] and line["stated"]:
        return (
            f"If {line['stated']} is right, state it in one plain sentence on the page, and "
            f"correct any page of yours that still has {line['claimed']}. If not, update this page."
        )
    return (
        "If the claim is true, say so in one plain sentence on the page. If not, state what is "
        "true just as plainly."
    )


def card(line: TableLine) -> tuple[str, list[tuple[str, str]]]:
    """Gives a ticket's heading, and each thing to know about it with a label."""
    is_claim = line["kind"] == "misread claim"
    parts = {
        "Page": line["url"],
        "Fault": line["reason"],
        "The answer said": line["answer_said"],
        "The page says": line["page_says"] or (is_claim and "nothing about it"),
        "Section to mend": line["section"],
        "To do": remedy(line),
        "Seen": f"in {counted(line['seen'], 'answer')} ({line['windows']}; {line['engines']})",
        "Note": line["note"],
    }
    heading = f"{line['ticket']}: {line['severity']}, {line['kind']}, {state_of(line)}"
    return heading, [(label, text) for label, text in parts.items() if text]


def as_markdown(result: AnalysisResult) -> bytes:
    return markdown_file(_paragraphs(result))


def _paragraphs(result: AnalysisResult) -> Iterator[str]:
    yield "# Repairs"
    yield from map(escaped, (*result.findings, *result.notes))
    yield from (f"**Warning:** {escaped(warning)}" for warning in result.warnings)
    for heading, parts in map(card, result.tables[0].lines):
        yield f"## {escaped(heading)}"
        yield "\n".join(f"- **{label}:** {escaped(text)}" for label, text in parts)
