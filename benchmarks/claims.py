"""Measures `verify claims` on 1,000 claims, against running the model on every passage.

    python -m benchmarks.claims [--claims N] [--pairs FILE]

The claims are WiCE's, each citing its whole page as HTML in a folder. They are used again under
new addresses, so that no verdict and no page's text is used twice. The model on every passage
would take an hour, so it is timed on passages drawn at random, and scaled to them all.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from html import escape
from itertools import cycle
from pathlib import Path

from benchmarks import labelled
from capture.cores import usable_cores
from citepanel.verification.claims.splitting import claims_in
from citepanel.verification.model.catalogue import ENGLISH_MODEL
from citepanel.verification.model.files import model_folder
from extractors.citations import Passage
from tests.written_studies import WrittenTrial, write_study

TIMED_PASSAGES = 300
MAX_SECONDS_PER_CLAIM, MAX_MEGABYTES = 0.6, 3_000


def write_claims(folder, rows):
    """Writes a study with an answer for each claim, and a folder of the pages that they cite."""
    (site := folder / "pages/site.example").mkdir(parents=True)
    for n, row in enumerate(rows):
        paragraphs = (f"<p>{escape(line)}</p>" for line in row["source_text"].splitlines())
        (site / f"{n}.html").write_text(f"<meta charset=utf-8>{''.join(paragraphs)}", "utf-8")
    trials = [
        WrittenTrial(f"p{n}", f"site.example/{n}", row["claim"]) for n, row in enumerate(rows)
    ]
    write_study(folder / "study", trials)


def measure_command(folder):
    """Runs `verify claims`, and returns its seconds, peak resident megabytes and verdicts."""
    words = "verify claims --study study --pages pages --offline --out found.json".split()  # noqa: SIM905
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "citepanel", *words], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The command failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    found = json.loads((folder / "found.json").read_bytes())
    return time.perf_counter() - start, peak, found["verdicts"]


def time_every_passage(rows):
    """Returns the model's estimated seconds for every passage, and the number of passages."""
    from citepanel.verification.model.running import EntailmentModel

    pairs = [
        (text, row["claim"]) for row in rows for text in labelled.every_passage(row["source_text"])
    ]
    timed = random.Random(1).sample(pairs, min(TIMED_PASSAGES, len(pairs)))
    entailer, start = EntailmentModel(model_folder(ENGLISH_MODEL, None, print)), time.perf_counter()
    list(entailer.each(timed))
    return (time.perf_counter() - start) * len(pairs) / len(timed), len(pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--claims", type=int, default=1_000)
    parser.add_argument("--pairs", type=Path, default=labelled.PAIRS)
    options = parser.parse_args()
    single_claims = (
        row
        for row in labelled.read_pairs(options.pairs)
        if row["origin"] == "wice"
        and len(claims_in([Passage(text=row["claim"], citations=[])])) == 1
    )
    rows = [row for row, _ in zip(cycle(single_claims), range(options.claims), strict=False)]
    with tempfile.TemporaryDirectory() as scratch:
        write_claims(Path(scratch), rows)
        seconds, peak, verdicts = measure_command(Path(scratch))
    model_seconds, passages = time_every_passage(rows)
    print(f"{len(verdicts):,} claims, by stage: {dict(Counter(row['stage'] for row in verdicts))}")
    print(f"{seconds:.0f} s on {usable_cores()} cores, and {peak:.0f} MB at most")
    ratio = seconds / model_seconds
    print(f"cascade / model on all {passages:,} passages ({model_seconds:.0f} s) = {ratio:.2f}")
    return seconds <= MAX_SECONDS_PER_CLAIM * len(rows) and peak < MAX_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main())
