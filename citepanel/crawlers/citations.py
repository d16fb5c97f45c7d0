"""The pages that were crawled, set against those that were cited."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from capture.errors import InputError
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.sample import ANSWERED, PARTLY_READ, SEARCHED, Sample
from citepanel.cited_pages.addresses import Kind, Page, cited_page
from citepanel.crawlers import tables
from citepanel.crawlers.tables import page_line
from citepanel.crawlers.traffic import Traffic
from citepanel.tables.columns import Filled, Result
from citepanel.tables.figures import Line, counted, some, span

# JOINED: The pages of a site that a study's answers cite.


@dataclass
class Citing:
    trials: set[int] = field(default_factory=set)
    engines: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Cited:
    pages: dict[Page, Citing]
    unknown: int
    """Citations that may be of the site, and do not give their page."""
    partly_read: int
    """Answers whose sources may not all have been read."""
    answers: int
    failed: int
    engines: list[str]
    days: tuple[str, str]
    warnings: tuple[str, ...]


def cited_on(domains: Sequence[str], sample: Sample) -> Cited:
    answers = sample.where(ANSWERED)
    if answers.trials.is_empty():
        raise InputError(
            "The study has no finished answer, so nothing can be said of what is cited. "
            "See `citepanel status`, or leave out --study."
        )
    pages: defaultdict[Page, Citing] = defaultdict(Citing)
    unknown = 0
    links = sample.keyed(sample.citations, "engine").group_by("url", "site").agg("trial", "engine")
    for url, site, trials, engines in links.iter_rows():
        if link_match(url, site, domains) is False:
            continue
        if page := url and cited_page(url):
            pages[page].trials.update(trials)
            pages[page].engines.update(engines)
        else:
            unknown += len(trials)
    return Cited(
        dict(pages),
        unknown,
        sample.where(PARTLY_READ).trials.height,
        answers.trials.height,
        sample.where(~SEARCHED).trials.height,
        answers.values("engine"),
        sample.days(),
        sample.warnings,
    )


_NOTES = (
    "Never cited means by no answer to this study's prompts. Crawled means fetched by an AI "
    "crawler in these logs: redirects, errors, robots.txt, sitemaps and assets are left out.",
    "Google's AI answers draw on Googlebot's index, and any engine may cite a page that was "
    "fetched before these logs begin. Neither list shows that crawling causes citation.",
)


def joined(result: Result, traffic: Traffic, cited: Cited) -> Result:
    def line(page: Page) -> Line:
        citing = cited.pages.get(page, Citing())
        own = {"answers": len(citing.trials), "engines": sorted(citing.engines)}
        return {**page_line(page, traffic.pages.listed.get(page, {})), **own}

    most_cited = sorted(cited.pages, key=lambda page: (-len(cited.pages[page].trials), page))
    covered = [line(page) for page in most_cited if page.host in traffic.hosts]
    elsewhere = [page for page in most_cited if page.host not in traffic.hosts]
    missed = [one for one in covered if not one["ai_fetches"]]
    others = (page for page in sorted(traffic.pages.listed) if page not in cited.pages)
    crawled = map(line, (page for page in others if page.kind is Kind.PAGE))
    uncited = tables.CRAWLED_NOT_CITED.filled(one for one in crawled if one["ai_fetches"])
    joined = [
        replace(uncited, frame=uncited.frame.sort("ai_fetches", "page", descending=[True, False])),
        tables.CITED_NOT_CRAWLED.filled(missed),
        tables.CITED_AND_CRAWLED.filled(one for one in covered if one["ai_fetches"]),
        tables.CITED_ON_OTHER_HOSTS.filled(map(line, elsewhere)),
    ]
    headline = {
        "domains": list(traffic.domains),
        "study_first_day": cited.days[0],
        "study_last_day": cited.days[1],
        "answers": cited.answers,
        "citations_without_address": cited.unknown,
    }
    return replace(
        result,
        tables=[*result.tables, *joined],
        headline=result.headline | headline,
        findings=[*result.findings, *_findings(traffic, cited, uncited, covered, missed)],
        notes=[*result.notes, *_NOTES],
        warnings=[*result.warnings, *cited.warnings, *_doubts(traffic, cited, elsewhere)],
    )


def _findings(
    traffic: Traffic, cited: Cited, uncited: Filled, covered: list[Line], missed: list[Line]
) -> Iterator[str]:
    yield (
        f"The study has {counted(cited.answers, 'answer')} ({', '.join(cited.engines)}) from "
        f"{span(*cited.days)}. The logs are from {span(*traffic.days())}."
    )
    doubts = []
    if cited.unknown:
        doubts.append(f"perhaps fewer, as {counted(cited.unknown, 'citation')} gave no address")
    if cited.partly_read:
        doubts.append(
            f"perhaps fewer, as {counted(cited.partly_read, 'answer')} had unread sources"
        )
    if traffic.pages.unlisted[True]:
        doubts.append("perhaps more, as not every page is listed")
    doubt = f" ({'; '.join(doubts)})" if doubts else ""
    yield f"Crawled but never cited: {counted(len(uncited), 'page')}{doubt}."
    indexed = sum(bool(line["search_engine_fetches"]) for line in missed)
    yield (
        f"Cited but not fetched by an AI crawler: {len(missed):,} of "
        f"{counted(len(covered), 'cited page')}."
        + (f" Googlebot or bingbot fetched {indexed:,} of those." if missed else "")
    )


def _doubts(traffic: Traffic, cited: Cited, elsewhere: list[Page]) -> Iterator[str]:
    domains = some(list(traffic.domains))
    if cited.unknown:
        yield (
            f'"Never cited" is uncertain: {counted(cited.unknown, "citation")} that may be of '
            f"{domains} gave no address. `citepanel study resolve` follows redirects."
        )
    if cited.partly_read:
        yield (
            f'"Never cited" is uncertain: {counted(cited.partly_read, "answer")} had unread '
            f"sources, which may be of {domains}. See `citepanel status`."
        )
    if not (cited.pages or cited.unknown or cited.partly_read):
        yield f"No answer cites {domains}. Check that this is the site of the logs."
    if cited.failed:
        yield f"{counted(cited.failed, 'trial')} failed, and may have cited other pages."
    if elsewhere:
        hosts = some(sorted({page.host for page in elsewhere}))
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
