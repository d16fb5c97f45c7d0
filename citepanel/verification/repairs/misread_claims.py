"""Tickets for the claims that the user's own pages do not bear out.

Claims about the same fact share a ticket, though they use other words or another figure.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from capture.study.verdict_records import Quote, Severity, Verdict
from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.addresses import PageAddress, page_address
from citepanel.verification.claims.answers import Claim
from citepanel.verification.judging.cascade import DENIED
from citepanel.verification.judging.statements import Statement
from citepanel.verification.page_text import TITLE
from citepanel.verification.repairs.tickets import Fault, Ticket
from citepanel.verification.text.figure import Figure
from citepanel.verification.text.figure_parser import figures_in
from citepanel.verification.text.words import GENERIC_STEMS, content_words, names_in

_MOST_WORDS = 0.6
_LEAST_OF_A_HOST = 3


def misread_tickets(claims: Sequence[Claim], domains: Sequence[str]) -> list[Ticket]:
    """Returns a ticket for each misread fact, with the answers that got it wrong and right."""
    by_page: defaultdict[PageAddress, list[tuple[_Fact, Ticket]]] = defaultdict(list)
    judged = [(claim, claim.verdict) for claim in claims if claim.verdict and claim.cites(domains)]
    for claim, verdict in judged:
        if verdict.severity not in (Severity.MINOR, Severity.MAJOR):
            continue
        pages = {page: url for page, url in _own_pages(verdict, domains) if _bears(verdict, url)}
        if not pages:
            continue
        known = (ticket for page in pages for fact, ticket in by_page[page] if fact.covers(verdict))
        if (ticket := next(known, None)) is None:
            page, url = next(iter(pages.items()))
            ticket = Ticket(page, url, [])
            by_page[page].append((_Fact(verdict, page.host), ticket))
        ticket.faults.append(_fault(claim, verdict, pages[ticket.page]))
    for claim, verdict in judged:
        if verdict.severity is Severity.EXACT:
            for page, url in _own_pages(verdict, domains):
                for fact, ticket in by_page[page]:
                    if _rests_on(verdict, url) and fact.covers(verdict):
                        ticket.correct_answers.append(claim.answer)
    return [ticket for of_page in by_page.values() for _, ticket in of_page]


@dataclass(frozen=True)
class _Fact:
    """The fact that a misread claim is about, without the detail that was misread."""

    verdict: Verdict
    host: str

    def covers(self, later: Verdict) -> bool:
        """Whether a later claim is about the same fact. In doubt, it is not."""
        if later.claim_sha256 == self.verdict.claim_sha256:
            return True
        claim = Statement(later.claim)
        spare = [
            figure for figure in claim.figures if not any(map(figure.is_borne_out_by, self._kept))
        ]
        quoted = _quoted_stems(later.quotes[:1])
        if self._has_another_subject(claim, quoted):
            return False
        if not all(
            any(figure.kind is misread.kind for figure in spare) for misread in self._misread
        ):
            return False
        if self._is_same_fault(claim, later, quoted):
            return True
        if not all(any(map(figure.is_borne_out_by, claim.figures)) for figure in self._kept):
            return False
        if self._stems and self._stems <= claim.stems:
            return self._has_little_else(claim) or self._names_the_truth(later, spare)
        is_like = len(self._stems & claim.stems) >= _MOST_WORDS * len(self._stems)
        return is_like and self._names <= claim.stems and self._names_the_truth(later, spare)

    def _has_another_subject(self, claim: Statement, quoted: frozenset[str]) -> bool:
        """Whether each claim has a word of its passage that the other lacks, as in gym and pool
        pass.
        """
        dropped = (self._stems & self._quoted) - claim.stems
        added = self._beyond_host(claim.stems & quoted) - self._claim.stems
        return bool(dropped - GENERIC_STEMS and added - GENERIC_STEMS)

    def _is_same_fault(self, claim: Statement, later: Verdict, quoted: frozenset[str]) -> bool:
        """Whether one passage denies both in the same way, however they are worded."""
        first, shared = self.verdict, (self._stems & claim.stems & quoted) - GENERIC_STEMS
        if not shared or later.severity is Severity.EXACT:
            return False
        is_same_passage = first.passage == later.passage
        if not (first.stated or later.stated):
            return is_same_passage and first.reason == later.reason == DENIED
        is_repeated = any(
            figure.is_borne_out_by(misread) for figure in claim.figures for misread in self._misread
        )
        return is_repeated or (is_same_passage and first.stated == later.stated)

    def _has_little_else(self, claim: Statement) -> bool:
        """Whether the later claim adds nothing, or only a name in place of a misread one.

        An added name may change the subject, as the Pro plan is not the plan.
        """
        extra = self._beyond_host(claim.stems - self._claim.stems)
        named = {stem for name in names_in(claim.text) for stem in content_words(name)}
        if self.verdict.field == "name":
            return bool(extra & named) and not extra - named
        return not extra

    def _names_the_truth(self, later: Verdict, spare: list[Figure]) -> bool:
        """Whether the later claim gives what the page stated, or is held against the same value."""
        truth = self.verdict.stated
        if truth is None or truth == later.stated:
            return truth is not None
        if self.verdict.field == "name":
            return set(content_words(truth)) <= Statement(later.claim).stems
        return any(
            figure.is_borne_out_by(stated) for figure in spare for stated in figures_in(truth)
        )

    @cached_property
    def _claim(self) -> Statement:
        return Statement(self.verdict.claim)

    @cached_property
    def _misread(self) -> list[Figure]:
        return [figure for figure in self._claim.figures if figure.text == self.verdict.claimed]

    @cached_property
    def _kept(self) -> list[Figure]:
        """The claim's figures that were not misread."""
        return [figure for figure in self._claim.figures if figure not in self._misread]

    @cached_property
    def _stems(self) -> frozenset[str]:
        is_swapped = self.verdict.field == "name" and self.verdict.stated
        wrong = content_words(self.verdict.claimed or "") if is_swapped else []
        return self._beyond_host(self._claim.stems.difference(wrong))

    @cached_property
    def _names(self) -> frozenset[str]:
        names = names_in(self._claim.text)
        return self._stems.intersection(stem for name in names for stem in content_words(name))

    @cached_property
    def _quoted(self) -> frozenset[str]:
        """The stems of the passage that decided the verdict."""
        return _quoted_stems(self.verdict.quotes[:1])

    def _beyond_host(self, stems: frozenset[str]) -> frozenset[str]:
        """Leaves out the stems that are in the host name: an answer may omit the publisher."""
        label = self.host.rpartition(".")[0]
        return frozenset(
            stem for stem in stems if len(stem) < _LEAST_OF_A_HOST or stem not in label
        )


def _quoted_stems(quotes: Iterable[Quote]) -> frozenset[str]:
    """Returns the stems of the quoted passages and of their headings."""
    return Statement(" ".join(f"{quote.section}. {quote.passage}" for quote in quotes)).stems


def _own_pages(verdict: Verdict, domains: Sequence[str]) -> Iterator[tuple[PageAddress, str]]:
    """Yields the user's pages that were read for a verdict, with the deciding one first."""
    urls = [quote.url for quote in verdict.quotes] + [
        page.url for page in verdict.pages if not page.doubt
    ]
    for url in dict.fromkeys(urls):
        if link_match(url, None, domains) and (page := page_address(url)):
            yield page, url


def _bears(verdict: Verdict, url: str) -> bool:
    """Whether a wrong claim concerns this page.

    A claim that another site contradicts is no fault of a page that is about something else.
    """
    if not verdict.stated or verdict.quotes[0].url == url:
        return True
    subject = Statement(verdict.claim).stems - GENERIC_STEMS
    quoted = _quoted_stems(quote for quote in verdict.quotes if quote.url == url)
    return len(subject & quoted) >= len(subject) / 2


def _rests_on(verdict: Verdict, url: str) -> bool:
    """Whether this page supported the claim. Support from another site says nothing of this one."""
    return len(verdict.pages) == 1 or any(quote.url == url for quote in verdict.quotes[:1])


def _fault(claim: Claim, verdict: Verdict, url: str) -> Fault:
    quote = next((quote for quote in verdict.quotes if quote.url == url), None)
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
