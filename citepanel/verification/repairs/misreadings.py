"""Tickets for the claims that the user's own pages do not bear out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from capture.study.verdict_records import Severity, Verdict
from citepanel.matching.domains import link_match
from citepanel.verification.addresses import Page, cited_page
from citepanel.verification.claims.answers import Claim
from citepanel.verification.judging.statements import Statement
from citepanel.verification.pages.reading import TITLE
from citepanel.verification.repairs.tickets import Fault, Ticket
from citepanel.verification.repairs.topics import Topic, quoted_stems
from citepanel.verification.text.words import OF_ANY_FIGURE


def misread_tickets(claims: Sequence[Claim], domains: Sequence[str]) -> list[Ticket]:
    by_page: defaultdict[Page, list[tuple[Topic, Ticket]]] = defaultdict(list)
    judged = [(one, one.verdict) for one in claims if one.verdict and one.cites(domains)]
    for claim, verdict in judged:
        if verdict.severity not in (Severity.MINOR, Severity.MAJOR):
            continue
        own = {page: url for page, url in _own_pages(verdict, domains) if _bears(verdict, url)}
        if not own:
            continue
        known = (one for page in own for topic, one in by_page[page] if topic.covers(verdict))
        if (ticket := next(known, None)) is None:
            page, url = next(iter(own.items()))
            ticket = Ticket(page, url, [])
            by_page[page].append((Topic(verdict, page.host), ticket))
        ticket.faults.append(_fault(claim, verdict, own[ticket.page]))
    for claim, verdict in judged:
        if verdict.severity is Severity.EXACT:
            for page, url in _own_pages(verdict, domains):
                for topic, ticket in by_page[page]:
                    if _rests_on(verdict, url) and topic.covers(verdict):
                        ticket.sound.append(claim.answer)
    return [ticket for own in by_page.values() for _, ticket in own]


def _own_pages(verdict: Verdict, domains: Sequence[str]) -> Iterator[tuple[Page, str]]:
    """Those that were read, the one that decided first."""
    urls = [one.url for one in verdict.quotes] + [one.url for one in verdict.pages if not one.doubt]
    for url in dict.fromkeys(urls):
        if link_match(url, None, domains) and (page := cited_page(url)):
            yield page, url


def _bears(verdict: Verdict, url: str) -> bool:
    """What another site's page contradicts is no fault of one that is about something else."""
    if not verdict.stated or verdict.quotes[0].url == url:
        return True
    subject = Statement(verdict.claim).stems - OF_ANY_FIGURE
    own = quoted_stems(one for one in verdict.quotes if one.url == url)
    return len(subject & own) >= len(subject) / 2


def _rests_on(verdict: Verdict, url: str) -> bool:
    """A claim that another site's page supports shows nothing of this one."""
    return len(verdict.pages) == 1 or any(one.url == url for one in verdict.quotes[:1])


def _fault(claim: Claim, verdict: Verdict, url: str) -> Fault:
    quote = next((one for one in verdict.quotes if one.url == url), None)
    reason, stated = verdict.reason, verdict.stated
    if stated and quote is not verdict.quotes[0]:
        reason = (
            f"this page does not give {verdict.claimed}, and {verdict.quotes[0].url} has {stated}"
        )
        stated = None
    return Fault(
        claim.answer,
        verdict.severity,
        reason,
        claim.text,
        quote.passage if quote else None,
        quote.section if quote and quote.section and (stated or quote.section != TITLE) else None,
        claim.sha256,
        verdict.field,
        verdict.claimed,
        stated,
    )
