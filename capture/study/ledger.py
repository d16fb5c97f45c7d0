"""Append-only JSON Lines, one file for each writer."""

import json
import os
import secrets
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from capture.errors import InputError
from capture.files import sync_folder
from capture.study.records import FORMAT_VERSION, Header, Record

_RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])


class Ledger:
    """A new file, so that a line torn by a crash is only ever the last of its own."""

    def __init__(self, folder: Path, header: Header) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        opened = header.created_at.astimezone(UTC)
        self.path = folder / f"{opened:%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}.jsonl"
        self._file = self.path.open("xb")
        self.append(header)
        sync_folder(folder)

    def append(self, record: Record) -> None:
        """Returns once the record is on disk."""
        fields = {"kind": record.kind} | record.model_dump(mode="json")
        self._file.write(json.dumps(fields, ensure_ascii=False).encode(errors="replace") + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def read_ledger(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if number == 1:
                _check_format(line, path)
            try:
                yield _RECORD.validate_json(line)
            except ValidationError:
                # With no line end, the write never finished, so nothing was relying on it.
                if line.endswith(b"\n") and line.strip():
                    raise InputError(
                        f"Line {number} of the ledger {path} is damaged, and figures made "
                        "without it could be wrong. Restore the file from a copy of the study."
                    ) from None


def _check_format(line: bytes, path: Path) -> None:
    try:
        newer = json.loads(line)["format"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        return
    if newer:
        raise InputError(f"The ledger {path} was written by a later citepanel. Upgrade to read it.")
