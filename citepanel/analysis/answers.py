"""A file of answers from elsewhere as a sample."""

from collections import Counter
from pathlib import Path

import polars as pl

from citepanel.analysis.links import distinct_pages
from citepanel.analysis.sample import CITATIONS, HASH_SHOWN, LINE, PLACES, TRIALS, Sample
from citepanel.answer_files import read_answers
from extractors.finding import FIRST_REVISION

_LABELS = ("window", "engine", "profile", "prompt", "panel", "language", "market", "rule")
_FIRST = str(FIRST_REVISION)
_HASH = f"^([0-9a-f]{{{HASH_SHOWN}}})[0-9a-f]{{{64 - HASH_SHOWN}}}$"


def file_sample(path: Path) -> Sample:
    read = read_answers(path)
    draws: Counter[tuple[str | None, ...]] = Counter()
    trials, citations, places = [], [], []
    for trial, answer in enumerate(read.answers):
        labels, line = answer.labels, f"line {answer.line}"
        prompt_id = labels.get("prompt_id") or labels.get("prompt") or line
        draws[key := (prompt_id, *map(labels.get, _LABELS[:3]))] += 1
        trials.append(
            {name: labels.get(name) for name in _LABELS}
            | {"trial": trial, "prompt_id": prompt_id, "unit": prompt_id, "draw": draws[key]}
            | {"rule_revision": labels.get("rule") and labels.get("rule_revision", _FIRST)}
            | {"status": answer.status.value, "text": answer.text, "page": line}
            | {"mismatch": answer.mismatch}
        )
        citations += [
            (trial, link.url or link.raw_url, link.url, link.site, None, 1, position)
            for position, link in enumerate(answer.links, 1)
        ]
        places += [(trial, name, at, site) for at, (name, site) in enumerate(answer.places, 1)]
    short_hash = pl.col("panel").str.replace(_HASH, "$1")
    return Sample(
        pl.DataFrame(trials, TRIALS).with_columns(short_hash),
        distinct_pages(pl.DataFrame(citations, CITATIONS, orient="row")),
        pl.DataFrame(places, PLACES, orient="row"),
        warnings=tuple(read.warnings),
        unit="prompt" if any(line["prompt_id"] != line["page"] for line in trials) else LINE,
    )
