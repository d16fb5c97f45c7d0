"""Times the report of 48,000 trials in a browser, against the report of 480.

Run as `python -m benchmarks.report`. It needs 2 GB of disk space.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.costs import TODAY, cost_of
from benchmarks.large_study import TRIALS, make_studies
from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.machine import browsers_for
from capture.profile import Profile

SIZES = (TRIALS // 100, TRIALS)
TARGET = 10
"""A hundred times the trials may take this many times as long to open and reach an answer."""


def seconds_in_browser(browser: Browser, path: Path) -> tuple[float, float, float]:
    """Times loading a report, listing a headline's trials, and showing the last of them."""
    tab = browser.new_page()
    times = [time.perf_counter()]
    tab.goto(path.as_uri())
    times.append(time.perf_counter())
    tab.locator(".tiles a").first.click()
    tab.wait_for_selector("dialog[open] .trial")
    times.append(time.perf_counter())
    tab.locator("dialog .trial summary").last.click()
    tab.wait_for_selector("dialog .answer")
    times.append(time.perf_counter())
    tab.close()
    return times[1] - times[0], times[2] - times[1], times[3] - times[2]


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        studies = make_studies(Path(temporary), *SIZES)
        costs = [cost_of(TODAY, ["report"], study) for study in studies]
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
                    f"{trials:,} trials: written in {cost}; "
                    f"{path.stat().st_size / 10**6:.1f} MB; opens in {load:.2f} s, lists a "
                    f"figure's trials in {listing:.2f} s, shows an answer in {answer:.2f} s"
                )
    print(f"In the browser, the large report takes {waits[1] / waits[0]:.1f} times as long")
    return int(waits[1] > TARGET * waits[0])


if __name__ == "__main__":
    sys.exit(main())
