"""`analyse sources` on 100,000 trials with a million citations, against `json.loads`.

Run as `python -m benchmarks.sources`, on Linux or macOS. It needs 1 GB of room.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.written_studies import BRANDS, RULES, simulated, write_study

TRIALS = 100_000
TARGET = 3
MAX_BYTES = 2 * 10**9
MAX_GROWTH = 12
"""For ten times the trials."""
_LINKS = 10
_ROUNDS = 3
_FORMS = {"table": (), "csv": ("--csv",), "json": ("--json",)}


@dataclass(frozen=True)
class Shape:
    windows: int
    draws: int
    sites: int

    def prompts(self, trials: int) -> int:
        return trials // (len(RULES) * self.windows * self.draws)


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU)"


MANY_RUNS = Shape(windows=10, draws=5, sites=5_000)
MANY_PROMPTS = Shape(windows=2, draws=2, sites=20_000)


def make_study(folder: Path, trials: int, shape: Shape = MANY_RUNS) -> Path:
    """With `BRANDS`. Answers of one sentence are the hard case: `json.loads` has least to do."""
    said = simulated(shape.prompts(trials), shape.windows, shape.draws, _LINKS, shape.sites)
    return write_study(folder, said, BRANDS)


def cost_of_parsing(study: Path) -> Cost:
    """Without the time taken to read the files."""
    seconds = cpu_seconds = 0.0
    for ledger in study.glob("ledgers/*/*.jsonl"):
        with ledger.open("rb") as file:
            while lines := file.readlines(10**7):
                began, cpu_began = time.perf_counter(), time.process_time()
                for line in lines:
                    json.loads(line)
                seconds += time.perf_counter() - began
                cpu_seconds += time.process_time() - cpu_began
    return Cost(seconds, cpu_seconds)


def cost_of_command(arguments: list[str], study: Path, output: Path) -> Cost:
    """From the start of the installed command, so with Python's own start and its imports."""
    program = shutil.which("citepanel", path=sysconfig.get_path("scripts"))
    with output.open("wb") as data, tempfile.TemporaryFile() as messages:
        began = time.perf_counter()
        process = subprocess.Popen([program, *arguments], cwd=study, stdout=data, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            sys.exit(messages.read().decode())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak)


def typical(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.peak_bytes for cost in costs),
    )


def holds(shape: Shape, full: Path, tenth: Path) -> bool:
    parsing, costs = [], {form: [] for form in _FORMS}
    for _ in range(_ROUNDS):
        parsing.append(cost_of_parsing(full))
        for form, flags in _FORMS.items():
            costs[form].append(cost_of_command(["analyse", "sources", *flags], full, full / form))
    parse = typical(parsing)
    size = sum(path.stat().st_size for path in full.glob("ledgers/*/*.jsonl"))
    with (full / "csv").open("rb") as table:
        lines = sum(1 for _ in table) - 1
    print(
        f"{shape.prompts(TRIALS):,} prompts, {len(RULES)} engines, {shape.windows} windows, "
        f"{shape.draws} draws: {size // 10**6:,} MB, {lines:,} lines of prompt and site"
    )
    print(f"  json.loads: {parse}")
    verdicts = []
    for form, flags in _FORMS.items():
        cost = typical(costs[form])
        small = cost_of_command(["analyse", "sources", *flags], tenth, tenth / form)
        ratio, growth = cost.seconds / parse.seconds, cost.seconds / small.seconds
        print(
            f"  {form}: {cost} = {ratio:.2f} times json.loads, {cost.peak_bytes // 10**6:,} MB, "
            f"{growth:.1f} times the {small} of a tenth",
            flush=True,
        )
        verdicts += [ratio <= TARGET, cost.peak_bytes < MAX_BYTES, growth <= MAX_GROWTH]
    return all(verdicts)


def main() -> int:
    shapes = (MANY_RUNS, MANY_PROMPTS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        # In other processes: a command's peak memory starts from that of its parent.
        with ProcessPoolExecutor(len(shapes)) as pool:
            made = {
                (shape, trials): pool.submit(
                    make_study, Path(temporary, f"{at}-{trials}"), trials, shape
                )
                for trials in (TRIALS, TRIALS // 10)
                for at, shape in enumerate(shapes)
            }
        verdicts = [
            holds(shape, made[shape, TRIALS].result(), made[shape, TRIALS // 10].result())
            for shape in shapes
        ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
