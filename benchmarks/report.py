"""Times the report of 48,000 trials in a browser, against the released commit's report of them.

Run as `python -m benchmarks.report`. It needs 2 GB of disk space.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.costs import RELEASED, TODAY, cost_of, install_released
from benchmarks.large_study import TRIALS, make_studies
from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.machine import browsers_for
from capture.profile import Profile

TARGET = 2
"""Opening the report, or any view, may take this many times as long as the released one to open."""
_ROUNDS = 5
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def waits(browser: Browser, path: Path, *, has_views: bool) -> dict[str, float]:
    """Times each step, in a new tab, until its result is painted."""
    tab, seconds = browser.new_page(), {}
    start = time.perf_counter()

    def reached(name: str, selector: str) -> None:
        nonlocal start
        tab.wait_for_function("selector => document.querySelector(selector)", arg=selector)
        tab.evaluate(_PAINTED)
        seconds[name], start = time.perf_counter() - start, time.perf_counter()

    def click(selector: str) -> None:
        tab.evaluate("selector => document.querySelector(selector).click()", selector)

    tab.goto(path.as_uri())
    reached("open", "h1")
    if has_views:
        for view in ("competitors", "changes", "pages", "ranking", "appendix", "prompts"):
            click(f"nav [href='#{view}']")
            reached(f"view {view}", f"#{view}.current h2:focus")
        click("#grid tbody a")
        reached("one prompt", "dialog .answer")
        click("dialog .close")
        click(".headline a")
        reached("a figure", "dialog .entry")
        click("dialog .close")
        tab.fill("#grid-search", "words that no answer has")
        reached("first search", "#grid[hidden]")
    tab.close()
    return seconds


def typical_waits(*reports: Path) -> list[dict[str, float]]:
    """Times the earlier report and today's in turn, and gives each one's medians."""
    with sync_playwright() as playwright:
        program = browsers_for(Profile(gl="my"), playwright.chromium.executable_path)[0]
        browser = playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)
        rounds = [
            [waits(browser, path, has_views=bool(at)) for at, path in enumerate(reports)]
            for _ in range(_ROUNDS)
        ]
    return [
        {step: median(times[step] for times in own) for step in own[0]}
        for own in zip(*rounds, strict=True)
    ]


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        (study,) = make_studies(folder, TRIALS)
        reports = {install_released(folder): folder / "old.html", TODAY: folder / "new.html"}
        for program, path in reports.items():
            cost = cost_of(program, ["report", "--out", str(path)], study)
            print(f"{path.name}: written in {cost}; {path.stat().st_size / 10**6:.1f} MB")
        old, new = typical_waits(*reports.values())
    print(f"The report of {RELEASED} opens in {old['open']:.2f} s")
    for step, seconds in new.items():
        print(f"{step}: {seconds:.2f} s = {seconds / old['open']:.2f} times that")
    slowest = max(seconds for step, seconds in new.items() if step.startswith(("open", "view")))
    return int(slowest > TARGET * old["open"])


if __name__ == "__main__":
    sys.exit(main())
