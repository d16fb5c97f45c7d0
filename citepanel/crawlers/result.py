"""What the logs show of AI crawlers."""

from collections.abc import Iterator, Sequence

from citepanel.analysis.matching.domains import domain_doubts
from citepanel.crawlers import tables
from citepanel.crawlers.log_reader import Account
from citepanel.crawlers.traffic import LONGEST_ADDRESS, Traffic
from citepanel.tables.columns import NO_CONDITIONS, Result
from citepanel.tables.figures import counted, percent, some, span

# JOINED: What must be read with a log's figures.

_ALWAYS = (
    "A user agent is only a claim: anyone can send a crawler's name, and a crawler can hide its "
    "own. No request was checked against its operator's IP addresses.",
    "Googlebot and bingbot are search engines that also feed AI answers. They are never counted "
    "as AI crawlers. Googlebot-Image and its kin are other traffic.",
    "Days are in UTC. A fetch is a GET answered 200, 203, 206 or 304. A request that a CDN answers "
    "or blocks is not in the log of the server behind it.",
)


def _notes(traffic: Traffic, accounts: Sequence[Account]) -> Iterator[str]:
    yield from _ALWAYS
    if repeats := sum(account.repeats - account.copies for account in accounts):
        yield f"Not counted again: {counted(repeats, 'line')} with an earlier line's requestId."
    for account in accounts:
        if account.copies:
            yield (
                f"Not counted again: {counted(account.copies, 'line')} of {account.log.name} "
                "that an earlier log has too."
            )
    if traffic.impossible:
        yield (
            f"Counted as other traffic: {counted(traffic.impossible.total(), 'request')} claiming "
            f"to be {some(sorted(traffic.impossible))}, which only robots.txt knows."
        )
    if traffic.on_other_hosts:
        yield (
            f"Left out of every figure: {counted(traffic.on_other_hosts, 'request')} for other "
            f"hosts ({', '.join(sorted(traffic.other_hosts)[:3])}"
            f"{' and more' if len(traffic.other_hosts) > 3 else ''})."
        )
    if traffic.domains and traffic.without_host and len(traffic.domains) == 1:
        yield _assumed_host(traffic)


def _warnings(traffic: Traffic, accounts: Sequence[Account], repeated: list[str]) -> Iterator[str]:
    if repeated:
        yield f"Named more than once, and read once: {some(repeated)}."
    for account in accounts:
        yield from _of_log(account)
    if len(traffic.domains) > 1 and traffic.without_host:
        yield f"{_assumed_host(traffic)} If the log is of another, give that one as --domain."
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
            f"{pages.limit:,} pages, and {pages.lesser_limit:,} each of addresses with a query, "
            f"other files and addresses that failed, up to {LONGEST_ADDRESS:,} characters long. "
            "A listed page has all its fetches, but may lack other requests. Totals by crawler, "
            "day and status are exact. Raise --max-pages to list more."
        )


def _assumed_host(traffic: Traffic) -> str:
    return (
        f"The logs give no host for {counted(traffic.without_host, 'request')}, taken to be for "
        f"{traffic.domains[0]}."
    )


def _of_log(account: Account) -> Iterator[str]:
    name, unread = account.log.name, account.unreadable.total()
    if unread:
        reasons = "; ".join(f"{why}: {own:,}" for why, own in account.unreadable.most_common())
        numbers = ", ".join(map(str, account.first_unreadable))
        more = " and later" if unread > len(account.first_unreadable) else ""
        yield (
            f"{counted(unread, 'line')} of {account.lines:,} in {name} "
            f"({percent(unread / account.lines)}) could not be read, so counts may be too low "
            f"({reasons}). See line {numbers}{more}."
        )
    if account.log.is_cut_short:
        yield (
            f"The gzip file {name} is damaged or ends early. Its first "
            f"{counted(account.lines, 'line')} could be unpacked, and any others are missing. "
            "Copy it again."
        )
    if not account.requests + account.repeats:
        yield f"{name} is empty."
    elif 2 * account.with_user_agent < account.requests:
        yield (
            f"Only {account.with_user_agent:,} of {account.requests:,} requests in {name} have a "
            "user agent. The rest are counted as other traffic, though they may be crawlers'."
        )
    if account.without_zone:
        yield f"{name} has {counted(account.without_zone, 'time')} with no zone, taken as UTC."


def crawler_result(traffic: Traffic, accounts: Sequence[Account], repeated: list[str]) -> Result:
    """`repeated` are the logs that were named twice."""
    requests = tables.totals(traffic)
    own, total = tables.by_purpose(requests), requests.total()
    lines = sum(account.lines for account in accounts)
    unread = sum(account.unreadable.total() for account in accounts)
    first, last = traffic.days()
    headline: dict[str, object] = {
        "lines": lines,
        "unreadable_lines": unread,
        "requests": total,
        "ai_requests": own["ai_requests"],
        "search_engine_requests": own["search_engines"],
        "other_requests": own["other"],
        "other_host_requests": traffic.on_other_hosts,
        "unlisted_requests": traffic.pages.unlisted.total(),
        "first_day": first,
        "last_day": last,
    }
    findings = [
        f"{own['ai_requests']:,} of {counted(total, 'request')} "
        f"({percent(own['ai_requests'] / total)}) claimed to be from AI crawlers: "
        f"{own['training']:,} for training, {own['search']:,} for search and {own['user']:,} for "
        "a user.",
        f"Googlebot and bingbot, which are counted apart, made {own['search_engines']:,}.",
        f"{counted(lines, 'line')} in {counted(len(accounts), 'log')}, from {span(first, last)} "
        f"(UTC); {unread:,} could not be read.",
    ]
    filled = [
        tables.AGENT_TOTALS.filled(tables.agent_lines(traffic)),
        tables.PURPOSES.filled(tables.purpose_lines(traffic)),
        tables.PAGES.filled(tables.page_lines(traffic)),
        tables.DAYS.filled(tables.day_lines(traffic)),
        tables.STATUSES.filled(tables.status_lines(traffic)),
        tables.AGENT_DAYS.filled(tables.agent_day_lines(traffic)),
        tables.AGENT_PAGES.filled(tables.agent_page_lines(traffic)),
        tables.LOGS.filled(map(tables.log_line, accounts)),
    ]
    warnings = [*_warnings(traffic, accounts, repeated), *domain_doubts(traffic.domains)]
    notes = list(_notes(traffic, accounts))
    return Result(NO_CONDITIONS, filled, headline, findings, notes, warnings)
