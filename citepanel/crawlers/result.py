"""The result of `verify crawlers`: its headline, findings, notes and warnings."""

from collections.abc import Iterator, Sequence

from citepanel.analysis.matching.domains import shared_domain_warnings
from citepanel.crawlers import tables
from citepanel.crawlers.log_reader import LineCounts
from citepanel.crawlers.traffic import LONGEST_ADDRESS, SiteTraffic
from citepanel.tables.figures import counted, first_few, percent, span
from citepanel.tables.table import NO_CONDITIONS, AnalysisResult

_GENERAL_NOTES = (
    "A user agent is only a claim: anyone can send a crawler's name, and a crawler can hide its "
    "own. No request was checked against its operator's IP addresses.",
    "Googlebot and bingbot are search engines that also feed AI answers. They are never counted "
    "as AI crawlers. Googlebot-Image and the like count as other traffic.",
    "Days are in UTC. A fetch is a GET answered 200, 203, 206 or 304. A request that a CDN answers "
    "or blocks is not in the log of the server behind it.",
)


def crawler_result(
    traffic: SiteTraffic, line_counts: Sequence[LineCounts], named_twice: list[str]
) -> AnalysisResult:
    """Makes the result of reading the logs. `named_twice` lists any log that was named again."""
    requests = tables.requests_by_purpose(traffic)
    totals, total = tables.purpose_columns(requests), requests.total()
    lines = sum(counts.lines for counts in line_counts)
    unread = sum(counts.unreadable.total() for counts in line_counts)
    first, last = traffic.days()
    headline: dict[str, object] = {
        "lines": lines,
        "unreadable_lines": unread,
        "requests": total,
        "ai_requests": totals["ai_requests"],
        "search_engine_requests": totals["search_engines"],
        "other_requests": totals["other"],
        "other_host_requests": traffic.on_other_hosts,
        "unlisted_requests": traffic.pages.unlisted.total(),
        "first_day": first,
        "last_day": last,
    }
    findings = [
        f"{totals['ai_requests']:,} of {counted(total, 'request')} "
        f"({percent(totals['ai_requests'] / total)}) claimed to be from AI crawlers: "
        f"{totals['training']:,} for training, {totals['search']:,} for search and "
        f"{totals['user']:,} for a user.",
        f"Googlebot and bingbot, which are counted apart, made {totals['search_engines']:,}.",
        f"{counted(lines, 'line')} in {counted(len(line_counts), 'log')}, from {span(first, last)} "
        f"(UTC); {unread:,} could not be read.",
    ]
    warnings = [
        *_warnings(traffic, line_counts, named_twice),
        *shared_domain_warnings(traffic.domains),
    ]
    notes = list(_notes(traffic, line_counts))
    return AnalysisResult(
        NO_CONDITIONS, tables.log_tables(traffic, line_counts), headline, findings, notes, warnings
    )


def _notes(traffic: SiteTraffic, line_counts: Sequence[LineCounts]) -> Iterator[str]:
    yield from _GENERAL_NOTES
    if repeats := sum(counts.repeats - counts.copies for counts in line_counts):
        yield f"Not counted again: {counted(repeats, 'line')} with an earlier line's requestId."
    for counts in line_counts:
        if counts.copies:
            yield (
                f"Not counted again: {counted(counts.copies, 'line')} of {counts.log.name} "
                "that an earlier log has too."
            )
    if traffic.robots_only:
        yield (
            f"Counted as other traffic: {counted(traffic.robots_only.total(), 'request')} claiming "
            f"to be {first_few(sorted(traffic.robots_only))}, a name that is only for robots.txt."
        )
    if traffic.on_other_hosts:
        yield (
            f"Left out of every figure: {counted(traffic.on_other_hosts, 'request')} for other "
            f"hosts ({', '.join(sorted(traffic.other_hosts)[:3])}"
            f"{' and more' if len(traffic.other_hosts) > 3 else ''})."
        )
    if traffic.domains and traffic.without_host and len(traffic.domains) == 1:
        yield _assumed_host_note(traffic)


def _warnings(
    traffic: SiteTraffic, line_counts: Sequence[LineCounts], named_twice: list[str]
) -> Iterator[str]:
    if named_twice:
        yield f"Named more than once, and read once: {first_few(named_twice)}."
    for counts in line_counts:
        yield from _log_warnings(counts)
    if len(traffic.domains) > 1 and traffic.without_host:
        yield f"{_assumed_host_note(traffic)} If the log is of another, give that one as --domain."
    if traffic.without_address:
        yield (
            f"In the totals, but under no page: {counted(traffic.without_address, 'request')} by "
            "crawlers with no address that can be read."
        )
    pages = traffic.pages
    if pages.unlisted:
        yield (
            f"The tables of pages leave out {counted(pages.unlisted.total(), 'request')} by "
            f"crawlers, {pages.unlisted[True]:,} of them fetches. There is room for the first "
            f"{pages.limit:,} pages, and {pages.minor_limit:,} each of addresses with a query, "
            f"other files and addresses that failed, up to {LONGEST_ADDRESS:,} characters long. "
            "A listed page has all its fetches, but may lack other requests. Totals by crawler, "
            "day and status are exact. Raise --max-pages to list more."
        )


def _assumed_host_note(traffic: SiteTraffic) -> str:
    return (
        f"The logs give no host for {counted(traffic.without_host, 'request')}, taken to be for "
        f"{traffic.domains[0]}."
    )


def _log_warnings(counts: LineCounts) -> Iterator[str]:
    name, unread = counts.log.name, counts.unreadable.total()
    if unread:
        reasons = "; ".join(
            f"{reason}: {count:,}" for reason, count in counts.unreadable.most_common()
        )
        numbers = ", ".join(map(str, counts.first_unreadable))
        more = " and later" if unread > len(counts.first_unreadable) else ""
        yield (
            f"{counted(unread, 'line')} of {counts.lines:,} in {name} "
            f"({percent(unread / counts.lines)}) could not be read, so counts may be too low "
            f"({reasons}). See line {numbers}{more}."
        )
    if counts.log.is_cut_short:
        yield (
            f"The gzip file {name} is damaged or ends early. Its first "
            f"{counted(counts.lines, 'line')} could be unpacked, and any others are missing. "
            "Copy it again."
        )
    if not counts.requests + counts.repeats:
        yield f"{name} is empty."
    elif 2 * counts.with_user_agent < counts.requests:
        yield (
            f"Only {counts.with_user_agent:,} of {counts.requests:,} requests in {name} have a "
            "user agent. The rest are counted as other traffic, though they may be crawlers'."
        )
    if counts.without_zone:
        yield f"{name} has {counted(counts.without_zone, 'time')} with no zone, taken as UTC."
