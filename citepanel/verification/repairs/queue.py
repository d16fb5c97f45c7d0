"""The queue of tickets in order of urgency, and the user's record of what is fixed."""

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
from citepanel.cited_pages.addresses import page_address
from citepanel.tables.figures import first_few
from citepanel.verification.claims.answers import StudyClaims
from citepanel.verification.claims.tables import severity_of
from citepanel.verification.repairs.dead_addresses import AddressCheck
from citepanel.verification.repairs.misread_claims import misread_tickets
from citepanel.verification.repairs.tickets import Ticket

UserState = Literal["fixed", "dismissed", "open"]


@dataclass(frozen=True, slots=True)
class RepairQueue:
    domains: Sequence[str]
    tickets: list[Ticket]
    """The tickets, with those still to do first, by severity and then by how often each was seen.
    """
    gaps: list[str]
    """The reasons why there may be more to mend than the tickets show."""


def queue_of(study: Study, checked: StudyClaims, domains: Sequence[str]) -> RepairQueue:
    """Returns the tickets for the user's domains, each with the user's last word on it."""
    addresses = AddressCheck(study, checked, domains)
    tickets = [*misread_tickets(checked.claims, domains), *addresses.tickets()]
    for ticket in tickets:
        repairs = (repair for repair in reversed(checked.log.repairs) if _is_of(repair, ticket))
        ticket.repair = next(repairs, None)
        if ticket.repair and checked.sample.may_show_change:
            ticket.later_windows = _after(ticket.repair.windows_before, checked.sample.windows())
    gaps = list(_gaps(checked, domains, addresses.undetermined))
    return RepairQueue(domains, sorted(tickets, key=lambda ticket: ticket.rank), gaps)


def _after(earlier: list[str], windows: list[str]) -> list[str]:
    return list(takewhile(lambda window: window not in earlier, reversed(windows)))


def _is_of(repair: Repair, ticket: Ticket) -> bool:
    """Whether a logged repair belongs to a ticket.

    The id is not compared, since it changes if an earlier window is checked afterwards.
    """
    is_same = bool(set(repair.claims) & set(ticket.claims)) or not (repair.claims or ticket.claims)
    return is_same and page_address(repair.url) == ticket.page


def _gaps(
    checked: StudyClaims, domains: Sequence[str], undetermined: set[tuple[str, str]]
) -> Iterator[str]:
    if unchecked := [
        window for window in checked.sample.windows() if window not in checked.windows
    ]:
        yield f"No claim of {first_few(unchecked)} is checked yet. Run `citepanel verify claims`."
    own = [claim for claim in checked.claims if claim.cites(domains)]
    if waiting := [claim.answer.window for claim in own if claim.verdict is None]:
        yield (
            f"Claims on your pages with no verdict yet: {len(waiting):,}, in "
            f"{first_few(list(dict.fromkeys(waiting)))}. Run `citepanel verify claims`."
        )
    if unread := list(map(severity_of, own)).count(Severity.UNVERIFIABLE):
        yield f"Unverifiable claims on your pages, which get no ticket: {unread:,} of {len(own):,}."
    if undetermined:
        yield (
            "No request has shown whether these cited addresses exist: "
            f"{first_few(sorted({url for _, url in undetermined}), 3)}, in "
            f"{first_few(sorted({window for window, _ in undetermined}))}."
        )
    links = (link for answer in checked.answers for link in answer.citations if link.url is None)
    if hidden := sum(link_match(None, link.site, domains) is not False for link in links):
        yield f"Citations that may be of your pages, and whose address is not known: {hidden:,}."
    if partly_read := checked.sample.where(PARTLY_READ).trials.height:
        yield f"Answers with unread sources, which may be pages of yours: {partly_read:,}."


def log_states(
    study: Study,
    checked: StudyClaims,
    queue: RepairQueue,
    states: dict[str, UserState],
    note: str,
    after: str | None,
) -> None:
    """Logs a new state for each ticket named, for all of them or none.

    `after` is the last window before the fix, if that is not the latest window.
    """
    by_id = {ticket.id.casefold(): ticket for ticket in queue.tickets}
    if unknown := [name for name in states if name.casefold() not in by_id]:
        raise InputError(
            f"There is no ticket {first_few(unknown)} for {', '.join(queue.domains)}. "
            "`citepanel verify repairs` lists them."
        )
    before, since = checked.sample.windows(), now()
    if after:
        checked.sample.timeline.check_certain()
        last = one_of(before, after, "window")
        before = before[: before.index(last) + 1]
        times = checked.sample.where(window=last).trials["started_at"]
        since = max(map(datetime.fromisoformat, times))
    records = [
        Repair(
            logged_at=checked.log.next_moment(),
            ticket=ticket.id,
            url=ticket.url,
            claims=ticket.claims,
            state=state,
            note=note,
            since=since,
            windows_before=before,
        )
        for name, state in states.items()
        for ticket in [by_id[name.casefold()]]
    ]
    Ledger(study.verdicts, None, *records).close()
    checked.log.repairs.extend(records)
