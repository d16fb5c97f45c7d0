"""The tables of `analyse sources`, and the columns that say what other engines cited."""

import polars as pl

from citepanel.analysis.sample import PROMPT, SERIES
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

_OTHER_ENGINES = {
    "cited_by": "The other engines that cited this site for this prompt",
    "not_cited_by": "The other engines that answered this prompt and did not cite this site",
    "unknown_for": (
        "The other engines that gave this prompt no answer, or one with a link of unknown site "
        "or unread sources"
    ),
}
_ITSELF = len(_OTHER_ENGINES)
_BASE = _ITSELF + 1


_LEADING = 3
_SITE = {
    "site": "The site's registrable domain",
    "type": ("The site's type, as `analyse types` gives it"),
}


def _others(line: TableLine) -> str:
    words = zip(_OTHER_ENGINES, ("yes", "no", "unknown"), strict=True)
    return ", ".join(f"{engine} {word}" for name, word in words for engine in line[name])


def _latest(line: TableLine) -> str:
    window = line["latest"].removesuffix(f"/{line['prompt_id']}")
    return f"{window} #{line['latest_draw']}"


PROMPT_SITES = TableSpec(
    "prompt_sites",
    "Each site that an engine cited for a prompt, over that prompt's runs.",
    PROMPT
    | _SITE
    | {
        name: text
        for name, text in RATE_COLUMNS.items()
        if name not in ("entries_low", "entries_high")
    }
    | {"entries_per_run": "The site's mean number of entries in an answer shown"}
    | _OTHER_ENGINES
    | {"latest": "The latest trial that cites the site, as `citepanel debug` names it"}
    | {"latest_draw": "The draw of the trial in `latest`, for `--draw`"},
    (
        View(
            f"The {_LEADING} leading sites of each prompt",
            {
                "id": "prompt_id",
                "site": "site",
                "type": "type",
                "of searches made": OF_SEARCHES,
                "entries": fraction("entries", "all_entries"),
                "per answer": "entries_per_run",
                "position": "first_position",
                "other engines": _others,
                "last cited": _latest,
            },
            pl.int_range(pl.len()).over(OF_PROMPT) < _LEADING,
            capped_by=tuple(SERIES),
        ),
    ),
)
SITES = TableSpec(
    "sites",
    "How often each site is cited over the whole panel.",
    _SITE | {"prompts": "Prompts for which the site was cited"} | RATE_COLUMNS,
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
            "Most-cited sites, counting only searches that showed an answer",
            {"site": "site", "of answers shown": OF_ANSWERS},
            SOME_UNANSWERED,
            capped_by=tuple(SERIES),
        ),
    ),
)
COUNTS = TableSpec(
    "counts",
    "The numbers of entries, pages, sites and Maps places.",
    {
        "completed": "Trials with an answer",
        "entries": "Entries in the answers' source lists, repeats included",
        "citations": "Pages cited, each counted once in a trial",
        "pages": "Distinct cited pages, among those with a known address",
        "sites": "Distinct cited sites",
        "unknown_site": "Citations whose site is not known, which count for no site",
        "places": "Maps places listed, each counted once in a trial",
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
    PROMPT
    | {
        "place": "The place's name",
        "website": "The address behind the place's Website button",
        "searches": "The prompt's trials that did not fail",
        "listed": "The prompt's trials that list the place",
        **rate_columns("listed", "The share of the prompt's searches that list the place"),
        "position": "The place's mean position among an answer's places",
        "page": "The saved page of the latest trial that lists the place",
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


def with_other_engines(cells: pl.DataFrame, own: SiteCounts, every: SiteCounts) -> pl.DataFrame:
    """Adds the columns that say which other engines cited each site for the same prompt.

    An engine that never answered the prompt, or may cite any site, is not said to omit one.
    """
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
            [engine for at, engine in enumerate(engines) if number // _BASE**at % _BASE == column]
            for number in combinations
        ]
        for column, name in enumerate(_OTHER_ENGINES)
    }
    lists = pl.DataFrame(spelt, dict.fromkeys(_OTHER_ENGINES, pl.List(pl.String)))
    return cells.hstack(lists[combinations.search_sorted(digits)])
