"""The analyses, `report` and `rows` on 48,000 trials of 12 citations, against the released commit.

Run as `python -m benchmarks.large_study`. It needs 3 GB of room and of memory.
"""

import hashlib
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.costs import RELEASED, TODAY, Cost, cost_of, install_released, typical
from tests.written_studies import BRANDS, RULES, simulated, write_study

TRIALS = 48_000
MAX_GROWTH = 4
"""Four times the trials may take at most four times as long."""
_WINDOWS, _DRAWS, _CITATIONS, _RESULTS, _SITES = 12, 2, 12, 9, 5_000
_ROUNDS = 2


@dataclass(frozen=True)
class Target:
    command: str
    file: str
    max_ratio: float = float("inf")
    """Today's time over the released commit's."""
    max_bytes: float = float("inf")


TARGETS = (
    Target("audit", "audit.json", max_ratio=2),
    Target("report", "report.html", max_ratio=2),
    Target("rows", "rows.jsonl", max_bytes=500 * 10**6),
    Target("rows", "rows.xlsx", max_bytes=500 * 10**6),
)
LATER_TARGETS = (
    *(Target(f"analyse {name}", f"{name}.json") for name in ("changes", "pages", "ranks")),
    Target("rows --by brand", "brands.csv", max_bytes=500 * 10**6),
)
"""The commands that the released commit lacks, which are timed against today's `audit`."""


def make_study(folder: Path, trials: int) -> Path:
    """Twelve windows on both engines, with answers of about 1,000 characters."""
    prompts = trials // (len(RULES) * _WINDOWS * _DRAWS)
    answers = simulated(prompts, _WINDOWS, _DRAWS, _CITATIONS, _SITES, filler=20, results=_RESULTS)
    return write_study(folder, answers, BRANDS)


def make_studies(folder: Path, *sizes: int) -> list[Path]:
    """They are made in other processes, since a command's peak memory starts from its parent's."""
    with ProcessPoolExecutor() as pool:
        return list(pool.map(make_study, [folder / str(size) for size in sizes], sizes))


def measure(program: Path, target: Target, study: Path) -> tuple[Cost, str]:
    """The cost of a command, and the hash of the file that it writes."""
    output = study.parent / target.file
    cost = cost_of(program, [*target.command.split(), "--out", str(output)], study)
    with output.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    output.unlink()
    return cost, digest


def meets(target: Target, released: Path, study: Path, quarter: Path) -> bool:
    old_costs, costs, digests = [], [], set()
    for _ in range(_ROUNDS):
        old_costs.append(measure(released, target, study)[0])
        cost, digest = measure(TODAY, target, study)
        costs.append(cost)
        digests.add(digest)
    old, new = typical(old_costs), typical(costs)
    ratio = new.seconds / old.seconds
    growth = new.seconds / measure(TODAY, target, quarter)[0].seconds
    print(
        f"{target.file}: {new}, against {old} at {RELEASED} = {ratio:.2f} times as long; "
        f"{growth:.2f} times as long as a quarter of the study; "
        f"{'the same' if len(digests) == 1 else 'different'} bytes in {_ROUNDS} runs",
        flush=True,
    )
    within_limits = ratio <= target.max_ratio and new.peak_bytes < target.max_bytes
    return within_limits and growth <= MAX_GROWTH and len(digests) == 1


def meets_later(target: Target, study: Path, audit: Cost) -> bool:
    cost, _ = measure(TODAY, target, study)
    print(f"{target.command}: {cost} = {cost.seconds / audit.seconds:.2f} times audit", flush=True)
    return cost.peak_bytes < target.max_bytes


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        released = install_released(Path(temporary))
        study, quarter = make_studies(Path(temporary), TRIALS, TRIALS // 4)
        met = [meets(target, released, study, quarter) for target in TARGETS]
        audit, _ = measure(TODAY, TARGETS[0], study)
        met += [meets_later(target, study, audit) for target in LATER_TARGETS]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
