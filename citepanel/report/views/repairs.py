"""The view of what to mend on the brand's own pages."""

import polars as pl

from citepanel.report.content import (
    MAX_ROWS,
    Block,
    Card,
    Piece,
    Section,
    TableBlock,
    Text,
    View,
    address,
    count_in_words,
    small,
)
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name, with_and
from citepanel.tables.figures import counted
from citepanel.tables.traces import Trace
from citepanel.verification.repairs.tables import remedy, ticket_line
from citepanel.verification.repairs.tickets import Fault, Ticket, TicketState

_MAX_CARDS, _CARDS_ON_PAPER = 15, 2
_DONE = {
    TicketState.FIXED: "Marked as fixed, and not yet confirmed by an answer",
    TicketState.CONFIRMED: "Fixed, and a later answer has it right",
}
_NOTE = (
    "A program compared the answers with your pages, and it can be wrong. Read both before you act."
)


def view(data: ReportData) -> View:
    tickets = to_do(data)
    blocks: list[Block] = [
        Card(title_of(ticket), _card_parts(data, ticket), at < _CARDS_ON_PAPER)
        for at, ticket in enumerate(tickets[:_MAX_CARDS])
    ]
    done: list[list[Text]] = [
        [[address(ticket.url)], answer_said(ticket.shown), _DONE[state]]
        for ticket in _tickets(data)
        if (state := ticket.state_and_window[0]) in _DONE
    ]
    if done:
        header, left_out = ["Page", "The answer said", "State"], len(done[MAX_ROWS:])
        blocks.append(
            TableBlock("Already mended", header, done[:MAX_ROWS], left_out=left_out, is_list=True)
        )
    notes = [_NOTE]
    if len(tickets) > _CARDS_ON_PAPER:
        notes.append(
            f"There are {len(tickets):,} repairs to make, and the workbook lists them all."
        )
    if data.verified and data.verified.queue and data.verified.queue.gaps:
        notes.append("Not everything could be checked, so there may be more to mend.")
    title = "What do the answers get wrong about your pages?"
    return View("repairs", "Repairs", title, [Section(blocks)] if blocks else [], notes)


def to_do(data: ReportData) -> list[Ticket]:
    return [ticket for ticket in _tickets(data) if ticket.is_to_do]


def _tickets(data: ReportData) -> list[Ticket]:
    return data.verified.queue.tickets if data.verified and data.verified.queue else []


def title_of(ticket: Ticket) -> str:
    if not ticket.shown.claim_sha256:
        return "Mend a dead address"
    return (
        "Correct a misquote"
        if ticket.shown.stated
        else "Check a claim that your page does not back"
    )


def seen_in(data: ReportData, ticket: Ticket) -> Piece:
    """Counts the answers with the fault. The count opens them only if the report has them all."""
    said = {fault.answer.attempt_id: fault.answer_said for fault in ticket.faults}
    answers = data.sample.trials.filter(pl.col("attempt_id").is_in(list(said)))
    if answers.height < len(said):
        return Piece(counted(len(said), "answer"))
    quotes = answers.select("trial", quote=pl.col("attempt_id").replace_strict(said))
    return count_in_words(Trace(quotes.reverse(), "answer"))


def answer_said(fault: Fault) -> Text:
    return _marked(fault.answer_said, fault.claimed)


def page_says(fault: Fault) -> Text:
    return _marked(fault.page_says or "Nothing about it.", fault.stated)


def _marked(sentence: str, words: str | None) -> Text:
    before, found, after = sentence.partition(words) if words else (sentence, "", "")
    return [before, Piece(found, "mark"), after] if found else [sentence]


def _card_parts(data: ReportData, ticket: Ticket) -> list[tuple[str, Text]]:
    fault, line = ticket.shown, ticket_line(ticket)
    engines = with_and(list(dict.fromkeys(engine_name(answer.engine) for answer in ticket.answers)))
    last = ticket.answers[-1].given_at
    is_back = line["state"] == TicketState.REOPENED
    parts: list[tuple[str, Text]] = [("What to do", remedy(line))]
    if fault.claim_sha256:
        parts += [("The answer said", answer_said(fault)), ("Your page says", page_says(fault))]
    section = [small(f"Under “{fault.section}”")] if fault.section else []
    parts += [
        ("The fault", f"{fault.reason[:1].upper()}{fault.reason[1:]}."),
        ("Page", [address(ticket.url), *section]),
        (
            "Seen in",
            [
                seen_in(data, ticket),
                f" on {engines}, last on {last.day} {last:%b %Y}.",
                " It came back after it was marked as fixed." * is_back,
                small(f"Reference {ticket.id}"),
            ],
        ),
    ]
    return parts
