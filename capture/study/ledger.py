"""Append-only JSON Lines, one file for each writer."""

import codecs
import json
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from enum import StrEnum
from io import BufferedReader
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, JsonValue, TypeAdapter

from capture.errors import InputError
from capture.files.access import patiently, write_whole
from capture.study.records import FORMAT_VERSION, Header, LogHeader, Record, now
from capture.study.seals import RECEIPT, lines_promised, sealed, unsealed, write_receipt
from capture.version import VERSION
from extractors.addresses import SIGNS, without_identity

# JOINED: A ledger's line, with nothing in its addresses that tells who made the search. Every
# JOINED: line passes through here as it is written and as it is read. So no output of any study
# JOINED: has such an address, and records that are keyed by one still match each other.

_SIGNS = [sign.encode() for sign in SIGNS]
_VERBATIM = frozenset({"prompt_id", "prompt", "columns", "profile_values", "claim", "passage"})
"""The fields that are held against the panel, a profile or a page, and so must not change."""


def anonymised(line: bytes) -> bytes:
    """Raises `ValueError` if the line needs a change and is no JSON."""
    if not any(sign in line for sign in _SIGNS):
        return line
    record = json.loads(line)
    is_reading = isinstance(record, dict) and record.get("kind") == "reading"
    verbatim = _VERBATIM | {"text"} if is_reading else _VERBATIM
    return json.dumps(_value(record, verbatim), ensure_ascii=False).encode(errors="replace")


def _value(value: JsonValue, verbatim: frozenset[str]) -> JsonValue:
    match value:
        case str():
            return without_identity(value)
        case list():
            return [_value(entry, verbatim) for entry in value]
        case dict():
            return {
                name: field if name in verbatim else _value(field, verbatim)
                for name, field in value.items()
            }
    return value


_RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])
_BUFFER = 2**18

T = TypeVar("T")
R = TypeVar("R", bound=BaseModel)


class Ledger:
    """A new file, so that a line torn by a crash is only ever the last of its own."""

    def __init__(self, folder: Path, header: Header | None = None, *records: Record) -> None:
        """The header and these records are there whole, or the file is not there at all."""
        first = header or LogHeader(tool_version=VERSION, created_at=now())
        opened = first.created_at.astimezone(UTC)
        self.path = folder / f"{opened:%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}.jsonl"
        self._seal, self._lines = b"", 1 + len(records)
        write_whole(self.path, self._sealed([line_of(record) for record in (first, *records)]))
        self._file = patiently(lambda: self.path.open("ab", buffering=0))

    def append(self, record: Record) -> None:
        self.append_lines([line_of(record)])

    def append_lines(self, lines: list[bytes]) -> None:
        """Returns once they are on disk. After a failure, nothing more can be appended."""
        data = self._sealed(lines)
        try:
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            self._file.close()
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._lines += len(lines)

    def _sealed(self, lines: list[bytes]) -> bytes:
        done = []
        for fields in lines:
            line, self._seal = sealed(fields, self._seal)
            done.append(line)
        return b"".join(done)

    def close(self) -> None:
        self._file.close()
        with suppress(OSError):  # The records are safe without it.
            write_receipt(self.path, self._lines)


def line_of(record: Record) -> bytes:
    """Without its seal."""
    fields = {"kind": record.kind} | record.model_dump(mode="json")
    return anonymised(json.dumps(fields, ensure_ascii=False).encode(errors="replace"))


class Harm(StrEnum):
    TORN = "is unfinished, as a crash leaves it, and is passed over"
    DAMAGED = "is damaged"
    EDITED = "was edited, or a line before it was taken out"
    SHORTENED = "and any after it are missing"
    MISSING = "is missing"


@dataclass(frozen=True, slots=True)
class Flaw:
    harm: Harm
    path: Path
    line: int | None = None

    def __str__(self) -> str:
        where = f"Line {self.line} of the ledger" if self.line else "The ledger"
        return f"{where} {self.path} {self.harm}"


def _refuse_damage(flaw: Flaw) -> None:
    if flaw.harm is Harm.DAMAGED:
        raise InputError(
            f"{flaw}, and figures made without it could be wrong. "
            "Restore the file from a copy of the study. With no copy, delete that line: "
            "`citepanel study check` will always show the gap."
        )


class Doubts:
    """Refuses damage, and keeps the first other flaw of each ledger to warn of."""

    def __init__(self) -> None:
        self.flaws: dict[Path, Flaw] = {}

    def __call__(self, flaw: Flaw) -> None:
        _refuse_damage(flaw)
        if flaw.harm is not Harm.TORN:
            self.flaws.setdefault(flaw.path, flaw)

    def warnings(self) -> list[str]:
        advice = "so the figures may be wrong. Run `citepanel study check`."
        return [f"{flaw}, {advice}" for flaw in self.flaws.values()]


def ledgers_in(folder: Path) -> list[Path]:
    """With those of which only the receipt is left."""
    paths = [*folder.glob("*.jsonl"), *folder.glob(f"*{RECEIPT}")]
    # macOS leaves "._" files beside the real ones on foreign disks.
    return sorted({path.with_suffix(".jsonl") for path in paths if not path.name.startswith(".")})


def header_of(path: Path) -> Header | None:
    """None if it is damaged, which stops only the commands that need the rest of this ledger."""
    first = next(skim_ledger(path, _RECORD.validate_json, lambda _: None), None)
    return first if isinstance(first, Header) else None


def read_ledger(path: Path, found: Callable[[Flaw], None] = _refuse_damage) -> Iterator[Record]:
    """Every record, with each line held against its seal."""
    return checked_ledger(path, _RECORD.validate_json, found)


def records_in(folder: Path, found: Callable[[Flaw], None] = _refuse_damage) -> Iterator[Record]:
    """Those of every ledger in the folder."""
    return (record for path in ledgers_in(folder) for record in read_ledger(path, found))


def checked_ledger(
    path: Path, parse: Callable[[bytes], T], found: Callable[[Flaw], None]
) -> Iterator[T]:
    """`read_ledger`, where `parse` takes what it needs of a line, or raises `ValueError`."""
    previous = b""
    for number, _, line, record in _lines(path, parse, found):
        intact, previous = unsealed(line, previous)
        if record is not None:
            if not intact:
                found(Flaw(Harm.EDITED, path, number))
            yield record


def skim_ledger(
    path: Path, parse: Callable[[bytes], T], found: Callable[[Flaw], None]
) -> Iterator[T]:
    """Faster: `parse` takes what it needs, or raises `ValueError`, and seals are not checked."""
    return (record for _, _, _, record in _lines(path, parse, found) if record is not None)


def located(
    path: Path, parse: Callable[[bytes], T], found: Callable[[Flaw], None]
) -> Iterator[tuple[int, T]]:
    """`skim_ledger`, with the byte at which each line starts."""
    return ((at, record) for _, at, _, record in _lines(path, parse, found) if record is not None)


def record_at(kind: type[R], path: Path, offset: int) -> R:
    with patiently(lambda: path.open("rb")) as file:
        file.seek(offset)
        try:
            return kind.model_validate_json(anonymised(file.readline()))
        except ValueError:
            raise InputError(
                f"The ledger {path} is damaged. Run `citepanel study check`."
            ) from None


def _lines(
    path: Path, parse: Callable[[bytes], T], found: Callable[[Flaw], None]
) -> Iterator[tuple[int, int, bytes, T | None]]:
    if not path.exists():
        found(Flaw(Harm.MISSING, path))
        return
    promised, number, end = lines_promised(path), 0, 0
    with BufferedReader(patiently(lambda: path.open("rb", buffering=0)), _BUFFER) as file:
        for number, line in enumerate(file, 1):
            offset, end = end, end + len(line)
            if number == 1:
                _check_format(line := line.removeprefix(codecs.BOM_UTF8), path)
            try:
                record = parse(anonymised(line))
            except ValueError:
                if line.isspace():
                    continue
                # A write that never finished: nothing was relying on it.
                torn = not line.endswith(b"\n") or (number > promised and not file.peek(1))
                found(Flaw(Harm.TORN if torn else Harm.DAMAGED, path, number))
                record = None
            yield number, offset, line, record
    if number < promised:
        found(Flaw(Harm.SHORTENED, path, number + 1))


def _check_format(line: bytes, path: Path) -> None:
    try:
        newer = json.loads(line)["format"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        return
    if newer:
        raise InputError(f"The ledger {path} was written by a later citepanel. Upgrade to read it.")
