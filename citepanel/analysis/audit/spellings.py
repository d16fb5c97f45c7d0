"""Spellings of the names that a person should look at, each with some of its contexts."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import Marks, Sighting
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.matching.ambiguous_names import ambiguity_of, is_written_as_a_word
from citepanel.analysis.matching.names import mention_context
from citepanel.analysis.sample import GROUP, Sample
from citepanel.tables.figures import TableLine, first_few
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import tracer

_CONTEXTS = 25

REVIEW = TableSpec(
    "review",
    f"Up to {_CONTEXTS} contexts of each other spelling of a name, and of each name that may be "
    "found where no brand is meant.",
    {
        "brand": "The brand",
        "name": "Its name or alias",
        "spelling": "How the answers write it",
        "counted": "Whether these finds count as mentions",
        "reason": "Why it is listed",
        "answers": "The answers in which it was found so, over all the chosen windows and engines",
        "context": "The words around it in one of them",
        "prompt_id": "That answer's prompt",
        "page": "Its saved page",
    },
    (
        View(
            "Names to review",
            {
                "name": "name",
                "spelling": "spelling",
                "counted": "counted",
                "answers": "answers",
                "id": "prompt_id",
                "context": "context",
            },
            capped_by=("name", "spelling", "counted"),
            cap=3,
        ),
    ),
)

_Kind = tuple[str, bool, str]
"""A spelling, whether it counts, and why it is listed."""


def review_table(sample: Sample, marks: Marks) -> tuple[Table, list[str]]:
    """With a warning for each name whose count may be too high or too low."""
    within = set(sample.trials["trial"])
    by_name = defaultdict(list)
    for sighting in marks.sightings:
        if sighting.trial in within:
            by_name[sighting.mention.name].append(sighting)
    lines: list[TableLine] = []
    warnings: list[str] = []
    names = [(brand, name) for brand in marks.brands for name in brand.names]
    for brand, name in names:
        doubt = _doubt(brand, name, by_name[name])
        kinds = _kinds(name, doubt, by_name[name])
        for (spelling, counted, reason), seen in kinds.items():
            line = {"brand": brand.label, "name": name, "spelling": spelling, "counted": counted}
            line |= {"reason": reason, "answers": len(seen)}
            lines += [{**line, **place} for place in _contexts(sample, list(seen.values()))]
        warnings += _warnings(brand, name, doubt, kinds, marks)
    traced = {"prompt_id": tracer(sample.trials, [*GROUP, "prompt_id"])}
    return table_with_conditions(sample, REVIEW, lines, traced), warnings


def _doubt(brand: Brand, name: str, sightings: list[Sighting]) -> str | None:
    """Why the finds of the name as typed may not all be of the brand."""
    typed = [seen for seen in sightings if not (seen.mention.is_derived or seen.mention.objection)]
    spellings = {seen.spelling for seen in typed}
    as_words = {spelling for spelling in spellings if is_written_as_a_word(name, spelling)}
    as_name = {seen.trial for seen in typed if seen.spelling not in as_words}
    lower = len({seen.trial for seen in typed} - as_name)
    doubt = ambiguity_of(name, brand.is_case_sensitive(name))
    return doubt or (f"{lower:,} of the answers have it only in lower case" if lower else None)


def _kinds(
    name: str, doubt: str | None, sightings: list[Sighting]
) -> dict[_Kind, dict[int, Sighting]]:
    """A sighting in each trial, for each line of the review."""
    kinds: defaultdict[_Kind, dict[int, Sighting]] = defaultdict(dict)
    for sighting in sightings:
        mention = sighting.mention
        other = "it is another spelling of the name" if mention.is_derived else doubt
        if reason := mention.objection or other:
            spelling = " ".join(sighting.spelling.replace("*", "").split())
            kinds[spelling, not mention.objection, reason].setdefault(sighting.trial, sighting)
    return kinds


def _contexts(sample: Sample, sightings: list[Sighting]) -> Iterator[TableLine]:
    chosen = sightings[:_CONTEXTS]
    found = sample.trials.filter(pl.col("trial").is_in([seen.trial for seen in chosen]))
    trials = {line["trial"]: line for line in found.to_dicts()}
    for seen in chosen:
        trial = trials[seen.trial]
        place = {key: trial[key] for key in (*GROUP, "prompt_id", "page")}
        yield place | {"context": mention_context(trial["text"], seen.mention, 40)}


def _warnings(
    brand: Brand,
    name: str,
    doubt: str | None,
    kinds: dict[_Kind, dict[int, Sighting]],
    marks: Marks,
) -> Iterator[str]:
    if doubted := {trial for kind, seen in kinds.items() if kind[2] == doubt for trial in seen}:
        remedy = " --case-sensitive NAME counts it only with these capitals."
        yield (
            f"Review the name {name}: {doubt}. Answers in which it is counted: {len(doubted):,}."
            + remedy * (not brand.is_case_sensitive(name))
        )
    # A word in lower case is seldom the brand, so only the others are worth a warning.
    passed = {kind: seen for kind, seen in kinds.items() if not (kind[1] or kind[0].islower())}
    if not passed:
        return
    named = set(marks.lines.filter("mentioned", brand=brand.label)["trial"])
    if missed := {trial for seen in passed.values() for trial in seen} - named:
        spellings = first_few(list(dict.fromkeys(kind[0] for kind in passed)))
        yield (
            f"{spellings} is not counted as {name} where it may mean something else. Answers that "
            f"this leaves out: {len(missed):,}. See the table review, and add the spelling as an "
            "alias if it is the brand."
        )
