"""The labelled pairs of claim and source, and how verdicts on them are scored.

They are from WiCE (Kamoi, Goyal, Rodriguez and Durrett, EMNLP 2023) and ExpertQA (Malaviya, Lee,
Chen, Sieber, Yatskar and Roth, NAACL 2024), whose annotators labelled them.
"""

import gzip
import json
import sys
import textwrap
from pathlib import Path

import numpy as np
from scipy.stats import beta

PAIRS = Path(__file__).parents[2] / "shared/claims/dev.jsonl.gz"
LABELS = ("supported", "partly", "not")
VERDICTS = ("exact", "minor", "major", "unverifiable")
_RESAMPLES = 2_000
_PASSAGE_CHARACTERS = 800
"""A passage's length, which is about the 130 words that the cascade gives the model."""


def read_pairs(path):
    if not path.is_file():
        sys.exit(f"{path} is missing. Give a file of {{claim, source_text, label, origin}} lines.")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return [json.loads(line) for line in file]


def every_passage(text):
    return textwrap.wrap(text, _PASSAGE_CHARACTERS) or [""]


def confusion(labels, verdicts):
    """Counts the pairs by label and verdict, each given as an index of `LABELS` or `VERDICTS`.

    If `verdicts` has a row for each repeat, the counts are the repeats' mean.
    """
    cells = np.asarray(labels) * len(VERDICTS) + np.atleast_2d(verdicts)
    counts = np.bincount(cells.ravel(), minlength=len(LABELS) * len(VERDICTS))
    return counts.reshape(len(LABELS), -1) / len(cells)


def measures(table):
    """Returns balanced accuracy, macro-F1, and two shares of the verdict `major`.

    The shares are among unsupported and among supported claims. `unverifiable` is never right.
    """
    totals, judged = table.sum(1), table[:, : len(LABELS)]
    balanced = (table[0, 0] / totals[0] + judged[1:, 1:].sum() / totals[1:].sum()) / 2
    f1 = (2 * judged.diagonal() / (totals + judged.sum(0))).mean()
    return np.array([balanced, f1, table[2, 2] / totals[2], table[0, 2] / totals[0]])


def with_intervals(labels, verdicts):
    """Returns each measure with its 95% interval, from resampling the pairs of each label."""
    random, verdicts = np.random.default_rng(0), np.atleast_2d(verdicts)
    groups = [np.flatnonzero(labels == index) for index in range(len(LABELS))]
    draws = (
        np.concatenate([random.choice(group, len(group)) for group in groups])
        for _ in range(_RESAMPLES)
    )
    resampled = [measures(confusion(labels[draw], verdicts[:, draw])) for draw in draws]
    table = confusion(labels, verdicts)
    low, high = np.percentile(resampled, [2.5, 97.5], axis=0)
    # Resampling gives no interval to a share of none, so these two are Clopper and Pearson's.
    for index, label in ((2, 2), (3, 0)):
        hits, total = table[label, 2], table[label].sum()
        low[index] = beta.ppf(0.025, hits, total - hits + 1) if hits else 0
        high[index] = beta.ppf(0.975, hits + 1, total - hits) if hits < total else 1
    return list(zip(measures(table), low, high, strict=True))
