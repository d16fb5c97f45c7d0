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
from citepanel.coding.coded import CodedStudy
from citepanel.coding.reliability.rounds import disagreements, rounds_in, unsettled
from citepanel.coding.tables.agreement import round_notes
from citepanel.coding.tables.display import heading
from citepanel.coding.tables.scope import groups
from citepanel.tables.figures import span

Fact = tuple[str, str]
"""A topic, and a statement about it."""

IMPORT_DATES_NOTE = "An imported answer that states no date has the date of its file."
_CONDITIONS = {
    "asked_model": "model asked for",
    "model": "model version",
    "market": "market",
    "language": "language",
}
_STATED_IF_ANY = {
    "Trials asked after their window's time": pl.col("late"),
    "Trials imported from files": pl.col("imported"),
    "Trials that a person searched for in their own browser": pl.col("assisted"),
    "Trials with a signed-in account": pl.col("signed_in"),
    "Trials shown for another language or country than was asked for": pl.col("misplaced"),
    "Trials whose citations may be misread": SEARCHED & pl.col("mismatch").is_not_null(),
}


def method_facts(coded: CodedStudy) -> list[Fact]:
    sample, windows = coded.sample, coded.sample.windows()
    headers = [header for header in coded.study.headers() if header.window in windows]
    versions = ", ".join(dict.fromkeys(header.tool_version for header in headers))
    topics = Counter(deviation.topic for deviation in sample.deviations())
    each = f" ({', '.join(f'{topic} {count:,}' for topic, count in topics.items())})" * bool(topics)
    return [
        *_window_facts(sample, headers),
        *_engine_facts(sample),
        *_trial_facts(sample),
        *_coding_facts(coded),
        ("Deviations", f"Entries in the log: {topics.total():,}{each}."),
        ("Tool", f"Captured with citepanel {versions}, and tabulated with {VERSION}."),
    ]


def _window_facts(sample: Sample, headers: list[Header]) -> Iterator[Fact]:
    """Describes each window and the gaps between them.

    An imported window counts as opened at its last answer, so gaps go by first trials.
    """
    first_days = {}
    for key, part in groups(sample, ["window"]):
        window, days = key["window"], part.days()
        first_days[window] = date.fromisoformat(days[0])
        opened = (header.panel_sha256 for header in headers if header.window == window)
        used = tuple(part.values("panel"))
        hashes = [sha256 for sha256 in dict.fromkeys(opened) if sha256.startswith(used)]
        prompts = part.trials["prompt_id"].n_unique()
        fact = f"{span(*days)}; {prompts:,} prompts; panel sha256 {', '.join(hashes)}."
        yield (
            f"Window {window}",
            f"{fact} {IMPORT_DATES_NOTE}" if part.trials["imported"].any() else fact,
        )
    undated = {name for name, dated in sample.timeline.windows.items() if dated.day is None}
    for (earlier, start), (later, end) in pairwise(first_days.items()):
        between = f"from the first trial of {earlier} to that of {later}"
        is_known = start <= end and not undated & {earlier, later}
        yield "Gap", f"Calendar days {between}: {(end - start).days if is_known else 'not known'}."


def _engine_facts(sample: Sample) -> Iterator[Fact]:
    for key, part in groups(sample, ["engine", "profile", "window"]):
        draws = part.trials.group_by("prompt_id").len()["len"].sort()
        stated = {
            "prompts": f"{len(draws):,}",
            "draws of each": span(draws[0], draws[-1]),
            **{
                name: ", ".join(filter(None, part.values(column)))
                for column, name in _CONDITIONS.items()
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


def _trial_facts(sample: Sample) -> Iterator[Fact]:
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
    flags = trials.select(**{text: holds.sum() for text, holds in _STATED_IF_ANY.items()}).row(
        0, named=True
    )
    flags["Trials not asked"] = sum(
        len(own) for group, own in sample.not_asked.items() if group in begun
    )
    yield from (("Trials", f"{text}: {count:,}.") for text, count in flags.items() if count)
    unknown, sites = links["site"].null_count(), links["site"].drop_nulls().n_unique()
    only_site = links["url"].null_count() - unknown
    known = f"Only the site is known for {only_site:,}, and not even that for {unknown:,}."
    yield "Citations", f"{links.height:,} (trial, URL) pairs from {sites:,} sites. {known}"


def _coding_facts(coded: CodedStudy) -> Iterator[Fact]:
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
    for round_ in rounds:
        notes, found = round_notes(round_), len(disagreements(round_))
        if round_.reading:
            notes.append(
                f"Disagreements resolved: {found - len(unsettled(round_)):,} of {found:,}."
            )
        yield "Reliability", " ".join(notes)
    if not rounds:
        yield "Reliability", "No sample has been read by a second person."
