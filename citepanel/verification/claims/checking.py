"""`verify claims`: gets the pages, and logs a verdict for each claim that lacks one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import cached_property

import psutil

from capture.files.locks import locked_or_wait
from capture.study.folder import Study
from capture.study.ledger import Ledger, line_of
from capture.study.records import Fetch, now
from capture.study.verdict_records import JudgedPage, Judgement, Verdict
from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.fetching import Progress
from citepanel.cited_pages.gathering import PageSources, gather_pages
from citepanel.verification.claims.answers import Claim, StudyClaims
from citepanel.verification.judging.cascade import METHOD, ModelQuestion, examine
from citepanel.verification.judging.model_stage import ModelJudge
from citepanel.verification.judging.sources import MOST_CHARACTERS, SourceText
from citepanel.verification.judging.statements import Statement
from citepanel.verification.page_text import LOST, fetched_source
from extractors.citations import Citation

NO_ADDRESS = "its address is not known"
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)

_Inputs = tuple[str, frozenset[tuple[str, str]]]
"""All that a verdict depends on: the claim's hash, and each page's address and text hash."""
_Waiting = list[tuple[Claim, list[JudgedPage]]]


def lower_priority() -> None:
    """Lowers this process's priority, so that it cannot make a capture time out."""
    with suppress(psutil.Error):
        psutil.Process().nice(_LOW_PRIORITY)


def changing_verdicts(study: Study) -> AbstractContextManager[None]:
    """Locks the study's verdicts. Read the log inside this lock. A capture does not need it."""
    return locked_or_wait(study.locks / "verdicts.lock", "The study's claims are being checked")


@dataclass
class ClaimCheck:
    """One run of `verify claims` over a sample."""

    study: Study
    study_claims: StudyClaims
    """The claims, which are given their verdicts as those are logged."""
    domains: Sequence[str]
    """The domains that a claim must cite to be checked. With none, every claim is checked."""
    gathering: PageSources
    asking: ModelJudge
    progress: Progress = lambda *_: None
    fetched: Counter[str] = field(default_factory=Counter)
    """How many of this run's fetches had each ending."""
    stages: Counter[str] = field(default_factory=Counter)
    """How many verdicts each stage has given in this run."""

    def __post_init__(self) -> None:
        self._sources: dict[tuple[str, Fetch | None], SourceText] = {}
        self._questions: dict[_Inputs, ModelQuestion] = {}
        self._waiting: defaultdict[_Inputs, _Waiting] = defaultdict(list)
        self._held = ExitStack()
        self._earliest = self.study_claims.log.next_moment()
        self._earlier: dict[_Inputs, Judgement] = {
            _inputs(verdict.claim_sha256, verdict.pages): verdict
            for verdict in self.study_claims.log.verdicts
            if verdict.method == METHOD and verdict.stage not in ("earlier", "page")
        }

    @cached_property
    def claims(self) -> list[Claim]:
        return [
            claim
            for claim in self.study_claims.claims
            if not self.domains or claim.cites(self.domains)
        ]

    def run(self) -> None:
        """Gets the pages, and logs a verdict for each claim that lacks a current one.

        If the model cannot be run, `NoModelError` is raised after all other verdicts are logged.
        """
        fetches = {window: self._pages(window) for window in self.study_claims.sample.windows()}
        todo = [
            claim
            for claim in self.claims
            if not _has_current_verdict(claim, fetches[claim.answer.window])
        ]
        self._total = len(todo)
        for claim in todo:
            claim.verdict = None
        with self._held:
            # Answers to one prompt cite much the same pages, which are then read once.
            for claim in sorted(todo, key=lambda claim: claim.answer.prompt_id):
                self._examine(claim, fetches[claim.answer.window])
            self._sources.clear()
            for inputs, judgement in self.asking.answered(self._questions):
                self._log(self._waiting[inputs], judgement)

    def _pages(self, window: str) -> dict[str, Fetch]:
        """Gets the pages that a window cites, and returns the latest fetch of each."""
        cited = [
            link
            for answer in self.study_claims.answers
            for link in answer.citations
            if answer.window == window
            if not self.domains or link_match(link.url, link.site, self.domains)
        ]
        cited += [
            link
            for claim in self.claims
            if claim.answer.window == window
            for link in claim.citations
        ]
        known, endings = gather_pages(
            self.study, self.study_claims.sample, window, cited, self.gathering
        )
        self.fetched += endings
        return known

    def _examine(self, claim: Claim, fetches: dict[str, Fetch]) -> None:
        """Logs a claim's verdict if no model is needed, or else sets it aside for the model."""
        sources = [self._source(link, fetches.get(link.key)) for link in claim.citations]
        pages = [_judged_page(source, fetches.get(source.name)) for source in sources]
        inputs = _inputs(claim.sha256, pages)
        if earlier := self._earlier.get(inputs):
            self._log([(claim, pages)], _as_earlier(earlier))
            return
        examined = self._questions.get(inputs) or examine(Statement(claim.text), sources)
        if isinstance(examined, ModelQuestion):
            self._questions[inputs] = examined
            self._waiting[inputs].append((claim, pages))
        else:
            self._log([(claim, pages)], examined)
            if examined.stage != "page":
                self._earlier[inputs] = examined

    def _source(self, citation: Citation, fetch: Fetch | None) -> SourceText:
        """Returns a cited page's text. The latest few are cached, as far as their length allows."""
        if citation.url is None:
            return SourceText(citation.key, doubt=NO_ADDRESS)
        key = (citation.url, fetch)
        source = self._sources.pop(key, None) or fetched_source(*key, self.study.evidence)
        self._sources[key] = source
        while (
            sum(len(cached.text) + 999 for cached in self._sources.values()) > 3 * MOST_CHARACTERS
        ):
            del self._sources[next(iter(self._sources))]
        return source

    def _log(self, claims: _Waiting, judgement: Judgement) -> None:
        verdicts = [
            Verdict(
                **dict(_as_earlier(judgement) if at else judgement),
                logged_at=max(now(), self._earliest),
                window=claim.answer.window,
                engine=claim.answer.engine,
                attempt_id=claim.answer.attempt_id,
                claim=claim.text,
                claim_sha256=claim.sha256,
                pages=pages,
                method=METHOD,
            )
            for at, (claim, pages) in enumerate(claims)
        ]
        self._ledger.append_lines([line_of(verdict) for verdict in verdicts])
        for (claim, _), verdict in zip(claims, verdicts, strict=True):
            claim.verdict = verdict
            self.stages[verdict.stage] += 1
        self.progress(self.stages.total(), self._total)

    @cached_property
    def _ledger(self) -> Ledger:
        return self._held.enter_context(closing(Ledger(self.study.verdicts)))


def _has_current_verdict(claim: Claim, fetches: dict[str, Fetch]) -> bool:
    """Whether a claim's verdict was given by today's method, on the latest copy of each page."""

    def is_latest(page: JudgedPage) -> bool:
        fetch = fetches.get(page.url)
        has = (fetch.page_sha256, fetch.fetched_at) if fetch else (None, None)
        return has == (page.page_sha256, page.fetched_at) and page.doubt != LOST

    verdict = claim.verdict
    return verdict is not None and verdict.method == METHOD and all(map(is_latest, verdict.pages))


def _judged_page(source: SourceText, fetch: Fetch | None) -> JudgedPage:
    return JudgedPage(
        url=source.name,
        page_sha256=fetch.page_sha256 if fetch else None,
        text_sha256=source.text_sha256,
        fetched_at=fetch.fetched_at if fetch else None,
        doubt=source.doubt,
    )


def _inputs(claim_sha256: str, pages: list[JudgedPage]) -> _Inputs:
    return claim_sha256, frozenset((page.url, page.text_sha256) for page in pages)


def _as_earlier(judgement: Judgement) -> Judgement:
    """Returns a copy of a judgement that is marked as taken from an earlier one."""
    values = {name: getattr(judgement, name) for name in Judgement.model_fields}
    return Judgement(**values | {"stage": "earlier"})
