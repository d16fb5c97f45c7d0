"""Log files as they are named on the command line, and their lines, a few at a time."""

import codecs
import glob
import gzip
import io
import re
import sqlite3
import sys
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from capture.errors import InputError

STDIN = "-"
LONGEST_LINE = 250_000
_CHUNK = 1 << 17
_GZIP = b"\x1f\x8b"
_ARCHIVE = re.compile(
    rb"PK\x03\x04|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!|.{257}ustar", re.S
)
_ARCHIVE_HEAD = 262


@dataclass
class LogFile:
    path: Path | None
    """None for standard input."""
    share_read: float | None = None
    is_cut_short: bool = False

    @property
    def name(self) -> str:
        return str(self.path or "standard input").encode(errors="replace").decode()

    def batches(self) -> Iterator[list[str | None]]:
        """None stands for a line too long to hold."""
        rest = ""
        for text in self._texts():
            *lines, last = (rest + text).split("\n")
            rest = last[: LONGEST_LINE + 1]
            yield [line if len(line) <= LONGEST_LINE else None for line in lines]
        if rest:
            yield [rest if len(rest) <= LONGEST_LINE else None]

    def _texts(self) -> Iterator[str]:
        chunks, start = self._chunks(), b""
        while len(start) < _ARCHIVE_HEAD and (chunk := next(chunks, b"")):
            start += chunk
        if _ARCHIVE.match(start):
            raise InputError(f"{self.name} is an archive, and only plain gzip is read. Unpack it.")
        is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        characters = codecs.getincrementaldecoder("utf-16" if is_wide else "utf-8")("replace")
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


def named_logs(names: Sequence[str]) -> tuple[list[LogFile], list[str]]:
    """Each file once, and the names that were given again."""
    logs: dict[object, LogFile] = {}
    repeated = []
    for log in (LogFile(path) for name in names for path in _paths(name)):
        if logs.setdefault(_identity(log.path), log) is not log:
            repeated.append(log.name)
    return list(logs.values()), repeated


def _paths(name: str) -> Sequence[Path | None]:
    if name == STDIN:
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
    if path is None:
        return None
    status = path.stat()
    # Some of Windows' network drives number no file.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


# JOINED: The lines that one log shares with the logs before it, as a copy or a second download
# JOINED: does.


class Overlaps:
    """A line counts as often as the log that has it most: within one log, each is a request.

    The hashes of the lines wait in a temporary database. Only those of the days that two logs
    share are ever in memory.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE lines (day TEXT, hashes BLOB)")
        self._database.execute("CREATE INDEX days ON lines (day)")
        self._pending: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        self._earlier: dict[str, tuple[array[int], array[int]]] = {}
        """By day: the earlier logs' hashes in order, and how often this log has met each."""

    def is_repeat(self, line: str, day: str) -> bool:
        """Whether an earlier log has this line. If not, it is kept for the later ones."""
        if day not in self._earlier:  # Before this log has saved any line of that day.
            self._earlier[day] = self._load(day)
        key, (hashes, met) = hash(line), self._earlier[day]
        first = bisect_left(hashes, key)
        if first < len(hashes):
            unmet = first + met[first]
            if unmet < len(hashes) and hashes[unmet] == key:
                met[first] += 1
                return True
        self._pending[day].append(key)
        return False

    def save(self) -> None:
        """Move the hashes of the lines read so far out of memory."""
        rows = ((day, hashes.tobytes()) for day, hashes in self._pending.items())
        try:
            self._database.executemany("INSERT INTO lines VALUES (?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"The logs cannot be compared ({error}). Make room in the folder for temporary "
                "files, or give one log at a time."
            ) from None
        self._pending.clear()

    def end_log(self) -> None:
        self.save()
        self._earlier.clear()

    def close(self) -> None:
        self._database.close()

    def _load(self, day: str) -> "tuple[array[int], array[int]]":
        hashes = array("q")
        for (saved,) in self._database.execute("SELECT hashes FROM lines WHERE day = ?", (day,)):
            hashes.frombytes(saved)
        np.frombuffer(hashes, np.int64).sort()
        return hashes, array("I", [0]) * len(hashes)
