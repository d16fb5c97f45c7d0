"""Every line of every ledger, held against its seal and kept for the further checks."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from capture.study.check.findings import Finding, Kind
from capture.study.folder import Study, window_of_folder
from capture.study.ledger import Flaw, Harm, read_ledger
from capture.study.records import Attempt, Fetch, Header, Reading, Selection, Started, TrialKey
from capture.study.seals import lines_promised
from extractors.extraction import Extraction
from extractors.finding import Stamp

_KINDS = {
    Harm.TORN: Kind.NOTE,
    Harm.DAMAGED: Kind.DAMAGED,
    Harm.EDITED: Kind.EDITED,
    Harm.SHORTENED: Kind.MISSING,
    Harm.MISSING: Kind.MISSING,
}
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Read:
    """A reading without its bulk."""

    stamp: Stamp | None
    read_at: datetime
    tool_version: str | None
    """The version of citepanel that wrote its ledger."""
    normaliser: str | None
    digest: str


@dataclass(slots=True)
class Contents:
    ledgers: int = 0
    evidence: list[Path] = field(default_factory=list)
    headers: list[Header] = field(default_factory=list)
    started: dict[str, TrialKey] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    written_in: dict[str, Path] = field(default_factory=dict)
    """The ledger of each attempt's id."""
    readings: defaultdict[str, list[Read]] = field(default_factory=lambda: defaultdict(list))
    selections: list[Selection] = field(default_factory=list)
    fetches: list[Fetch] = field(default_factory=list)
    cut_fetches: int = 0
    """Ledgers of fetches that were never closed."""
    removed: Sequence[str] = ()
    """The windows whose ledgers were deleted on purpose."""


def digest(reading: Extraction) -> str:
    """Of what the figures are made from."""
    cited = [(c.url, c.raw_url, c.site, c.positions) for c in reading.citations]
    return hashlib.sha256(ascii((str(reading.outcome), reading.text, cited)).encode()).hexdigest()


def check_ledgers(study: Study, contents: Contents) -> Iterator[Finding]:
    windows = {path: window_of_folder(path.parent) for path in study.all_ledgers()}
    paths = (path for path in windows if path.exists() or windows[path] not in contents.removed)
    for path in paths:
        flaws: list[Flaw] = []
        version = None
        contents.ledgers += 1
        contents.cut_fetches += path.parent == study.fetches and lines_promised(path) == 1
        for record in read_ledger(path, flaws.append):
            match record:
                case Header():
                    contents.headers.append(record)
                    version = record.tool_version
                    if record.window != windows[path]:
                        moved = f"The ledger {path} belongs in the folder {record.window}."
                        yield Finding(Kind.EDITED, moved)
                case Started():
                    contents.started[record.attempt_id] = record.key
                case Attempt():
                    contents.attempts[record.attempt_id] = record
                    contents.written_in[record.attempt_id] = path
                case Reading():
                    read = Read(
                        record.stamp, record.read_at, version, record.normaliser, digest(record)
                    )
                    # A copy of a ledger, as a sync service leaves one, repeats its readings.
                    if read not in contents.readings[record.attempt_id]:
                        contents.readings[record.attempt_id].append(read)
                    contents.written_in.setdefault(record.attempt_id, path)
                case Selection():
                    contents.selections.append(record)
                case Fetch():
                    contents.fetches.append(record)
        yield from (_finding(flaw, study) for flaw in flaws[:_SHOWN])
        if len(flaws) > _SHOWN:
            more = f"{len(flaws) - _SHOWN:,} more lines of the ledger {path} are not as written."
            yield Finding(Kind.EDITED, more)


def _finding(flaw: Flaw, study: Study) -> Finding:
    """Running a window again makes up for its torn line. Nothing does for a log's."""
    in_log = flaw.path.parent in study.logs
    if flaw.harm is Harm.TORN and in_log and (flaw.line or 0) <= lines_promised(flaw.path):
        flaw = Flaw(Harm.SHORTENED, flaw.path, flaw.line)
    return Finding(_KINDS[flaw.harm], f"{flaw}.")
