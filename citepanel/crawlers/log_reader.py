"""Reading logs into their traffic, with an account of every line."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from capture.errors import InputError
from citepanel.crawlers.agents import claim_of
from citepanel.crawlers.json_lines import request_in
from citepanel.crawlers.log_files import LONGEST_LINE, LogFile, Overlaps
from citepanel.crawlers.log_lines import Request, Unreadable
from citepanel.crawlers.traffic import Traffic
from citepanel.tables.figures import some

_NUMBERS_KEPT = 5
_IDS_KEPT = 20_000
_NO_RECORD = frozenset(("", "[", "]", "\x1a"))
_ONE_A_LINE = 'JSON must have one object on each line, which `jq -c ".[]"` makes of an array.'
_ADD_USER_AGENT = (
    "Have the server log it: `combined` in Apache's CustomLog or nginx's access_log, or a "
    "`user_agent` field in JSON. Traefik and Cloudflare leave it out unless asked."
)
_REMEDIES = {
    Unreadable.FORMAT: f"Give an access log, not an error log, CSV or IIS log. {_ONE_A_LINE}",
    Unreadable.NO_USER_AGENT: f"Without it, no crawler can be told apart. {_ADD_USER_AGENT}",
    Unreadable.TIME: "Log a `time` such as 2027-01-04T09:30:00Z, or in seconds since 1970.",
    Unreadable.STATUS: "Log the response's code as `status`.",
    Unreadable.TARGET: "Log the address asked for as `request_uri`.",
    Unreadable.LENGTH: f"A line may have {LONGEST_LINE:,} characters. {_ONE_A_LINE}",
}


@dataclass
class Account:
    """Each of a log's lines is a request, a repeat of one, unreadable or blank."""

    log: LogFile
    lines: int = 0
    requests: int = 0
    repeats: int = 0
    copies: int = 0
    """Those of its repeats that are lines of an earlier log."""
    unreadable: Counter[Unreadable] = field(default_factory=Counter)
    first_unreadable: list[int] = field(default_factory=list)
    with_user_agent: int = 0
    without_zone: int = 0
    days: set[str] = field(default_factory=set)

    def refuse(self, reason: Unreadable) -> None:
        self.unreadable[reason] += 1
        if len(self.first_unreadable) < _NUMBERS_KEPT:
            self.first_unreadable.append(self.lines)


def read_logs(
    logs: Sequence[LogFile], traffic: Traffic, tell: Callable[[Account], None] = lambda _: None
) -> list[Account]:
    """Refuses logs that could only give a count of none."""
    recent: OrderedDict[int, None] = OrderedDict()
    accounts = [Account(log) for log in logs]
    with closing(Overlaps()) as overlaps:
        for account in accounts:
            for batch in account.log.batches():
                _read(batch, account, traffic, recent, overlaps if len(logs) > 1 else None)
                overlaps.save()
                tell(account)
            overlaps.end_log()
            _check_readable(account)
    names = some([log.name for log in logs])
    if not any(account.requests for account in accounts):
        raise InputError(f"There is no line in {names}. Give a log that has requests in it.")
    if not any(account.with_user_agent for account in accounts):
        raise InputError(
            f"No request in {names} has a user agent where one is expected, so no crawler can be "
            f"told apart. {_ADD_USER_AGENT}"
        )
    if not traffic.counts:
        raise InputError(
            f"No request in {names} is for {some(list(traffic.domains))}: they are for "
            f"{some(sorted(traffic.other_hosts))}. Give the site's own log, or another --domain."
        )
    return accounts


def _read(
    batch: list[str | None],
    account: Account,
    traffic: Traffic,
    recent: OrderedDict[int, None],
    overlaps: Overlaps | None,
) -> None:
    for line in batch:
        account.lines += 1
        if line is None:
            account.refuse(Unreadable.LENGTH)
        elif (line := line.strip()) in _NO_RECORD:
            continue
        elif isinstance(request := request_in(line), Unreadable):
            account.refuse(request)
        elif overlaps and overlaps.is_repeat(line, request.day):
            account.repeats += 1
            account.copies += 1
        elif request.request_id and _is_repeat(request, recent):
            account.repeats += 1
        else:
            has_user_agent, agent = claim_of(request.user_agent)
            account.requests += 1
            account.with_user_agent += has_user_agent
            account.without_zone += not request.has_zone
            account.days.add(request.day)
            traffic.add(request, agent)


def _is_repeat(request: Request, recent: OrderedDict[int, None]) -> bool:
    """Vercel describes the request again with each message that a function prints."""
    key = hash((request.request_id, request.target))
    if key in recent:
        return True
    recent[key] = None
    if len(recent) > _IDS_KEPT:
        recent.popitem(last=False)
    return False


def _check_readable(account: Account) -> None:
    if account.requests or account.repeats:
        return
    name = account.log.name
    if account.log.is_cut_short:
        raise InputError(
            f"The gzip file {name} is damaged before its first request. Copy it again."
        )
    if account.unreadable:
        reason, _ = account.unreadable.most_common(1)[0]
        raise InputError(f"No line of {name} can be read: {reason}. {_REMEDIES[reason]}")
