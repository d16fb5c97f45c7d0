"""The time of `analyse names` on a large study, as a ratio to that of `audit`.

    python -m benchmarks.many_names [TRIALS]

Each answer lists six of 2,000 invented businesses, and few of its lines are in any other answer.
"""

import os
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

from benchmarks.costs import TODAY, cost_of
from benchmarks.large_study import TRIALS
from extractors.citations import Passage
from tests.written_studies import BRANDS, RULES, simulated, write_study

MAX_RATIO = 6
_WINDOWS, _DRAWS, _CITATIONS, _SITES = 12, 2, 12, 5_000
_NAMES, _LISTED = 2_000, 6
_SYLLABLES = "bra cor dex fen gal hov jun kip lor mav nuz pel quo ril sov tev vak wix zol".split()  # noqa: SIM905
_WORDS = """
    the and with for simple invoices reports payroll support price small firms teams that need
    clear monthly plans stock tax bank feeds quick setup
""".split()  # noqa: SIM905


def make_study(folder: Path, trials: int) -> Path:
    chance = random.Random(1)
    names = chance.sample(
        ["".join(parts).title() for parts in product(_SYLLABLES, repeat=3)], _NAMES
    )
    weights = [1 / (rank + 3) for rank in range(_NAMES)]

    def words() -> str:
        return " ".join(chance.choices(_WORDS, k=18))

    answers = []
    for trial in simulated(
        trials // (len(RULES) * _WINDOWS * _DRAWS), _WINDOWS, _DRAWS, _CITATIONS, _SITES
    ):
        listed = chance.choices(names, weights, k=_LISTED)
        lines = [f"{trial.text[:-1]} for {words()}. Both {listed[0]} and {listed[1]} {words()}."]
        lines += [f"{name}: It has {words()}." for name in listed]
        cited = [f"https://{link}" for link in trial.cites.split()]
        passages = [
            Passage(text=line, citations=[url]) for line, url in zip(lines, cited, strict=False)
        ]
        answers.append(replace(trial, text="\n- ".join(lines), reading={"passages": passages}))
    return write_study(folder, answers, BRANDS)


def measure(study: Path, *command: str) -> float:
    """Prints a command's cost, and returns its processor time."""
    before = os.times()
    cost = cost_of(TODAY, [*command, "--out", str(study.parent / "result.json")], study)
    after = os.times()
    seconds = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    print(f"{' '.join(command)}: {seconds:.1f} s of processor time, {cost.peak_bytes // 10**6} MB")
    return seconds


def main() -> int:
    trials = int(sys.argv[1]) if sys.argv[1:] else TRIALS
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        # A command's peak memory starts from its parent's, so another process writes the study.
        with ProcessPoolExecutor(1) as pool:
            study = pool.submit(make_study, Path(temporary, "study"), trials).result()
        ratio = measure(study, "analyse", "names") / measure(study, "audit")
    print(f"On {trials:,} trials, `analyse names` takes {ratio:.1f} times as long as `audit`.")
    return int(ratio > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
