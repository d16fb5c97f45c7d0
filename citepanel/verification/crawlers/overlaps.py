"""The lines that one log shares with the logs before it, as a copy or a second download does."""

import sqlite3
from array import array
from bisect import bisect_left
from collections import defaultdict

import numpy as np

from capture.errors import InputError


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
