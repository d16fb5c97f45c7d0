"""`verify claims`: gets the pages, and logs a verdict for each claim that lacks one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

import psutil

from capture.errors import InputError
from capture.files.access import locked
from capture.study.folder import Study
from capture.study.ledger import Ledger, line_of
from capture.study.records import Fetch, now
from capture.study.verdict_records import JudgedPage, Judgement, Verdict
from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.fetching import Progress
from citepanel.cited_pages.gathering import Gathering, gather
from citepanel.verification.claims.answers import Claim, Said
from citepanel.verification.judging.cascade import METHOD, Question, examine
from citepanel.verification.judging.model_stage import Asking
from citepanel.verification.judging.sources import MOST_CHARACTERS, Source
from citepanel.verification.judging.statements import Statement
from citepanel.verification.page_text import LOST, fetched_source
from extractors.citations import Citation

NO_ADDRESS = "its address is not known"
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)

Grounds = tuple[str, frozenset[tuple[str, str]]]
"""A claim's hash, with the address of each page and the hash of its text."""
Waiting = list[tuple[Claim, list[JudgedPage]]]


def give_way() -> None:
    """To a capture, whose time limits run by the clock."""
    with suppress(psutil.Error):
        psutil.Process().nice(_LOW_PRIORITY)


@contextmanager
def checking(study: Study) -> Iterator[None]:
    """Read the log inside this. A capture needs no lock that is taken here."""

    def refusal(holder: str) -> InputError:
        return InputError(f"The study's claims are being checked by {holder}. Wait for that.")

    with locked(study.locks / "verdicts.lock", refusal):
        yield


@dataclass
class Check:
    study: Study
    said: Said
    """Its claims are given their verdicts as those are logged."""
    domains: Sequence[str]
    """If there are any, only claims that cite them are checked."""
    gathering: Gathering
    asking: Asking
    progress: Progress = lambda *_: None
    fetched: Counter[str] = field(default_factory=Counter)
    stages: Counter[str] = field(default_factory=Counter)
    """How many verdicts each has given in this run."""

    def __post_init__(self) -> None:
        self._sources: dict[tuple[str, Fetch | None], Source] = {}
        self._questions: dict[Grounds, Question] = {}
        self._waiting: defaultdict[Grounds, Waiting] = defaultdict(list)
        self._held = ExitStack()
        self._earliest = self.said.log.next_moment()
        self._earlier: dict[Grounds, Judgement] = {
            _grounds(one.claim_sha256, one.pages): one
            for one in self.said.log.verdicts
            if one.method == METHOD and one.stage not in ("earlier", "page")
        }

    @cached_property
    def claims(self) -> list[Claim]:
        return [one for one in self.said.claims if not self.domains or one.cites(self.domains)]

    def run(self) -> None:
        """Raises `NoModelError` when all that needs no model is logged."""
        fetches = {window: self._pages(window) for window in self.said.sample.windows()}
        todo = [one for one in self.claims if not _stands(one, fetches[one.answer.window])]
        self._total = len(todo)
        for claim in todo:
            claim.verdict = None
        with self._held:
            # Answers to one prompt cite much the same pages, which are then read once.
            for claim in sorted(todo, key=lambda one: one.answer.prompt_id):
                self._examine(claim, fetches[claim.answer.window])
            self._sources.clear()
            for grounds, judgement in self.asking.answered(self._questions):
                self._log(self._waiting[grounds], judgement)

    def _pages(self, window: str) -> dict[str, Fetch]:
        cited = [
            one
            for answer in self.said.answers
            for one in answer.citations
            if answer.window == window
            if not self.domains or link_match(one.url, one.site, self.domains)
        ]
        cited += [c for one in self.claims if one.answer.window == window for c in one.citations]
        known, endings = gather(self.study, self.said.sample, window, cited, self.gathering)
        self.fetched += endings
        return known

    def _examine(self, claim: Claim, fetches: dict[str, Fetch]) -> None:
        sources = [self._source(one, fetches.get(one.key)) for one in claim.citations]
        pages = [_judged_page(source, fetches.get(source.name)) for source in sources]
        grounds = _grounds(claim.sha256, pages)
        if earlier := self._earlier.get(grounds):
            self._log([(claim, pages)], _again(earlier))
            return
        examined = self._questions.get(grounds) or examine(Statement(claim.text), sources)
        if isinstance(examined, Question):
            self._questions[grounds] = examined
            self._waiting[grounds].append((claim, pages))
        else:
            self._log([(claim, pages)], examined)
            if examined.stage != "page":
                self._earlier[grounds] = examined

    def _source(self, citation: Citation, fetch: Fetch | None) -> Source:
        """The last used are remembered, as far as their length allows."""
        if citation.url is None:
            return Source(citation.key, doubt=NO_ADDRESS)
        key = (citation.url, fetch)
        source = self._sources.pop(key, None) or fetched_source(*key, self.study.evidence)
        self._sources[key] = source
        while sum(len(one.text) + 999 for one in self._sources.values()) > 3 * MOST_CHARACTERS:
            del self._sources[next(iter(self._sources))]
        return source

    def _log(self, claims: Waiting, judgement: Judgement) -> None:
        verdicts = [
            Verdict(
                **dict(_again(judgement) if at else judgement),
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
        self._ledger.append_lines([line_of(one) for one in verdicts])
        for (claim, _), verdict in zip(claims, verdicts, strict=True):
            claim.verdict = verdict
            self.stages[verdict.stage] += 1
        self.progress(self.stages.total(), self._total)

    @cached_property
    def _ledger(self) -> Ledger:
        return self._held.enter_context(closing(Ledger(self.study.verdicts)))


def _stands(claim: Claim, fetches: dict[str, Fetch]) -> bool:
    def is_latest(page: JudgedPage) -> bool:
        fetch = fetches.get(page.url)
        has = (fetch.page_sha256, fetch.fetched_at) if fetch else (None, None)
        return has == (page.page_sha256, page.fetched_at) and page.doubt != LOST

    verdict = claim.verdict
    return verdict is not None and verdict.method == METHOD and all(map(is_latest, verdict.pages))


def _judged_page(source: Source, fetch: Fetch | None) -> JudgedPage:
    return JudgedPage(
        url=source.name,
        page_sha256=fetch.page_sha256 if fetch else None,
        text_sha256=source.text_sha256,
        fetched_at=fetch.fetched_at if fetch else None,
        doubt=source.doubt,
    )


def _grounds(claim_sha256: str, pages: list[JudgedPage]) -> Grounds:
    return claim_sha256, frozenset((page.url, page.text_sha256) for page in pages)


def _again(judgement: Judgement) -> Judgement:
    own = {name: getattr(judgement, name) for name in Judgement.model_fields}
    return Judgement(**own | {"stage": "earlier"})
