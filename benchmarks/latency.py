"""Times the gap from the end of an answer's stream to its row on disk, against a wait of 6 s."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.replay_runs import REAL_PAGE, heavy_answer, start_run
from capture.replay.server import ReplayServer
from citepanel import read_rows

FIXED_WAIT = 6.0
TARGET = 1 / 5


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, default=REAL_PAGE)
    parser.add_argument("--prompts", type=int, default=15)
    options = parser.parse_args()
    answer = heavy_answer(options.page)
    delays = []
    with ReplayServer(lambda _: answer) as server, tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch)
        run = start_run(study, [f"prompt {n}" for n in range(options.prompts)], server.url)
        while run.poll() is None:
            ledgers = (path.read_bytes() for path in study.glob("ledgers/*/*.jsonl"))
            if sum(ledger.count(b'"kind": "reading"') for ledger in ledgers) > len(delays):
                delays.append(time.monotonic() - server.last_stream_end)
            time.sleep(0.025)
        whole = sum(
            row.text == answer.text and row.status == "completed" for row in read_rows(study)
        )
    median = statistics.median(delays)
    print(
        f"{whole} of {len(delays)} captures whole, on a page of {len(answer.backdrop):,} characters"
    )
    print(f"median {median:.2f} s, slowest {max(delays):.2f} s")
    print(f"median / fixed wait = {median / FIXED_WAIT:.3f} (target {TARGET})")
    return whole == 2 * options.prompts and median <= TARGET * FIXED_WAIT


if __name__ == "__main__":
    sys.exit(not main())
