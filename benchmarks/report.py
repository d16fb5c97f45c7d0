"""The report of 100,000 trials with a million citations, against that of 1,000.

Run as `python -m benchmarks.report`. It needs 2 GB of room.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.sources import cost_of_command, make_study
from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.machine import browsers_for
from capture.profile import Profile

SIZES = (1_000, 100_000)
TARGET = 10
"""For a hundred times the trials, so many times as long to open and to reach an answer."""


def seconds_in_browser(browser: Browser, path: Path) -> tuple[float, float, float]:
    """To load it, to list a headline's trials, and to show the last answer of that list."""
    tab = browser.new_page()
    marks = [time.perf_counter()]
    tab.goto(path.as_uri())
    marks.append(time.perf_counter())
    tab.locator(".tiles a").first.click()
    tab.wait_for_selector("dialog[open] .trial")
    marks.append(time.perf_counter())
    tab.locator("dialog .trial summary").last.click()
    tab.wait_for_selector("dialog .answer")
    marks.append(time.perf_counter())
    tab.close()
    return marks[1] - marks[0], marks[2] - marks[1], marks[3] - marks[2]


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        # In another process: a command's peak memory starts from that of its parent.
        with ProcessPoolExecutor(1) as pool:
            studies = list(pool.map(make_study, [Path(temporary, str(n)) for n in SIZES], SIZES))
        costs = [cost_of_command(["report"], study, study / "printed") for study in studies]
        waits = []
        with sync_playwright() as playwright:
            program = browsers_for(Profile(gl="my"), playwright.chromium.executable_path)[0]
            browser = playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)
            for trials, study, cost in zip(SIZES, studies, costs, strict=True):
                path = study / "reports" / "report.html"
                rounds = [seconds_in_browser(browser, path) for _ in range(5)]
                load, listing, answer = map(median, zip(*rounds, strict=True))
                waits.append(load + listing + answer)
                print(
                    f"{trials:,} trials: written in {cost}, with {cost.peak_bytes // 10**6:,} MB; "
                    f"{path.stat().st_size / 10**6:.1f} MB; opens in {load:.2f} s, lists a "
                    f"figure's trials in {listing:.2f} s, shows an answer in {answer:.2f} s"
                )
    print(f"In the browser, the large report takes {waits[1] / waits[0]:.1f} times as long")
    return int(waits[1] > TARGET * waits[0])


if __name__ == "__main__":
    sys.exit(main())
