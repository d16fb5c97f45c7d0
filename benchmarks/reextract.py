"""`reextract` of 2,000 captures on two cores against one, and its memory against 200.

Run as `python -m benchmarks.reextract`, on Linux with nothing else running.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.replay_runs import REAL_PAGE
from capture.lane import Capture
from capture.study.records import Ending, Load, now
from capture.window.plan import make_plan
from capture.window.recorder import Recorder
from capture.window.request import Request
from extractors.extraction import extract
from extractors.outcomes import Engine
from extractors.saved_files import unpack

CAPTURES = 2_000
SPEED_TARGET = 1.7
_PROMPTS = 100
_RULE = Path(__file__).parents[1] / "docs/example/my_rule.py"


def make_study(folder: Path, pages: list[bytes], captures: int) -> None:
    folder.mkdir()
    (folder / "panel.txt").write_text("\n".join(f"prompt {n}" for n in range(_PROMPTS)), "utf-8")
    draws = captures // _PROMPTS
    plan = make_plan(Request("W1", folder, folder / "panel.txt", engines=["aio"], draws=draws))
    load = Load(ending=Ending.FINISHED, requested_url=None)
    with closing(Recorder(plan, plan.header())) as recorder:
        for key, page in zip(plan.to_do, cycle(pages)):
            recorder.finish(recorder.start(plan.trial(key), now()), Capture(load, page))


def reextract(study: Path, cores: int) -> tuple[float, int, int]:
    """Seconds, and the peak memory of the command's own process and of its largest worker."""
    copy = shutil.copytree(study, study.with_name("copy"))
    command = [sys.executable, "-m", "citepanel", "reextract", "--rule", _RULE, "--study", copy]
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    began, own, worker = time.perf_counter(), 0, 0
    process = psutil.Popen(
        command,
        env=os.environ | {"CITEPANEL_HOME": str(copy / "home")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    while process.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            own = _peak(process.pid)
            worker = max([worker, *(_peak(child.pid) for child in process.children())])
        time.sleep(0.25)
    seconds = time.perf_counter() - began
    if process.returncode or len(list(copy.glob("ledgers/W1/*.jsonl"))) != 3:
        sys.exit("The command failed, or selected nothing.")
    shutil.rmtree(copy)
    return seconds, own, worker


def _peak(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def main() -> int:
    every = (unpack(path.read_bytes()).data for path in sorted(REAL_PAGE.parent.glob("*.html*")))
    pages = [page for page in every if extract(page)[0] is Engine.AIO]
    if not pages:
        sys.exit(f"The saved pages of {REAL_PAGE.parent} are missing.")
    with tempfile.TemporaryDirectory() as folder:
        make_study(small := Path(folder, "small"), pages, CAPTURES // 10)
        make_study(large := Path(folder, "large"), pages, CAPTURES)
        few, two, one = reextract(small, 2), reextract(large, 2), reextract(large, 1)
    speed = one[0] / two[0]
    print(f"{len(pages)} pages of {sum(map(len, pages)) / len(pages) / 1e6:.1f} MB on average")
    print(f"One core {one[0]:.0f} s, two cores {two[0]:.0f} s = {speed:.2f}")
    for name, place in (("The command", 1), ("A worker", 2)):
        print(f"{name}: {few[place]} MB, then {two[place]} MB = {two[place] / few[place]:.2f}")
    return int(speed < SPEED_TARGET)


if __name__ == "__main__":
    sys.exit(main())
