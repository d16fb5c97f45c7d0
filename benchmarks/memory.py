"""Compares the memory of Python, Playwright's driver and Chromium after 50 and 500 captures."""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks.replay_runs import REAL_PAGE, heavy_answer, start_run
from capture.replay.server import ReplayServer
from citepanel import read_rows

TARGET = 1.2
SAMPLES = 9


def resident(pid: int) -> Counter[str]:
    """Returns the resident bytes of a run's Python, driver and browser."""
    python = psutil.Process(pid)
    sizes = Counter(python=python.memory_info().rss)
    for child in python.children(recursive=True):
        with suppress(psutil.Error):
            sizes["driver" if child.ppid() == pid else "browser"] += child.memory_info().rss
    return sizes


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, default=REAL_PAGE)
    parser.add_argument("--captures", type=int, default=500)
    options = parser.parse_args()
    answer = replace(heavy_answer(options.page), stalls=())
    samples = []

    def choose_scene(_search):
        # Memory is sampled as each load begins, so that the browser is always at the same stage.
        samples.append(resident(run.pid))
        return answer

    with ReplayServer(choose_scene) as server, tempfile.TemporaryDirectory() as scratch:
        prompts = [f"prompt {n}" for n in range(options.captures + 1)]
        run = start_run(Path(scratch), prompts, server.url, "--engine", "aio")
        run.wait()
        rendered = sum(row.outcome == "rendered" for row in read_rows(scratch))
    print(f"{rendered} of {len(prompts)} captures rendered")
    ratios = []
    for part in ("python", "driver", "browser"):
        early, late = (
            statistics.median(sample[part] for sample in samples[: done + 1][-SAMPLES:]) / 1e6
            for done in (options.captures // 10, options.captures)
        )
        ratios.append(late / early)
        print(f"{part}: {early:.0f} MB, then {late:.0f} MB = {late / early:.2f} (target {TARGET})")
    return rendered == len(prompts) and max(ratios) <= TARGET


if __name__ == "__main__":
    sys.exit(not main())
