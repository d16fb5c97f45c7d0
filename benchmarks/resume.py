"""How soon a window of 100,000 rows goes on, against `json.loads` over its ledger.

Run as `python -m benchmarks.resume`. It needs 2 GB of room.
"""

import json
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.rig import long_answer, start_run, start_window
from capture.replay.scenes import Answer, Claim, Source
from capture.replay.server import ReplayServer
from capture.study.seals import sealed, write_receipt

ROWS = 100_000
TARGET = 3
_ROUNDS = 3
SHORT = Answer((Claim("A short answer.", (Source("https://a.example/", "A page"),)),))


def make_window(folder: Path, answer: Answer) -> Path:
    """The records of one real capture, repeated for all but the last trials of a large window."""
    prompts = [f"what is the best choice number {n} for a small firm" for n in range(ROWS // 2 + 9)]
    with ReplayServer(lambda _: answer) as server:
        process = start_run(folder, prompts, server.url)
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


def seconds_to_parse(ledger: Path) -> float:
    lines = ledger.read_bytes().splitlines()
    began = time.perf_counter()
    for line in lines:
        json.loads(line)
    return time.perf_counter() - began


def seconds_to_first_load(folder: Path) -> float:
    """From the start of the command, so with Python's own start and the browser's."""
    asked = threading.Event()
    with ReplayServer(lambda _: asked.set() or SHORT) as server:
        began = time.perf_counter()
        process = start_window(folder, "W1", server.url)
        if not asked.wait(300):
            sys.exit((folder / "run.log").read_text("utf-8"))
        seconds = time.perf_counter() - began
        process.terminate()
        process.wait()
    if int(server.searches[0].query.split()[6]) < ROWS // 2:
        sys.exit("The run asked a trial that had a row.")
    return seconds


def main() -> int:
    usual = long_answer()
    ratios = []
    for name, answer in (("one sentence, 1 source", SHORT), ("ten paragraphs, 20 sources", usual)):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            ledger = make_window(folder := Path(temporary), answer)
            rounds = [
                (seconds_to_first_load(folder), seconds_to_parse(ledger)) for _ in range(_ROUNDS)
            ]
            resume, parse = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(resume / parse)
            size = f"{ledger.stat().st_size // 10**6:,} MB"
            print(f"{name} ({size}): {resume:.2f} s against {parse:.2f} s = {ratios[-1]:.2f}")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
