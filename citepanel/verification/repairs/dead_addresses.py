"""Tickets for the cited addresses on the user's site that are dead, or never existed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from capture.study.fetches import every_fetch
from capture.study.folder import Study
from capture.study.records import NO_HOST, Fetch, PageEnding
from capture.study.verdict_records import Severity
from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.addresses import PageAddress, page_address
from citepanel.cited_pages.page import is_sent_home, stored_page
from citepanel.verification.claims.answers import ClaimedAnswer, StudyClaims
from citepanel.verification.page_text import SAYS_NOT_FOUND, SENT_HOME, wrong_page_reason
from citepanel.verification.repairs.tickets import Fault, Ticket
from citepanel.verification.text.table_rows import row_text
from extractors.citations import Citation

_THERE = ""
"""The reason why an address is dead, when it is not dead."""


@dataclass
class AddressCheck:
    """Finds the dead addresses among the citations of the user's site.

    Only a request shows whether an address is there. A copy from a folder does not.
    """

    study: Study
    study_claims: StudyClaims
    domains: Sequence[str]
    undetermined: set[tuple[str, str]] = field(default_factory=set)
    """The window and address of each citation that no request showed to be there or dead."""

    def tickets(self) -> list[Ticket]:
        """Returns a ticket for each dead address, and fills `undetermined`."""
        found: dict[PageAddress, Ticket] = {}
        correct_answers: defaultdict[PageAddress, list[ClaimedAnswer]] = defaultdict(list)
        for answer in self.study_claims.answers:
            for link in answer.citations:
                is_own = link_match(link.url, link.site, self.domains)
                if not (link.url and is_own and (page := page_address(link.url))):
                    continue
                why_dead = self._why_dead_by_window.get((answer.window, link.url))
                if why_dead is None:
                    self.undetermined.add((answer.window, link.url))
                elif why_dead == _THERE:
                    correct_answers[page].append(answer)
                elif page not in found or found[page].faults[-1].answer is not answer:
                    ticket = found.setdefault(
                        page, Ticket(page, link.url, [], correct_answers[page])
                    )
                    reason = f"{why_dead}; {self._history(page)}"
                    ticket.faults.append(
                        Fault(answer, Severity.MAJOR, reason, self._answer_said(answer, link))
                    )
        return list(found.values())

    def _answer_said(self, answer: ClaimedAnswer, citation: Citation) -> str:
        claim = self._first_claims.get((answer.attempt_id, citation.key))
        titled = f" as \u201c{citation.title}\u201d" if citation.title else ""
        return claim or f"It lists the source{titled}."

    @cached_property
    def _first_claims(self) -> dict[tuple[str, str], str]:
        claims = reversed(self.study_claims.claims)
        return {
            (claim.answer.attempt_id, url): claim.text for claim in claims for url in claim.urls
        }

    def _history(self, page: PageAddress) -> str:
        """Says when the address was last known to be there."""
        read = (
            fetch.fetched_at
            for fetch in reversed(self._requests)
            if page_address(fetch.url) == page and self._why_dead(fetch) == _THERE
        )
        last = next(read, None)
        return f"it was there on {last:%Y-%m-%d}" if last else "it may never have existed"

    @cached_property
    def _requests(self) -> list[Fetch]:
        own = (
            fetch for fetch in every_fetch(self.study) if link_match(fetch.url, None, self.domains)
        )
        return [fetch for fetch in own if not fetch.from_file]

    @cached_property
    def _why_dead_by_window(self) -> dict[tuple[str | None, str], str | None]:
        """Why each address was dead in each window, by its latest request."""
        latest = {(fetch.window, fetch.url): fetch for fetch in self._requests if fetch.window}
        return {key: self._why_dead(fetch) for key, fetch in latest.items()}

    def _why_dead(self, fetch: Fetch) -> str | None:
        """Returns why an address is dead, or `_THERE`, or None if the request shows neither.

        A server's refusal shows neither.
        """
        if fetch.ending is PageEnding.GONE:
            return f"the address gives {fetch.reason}"
        if fetch.reason == NO_HOST:  # A machine with no network says this of every host.
            others = (other for other in self._requests if other.window == fetch.window)
            return NO_HOST if any(other.http_status for other in others) else None
        if fetch.ending not in (PageEnding.READ, PageEnding.OTHER):
            return None
        return (
            SENT_HOME if is_sent_home(fetch.url, fetch.final_url) else self._why_dead_by_text(fetch)
        )

    def _why_dead_by_text(self, fetch: Fetch) -> str | None:
        if fetch.page_sha256 is None or fetch.page_type != "html":
            return _THERE
        page = stored_page(self.study.evidence, fetch)
        text = page.text(row_text) if page else None
        if text is None or text.unread:
            return None
        reason = wrong_page_reason(text, fetch.url)
        return SAYS_NOT_FOUND if reason == SAYS_NOT_FOUND else None if reason else _THERE
