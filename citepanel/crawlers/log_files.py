"""Finds the log files that the command line names, and reads their lines a batch at a time."""

import codecs
import glob
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from capture.errors import InputError

_STDIN = "-"
LONGEST_LINE = 250_000
_CHUNK = 1 << 17
_GZIP = b"\x1f\x8b"
_ARCHIVE = re.compile(
    rb"PK\x03\x04|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!|.{257}ustar", re.S
)
_ARCHIVE_HEAD = 262


@dataclass
class LogFile:
    """An access log, plain or gzipped."""

    path: Path | None
    """The log's file, or None for standard input."""
    share_read: float | None = None
    """The share of the file that has been read so far, if its size is known."""
    is_cut_short: bool = False
    """Whether the log is a gzip file that turned out to be damaged or to end early."""

    @property
    def name(self) -> str:
        return str(self.path or "standard input").encode(errors="replace").decode()

    def batches(self) -> Iterator[list[str | None]]:
        """Yields the lines in batches, with None in place of a line that is too long to hold."""
        rest = ""
        for text in self._decoded_chunks():
            *lines, last = (rest + text).split("\n")
            rest = last[: LONGEST_LINE + 1]
            yield [line if len(line) <= LONGEST_LINE else None for line in lines]
        if rest:
            yield [rest if len(rest) <= LONGEST_LINE else None]

    def _decoded_chunks(self) -> Iterator[str]:
        chunks, start = self._chunks(), b""
        while len(start) < _ARCHIVE_HEAD and (chunk := next(chunks, b"")):
            start += chunk
        if _ARCHIVE.match(start):
            raise InputError(f"{self.name} is an archive, and only plain gzip is read. Unpack it.")
        is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        characters = codecs.getincrementaldecoder("utf-16" if is_utf16 else "utf-8")("replace")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)

        def decoded(data: bytes, final: bool = False) -> str:
            # Rotating a log that is still open leaves a run of zero bytes at its start.
            text = characters.decode(data, final).replace("\0", "").replace("\ufeff", "")
            return newlines.decode(text, final)

        yield decoded(start)
        yield from map(decoded, chunks)
        yield decoded(b"", final=True)

    def _chunks(self) -> Iterator[bytes]:
        with self._opened() as file:
            size = self.path.stat().st_size if self.path and file.seekable() else 0
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            try:
                # Unlike `read`, `read1` hands over what came before any damage.
                while chunk := source.read1(_CHUNK):
                    self.share_read = min(file.tell() / size, 1) if size else None
                    yield chunk
            except (EOFError, gzip.BadGzipFile, zlib.error):
                self.is_cut_short = True

    @contextmanager
    def _opened(self) -> Iterator[io.BufferedReader]:
        try:
            if self.path is None:
                yield cast("io.BufferedReader", sys.stdin.buffer)
            else:
                with self.path.open("rb") as file:
                    yield file
        except OSError as error:
            raise InputError(
                f"The log {self.name} cannot be read ({error.strerror}). "
                "Check its permissions, or give a copy of it."
            ) from None


def find_logs(names: Sequence[str]) -> tuple[list[LogFile], list[str]]:
    """Returns each file that the names match once, and the names of any matched again."""
    logs: dict[object, LogFile] = {}
    repeated = []
    for log in (LogFile(path) for name in names for path in _paths(name)):
        if logs.setdefault(_identity(log.path), log) is not log:
            repeated.append(log.name)
    return list(logs.values()), repeated


def _paths(name: str) -> Sequence[Path | None]:
    if name == _STDIN:
        if sys.stdin is None:
            raise InputError("Standard input is closed. Pipe a log into it, or name a file.")
        return [None]
    # Windows' shells leave wildcards to the program. `Path.glob` takes no absolute pattern.
    found = glob.glob(glob.escape(name)) or sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    paths = [path for path in map(Path, found) if path.exists()]
    if not paths:
        raise InputError(f"There is no log {name}. Check the name.")
    if all(path.is_dir() for path in paths):
        raise InputError(f"{paths[0]} is a folder. Name its logs, as in {paths[0] / 'access*'}.")
    return [path for path in paths if not path.is_dir()]


def _identity(path: Path | None) -> object:
    """Returns a value that is the same for every name of one file."""
    if path is None:
        return None
    status = path.stat()
    # Some of Windows' network drives number no file.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
