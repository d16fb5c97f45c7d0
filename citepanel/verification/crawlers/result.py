"""What the logs show of AI crawlers."""

from collections.abc import Sequence

from citepanel.matching.domains import domain_doubts
from citepanel.results.figures import counted, percent, span
from citepanel.results.layouts import NO_CONDITIONS, Result
from citepanel.verification.crawlers import layouts, remarks, tables
from citepanel.verification.crawlers.reading import Account
from citepanel.verification.crawlers.traffic import Traffic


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
        layouts.AGENTS.filled(tables.agent_lines(traffic)),
        layouts.PURPOSES.filled(tables.purpose_lines(traffic)),
        layouts.PAGES.filled(tables.page_lines(traffic)),
        layouts.DAYS.filled(tables.day_lines(traffic)),
        layouts.STATUSES.filled(tables.status_lines(traffic)),
        layouts.AGENT_DAYS.filled(tables.agent_day_lines(traffic)),
        layouts.AGENT_PAGES.filled(tables.agent_page_lines(traffic)),
        layouts.LOGS.filled(map(tables.log_line, accounts)),
    ]
    warnings = [*remarks.warnings(traffic, accounts, repeated), *domain_doubts(traffic.domains)]
    notes = list(remarks.notes(traffic, accounts))
    return Result(NO_CONDITIONS, filled, headline, findings, notes, warnings)
