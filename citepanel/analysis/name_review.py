"""Spellings of the names that a person should look at, each with some of its contexts."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import BrandMatches, Sighting
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.matching.ambiguous_names import ambiguity_of, is_written_as_a_word
from citepanel.analysis.matching.names import mention_context
from citepanel.analysis.sample import GROUP, Sample
from citepanel.tables.figures import TableLine, counted, first_few
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import Trace

_CONTEXTS = 25
_SPELLING = itemgetter("brand", "name", "spelling", "counted", "reason")

REVIEW = TableSpec(
    "review",
    f"Up to {_CONTEXTS} contexts of each other spelling of a name, and of each name that may be "
    "found where no brand is meant.",
    {
        "brand": "The brand's name",
        "name": "The name or alias that was looked for",
        "spelling": "How the answers write the name",
        "counted": "Whether this spelling counts as a mention here",
        "reason": "Why the spelling is listed for review",
        "answers": "Answers with this spelling and reason, over all the chosen windows and engines",
        "context": "The words around the spelling in one answer",
        "prompt_id": "The id of the prompt whose answer gives the context",
        "page": "The saved page of the answer that gives the context",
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
    may_be_split=False,
)

_ReviewKey = tuple[str, bool, str]
"""A spelling, whether it counts, and why it is listed."""


def review_table(sample: Sample, matches: BrandMatches) -> tuple[Table, list[str]]:
    """Makes the table `review`, and a warning for each name that may be miscounted."""
    within = set(sample.trials["trial"])
    by_name = defaultdict(list)
    for sighting in matches.sightings:
        if sighting.trial in within:
            by_name[sighting.mention.name].append(sighting)
    lines: list[TableLine] = []
    warnings: list[str] = []
    answers = {}
    names = [(brand, name) for brand in matches.brands for name in brand.names]
    for brand, name in names:
        ambiguity = _ambiguity(brand, name, by_name[name])
        by_spelling = _by_spelling(name, ambiguity, by_name[name])
        for (spelling, is_counted, reason), seen in by_spelling.items():
            line = {"brand": brand.label, "name": name, "spelling": spelling, "counted": is_counted}
            line |= {"reason": reason, "answers": len(seen)}
            answers[_SPELLING(line)] = list(seen)
            lines += [{**line, **place} for place in _contexts(sample, list(seen.values()))]
        warnings += _warnings(brand, name, ambiguity, by_spelling, matches)

    def trace(line: TableLine) -> Trace:
        return Trace(pl.DataFrame({"trial": answers[_SPELLING(line)]}), "answer")

    return table_with_conditions(sample, REVIEW, lines, {"answers": trace}), warnings


def _ambiguity(brand: Brand, name: str, sightings: list[Sighting]) -> str | None:
    """Says why the name, as typed, may not always mean the brand, if there is a reason."""
    typed = [seen for seen in sightings if not (seen.mention.is_derived or seen.mention.objection)]
    spellings = {seen.spelling for seen in typed}
    as_words = {spelling for spelling in spellings if is_written_as_a_word(name, spelling)}
    as_name = {seen.trial for seen in typed if seen.spelling not in as_words}
    lower = len({seen.trial for seen in typed} - as_name)
    ambiguity = ambiguity_of(name, brand.is_case_sensitive(name))
    return ambiguity or (f"{lower:,} of the answers have it only in lower case" if lower else None)


def _by_spelling(
    name: str, ambiguity: str | None, sightings: list[Sighting]
) -> dict[_ReviewKey, dict[int, Sighting]]:
    """Groups the sightings to review, and keeps the first in each trial."""
    by_spelling: defaultdict[_ReviewKey, dict[int, Sighting]] = defaultdict(dict)
    for sighting in sightings:
        mention = sighting.mention
        other = "it is another spelling of the name" if mention.is_derived else ambiguity
        if reason := mention.objection or other:
            spelling = " ".join(sighting.spelling.replace("*", "").split())
            by_spelling[spelling, not mention.objection, reason].setdefault(
                sighting.trial, sighting
            )
    return by_spelling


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
    ambiguity: str | None,
    by_spelling: dict[_ReviewKey, dict[int, Sighting]],
    matches: BrandMatches,
) -> Iterator[str]:
    if ambiguous := {
        trial for key, seen in by_spelling.items() if key[2] == ambiguity for trial in seen
    }:
        remedy = " Give --case-sensitive NAME to count it only with these capitals."
        yield (
            f"Review the name {name}: {ambiguity}. It is counted in "
            f"{counted(len(ambiguous), 'answer')}." + remedy * (not brand.is_case_sensitive(name))
        )
    # A word in lower case is seldom the brand, so only the others are worth a warning.
    rejected = {key: seen for key, seen in by_spelling.items() if not (key[1] or key[0].islower())}
    if not rejected:
        return
    named = set(matches.lines.filter("mentioned", brand=brand.label)["trial"])
    if missed := {trial for seen in rejected.values() for trial in seen} - named:
        spellings = first_few(list(dict.fromkeys(key[0] for key in rejected)))
        yield (
            f"{spellings} is not counted as {name} where it may mean something else. This leaves "
            f"out {counted(len(missed), 'answer')}. See the table `review`, and add the spelling "
            "as an alias if it is the brand."
        )
