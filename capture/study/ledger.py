"""Writing and reading ledgers: append-only JSON Lines, with one file for each writer.

Every line is anonymised as it is written and again as it is read. So no output of any study has an
address that tells who made the search, and records that are keyed by an address still match.
"""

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
from capture.files.access import retry_while_busy, write_atomically
from capture.study.records import FORMAT_VERSION, Header, LogHeader, Record, Selection, Start, now
from capture.study.seals import RECEIPT, lines_promised, sealed, unsealed, write_receipt
from capture.version import VERSION
from extractors.addresses import IDENTITY_HINTS, without_identity

_SIGNS = [sign.encode() for sign in IDENTITY_HINTS]
_VERBATIM = frozenset({"prompt_id", "prompt", "columns", "profile_values", "claim", "passage"})
"""The fields that are compared with the panel, a profile or a page, and so must not change."""
_RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])
_BUFFER = 2**18
_KIND = b'{"kind": "'
"""The start of every line that citepanel writes."""

R = TypeVar("R", bound=BaseModel)


class Ledger:
    """A ledger that is open for writing.

    It is always a new file, so that a line torn by a crash is only ever the last of its file.
    """

    def __init__(self, folder: Path, header: Header | None = None, *records: Record) -> None:
        """Creates the file with the header and all these records, or does not create it."""
        first = header or LogHeader(tool_version=VERSION, created_at=now())
        opened = first.created_at.astimezone(UTC)
        self.path = folder / f"{opened:%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}.jsonl"
        self._seal, self._lines = b"", 1 + len(records)
        write_atomically(self.path, self._sealed([line_of(record) for record in (first, *records)]))
        self._file = retry_while_busy(lambda: self.path.open("ab", buffering=0))

    def append(self, record: Record) -> None:
        self.append_lines([line_of(record)])

    def append_lines(self, lines: list[bytes]) -> None:
        """Returns once the lines are on disk. After a failure, nothing more can be appended."""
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
    """Encodes a record as a line that has no seal yet."""
    fields = {"kind": record.kind} | record.model_dump(mode="json")
    return anonymised(json.dumps(fields, ensure_ascii=False).encode(errors="replace"))


def record_of(line: bytes) -> Record:
    """Decodes one line of a ledger. Raises `ValueError` if it is not a record."""
    return _RECORD.validate_json(anonymised(line))


def anonymised(line: bytes) -> bytes:
    """Returns the line with nothing in its addresses that tells who made the search.

    Raises `ValueError` if the line needs a change and is not JSON.
    """
    if not any(map(line.__contains__, _SIGNS)):
        return line
    record = json.loads(line)
    is_reading = isinstance(record, dict) and record.get("kind") == "reading"
    verbatim = _VERBATIM | {"text"} if is_reading else _VERBATIM
    return json.dumps(_anonymised_value(record, verbatim), ensure_ascii=False).encode(
        errors="replace"
    )


def _anonymised_value(value: JsonValue, verbatim: frozenset[str]) -> JsonValue:
    match value:
        case str():
            return without_identity(value)
        case list():
            return [_anonymised_value(entry, verbatim) for entry in value]
        case dict():
            return {
                name: field if name in verbatim else _anonymised_value(field, verbatim)
                for name, field in value.items()
            }
    return value


class FlawKind(StrEnum):
    """What can be wrong with a ledger, worded to end a sentence."""

    TORN = "is unfinished, as a crash leaves it, and is passed over"
    DAMAGED = "is damaged"
    EDITED = "was edited, or a line before it was taken out"
    SHORTENED = "and any after it are missing"
    MISSING = "is missing"


@dataclass(frozen=True, slots=True)
class Flaw:
    """Something that is wrong with a ledger, or with one line of it."""

    harm: FlawKind
    path: Path
    line: int | None = None

    def __str__(self) -> str:
        where = f"Line {self.line} of the ledger" if self.line else "The ledger"
        return f"{where} {self.path} {self.harm}"


def _refuse_damage(flaw: Flaw) -> None:
    if flaw.harm is FlawKind.DAMAGED:
        raise InputError(
            f"{flaw}, and figures made without it could be wrong. "
            "Restore the file from a copy of the study. With no copy, delete that line: "
            "`citepanel study check` will always show the gap."
        )


class LedgerFlaws:
    """Refuses damage, and keeps the first other flaw of each ledger to warn of."""

    def __init__(self) -> None:
        self.flaws: dict[Path, Flaw] = {}

    def __call__(self, flaw: Flaw) -> None:
        _refuse_damage(flaw)
        if flaw.harm is not FlawKind.TORN:
            self.flaws.setdefault(flaw.path, flaw)

    def warnings(self) -> list[str]:
        advice = "so the figures may be wrong. Run `citepanel study check`."
        return [f"{flaw}, {advice}" for flaw in self.flaws.values()]


def ledgers_in(folder: Path) -> list[Path]:
    """Lists a folder's ledgers, including any of which only the receipt is left."""
    paths = [*folder.glob("*.jsonl"), *folder.glob(f"*{RECEIPT}")]
    # macOS leaves "._" files beside the real ones on foreign disks.
    return sorted({path.with_suffix(".jsonl") for path in paths if not path.name.startswith(".")})


def header_of(path: Path) -> Header | None:
    """Returns a ledger's header, or None if that is damaged.

    Damage stops only the commands that need the rest of the ledger.
    """
    first = next(read_ledger(path, _ignore, check_seals=False), None)
    return first if isinstance(first, Header) else None


def stated_window(path: Path) -> str | None:
    """Returns the window in a ledger's header or, if that line is lost, in its other records."""
    records = read_ledger(path, _ignore, check_seals=False)
    stating = (record for record in records if isinstance(record, Header | Start | Selection))
    return next((record.window for record in stating), None)


def read_ledger(
    path: Path, found: Callable[[Flaw], None] = _refuse_damage, *, check_seals: bool = True
) -> Iterator[Record]:
    """Yields every record of a ledger, and reports each flaw to `found`."""
    if not path.exists():
        found(Flaw(FlawKind.MISSING, path))
        return
    promised, number, is_intact, seal = lines_promised(path), 0, True, b""
    with _opened(path) as file:
        for number, line in enumerate(file, 1):
            if number == 1:
                _check_format(line := line.removeprefix(codecs.BOM_UTF8), path)
            if line.isspace():
                continue
            if check_seals:
                is_intact, seal = unsealed(line, seal)
            try:
                record = record_of(line)
            except ValueError:
                # A torn line is a write that never finished, so nothing was relying on it.
                is_torn = not line.endswith(b"\n") or (number > promised and not file.peek(1))
                found(Flaw(FlawKind.TORN if is_torn else FlawKind.DAMAGED, path, number))
                continue
            if not is_intact:
                found(Flaw(FlawKind.EDITED, path, number))
            yield record
    if number < promised:
        found(Flaw(FlawKind.SHORTENED, path, number + 1))


def records_in(folder: Path, found: Callable[[Flaw], None] = _refuse_damage) -> Iterator[Record]:
    """Yields the records of every ledger in a folder."""
    return (record for path in ledgers_in(folder) for record in read_ledger(path, found))


def records_of_kind(path: Path, kind: type[R]) -> Iterator[R]:
    """Yields a ledger's records of one kind, without decoding the others or reporting flaws."""
    start = _KIND + kind.model_fields["kind"].default.encode()
    with _opened(path) as file:
        for line in file:
            if line.startswith(start) or not line.startswith(_KIND):
                with suppress(ValueError):
                    if isinstance(record := record_of(line), kind):
                        yield record


def _opened(path: Path) -> BufferedReader:
    return BufferedReader(retry_while_busy(lambda: path.open("rb", buffering=0)), _BUFFER)


def _ignore(_: Flaw) -> None:
    pass


def _check_format(line: bytes, path: Path) -> None:
    try:
        newer = json.loads(line)["format"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        return
    if newer:
        raise InputError(f"The ledger {path} was written by a later citepanel. Upgrade to read it.")
