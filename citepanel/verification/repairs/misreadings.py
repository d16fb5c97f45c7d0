"""Tickets for the claims that the user's own pages do not bear out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from capture.study.verdict_records import Quote, Severity, Verdict
from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.addresses import Page, cited_page
from citepanel.verification.claims.answers import Claim
from citepanel.verification.judging.cascade import DENIED
from citepanel.verification.judging.statements import Statement
from citepanel.verification.page_text import TITLE
from citepanel.verification.repairs.tickets import Fault, Ticket
from citepanel.verification.text.figure import Figure
from citepanel.verification.text.figures import figures_in
from citepanel.verification.text.words import OF_ANY_FIGURE, content_words, names_in

# JOINED: Whether two claims are about the same fact, though in other words or with another
# JOINED: figure.

_MOST_WORDS = 0.6
_LEAST_OF_A_HOST = 3


@dataclass(frozen=True)
class Topic:
    """A misread claim without what was misread. In doubt, another claim is not about it."""

    verdict: Verdict
    host: str

    def covers(self, later: Verdict) -> bool:
        if later.claim_sha256 == self.verdict.claim_sha256:
            return True
        said = Statement(later.claim)
        spare = [one for one in said.figures if not any(map(one.is_borne_out_by, self._kept))]
        quoted = quoted_stems(later.quotes[:1])
        if self._has_another_subject(said, quoted):
            return False
        if not all(any(one.kind is own.kind for one in spare) for own in self._misread):
            return False
        if self._is_same_fault(said, later, quoted):
            return True
        if not all(any(map(one.is_borne_out_by, said.figures)) for one in self._kept):
            return False
        if self._stems and self._stems <= said.stems:
            return self._has_little_else(said) or self._names_the_truth(later, spare)
        is_like = len(self._stems & said.stems) >= _MOST_WORDS * len(self._stems)
        return is_like and self._names <= said.stems and self._names_the_truth(later, spare)

    def _has_another_subject(self, said: Statement, quoted: frozenset[str]) -> bool:
        """Each has a word of its own passage that the other lacks, as gym pass and pool pass do."""
        dropped = (self._stems & self._quoted) - said.stems
        added = self._beyond_host(said.stems & quoted) - self._claim.stems
        return bool(dropped - OF_ANY_FIGURE and added - OF_ANY_FIGURE)

    def _is_same_fault(self, said: Statement, later: Verdict, quoted: frozenset[str]) -> bool:
        """Whether one passage denies both in the same way, however they are worded."""
        first, shared = self.verdict, (self._stems & said.stems & quoted) - OF_ANY_FIGURE
        if not shared or later.severity is Severity.EXACT:
            return False
        is_same_passage = first.passage == later.passage
        if not (first.stated or later.stated):
            return is_same_passage and first.reason == later.reason == DENIED
        is_repeated = any(one.is_borne_out_by(own) for one in said.figures for own in self._misread)
        return is_repeated or (is_same_passage and first.stated == later.stated)

    def _has_little_else(self, said: Statement) -> bool:
        """A name that it adds may be what it is about, as the Pro plan is not the plan."""
        extra = self._beyond_host(said.stems - self._claim.stems)
        named = {stem for name in names_in(said.text) for stem in content_words(name)}
        if self.verdict.field == "name":
            return bool(extra & named) and not extra - named
        return not extra

    def _names_the_truth(self, later: Verdict, spare: list[Figure]) -> bool:
        """Whether it gives what the page had, or is held against the same."""
        truth = self.verdict.stated
        if truth is None or truth == later.stated:
            return truth is not None
        if self.verdict.field == "name":
            return set(content_words(truth)) <= Statement(later.claim).stems
        return any(one.is_borne_out_by(own) for one in spare for own in figures_in(truth))

    @cached_property
    def _claim(self) -> Statement:
        return Statement(self.verdict.claim)

    @cached_property
    def _misread(self) -> list[Figure]:
        return [one for one in self._claim.figures if one.text == self.verdict.claimed]

    @cached_property
    def _kept(self) -> list[Figure]:
        return [one for one in self._claim.figures if one not in self._misread]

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
        """Of the passage that decided."""
        return quoted_stems(self.verdict.quotes[:1])

    def _beyond_host(self, stems: frozenset[str]) -> frozenset[str]:
        """An answer may name the publisher or not."""
        label = self.host.rpartition(".")[0]
        return frozenset(one for one in stems if len(one) < _LEAST_OF_A_HOST or one not in label)


def quoted_stems(quotes: Iterable[Quote]) -> frozenset[str]:
    """Of the passages, with their headings."""
    return Statement(" ".join(f"{one.section}. {one.passage}" for one in quotes)).stems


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
