"""The study's API calls so far, in every window: what they cost, and which model answered."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from capture.files.access import patiently
from capture.study.folder import Study
from capture.study.ledger import header_of
from capture.vendors.service import Usage
from extractors.outcomes import Engine


class _Line(Struct, gc=False):
    kind: str
    attempt_id: str
    engine: Engine | None = None
    window: str = ""
    started_at: datetime | None = None
    model: str | None = None
    estimated_cost: float | None = None
    model_version: str | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    searches: int | None = None


_DECODER = msgspec.json.Decoder(_Line)


class Calls:
    """`refresh` reads only what is new, so it can come before each call, and see other runs."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._read: dict[Path, int | None] = {}
        """How far, or None for a ledger that has no calls."""
        self._open: dict[str, _Line] = {}
        self._attempts: dict[str, _Line] = {}
        self._measured: set[str] = set()
        self._used: dict[tuple[Engine | None, str | None], list[float]] = {}
        """By engine and model: the number of calls, then the sums of their `Usage`."""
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

    def mean_usage(self, engine: Engine, model: str) -> Usage | None:
        count, *sums = self._used.get((engine, model), [0])
        return Usage(*(total / count for total in sums)) if count else None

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
            if attempt:
                self._count_reading(attempt, line)
        elif attempt or line.engine is None or line.engine.is_surface:
            return
        elif line.kind == "started":
            self._open[line.attempt_id] = line
        else:
            self._open.pop(line.attempt_id, None)
            self._attempts[line.attempt_id] = line
            self.cost += line.estimated_cost or 0

    def _count_reading(self, attempt: _Line, reading: _Line) -> None:
        if attempt.started_at and reading.model_version:
            answered = attempt.started_at, reading.model_version, attempt.window
            latest = self._latest.get(attempt.engine, answered)
            self._latest[attempt.engine] = answered if answered[0] >= latest[0] else latest
        if reading.input_tokens and attempt.attempt_id not in self._measured:
            self._measured.add(attempt.attempt_id)
            counts = [1, *(getattr(reading, name) or 0 for name in Usage._fields)]
            sums = self._used.setdefault((attempt.engine, attempt.model), [0] * len(counts))
            sums[:] = map(sum, zip(sums, counts, strict=True))
