"""The tables of `analyse sources`, and how each is shown."""

import polars as pl

from citepanel.analysis.sample import SERIES
from citepanel.analysis.sources.site_rates import (
    OF_ANSWERS,
    OF_ENTRIES,
    OF_PROMPT,
    OF_SEARCHES,
    RATE_COLUMNS,
    SOME_UNANSWERED,
    SiteCounts,
    code_among,
    paired,
)
from citepanel.tables.figures import TableLine, fraction, known_pages, rate
from citepanel.tables.table import TableSpec, View, rate_columns

# JOINED: Whether the other engines cited a site for the same prompt.

OTHERS = {
    "cited_by": "The other engines that cited this site for this prompt",
    "not_cited_by": "Those that answered the prompt and did not",
    "unknown_for": "Those that have no answer to it, or a link of unknown site, or unread sources",
}
_ITSELF = len(OTHERS)
_BASE = _ITSELF + 1


def with_other_engines(cells: pl.DataFrame, own: SiteCounts, every: SiteCounts) -> pl.DataFrame:
    """An engine that never answered a prompt, or may cite any site, is not said to omit one."""
    engines = every.prompts["engine"].unique(maintain_order=True).to_list()
    codes = pl.select(code_among(every.names, pl.lit(own.names))).to_series()[cells["code"]]
    is_clear = (pl.col("completed") > 0) & (pl.col("all_hidden") == 0)
    # One digit for each engine, so that each of the few combinations is spelt out only once.
    digits = pl.zeros(cells.height, pl.Int64, eager=True)
    for at, engine in enumerate(engines):
        theirs = every.prompts.filter(engine=engine).select(
            "profile", "prompt_id", "group", clear=is_clear
        )
        asked = own.prompts.select("profile", "prompt_id", itself=pl.col("engine") == engine).join(
            theirs, on=["profile", "prompt_id"], how="left", maintain_order="left", nulls_equal=True
        )
        cites = paired(pl.col("group"), pl.lit(codes)).is_in(every.cells["cell"].implode())
        digit = pl.when("itself").then(_ITSELF).when(cites).then(0).when("clear").then(1)
        lines = asked.select("itself", "group", "clear")[cells["group"]]
        digits += lines.select(digit.otherwise(2)).to_series() * _BASE**at
    combinations = digits.unique().sort()
    spelt = {
        name: [
            [engine for at, engine in enumerate(engines) if number // _BASE**at % _BASE == verdict]
            for number in combinations
        ]
        for verdict, name in enumerate(OTHERS)
    }
    lists = pl.DataFrame(spelt, dict.fromkeys(OTHERS, pl.List(pl.String)))
    return cells.hstack(lists[combinations.search_sorted(digits)])


_LEADING = 3
_SITE = {"site": "The registrable domain", "type": "As `analyse types` gives it"}
_PROMPT = {"prompt_id": "The prompt's id", "prompt": "Its text"}


def _others(line: TableLine) -> str:
    verdicts = zip(OTHERS, ("yes", "no", "unknown"), strict=True)
    return ", ".join(f"{engine} {said}" for name, said in verdicts for engine in line[name])


def _latest(line: TableLine) -> str:
    window = line["latest"].removesuffix(f"/{line['prompt_id']}")
    return f"{window} #{line['latest_draw']}"


PROMPT_SITES = TableSpec(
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
    | OTHERS
    | {"latest": "The latest trial that cites it, as `citepanel debug` names it"}
    | {"latest_draw": "Its `--draw`"},
    (
        View(
            f"The {_LEADING} leading sites of each prompt",
            {
                "id": "prompt_id",
                "site": "site",
                "type": "type",
                "of searches made": OF_SEARCHES,
                "entries": fraction("entries", "all_entries"),
                "a run": "entries_per_run",
                "first": "first_position",
                "others": _others,
                "see": _latest,
            },
            pl.int_range(pl.len()).over(OF_PROMPT) < _LEADING,
            capped_by=tuple(SERIES),
        ),
    ),
)
SITES = TableSpec(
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
                "share of entries": OF_ENTRIES,
                "pages": known_pages,
                "prompts": "prompts",
            },
            capped_by=tuple(SERIES),
        ),
        View(
            "Of answers shown, where that differs",
            {"site": "site", "of answers shown": OF_ANSWERS},
            SOME_UNANSWERED,
            capped_by=tuple(SERIES),
        ),
    ),
)
COUNTS = TableSpec(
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
PLACES = TableSpec(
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
                "id": "prompt_id",
                "place": "place",
                "listed, of searches": rate("listed", "searches"),
                "position": "position",
            },
            capped_by=tuple(SERIES),
        ),
    ),
)
