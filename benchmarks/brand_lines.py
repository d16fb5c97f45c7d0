"""`rows --by brand` on 48,000 trials and three brands, against `rows` by trial.

Run as `python -m benchmarks.brand_lines`. It needs 1 GB of room.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.costs import TODAY, cost_of
from benchmarks.large_study import TRIALS, make_studies

MAX_BYTES = 500 * 10**6


def meets(study: Path, ending: str) -> bool:
    out = ["--out", str(study.parent / f"rows.{ending}")]
    by_trial, by_brand = (
        cost_of(TODAY, ["rows", "--by", by, *out], study) for by in ("trial", "brand")
    )
    print(
        f"{ending}: {by_brand}, against {by_trial} by trial = "
        f"{by_brand.seconds / by_trial.seconds:.2f} times as long",
        flush=True,
    )
    return by_brand.peak_bytes < MAX_BYTES


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        (study,) = make_studies(Path(temporary), TRIALS)
        met = [meets(study, ending) for ending in ("csv", "xlsx")]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
