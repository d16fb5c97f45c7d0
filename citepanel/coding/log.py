"""The study's log of drafts, decisions and reliability rounds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from capture.errors import InputError
from capture.locks import locked
from capture.study.coding_records import CodingRecord
from capture.study.folder import Study
from capture.study.ledger import Doubts, Ledger, records_in
from capture.study.records import moment_after

T = TypeVar("T")


@dataclass(frozen=True)
class Log:
    study: Study
    records: list[CodingRecord]
    """Oldest first."""
    warnings: list[str]

    def of_kind(self, kind: type[T]) -> list[T]:
        return [record for record in self.records if isinstance(record, kind)]

    def next_moment(self) -> datetime:
        return moment_after(one.logged_at for one in self.records[-1:])

    def append(self, records: Sequence[CodingRecord]) -> None:
        """All of them or none."""
        if records:
            Ledger(self.study.codes, None, *records).close()
            self.records.extend(records)


def read_log(study: Study) -> Log:
    doubts = Doubts()
    every = records_in(study.codes, doubts)
    records = [record for record in every if isinstance(record, CodingRecord)]
    return Log(study, sorted(records, key=lambda one: one.logged_at), doubts.warnings())


@contextmanager
def changing_codes(study: Study) -> Iterator[None]:
    """Read the log inside this, before adding to it."""

    def refusal(holder: str) -> InputError:
        return InputError(f"The study's codes are being changed by {holder}. Wait for that.")

    with locked(study.locks / "codes.lock", refusal):
        yield
