"""Where each attempt and reading of a window stands in its ledgers.

It is kept in a temporary database, so that memory does not grow with the window.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from capture.study.counting import selected_rules
from capture.study.folder import Study
from capture.study.ledger import Doubts, ledgers_in, located, read_ledger
from capture.study.records import Resolution
from capture.study.skimming import SkimmedReading, SkimmedSelection, Try, skimmed
from extractors.normaliser import clean_url
from extractors.outcomes import Engine

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE attempts (id TEXT PRIMARY KEY, engine, prompt, profile, draw, file, offset);
    CREATE TABLE readings (id TEXT, file, offset);
    CREATE INDEX of_attempt ON readings (id);
    CREATE TABLE destinations (raw_url TEXT, at, url);
    CREATE INDEX of_link ON destinations (raw_url, at);
"""
_TRIALS = """
    SELECT prompt, profile, draw, file, offset,
        (SELECT json_group_array(json_array(file, offset)) FROM readings WHERE id = attempts.id)
    FROM attempts WHERE engine = ? ORDER BY prompt, profile, draw
"""
_COUNT = "SELECT count(*) FROM (SELECT DISTINCT prompt, profile, draw FROM attempts WHERE engine=?)"

Place = tuple[Path, int]
"""A ledger, and the byte at which a line starts."""


@dataclass(frozen=True, slots=True)
class Filed:
    attempt: Place
    readings: list[Place]


class Index:
    def __init__(self, study: Study, window: str, doubts: Doubts) -> None:
        self._database = sqlite3.connect("")  # With no name, it is on disk and deleted on closing.
        self._database.executescript(_TABLES)
        self._paths = study.window_ledgers(window)
        self.latest = datetime.min.replace(tzinfo=UTC)
        """The time of the last reading or selection."""
        selections = []
        for file, path in enumerate(self._paths):
            for offset, line in located(path, skimmed, doubts):
                if isinstance(line, Try):
                    trial = (str(line.engine), line.prompt_id, line.profile, line.draw)
                    self._add("attempts", line.attempt_id, *trial, file, offset)
                elif isinstance(line, SkimmedReading):
                    self._add("readings", line.attempt_id, file, offset)
                    self.latest = max(self.latest, line.read_at)
                elif isinstance(line, SkimmedSelection):
                    selections.append(line.whole())
                    self.latest = max(self.latest, line.selected_at)
        self.selected = {engine: rule for (_, engine), rule in selected_rules(selections).items()}
        for path in ledgers_in(study.resolutions):
            for one in read_ledger(path, doubts):
                if isinstance(one, Resolution) and one.url and (url := clean_url(one.url)):
                    self._add("destinations", one.raw_url, one.resolved_at.timestamp(), url)

    def engines(self) -> list[Engine]:
        found = self._database.execute("SELECT DISTINCT engine FROM attempts ORDER BY engine")
        return [Engine(name) for (name,) in found]

    def count(self, engine: Engine) -> int:
        return int(self._database.execute(_COUNT, [str(engine)]).fetchone()[0])

    def trials(self, engine: Engine) -> Iterator[list[Filed]]:
        for _, lines in groupby(self._database.execute(_TRIALS, [str(engine)]), lambda x: x[:3]):
            yield [
                Filed(
                    (self._paths[file], offset),
                    [(self._paths[number], at) for number, at in sorted(json.loads(readings))],
                )
                for *_, file, offset, readings in lines
            ]

    def destination(self, raw_url: str) -> str | None:
        query = "SELECT url FROM destinations WHERE raw_url = ? ORDER BY at LIMIT 1"
        return next((str(url) for (url,) in self._database.execute(query, [raw_url])), None)

    def close(self) -> None:
        self._database.close()

    def _add(self, table: str, *values: object) -> None:
        marks = ", ".join("?" * len(values))
        self._database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", values)
