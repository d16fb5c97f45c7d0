"""Compares the pages that were crawled with the pages that a study's answers cite."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from capture.errors import InputError
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.sample import ANSWERED, PARTLY_READ, SEARCHED, Sample
from citepanel.cited_pages.addresses import AddressKind, PageAddress, page_address
from citepanel.crawlers import tables
from citepanel.crawlers.traffic import SiteTraffic
from citepanel.tables.figures import TableLine, counted, first_few, span
from citepanel.tables.table import AnalysisResult, Table

_NOTES = (
    "Never cited means that no answer to this study's prompts cites the page. Crawled means that "
    "an AI crawler fetched it in these logs: redirects, errors, robots.txt, sitemaps and assets "
    "are left out.",
    "Google's AI answers draw on Googlebot's index, and any engine may cite a page that was "
    "fetched before these logs begin. Neither list shows that crawling causes citation.",
)


@dataclass
class CitingAnswers:
    """The answers that cite one page."""

    trials: set[int] = field(default_factory=set)
    engines: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class SiteCitations:
    """The pages of a site that a study's answers cite, and what the study may have missed."""

    pages: dict[PageAddress, CitingAnswers]
    without_address: int
    """The number of citations that may be of the site, but do not give their page."""
    partly_read: int
    """The number of answers whose sources may not all have been read."""
    answers: int
    failed: int
    """The number of trials that failed."""
    engines: list[str]
    days: tuple[str, str]
    """The study's first and last day."""
    warnings: tuple[str, ...]


def site_citations(domains: Sequence[str], sample: Sample) -> SiteCitations:
    """Finds the pages on these domains that the sample's answers cite."""
    answers = sample.where(ANSWERED)
    if answers.trials.is_empty():
        raise InputError(
            "The study has no finished answer, so nothing can be said of what is cited. "
            "See `citepanel status`, or leave out --study."
        )
    pages: defaultdict[PageAddress, CitingAnswers] = defaultdict(CitingAnswers)
    without_address = 0
    links = sample.keyed(sample.citations, "engine").group_by("url", "site").agg("trial", "engine")
    for url, site, trials, engines in links.iter_rows():
        if link_match(url, site, domains) is False:
            continue
        if page := url and page_address(url):
            pages[page].trials.update(trials)
            pages[page].engines.update(engines)
        else:
            without_address += len(trials)
    return SiteCitations(
        dict(pages),
        without_address,
        sample.where(PARTLY_READ).trials.height,
        answers.trials.height,
        sample.where(~SEARCHED).trials.height,
        answers.values("engine"),
        sample.days(),
        sample.warnings,
    )


def with_citations(
    result: AnalysisResult, traffic: SiteTraffic, cited: SiteCitations
) -> AnalysisResult:
    """Adds the comparison with a study to the result of reading the logs."""

    def line_of(page: PageAddress) -> TableLine:
        citing = cited.pages.get(page, CitingAnswers())
        columns = {"answers": len(citing.trials), "engines": sorted(citing.engines)}
        return {**tables.page_line(page, traffic.pages.listed.get(page, {})), **columns}

    most_cited = sorted(cited.pages, key=lambda page: (-len(cited.pages[page].trials), page))
    covered = [line_of(page) for page in most_cited if page.host in traffic.hosts]
    elsewhere = [page for page in most_cited if page.host not in traffic.hosts]
    not_crawled = [line for line in covered if not line["ai_fetches"]]
    not_cited = (page for page in sorted(traffic.pages.listed) if page not in cited.pages)
    crawled = map(line_of, (page for page in not_cited if page.kind is AddressKind.PAGE))
    uncited = tables.CRAWLED_NOT_CITED.table(line for line in crawled if line["ai_fetches"])
    study_tables = [
        replace(uncited, frame=uncited.frame.sort("ai_fetches", "page", descending=[True, False])),
        tables.CITED_NOT_CRAWLED.table(not_crawled),
        tables.CITED_AND_CRAWLED.table(line for line in covered if line["ai_fetches"]),
        tables.CITED_ON_OTHER_HOSTS.table(map(line_of, elsewhere)),
    ]
    headline = {
        "domains": list(traffic.domains),
        "study_first_day": cited.days[0],
        "study_last_day": cited.days[1],
        "answers": cited.answers,
        "citations_without_address": cited.without_address,
    }
    return replace(
        result,
        tables=[*result.tables, *study_tables],
        headline=result.headline | headline,
        findings=[*result.findings, *_findings(traffic, cited, uncited, covered, not_crawled)],
        notes=[*result.notes, *_NOTES],
        warnings=[*result.warnings, *cited.warnings, *_warnings(traffic, cited, elsewhere)],
    )


def _findings(
    traffic: SiteTraffic,
    cited: SiteCitations,
    uncited: Table,
    covered: list[TableLine],
    not_crawled: list[TableLine],
) -> Iterator[str]:
    yield (
        f"The study has {counted(cited.answers, 'answer')} ({', '.join(cited.engines)}) from "
        f"{span(*cited.days)}. The logs are from {span(*traffic.days())}."
    )
    caveats = []
    if cited.without_address:
        caveats.append(
            f"perhaps fewer, as {counted(cited.without_address, 'citation')} gave no address"
        )
    if cited.partly_read:
        caveats.append(
            f"perhaps fewer, as {counted(cited.partly_read, 'answer')} had unread sources"
        )
    if traffic.pages.unlisted[True]:
        caveats.append("perhaps more, as not every page is listed")
    caveat = f" ({'; '.join(caveats)})" if caveats else ""
    yield f"Crawled but never cited: {counted(len(uncited), 'page')}{caveat}."
    indexed = sum(bool(line["search_engine_fetches"]) for line in not_crawled)
    yield (
        f"Cited but not fetched by an AI crawler: {len(not_crawled):,} of "
        f"{counted(len(covered), 'cited page')}."
        + (f" Googlebot or bingbot fetched {indexed:,} of those." if not_crawled else "")
    )


def _warnings(
    traffic: SiteTraffic, cited: SiteCitations, elsewhere: list[PageAddress]
) -> Iterator[str]:
    domains = first_few(list(traffic.domains))
    if cited.without_address:
        yield (
            f'"Never cited" is uncertain: {counted(cited.without_address, "citation")} that may '
            f"be of {domains} gave no address. `citepanel study resolve` follows redirects."
        )
    if cited.partly_read:
        yield (
            f'"Never cited" is uncertain: {counted(cited.partly_read, "answer")} had unread '
            f"sources, which may be of {domains}. See `citepanel status`."
        )
    if not (cited.pages or cited.without_address or cited.partly_read):
        yield f"No answer cites {domains}. Check that this is the site of the logs."
    if cited.failed:
        yield f"{counted(cited.failed, 'trial')} failed, and may have cited other pages."
    if elsewhere:
        hosts = first_few(sorted({page.host for page in elsewhere}))
        yield (
            f"The logs do not cover {hosts}, with {counted(len(elsewhere), 'cited page')}, so "
            "whether those were crawled is not known. If a log that names no host is of one of "
            "them, give that one as --domain."
        )
    first, last = traffic.days()
    if first > cited.days[1]:
        yield "The logs begin after the study ends: none of these fetches came before an answer."
    elif last < cited.days[0]:
        yield f"The logs end on {last}, before the study begins: later fetches are not in them."
