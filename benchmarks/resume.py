"""How soon a window of 5,000 rows goes on, against the released commit.

Run as `python -m benchmarks.resume`.
"""

import json
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.costs import RELEASED, TODAY, install_released
from benchmarks.replay_runs import long_answer, start_run, start_window
from capture.replay.scenes import AnswerParagraph, AnswerSource, StreamedAnswer
from capture.replay.server import ReplayServer
from capture.study.seals import sealed, write_receipt

ROWS = 5_000
TARGET = 1.5
_ROUNDS = 5
SHORT = StreamedAnswer(
    (AnswerParagraph("A short answer.", (AnswerSource("https://a.example/", "A page"),)),)
)


def make_window(folder: Path, program: Path) -> Path:
    """The records of one real capture, repeated for all but the last trials of a large window."""
    prompts = [f"what is the best choice number {n} for a small firm" for n in range(ROWS // 2 + 9)]
    with ReplayServer(lambda _: long_answer()) as server:
        process = start_run(folder, prompts, server.url, program=program)
        while len(server.searches) < 2:
            time.sleep(0.1)
        process.terminate()
        process.wait()
    (ledger,) = folder.glob("ledgers/W1/*.jsonl")
    header, *records = map(json.loads, ledger.read_bytes().splitlines()[:4])
    ids = header["opens"][0]["prompt_ids"]
    with ledger.open("wb") as file:
        seal = b""
        for number in range(-1, ROWS):
            trial = {"prompt_id": ids[number // 2], "prompt": prompts[number // 2]}
            trial |= {"engine": ("aio", "ai-mode")[number % 2], "attempt_id": f"{number:016x}"}
            for record in records if number >= 0 else [header]:
                fields = {name: trial.get(name, value) for name, value in record.items()}
                del fields["seal"]
                line, seal = sealed(json.dumps(fields).encode(), seal)
                file.write(line)
    write_receipt(ledger, 1 + 3 * ROWS)
    return ledger


def seconds_to_first_load(program: Path, original: Path) -> float:
    """Resume a copy of the window. Python's own start and the browser's are counted."""
    asked = threading.Event()
    folder = original.with_name("copy")
    shutil.copytree(original, folder, ignore=shutil.ignore_patterns("home"))
    with ReplayServer(lambda _: asked.set() or SHORT) as server:
        began = time.perf_counter()
        process = start_window(folder, "W1", server.url, program=program)
        if not asked.wait(120):
            sys.exit((folder / "run.log").read_text("utf-8"))
        seconds = time.perf_counter() - began
        process.terminate()
        process.wait()
    shutil.rmtree(folder)
    if int(server.searches[0].query.split()[6]) < ROWS // 2:
        sys.exit("The run asked a trial that had a row.")
    return seconds


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        programs = (TODAY, install_released(Path(temporary)))
        ledger = make_window(folder := Path(temporary, "study"), programs[1])
        size = ledger.stat().st_size // 10**6
        rounds = [
            [seconds_to_first_load(program, folder) for program in programs] for _ in range(_ROUNDS)
        ]
    new, old = map(statistics.median, zip(*rounds, strict=True))
    print(f"{ROWS:,} rows ({size} MB): {new:.2f} s against {old:.2f} s at {RELEASED}")
    print(f"Resuming takes {new / old:.2f} times as long (target {TARGET})")
    return int(new / old > TARGET)


if __name__ == "__main__":
    sys.exit(main())
