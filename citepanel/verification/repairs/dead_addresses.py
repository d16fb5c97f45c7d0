"""Tickets for the cited addresses on the user's site that are dead, or never existed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from capture.study.fetches import every_fetch
from capture.study.folder import Study
from capture.study.records import NO_HOST, Fetch, PageEnding
from capture.study.verdict_records import Severity
from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.addresses import Page, cited_page
from citepanel.cited_pages.markup import web_page
from citepanel.cited_pages.publisher import is_sent_home
from citepanel.verification.claims.answers import Answer, Said
from citepanel.verification.page_text import SAYS_NOT_FOUND, SENT_HOME, no_page
from citepanel.verification.repairs.tickets import Fault, Ticket
from extractors.citations import Citation
from extractors.saved_files import UnreadableError

_THERE = ""


@dataclass
class Addresses:
    """Only a request tells whether an address is there. A copy from a folder does not."""

    study: Study
    said: Said
    domains: Sequence[str]
    untold: set[tuple[str, str]] = field(default_factory=set)
    """The windows and addresses of which no request has told."""

    def tickets(self) -> list[Ticket]:
        found: dict[Page, Ticket] = {}
        sound: defaultdict[Page, list[Answer]] = defaultdict(list)
        for answer in self.said.answers:
            for one in answer.citations:
                is_own = link_match(one.url, one.site, self.domains)
                if not (one.url and is_own and (page := cited_page(one.url))):
                    continue
                death = self._deaths.get((answer.window, one.url))
                if death is None:
                    self.untold.add((answer.window, one.url))
                elif death == _THERE:
                    sound[page].append(answer)
                elif page not in found or found[page].faults[-1].answer is not answer:
                    ticket = found.setdefault(page, Ticket(page, one.url, [], sound[page]))
                    reason = f"{death}; {self._history(page)}"
                    ticket.faults.append(
                        Fault(answer, Severity.MAJOR, reason, self._said(answer, one))
                    )
        return list(found.values())

    def _said(self, answer: Answer, citation: Citation) -> str:
        claim = self._first_claims.get((answer.attempt_id, citation.key))
        titled = f" as \u201c{citation.title}\u201d" if citation.title else ""
        return claim or f"It lists the source{titled}."

    @cached_property
    def _first_claims(self) -> dict[tuple[str, str], str]:
        claims = reversed(self.said.claims)
        return {(one.answer.attempt_id, url): one.text for one in claims for url in one.urls}

    def _history(self, page: Page) -> str:
        read = (
            one.fetched_at
            for one in reversed(self._requests)
            if cited_page(one.url) == page and self._death(one) == _THERE
        )
        last = next(read, None)
        return f"it was there on {last:%Y-%m-%d}" if last else "it may never have existed"

    @cached_property
    def _requests(self) -> list[Fetch]:
        own = (one for one in every_fetch(self.study) if link_match(one.url, None, self.domains))
        return [one for one in own if not one.from_file]

    @cached_property
    def _deaths(self) -> dict[tuple[str | None, str], str | None]:
        latest = {(one.window, one.url): one for one in self._requests if one.window}
        return {key: self._death(one) for key, one in latest.items()}

    def _death(self, fetch: Fetch) -> str | None:
        """Why it is dead. None if the request did not tell, as a refusal does not."""
        if fetch.ending is PageEnding.GONE:
            return f"the address gives {fetch.reason}"
        if fetch.reason == NO_HOST:  # So says a machine with no network, of every host.
            others = (one for one in self._requests if one.window == fetch.window)
            return NO_HOST if any(one.http_status for one in others) else None
        if fetch.ending not in (PageEnding.READ, PageEnding.OTHER):
            return None
        return SENT_HOME if is_sent_home(fetch.url, fetch.final_url) else self._of_text(fetch)

    def _of_text(self, fetch: Fetch) -> str | None:
        if fetch.page_sha256 is None or fetch.page_type != "html":
            return _THERE
        with suppress(UnreadableError, etree.LxmlError):
            body = self.study.evidence.intact_page(fetch.page_sha256)
            refusal = no_page(web_page(body or b"", fetch.charset), fetch.url)
            return SAYS_NOT_FOUND if refusal == SAYS_NOT_FOUND else None if refusal else _THERE
        return None
