"""`analyse sources`: who is cited, for each prompt and over the whole panel."""

import polars as pl

from citepanel.analysis import site_rates
from citepanel.analysis.conditions import result_of, stated
from citepanel.analysis.rates import interval_note, run_rate
from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, Sample
from citepanel.analysis.site_rates import OF_ANSWERS, OF_ENTRIES, OF_SEARCHES, RATE_COLUMNS, UNKNOWN
from citepanel.analysis.site_typing import Typing
from citepanel.results.figures import Line, fraction, rate, some
from citepanel.results.layouts import Filled, Layout, Result, View, rate_columns

_OF_PROMPT = [*SERIES, "prompt_id"]
_SITE = {"site": "The registrable domain", "type": "As `analyse types` gives it"}
_PROMPT = {"prompt_id": "The prompt's id", "prompt": "Its text"}
_OTHERS = {
    "cited_by": "The other engines that cited this site for this prompt",
    "not_cited_by": "Those that answered the prompt and did not",
    "unknown_for": "Those that gave it no answer, or had a link of unknown site",
}
_NOTES = (
    "An entry is a place in an answer's source list; a page may have several, or none if only the "
    "text links to it. A site counts once in a trial. Maps places are not citations.",
    "For one prompt, the interval is over that prompt's own runs.",
)


def _others(line: Line) -> str:
    verdicts = zip(_OTHERS, ("yes", "no", "unknown"), strict=True)
    return ", ".join(f"{engine} {said}" for name, said in verdicts for engine in line[name])


PROMPT_SITES = Layout(
    "prompt_sites",
    "Each site that an engine cited for a prompt, over that prompt's runs.",
    _PROMPT
    | _SITE
    | {
        name: text
        for name, text in RATE_COLUMNS.items()
        if name not in ("entries_low", "entries_high")
    }
    | {"entries_per_run": "`entries` for each answer shown"}
    | _OTHERS
    | {"latest": "The latest trial that cites it, as `citepanel debug` names it"},
    (
        View(
            "By prompt",
            {
                "prompt": "prompt_id",
                "site": "site",
                "type": "type",
                "cited, of searches": OF_SEARCHES,
                "entries a run": "entries_per_run",
                "first at": "first_position",
                "of entries": fraction("entries", "all_entries"),
                "other engines": _others,
                "see": "latest",
            },
            capped_by=tuple(SERIES),
        ),
    ),
)
SITES = Layout(
    "sites",
    "Each site over the whole panel.",
    _SITE | {"prompts": "The prompts for which it was cited"} | RATE_COLUMNS,
    (
        View(
            "Most-cited sites",
            {
                "site": "site",
                "type": "type",
                "of searches made": OF_SEARCHES,
                "of answers shown": OF_ANSWERS,
                "share of entries": OF_ENTRIES,
                "pages": "pages",
                "prompts": "prompts",
            },
            capped_by=tuple(SERIES),
        ),
    ),
)
COUNTS = Layout(
    "counts",
    "Entries, pages, sites and Maps places, counted apart.",
    {
        "completed": "Trials with an answer",
        "entries": "Entries in their source lists, repeats included",
        "citations": "Pages cited, each once in a trial",
        "pages": "Distinct pages, of those with a known address",
        "sites": "Distinct sites",
        "unknown_site": "Citations whose site is not known. They are in no site's line",
        "places": "Maps places listed, each once in a trial",
    },
    (
        View(
            "Counts",
            {
                "answers": "completed",
                "entries": "entries",
                "citations": "citations",
                "distinct pages": "pages",
                "distinct sites": "sites",
                "site unknown": "unknown_site",
                "Maps places": "places",
            },
        ),
    ),
)
PLACES = Layout(
    "places",
    "Each Maps place that an engine listed for a prompt.",
    _PROMPT
    | {
        "place": "Its name",
        "website": "The address behind its Website button",
        "searches": "The prompt's trials that did not fail",
        "listed": "Those that list it",
        **rate_columns("listed", "`listed` of searches made"),
        "position": "Its mean place among an answer's places",
        "page": "The saved page of the latest trial that lists it",
    },
    (
        View(
            "Maps places",
            {
                "prompt": "prompt_id",
                "place": "place",
                "listed, of searches": rate("listed", "searches"),
                "position": "position",
            },
            capped_by=tuple(SERIES),
        ),
    ),
)


def sources(sample: Sample, every_engine: Sample, typing: Typing) -> Result:
    """`every_engine` has the same windows, with the engines that the user did not ask for."""
    by_prompt = _prompt_sites(sample, every_engine, typing)
    tables = [by_prompt, site_table(sample, typing), _counts(sample), _places(sample)]
    notes = [*pooling_notes(sample), interval_note(sample.unit), *_NOTES]
    return result_of(sample, tables, notes=notes, warnings=typing.warnings)


def pooling_notes(sample: Sample) -> list[str]:
    windows = sample.values("window")
    pooled = f"The windows {some(windows)} are pooled. --window chooses among them."
    return [pooled] if len(windows) > 1 else []


def site_table(sample: Sample, typing: Typing) -> Filled:
    rates = site_rates.panel_rates(sample, sample.citations, "site")
    return stated(sample, SITES, typing.with_types(rates))


def _prompt_sites(sample: Sample, every_engine: Sample, typing: Typing) -> Filled:
    lines = site_rates.by_trial(sample, sample.citations, "site")
    frame = site_rates.summed(sample, sample.citations, lines, _OF_PROMPT, "site")
    frame = run_rate(frame, "cited", "searches", "cited", most="cited_most")
    frame = run_rate(frame, "cited", "completed", "answers", most="cited_most")
    frame = frame.with_columns(
        entries_per_run=pl.col("entries") / pl.col("completed"),
        entries_rate=(pl.col("entries") / pl.col("all_entries")).fill_nan(None),
    )
    frame = _with_other_engines(typing.with_types(sample.with_prompts(frame)), every_engine)
    return stated(sample, PROMPT_SITES, frame)


def _with_other_engines(frame: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """An engine that never answered a prompt, or hid a link's site, is not said to omit a site."""
    engines = sample.values("engine")
    cited = sample.keyed(sample.citations.select("trial", "site"), *_OF_PROMPT).drop("trial")
    seen = site_rates.totals(sample, _OF_PROMPT).filter(
        pl.col("completed") > 0, pl.col("all_hidden") == 0
    )
    # One digit for each engine, so that each of the few combinations is spelt out only once.
    digits = []
    for at, engine in enumerate(engines):
        for flag, known, keys in (("cites", cited, ["site"]), ("clear", seen, [])):
            on = ["profile", "prompt_id", *keys]
            own = (
                known.filter(engine=engine)
                .select(on)
                .unique()
                .with_columns(pl.lit(True).alias(flag))
            )
            frame = frame.join(own, on=on, how="left", maintain_order="left")
        digit = (
            pl.when(engine=engine).then(3).when("cites").then(0).when("clear").then(1).otherwise(2)
        )
        digits.append(f"digit {at}")
        frame = frame.with_columns(digit.alias(digits[-1])).drop("cites", "clear")
    combinations = frame.select(digits).unique()
    spelt = combinations.with_columns(
        pl.Series(
            name,
            [
                [e for e, d in zip(engines, row, strict=True) if d == kind]
                for row in combinations.rows()
            ],
            pl.List(pl.String),
        )
        for kind, name in enumerate(_OTHERS)
    )
    return frame.join(spelt, on=digits, maintain_order="left")


def _counts(sample: Sample) -> Filled:
    frame = sample.trials.group_by(SERIES, maintain_order=True).agg(completed=ANSWERED.sum())
    links = (
        sample.keyed(sample.citations, *SERIES)
        .group_by(SERIES)
        .agg(
            pl.col("entries").sum(),
            citations=pl.len(),
            pages=pl.col("url").drop_nulls().n_unique(),
            sites=pl.col("site").drop_nulls().n_unique(),
            unknown_site=UNKNOWN.sum(),
        )
    )
    places = sample.keyed(sample.places, *SERIES).group_by(SERIES).agg(places=pl.len())
    for part in (links, places):
        frame = frame.join(part, on=SERIES, how="left", maintain_order="left")
    return stated(sample, COUNTS, frame.fill_null(0))


def _places(sample: Sample) -> Filled:
    runs = sample.trials.group_by(_OF_PROMPT, maintain_order=True).agg(searches=SEARCHED.sum())
    frame = (
        sample.keyed(sample.places.sort("trial"), *_OF_PROMPT, "page")
        .group_by(*_OF_PROMPT, place=pl.coalesce("name", "website", pl.lit("(no name)")))
        .agg(
            pl.col("website", "page").last(ignore_nulls=True),
            pl.col("position").mean(),
            listed=pl.col("trial").n_unique(),
        )
        .join(runs.with_row_index("group"), on=_OF_PROMPT)
        .sort("group", "listed", "position", "place", descending=[False, True, False, False])
    )
    return stated(
        sample, PLACES, sample.with_prompts(run_rate(frame, "listed", "searches", "listed"))
    )
