"""How many of the businesses that real answers name are suggested by `analyse names`.

    python -m benchmarks.suggestions [--show]

It needs the real pages in `../shared`. The model-labelled names are in `suggestions.toml`.
"""

import argparse
import csv
import json
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from citepanel.analysis.names.result import names
from citepanel.analysis.sample import Sample
from citepanel.analysis.selection import Choice, study_sample
from tests.in_process import invoked

SHARED = Path(__file__).parents[2] / "shared"
LABELS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FIRST = 20
LEAST_RECALL, LEAST_PRECISION = 0.8, 0.5


@dataclass(frozen=True)
class Score:
    """Suggestions set against labels. A suggestion is right only if it is a label's whole name."""

    found: list[str]
    missed: list[str]
    right: list[str]
    wrong: list[str]

    @property
    def recall(self) -> float:
        return len(self.found) / (len(self.found) + len(self.missed))

    @property
    def precision(self) -> float:
        return len(self.right) / max(len(self.right) + len(self.wrong), 1)

    def __add__(self, other: "Score") -> "Score":
        return Score(*(mine + getattr(other, name) for name, mine in vars(self).items()))

    def __str__(self) -> str:
        labels, suggested = len(self.found + self.missed), len(self.right + self.wrong)
        return (
            f"{len(self.found)} of {labels} names found ({self.recall:.0%}), "
            f"{len(self.right)} of {suggested} suggestions right ({self.precision:.0%})"
        )


def score(suggested: list[str], labels: list[str]) -> Score:
    spellings = {label: set(label.casefold().split(" / ")) for label in labels}
    known, given = set().union(*spellings.values()), set(map(str.casefold, suggested))
    return Score(
        [label for label, own in spellings.items() if own & given],
        [label for label, own in spellings.items() if not own & given],
        [name for name in suggested if name.casefold() in known],
        [name for name in suggested if name.casefold() not in known],
    )


def suggested(sample: Sample) -> list[str]:
    return names(sample, []).by_name["suggestions"].frame["name"].to_list()


def real_pages(shared: Path) -> dict[Path, str | None]:
    """Returns each saved page that has an answer, with its query if that is known."""
    return {
        shared / folder / label["file"]: label.get("query")
        for folder in ("pages", "more-pages")
        for label in map(json.loads, (shared / folder / "labels.jsonl").read_bytes().splitlines())
        if {"rendered", "zero-link"} & {*label["outcomes"]}
        if not label["file"].startswith("model-")
    }


def imported(files: dict[Path, str | None], study: Path) -> Sample:
    """Imports each file under a prompt whose id is the file's name."""
    ids = {file: Path(file.name.removesuffix(".gz")).stem for file in files}
    study.mkdir()
    with (study / "panel.csv").open("w", encoding="utf-8", newline="") as panel:
        lines = [(ids[file], query or ids[file]) for file, query in files.items()]
        csv.writer(panel).writerows([("id", "prompt"), *lines])
    for file, prompt_id in ids.items():
        invoked("study", "import", "W1", file, "--prompt", prompt_id, "--study", study)
    return study_sample(study, Choice())


def by_answer(sample: Sample, labels: dict[str, list[str]]) -> dict[str, Score]:
    """Scores the first suggestions of each labelled answer, taken as a study of its own."""
    return {
        prompt_id: score(suggested(sample.where(prompt_id=prompt_id))[:FIRST], own)
        for prompt_id, own in labels.items()
    }


def total(scores: dict[str, Score]) -> Score:
    return sum(scores.values(), Score([], [], [], []))


def every_label(labels: dict[str, list[str]]) -> list[str]:
    return list(dict.fromkeys(label for own in labels.values() for label in own))


def report(sample: Sample, labels: dict[str, list[str]], show: bool) -> Score:
    scores, every, pooled = by_answer(sample, labels), every_label(labels), suggested(sample)
    lines = scores | {
        "Each answer as a study, summed": total(scores),
        f"One study, first {FIRST}": score(pooled[:FIRST], every),
        f"One study, first {len(every)}": score(pooled[: len(every)], every),
        "One study, all suggestions": score(pooled, every),
    }
    for title, line in lines.items():
        print(f"{title}: {line}")
        if show and (title in scores or "all" in title.split()):
            print(f"  missed: {line.missed}\n  wrong: {line.wrong}")
    return total(scores)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="Print each miss and wrong name.")
    show = parser.parse_args().show
    if not SHARED.is_dir():
        sys.exit("The real saved pages are not beside this checkout, in ../shared.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        print("Google's pages, on which the method was tuned")
        summed = report(imported(real_pages(SHARED), Path(folder, "a")), LABELS["pages"], show)
        print("\nAnswers of the APIs, which were read after its points were set")
        bodies = dict.fromkeys(sorted((SHARED / "api").glob("*.json")))
        report(imported(bodies, Path(folder, "b")), LABELS["api"], show)
    return int(summed.recall < LEAST_RECALL or summed.precision < LEAST_PRECISION)


if __name__ == "__main__":
    sys.exit(main())
