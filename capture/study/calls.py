"""The study's API calls so far, in every window: what they cost, and which model answered."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from capture.files import patiently
from capture.study.folder import Study
from capture.study.ledger import header_of
from capture.study.records import Ending
from extractors.outcomes import Engine


class _Line(Struct, gc=False):
    kind: str
    attempt_id: str
    engine: Engine | None = None
    window: str = ""
    started_at: datetime | None = None
    ending: Ending | None = None
    model: str | None = None
    estimated_cost: float | None = None
    model_version: str | None = None


_DECODER = msgspec.json.Decoder(_Line)


class Calls:
    """`refresh` reads only what is new, so it can come before each call, and see other runs."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._read: dict[Path, int | None] = {}
        """How far, or None for a ledger that has no calls."""
        self._open: dict[str, _Line] = {}
        self._attempts: dict[str, _Line] = {}
        self._costs: dict[tuple[Engine | None, str | None], tuple[float, int]] = {}
        self._latest: dict[Engine | None, tuple[datetime, str, str]] = {}
        self.cost = 0.0
        """Of the calls that have a row."""

    def refresh(self) -> "Calls":
        for path in sorted(self._study.ledgers.glob("*/[!.]*.jsonl")):
            if path not in self._read:
                header = header_of(path)
                has_calls = header is None or not all(one.is_surface for one in header.rules)
                self._read[path] = 0 if has_calls else None
            if (offset := self._read[path]) is not None and path.stat().st_size > offset:
                self._read[path] = self._take(path, offset)
        return self

    def unrecorded(self) -> Counter[Engine]:
        """Calls that are going on, or that were lost in a crash. They may be billed."""
        return Counter(line.engine for line in self._open.values() if line.engine)

    def mean_cost(self, engine: Engine, model: str) -> float | None:
        total, count = self._costs.get((engine, model), (0, 0))
        return round(total / count, 6) if count else None

    def last_version(self, engine: Engine) -> tuple[str, str] | None:
        """The model that answered last, and in which window."""
        return self._latest[engine][1:] if engine in self._latest else None

    def _take(self, path: Path, offset: int) -> int:
        with patiently(lambda: path.open("rb")) as file:
            file.seek(offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                offset += len(line)
                with suppress(msgspec.DecodeError):  # A header, or damage that `check` reports.
                    self._count(_DECODER.decode(line))
        return offset

    def _count(self, line: _Line) -> None:
        attempt = self._attempts.get(line.attempt_id)
        if line.kind == "reading":
            if attempt and attempt.started_at and line.model_version:
                answered = attempt.started_at, line.model_version, attempt.window
                latest = self._latest.get(attempt.engine, answered)
                self._latest[attempt.engine] = answered if answered[0] >= latest[0] else latest
        elif attempt or line.engine is None or line.engine.is_surface:
            return
        elif line.kind == "started":
            self._open[line.attempt_id] = line
        else:
            self._open.pop(line.attempt_id, None)
            self._attempts[line.attempt_id] = line
            self.cost += line.estimated_cost or 0
            if line.ending is Ending.FINISHED and line.estimated_cost is not None:
                total, count = self._costs.get((line.engine, line.model), (0, 0))
                self._costs[line.engine, line.model] = total + line.estimated_cost, count + 1
