"""The tickets in their order, and the user's marks on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Literal

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import now
from capture.study.verdict_records import Repair, Severity
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.sample import PARTLY_READ
from citepanel.analysis.selection import one_of
from citepanel.cited_pages.addresses import cited_page
from citepanel.tables.figures import some
from citepanel.verification.claims.answers import Said
from citepanel.verification.claims.tables import severity_of
from citepanel.verification.repairs.dead_addresses import Addresses
from citepanel.verification.repairs.misreadings import misread_tickets
from citepanel.verification.repairs.tickets import Ticket

Mark = Literal["fixed", "dismissed", "open"]


@dataclass(frozen=True, slots=True)
class Queue:
    domains: Sequence[str]
    tickets: list[Ticket]
    """What is to do comes first, by severity and then by how often it was seen."""
    gaps: list[str]
    """Why there may be more to mend."""


def queue_of(study: Study, said: Said, domains: Sequence[str]) -> Queue:
    addresses = Addresses(study, said, domains)
    tickets = [*misread_tickets(said.claims, domains), *addresses.tickets()]
    for ticket in tickets:
        marks = (one for one in reversed(said.log.repairs) if _is_of(one, ticket))
        ticket.repair = next(marks, None)
        if ticket.repair and said.sample.may_show_change:
            ticket.later_windows = _after(ticket.repair.windows_before, said.sample.windows())
    gaps = list(_gaps(said, domains, addresses.untold))
    return Queue(domains, sorted(tickets, key=lambda one: one.rank), gaps)


def _after(earlier: list[str], windows: list[str]) -> list[str]:
    return list(takewhile(lambda window: window not in earlier, reversed(windows)))


def _is_of(repair: Repair, ticket: Ticket) -> bool:
    """Not by its id, which changes if an earlier window is checked afterwards."""
    is_same = bool(set(repair.claims) & set(ticket.claims)) or not (repair.claims or ticket.claims)
    return is_same and cited_page(repair.url) == ticket.page


def _gaps(said: Said, domains: Sequence[str], untold: set[tuple[str, str]]) -> Iterator[str]:
    if unchecked := [one for one in said.sample.windows() if one not in said.windows]:
        yield f"No claim of {some(unchecked)} is checked yet. Run `citepanel verify claims`."
    own = [claim for claim in said.claims if claim.cites(domains)]
    if waiting := [claim.answer.window for claim in own if claim.verdict is None]:
        yield (
            f"Claims on your pages with no verdict yet: {len(waiting):,}, in "
            f"{some(list(dict.fromkeys(waiting)))}. Run `citepanel verify claims`."
        )
    if unread := list(map(severity_of, own)).count(Severity.UNVERIFIABLE):
        yield f"Unverifiable claims on your pages, which get no ticket: {unread:,} of {len(own):,}."
    if untold:
        yield (
            "No request has told whether these cited addresses are there: "
            f"{some(sorted({url for _, url in untold}), 3)}, in "
            f"{some(sorted({window for window, _ in untold}))}."
        )
    links = (one for answer in said.answers for one in answer.citations if one.url is None)
    if hidden := sum(link_match(None, one.site, domains) is not False for one in links):
        yield f"Citations that may be of your pages, and whose address is not known: {hidden:,}."
    if partly_read := said.sample.where(PARTLY_READ).trials.height:
        yield f"Answers with unread sources, which may be pages of yours: {partly_read:,}."


def mark(
    study: Study, said: Said, queue: Queue, marks: dict[str, Mark], note: str, after: str | None
) -> None:
    """All of them or none. `after` is the last window before the fix, if that is not the latest."""
    by_id = {ticket.id.casefold(): ticket for ticket in queue.tickets}
    if unknown := [name for name in marks if name.casefold() not in by_id]:
        raise InputError(
            f"There is no ticket {some(unknown)} for {', '.join(queue.domains)}. "
            "`citepanel verify repairs` lists them."
        )
    before, since = said.sample.windows(), now()
    if after:
        said.sample.timeline.check_certain()
        last = one_of(before, after, "window")
        before = before[: before.index(last) + 1]
        times = said.sample.where(window=last).trials["started_at"]
        since = max(map(datetime.fromisoformat, times))
    records = [
        Repair(
            logged_at=said.log.next_moment(),
            ticket=ticket.id,
            url=ticket.url,
            claims=ticket.claims,
            state=state,
            note=note,
            since=since,
            windows_before=before,
        )
        for name, state in marks.items()
        for ticket in [by_id[name.casefold()]]
    ]
    Ledger(study.verdicts, None, *records).close()
    said.log.repairs.extend(records)
