"""Kills `citepanel run` at seeded random moments, runs it again, and checks what is left.

Run as `python -m benchmarks.kills [KILLS] [SEED]`.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.replay_runs import start_window
from capture.replay.scenes import AnswerParagraph, AnswerSource, Search, StreamedAnswer, redirect
from capture.replay.server import ReplayServer
from capture.study.check.findings import FindingKind
from capture.study.check.study import check_study
from capture.study.folder import Study
from citepanel import Row, read_rows

PROMPTS = ["one", "two", "three"]
TRIALS = 2 * len(PROMPTS)
_LONGEST_DELAY = 6


@dataclass
class KillResult:
    kills: Counter[str] = field(default_factory=Counter)
    windows: int = 0
    rows: int = 0
    lost_loads: int = 0
    rows_lost: int = 0
    faults: list[str] = field(default_factory=list)


class CountingServer:
    """A replay server that counts its loads.

    Each load gets an answer and a redirect of its own, so that none can pass for another.
    """

    def __init__(self) -> None:
        self.server = ReplayServer(self._answer)
        self.window = ""
        self.loads: Counter[tuple[str, str, str]] = Counter()

    def _answer(self, search: Search) -> StreamedAnswer:
        self.loads[self.window, search.query, search.engine] += 1
        number = self.loads.total()
        link = f"/goto?url=T{number}"
        self.server.pages[link] = redirect(f"https://site.example/{number}")
        return StreamedAnswer(
            (
                AnswerParagraph(
                    f"This is load {number} of {search.query}.", (AnswerSource(link, "A page"),)
                ),
            )
        )


def survive(folder: Path, kills: int, seed: int) -> KillResult:
    """Runs windows until the run has been killed `kills` times, and then checks the study.

    The windows are small, so that kills also meet their opening, their redirects and their end.
    """
    rng, result, replay = random.Random(seed), KillResult(), CountingServer()
    seen: dict[str, Row] = {}
    (folder / "panel.csv").write_text("\n".join(["prompt", *PROMPTS]), "utf-8")
    with replay.server:
        while result.kills.total() < kills:
            result.windows += 1
            replay.window, status = f"W{result.windows}", None
            while status is None:
                process = start_window(folder, replay.window, replay.server.url)
                if result.kills.total() < kills and _wait_for_moment(process, folder, rng):
                    result.kills[_kill(process, rng)] += 1
                    seen |= {row.attempt_id: row for row in _rows(folder)}
                else:
                    status = process.wait()
            if status:
                result.faults.append(f"{replay.window} ended with status {status}")
    _examine(folder, replay, seen, result)
    return result


def _wait_for_moment(process: subprocess.Popen[bytes], folder: Path, rng: random.Random) -> bool:
    """Waits for a moment to kill the run, and says whether it is still running.

    Half the moments are chosen by the clock. Writes take so little time that the rest aim at them.
    """
    if rng.random() < 0.5:
        with suppress(subprocess.TimeoutExpired):
            process.wait(rng.uniform(0, _LONGEST_DELAY))
    else:
        for _ in range(rng.randint(1, 10)):
            before = _file_stamps(folder)
            while _file_stamps(folder) == before and process.poll() is None:
                time.sleep(0.0005)
    return process.poll() is None


def _file_stamps(folder: Path) -> list[int]:
    """Returns sizes and times that change whenever the study's newest files do."""
    with suppress(FileNotFoundError):
        windows = sorted(folder.glob("ledgers/*"), key=lambda path: int(path.name[1:]))
        files = [*(windows[-1].iterdir() if windows else ()), *folder.glob("resolutions/*")]
        folders = [*folder.glob("evidence/*"), *folder.glob("panels"), *folder.glob("deviations")]
        return [path.stat().st_size for path in files] + [p.stat().st_mtime_ns for p in folders]
    return []


def _kill(process: subprocess.Popen[bytes], rng: random.Random) -> str:
    """Kills the process, its group or its whole tree, and returns which it was."""
    target = rng.choice(["process", "group", "tree"] if os.name == "posix" else ["process", "tree"])
    with suppress(psutil.Error, ProcessLookupError):
        if target == "tree":
            (root := psutil.Process(process.pid)).suspend()
            for member in [*root.children(recursive=True), root]:
                with suppress(psutil.Error):
                    member.kill()
        elif target == "group":
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    return target


def _rows(folder: Path) -> list[Row]:
    return read_rows(folder, all_attempts=True) if Study(folder).exists() else []


def _examine(
    folder: Path, replay: CountingServer, seen: dict[str, Row], result: KillResult
) -> None:
    """Adds to `result` every row that is lost, repeated or wrong."""
    rows = {row.attempt_id: row for row in _rows(folder)}
    result.rows, result.lost_loads = len(rows), sum(row.lost_loads for row in rows.values())
    result.rows_lost = sum(
        key not in rows or (row.rule is not None and rows[key].text != row.text)
        for key, row in seen.items()
    )
    if not len(rows) == len({row.key for row in rows.values()}) == result.windows * TRIALS:
        result.faults.append(f"{len(rows)} rows for {result.windows * TRIALS} trials")
    for row in rows.values():
        number = row.text.split()[3] if row.outcome == "rendered" else None
        if [citation.url for citation in row.citations] != [f"https://site.example/{number}"]:
            result.faults.append(f"{row.key} is {row.outcome} ({row.reason}), or is not resolved")
        if replay.loads[row.window, row.prompt, row.engine] > 1 + row.lost_loads:
            result.faults.append(f"{row.key} was loaded more often than its row says")
    findings = check_study(Study(folder))
    result.faults += [
        finding.message for finding in findings if finding.kind is not FindingKind.NOTE
    ]


def main() -> int:
    kills, seed = (int(word) for word in [*sys.argv[1:], *["100", "1"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        result = survive(Path(folder), kills, seed)
    print(f"{result.kills.total()} kills: {dict(result.kills)}")
    print(f"{result.windows * TRIALS} trials in {result.windows} windows; {result.rows} rows")
    print(f"{result.rows_lost} rows lost; {result.lost_loads} loads lost, and shown as such")
    print("\n".join(result.faults) or "Every trial is recorded once, and the check is clean.")
    return int(bool(result.faults or result.rows_lost))


if __name__ == "__main__":
    sys.exit(main())
