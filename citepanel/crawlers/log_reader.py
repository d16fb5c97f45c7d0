"""Reads logs into a site's traffic, and accounts for every line."""

import sqlite3
from array import array
from bisect import bisect_left
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from capture.errors import InputError
from citepanel.crawlers.agents import sender_of
from citepanel.crawlers.log_files import LONGEST_LINE, LogFile
from citepanel.crawlers.log_lines import LoggedRequest, Unreadable, parse_line
from citepanel.crawlers.traffic import SiteTraffic
from citepanel.tables.figures import first_few

_LINE_NUMBERS_KEPT = 5
_IDS_KEPT = 20_000
_BLANK_LINES = frozenset(("", "[", "]", "\x1a"))
_USE_JSON_LINES = 'JSON must have one object on each line, which `jq -c ".[]"` makes of an array.'
_ADD_USER_AGENT = (
    "Have the server log it: `combined` in Apache's CustomLog or nginx's access_log, or a "
    "`user_agent` field in JSON. Traefik and Cloudflare leave it out unless asked."
)
_REMEDIES = {
    Unreadable.FORMAT: f"Give an access log, not an error log, CSV or IIS log. {_USE_JSON_LINES}",
    Unreadable.NO_USER_AGENT: f"Without it, no crawler can be told apart. {_ADD_USER_AGENT}",
    Unreadable.TIME: "Log a `time` such as 2027-01-04T09:30:00Z, or in seconds since 1970.",
    Unreadable.STATUS: "Log the response's code as `status`.",
    Unreadable.TARGET: "Log the address asked for as `request_uri`.",
    Unreadable.LENGTH: f"A line may have {LONGEST_LINE:,} characters. {_USE_JSON_LINES}",
}


@dataclass
class LineCounts:
    """What became of one log's lines. Each is a request, a repeat of one, unreadable or blank."""

    log: LogFile
    lines: int = 0
    requests: int = 0
    repeats: int = 0
    copies: int = 0
    """The number of repeats that are lines of an earlier log."""
    unreadable: Counter[Unreadable] = field(default_factory=Counter)
    first_unreadable: list[int] = field(default_factory=list)
    """The line numbers of the first few unreadable lines."""
    with_user_agent: int = 0
    without_zone: int = 0
    days: set[str] = field(default_factory=set)

    def count_unreadable(self, reason: Unreadable) -> None:
        self.unreadable[reason] += 1
        if len(self.first_unreadable) < _LINE_NUMBERS_KEPT:
            self.first_unreadable.append(self.lines)


class _EarlierLogs:
    """The lines of the logs read so far, which a copy or a second download has again.

    A line counts as often as the log that has it most: within one log, each is a request. The
    hashes of the lines wait in a temporary database. Only those of the days that two logs share
    are ever in memory.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE lines (day TEXT, hashes BLOB)")
        self._database.execute("CREATE INDEX days ON lines (day)")
        self._pending: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        self._earlier: dict[str, tuple[array[int], array[int]]] = {}
        """Each day's sorted hashes from earlier logs, and how often this log has matched each."""

    def has_line(self, line: str, day: str) -> bool:
        """Says whether an earlier log has this line. If not, it is kept for the later logs."""
        # A day is loaded before this log has saved any line of it.
        if day not in self._earlier:
            self._earlier[day] = self._load(day)
        key, (hashes, matched) = hash(line), self._earlier[day]
        first = bisect_left(hashes, key)
        if first < len(hashes):
            unmatched = first + matched[first]
            if unmatched < len(hashes) and hashes[unmatched] == key:
                matched[first] += 1
                return True
        self._pending[day].append(key)
        return False

    def save(self) -> None:
        """Moves the hashes of the lines read so far out of memory."""
        rows = ((day, hashes.tobytes()) for day, hashes in self._pending.items())
        try:
            self._database.executemany("INSERT INTO lines VALUES (?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"The logs cannot be compared ({error}). Make room in the folder for temporary "
                "files, or give one log at a time."
            ) from None
        self._pending.clear()

    def end_log(self) -> None:
        self.save()
        self._earlier.clear()

    def close(self) -> None:
        self._database.close()

    def _load(self, day: str) -> "tuple[array[int], array[int]]":
        hashes = array("q")
        for (saved,) in self._database.execute("SELECT hashes FROM lines WHERE day = ?", (day,)):
            hashes.frombytes(saved)
        np.frombuffer(hashes, np.int64).sort()
        return hashes, array("I", [0]) * len(hashes)


def read_logs(
    logs: Sequence[LogFile],
    traffic: SiteTraffic,
    on_progress: Callable[[LineCounts], None] = lambda _: None,
) -> list[LineCounts]:
    """Adds the logs' requests to `traffic`, and returns what became of each log's lines.

    Logs that could only give a count of zero are refused.
    """
    recent_ids: OrderedDict[int, None] = OrderedDict()
    line_counts = [LineCounts(log) for log in logs]
    with closing(_EarlierLogs()) as earlier_logs:
        for counts in line_counts:
            for batch in counts.log.batches():
                _read_batch(
                    batch, counts, traffic, recent_ids, earlier_logs if len(logs) > 1 else None
                )
                earlier_logs.save()
                on_progress(counts)
            earlier_logs.end_log()
            _check_readable(counts)
    names = first_few([log.name for log in logs])
    if not any(counts.requests for counts in line_counts):
        raise InputError(f"There is no line in {names}. Give a log that has requests in it.")
    if not any(counts.with_user_agent for counts in line_counts):
        raise InputError(
            f"No request in {names} has a user agent where one is expected, so no crawler can be "
            f"told apart. {_ADD_USER_AGENT}"
        )
    if not traffic.counts:
        raise InputError(
            f"No request in {names} is for {first_few(list(traffic.domains))}: they are for "
            f"{first_few(sorted(traffic.other_hosts))}. Give the site's own log, or another "
            "--domain."
        )
    return line_counts


def _read_batch(
    batch: list[str | None],
    counts: LineCounts,
    traffic: SiteTraffic,
    recent_ids: OrderedDict[int, None],
    earlier_logs: _EarlierLogs | None,
) -> None:
    for line in batch:
        counts.lines += 1
        if line is None:
            counts.count_unreadable(Unreadable.LENGTH)
        elif (line := line.strip()) in _BLANK_LINES:
            continue
        elif isinstance(request := parse_line(line), Unreadable):
            counts.count_unreadable(request)
        elif earlier_logs and earlier_logs.has_line(line, request.day):
            counts.repeats += 1
            counts.copies += 1
        elif request.request_id and _has_recent_id(request, recent_ids):
            counts.repeats += 1
        else:
            has_user_agent, agent = sender_of(request.user_agent)
            counts.requests += 1
            counts.with_user_agent += has_user_agent
            counts.without_zone += not request.has_zone
            counts.days.add(request.day)
            traffic.add(request, agent)


def _has_recent_id(request: LoggedRequest, recent_ids: OrderedDict[int, None]) -> bool:
    """Says whether a recent line had this request's id and address, and remembers them.

    Vercel describes the request again with each message that a function prints.
    """
    key = hash((request.request_id, request.target))
    if key in recent_ids:
        return True
    recent_ids[key] = None
    if len(recent_ids) > _IDS_KEPT:
        recent_ids.popitem(last=False)
    return False


def _check_readable(counts: LineCounts) -> None:
    """Refuses a log that is not empty but gave no request."""
    if counts.requests or counts.repeats:
        return
    name = counts.log.name
    if counts.log.is_cut_short:
        raise InputError(
            f"The gzip file {name} is damaged before its first request. Copy it again."
        )
    if counts.unreadable:
        reason, _ = counts.unreadable.most_common(1)[0]
        raise InputError(f"No line of {name} can be read: {reason}. {_REMEDIES[reason]}")
