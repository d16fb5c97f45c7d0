"""Checks every line of every ledger against its seal, and keeps what the other checks need."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.folder import Study, window_of_folder
from capture.study.ledger import Flaw, FlawKind, LedgerFlaws, read_ledger
from capture.study.records import Attempt, Fetch, Header, Reading, Record, Started
from capture.study.rows import WindowRecords, join_window, ledgers_by_window
from capture.study.rule_comparison import ReadBy
from capture.study.seals import lines_promised
from extractors.extraction import Extraction
from extractors.finding import Stamp

_KINDS = {
    FlawKind.TORN: FindingKind.NOTE,
    FlawKind.DAMAGED: FindingKind.DAMAGED,
    FlawKind.EDITED: FindingKind.EDITED,
    FlawKind.SHORTENED: FindingKind.MISSING,
    FlawKind.MISSING: FindingKind.MISSING,
}
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class ReadingDigest:
    """What is kept of a reading, so that it can be compared with a new one."""

    stamp: Stamp | None
    read_at: datetime
    tool_version: str | None
    """The version of citepanel that wrote its ledger."""
    normaliser: str | None
    sha256: str
    is_in_row: bool = field(compare=False)


@dataclass(slots=True)
class StudyContents:
    """What a study holds, gathered as it is checked. The mappings are keyed by attempt id."""

    ledgers: int = 0
    evidence: list[Path] = field(default_factory=list)
    headers: list[Header] = field(default_factory=list)
    lost_loads: list[Started] = field(default_factory=list)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    written_in: dict[str, Path] = field(default_factory=dict)
    readings: defaultdict[str, list[ReadingDigest]] = field(
        default_factory=lambda: defaultdict(list)
    )
    read_by: list[ReadBy] = field(default_factory=list)
    """The rules behind the rows that count."""
    fetches: list[Fetch] = field(default_factory=list)
    cut_fetches: int = 0
    """The number of ledgers of fetches that were never closed."""
    removed: Sequence[str] = ()
    """The windows whose ledgers were deleted on purpose."""


def hash_of(reading: Extraction) -> str:
    """Hashes the parts of a reading that figures are made from."""
    cited = [(link.url, link.raw_url, link.site, link.positions) for link in reading.citations]
    return hashlib.sha256(ascii((str(reading.outcome), reading.text, cited)).encode()).hexdigest()


def check_ledgers(study: Study, contents: StudyContents) -> Iterator[CheckFinding]:
    paths = (
        path
        for path in study.all_ledgers()
        if path.exists() or window_of_folder(path.parent) not in contents.removed
    )
    for ledgers in ledgers_by_window(paths).values():
        records, readings = WindowRecords(), []
        for path in ledgers:
            flaws: list[Flaw] = []
            lines = list(read_ledger(path, flaws.append))
            records.add_ledger(lines)
            header = lines[0] if lines and isinstance(lines[0], Header) else None
            readings += [(line, header) for line in lines if isinstance(line, Reading)]
            _keep_ledger(study, contents, path, lines)
            yield from _ledger_findings(study, path, header, flaws)
        _keep_window(study, contents, records, readings)


def _keep_ledger(study: Study, contents: StudyContents, path: Path, lines: list[Record]) -> None:
    contents.ledgers += 1
    contents.cut_fetches += path.parent == study.fetches and lines_promised(path) == 1
    for record in lines:
        if record.kind == "attempt":
            contents.written_in[record.attempt_id] = path
        elif record.kind == "reading":
            contents.written_in.setdefault(record.attempt_id, path)
        elif record.kind == "fetch":
            contents.fetches.append(record)


def _keep_window(
    study: Study,
    contents: StudyContents,
    records: WindowRecords,
    readings: Iterable[tuple[Reading, Header | None]],
) -> None:
    joined = join_window(records, study.evidence, LedgerFlaws())
    contents.headers += records.headers
    contents.attempts |= records.attempts
    contents.lost_loads += [load for loads in joined.lost_loads.values() for load in loads]
    rows = sorted(joined.counted_rows(), key=lambda row: (row.profile, row.engine.order))
    contents.read_by += dict.fromkeys((row.window, row.engine, row.stamp) for row in rows)
    for reading, header in readings:
        attempt = records.attempts.get(reading.attempt_id)
        digest = ReadingDigest(
            stamp=reading.stamp,
            read_at=reading.read_at,
            tool_version=header.tool_version if header else None,
            normaliser=reading.normaliser,
            sha256=hash_of(reading),
            is_in_row=attempt is not None and reading == records.selected_reading(attempt),
        )
        # A copy of a ledger, as a sync service leaves one, repeats its readings.
        if digest not in contents.readings[reading.attempt_id]:
            contents.readings[reading.attempt_id].append(digest)


def _ledger_findings(
    study: Study, path: Path, header: Header | None, flaws: list[Flaw]
) -> Iterator[CheckFinding]:
    if header and header.window != window_of_folder(path.parent):
        yield CheckFinding(
            FindingKind.EDITED, f"The ledger {path} belongs in the folder {header.window}."
        )
    for flaw in flaws[:_SHOWN]:
        # Running a window again makes up for its torn line. Nothing does for a log's.
        is_promised = path.parent in study.logs and (flaw.line or 0) <= lines_promised(path)
        if flaw.harm is FlawKind.TORN and is_promised:
            flaw = Flaw(FlawKind.SHORTENED, path, flaw.line)
        yield CheckFinding(_KINDS[flaw.harm], f"{flaw}.")
    if len(flaws) > _SHOWN:
        more = f"{len(flaws) - _SHOWN:,} more lines of the ledger {path} are not as written."
        yield CheckFinding(FindingKind.EDITED, more)
