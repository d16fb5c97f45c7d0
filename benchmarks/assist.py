"""Records the seeded loads of `streams` through the extension, with real key presses.

The extension sees less of a request than Playwright does, so it may fail a whole load. It must
never make a result of a failed load, nor a wrong result of a whole one. Run this under `xvfb-run`.
"""

import argparse
import shutil
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.loads import KINDS, NEED_A_PAUSE, Load, LoadKinds, serving
from benchmarks.streams import seeded_answer, stream_load
from citepanel import Row, read_rows
from extractors.outcomes import Status
from tests.capture.browser.assist.person import Person, make_study, running


def rows_of_run(folder: Path, loads: dict[str, Load], pause: float) -> list[Row]:
    """Records every load, and returns the rows.

    Each wall stops the run, so the next run's panel has only the prompts that are left.
    """
    program, rows = shutil.which("citepanel", path=sysconfig.get_path("scripts")), []
    person = Person(folder / "browser", {})
    with serving(loads) as server:
        while remaining := list(loads)[len(rows) :]:
            study = folder / f"study {len(rows)}"
            make_study(study, remaining, f'gl = "my"\npause = {pause}\ntimeout = 25')
            with (study / "study.toml").open("a") as settings:
                settings.write("wall_minutes = 0\n")
            with running(
                [program, "run", "W1", "--assist", "--base-url", server.url], study
            ) as run:
                person.pair(run)
                for count in range(1, len(remaining) + 1):
                    person.press()
                    run.rows(count)
                    if ": walled" in run.said:
                        break
                run.end()
            rows += read_rows(study)
            person.quit()
    return rows


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=60)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.streams)
    unpaced = {f"stream {seed}": stream_load(seeded_answer(seed)) for seed in seeds}
    paced: dict[str, Load] = {}
    for kind, make in KINDS.items():
        for seed, fails in ((0, False), (0, True), (1, True), (2, True)):
            name = f"{kind} {seed} {'failed' if fails else 'whole'}"
            (paced if kind in NEED_A_PAUSE else unpaced)[name] = make(
                LoadKinds(name, seed, fails=fails)
            )
    tally = Counter()
    for loads, pause in ((unpaced, 0), (paced, 10)):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for row in rows_of_run(Path(scratch), loads, pause):
                verdict = "failed" if row.status is Status.ERROR else "wrong"
                verdict = "right" if loads[row.prompt].matches(row) else verdict
                tally[verdict] += 1
                if verdict != "right":
                    print(f"{row.prompt}: {verdict}, {row.outcome} ({row.reason})", flush=True)
    print(f"{tally['right']} right, {tally['failed']} failed though whole, {tally['wrong']} wrong")
    return not tally["wrong"]


if __name__ == "__main__":
    sys.exit(not main())
