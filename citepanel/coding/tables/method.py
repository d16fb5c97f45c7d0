"""The facts for a paper's method, from the ledgers. None names a site, a server or a person."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

import polars as pl

from capture.study.records import Header
from capture.version import VERSION
from citepanel.analysis.conditions import COUNTING, other_servers, rules_behind
from citepanel.analysis.sample import SEARCHED, Sample
from citepanel.coding.codebook import FIELDS
from citepanel.coding.coded import Coded
from citepanel.coding.reliability.rounds import disagreements, rounds_in, unsettled
from citepanel.coding.tables.agreement import round_notes
from citepanel.coding.tables.scope import groups
from citepanel.coding.tables.table import heading
from citepanel.tables.figures import span

Fact = tuple[str, str]
"""What it is about, and a statement."""

OF_IMPORTS = "An imported answer that states no date has the date of its file."
_CONDITIONS = {
    "asked_model": "model asked for",
    "model": "model version",
    "market": "market",
    "language": "language",
}
_IF_ANY = {
    "Trials asked after their window's time": pl.col("late"),
    "Trials imported from files": pl.col("imported"),
    "Trials that a person searched for in their own browser": pl.col("assisted"),
    "Trials with a signed-in account": pl.col("signed_in"),
    "Trials shown for another language or country than was asked for": pl.col("misplaced"),
    "Trials whose citations may be misread": SEARCHED & pl.col("mismatch").is_not_null(),
}


def method_facts(coded: Coded) -> list[Fact]:
    sample, windows = coded.sample, coded.sample.windows()
    headers = [one for one in coded.study.headers() if one.window in windows]
    versions = ", ".join(dict.fromkeys(one.tool_version for one in headers))
    topics = Counter(one.topic for one in sample.deviations())
    each = f" ({', '.join(f'{topic} {count:,}' for topic, count in topics.items())})" * bool(topics)
    return [
        *_of_windows(sample, headers),
        *_of_engines(sample),
        *_of_trials(sample),
        *_of_coding(coded),
        ("Deviations", f"Entries in the log: {topics.total():,}{each}."),
        ("Tool", f"Captured with citepanel {versions}, and tabulated with {VERSION}."),
    ]


def _of_windows(sample: Sample, headers: list[Header]) -> Iterator[Fact]:
    """An imported window counts as opened at its last answer, so gaps go by first trials."""
    first_days = {}
    for key, part in groups(sample, ["window"]):
        window, days = key["window"], part.days()
        first_days[window] = date.fromisoformat(days[0])
        own = (one.panel_sha256 for one in headers if one.window == window)
        hashes = [one for one in dict.fromkeys(own) if one.startswith(tuple(part.values("panel")))]
        prompts = part.trials["prompt_id"].n_unique()
        fact = f"{span(*days)}; {prompts:,} prompts; panel sha256 {', '.join(hashes)}."
        yield f"Window {window}", f"{fact} {OF_IMPORTS}" if part.trials["imported"].any() else fact
    undated = {name for name, own in sample.timeline.windows.items() if own.day is None}
    for (earlier, start), (later, end) in pairwise(first_days.items()):
        between = f"from the first trial of {earlier} to that of {later}"
        is_known = start <= end and not undated & {earlier, later}
        yield "Gap", f"Calendar days {between}: {(end - start).days if is_known else 'not known'}."


def _of_engines(sample: Sample) -> Iterator[Fact]:
    for key, part in groups(sample, ["engine", "profile", "window"]):
        draws = part.trials.group_by("prompt_id").len()["len"].sort()
        stated = {
            "prompts": f"{len(draws):,}",
            "draws of each": span(draws[0], draws[-1]),
            **{
                name: ", ".join(filter(None, part.values(one))) for one, name in _CONDITIONS.items()
            },
            "read by": ", ".join(stamp.with_revision for _, _, stamp in rules_behind(part)),
        }
        text = "; ".join(f"{name}: {value}" for name, value in stated.items() if value)
        yield (
            f"{key['engine']} ({key['profile']}), {key['window']}",
            f"{text.capitalize()[0]}{text[1:]}.",
        )
    if other_servers(sample):
        yield "Source", "Some or all answers came from another server than the engine's own."


def _of_trials(sample: Sample) -> Iterator[Fact]:
    trials, links = sample.trials, sample.citations
    counts = trials.select(**COUNTING).row(0, named=True)
    yield (
        "Trials",
        (
            f"{trials.height:,} in all: {counts['completed']:,} completed, {counts['no_answer']:,} "
            f"with no answer and {counts['errors']:,} failed. Failed trials are in no denominator."
        ),
    )
    failures = trials["other_failures"]
    retried = f"Trials that were tried again after a failure: {(failures > 0).sum():,}."
    spare = f"Failed attempts that count for no trial: {failures.sum():,}."
    yield "Retries", f"{retried} {spare} A result is never asked for again."
    begun = set(trials.select("window", "engine", "profile").rows())
    flags = trials.select(**{text: one.sum() for text, one in _IF_ANY.items()}).row(0, named=True)
    flags["Trials not asked"] = sum(n for group, n in sample.not_asked.items() if group in begun)
    yield from (("Trials", f"{text}: {count:,}.") for text, count in flags.items() if count)
    unknown, sites = links["site"].null_count(), links["site"].drop_nulls().n_unique()
    only_site = links["url"].null_count() - unknown
    known = f"Only the site is known for {only_site:,}, and not even that for {unknown:,}."
    yield "Citations", f"{links.height:,} (trial, URL) pairs from {sites:,} sites. {known}"


def _of_coding(coded: Coded) -> Iterator[Fact]:
    codebook, rows = coded.codebook, coded.rows.drop_nulls("site")
    yield (
        "Codebook",
        f"Home country {codebook.home.country}; sha256 of its values {codebook.sha256}.",
    )
    for field in FIELDS:
        has_code = pl.col(field).is_in(list(codebook.meanings[field]))
        drafts, with_code = rows[f"{field}_is_draft"].sum(), rows.filter(has_code).height
        text = (
            f"Of {rows.height:,} citations with a known site, a person decided "
            f"{with_code - drafts:,}, {drafts:,} are a machine's drafts and "
            f"{rows.height - with_code:,} have no code."
        )
        if overruled := rows[f"{field}_overruled"].sum():
            text += f" In {overruled:,}, the site's code counts, though the page's draft differs."
        yield f"Coding of {heading(field)}", text
    rounds = rounds_in(coded.log)
    for standing in rounds:
        notes, found = round_notes(standing), len(disagreements(standing))
        if standing.reading:
            notes.append(
                f"Disagreements resolved: {found - len(unsettled(standing)):,} of {found:,}."
            )
        yield "Reliability", " ".join(notes)
    if not rounds:
        yield "Reliability", "No sample has been read by a second person."
