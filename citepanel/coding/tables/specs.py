"""The columns of T1 to T11, with their meanings and their types."""

import polars as pl

from citepanel.tables.table import TableSpec

_CODES = ("source_type", "group", "country", "page_type", "first", "second")
_TEXT_COLUMNS = ("split", "arm", "intent", "site", "field", "draws_per_prompt", *_CODES)
_DECIMAL_ENDINGS = ("percent", "jaccard", "kappa")
"""How the names of the columns with decimals end. Any other column counts something."""

_SPLIT = {"split": "The value of the panel column that `--by` names"}
_ARM = {"arm": "The prompts' arm"}
_INTENT = {"intent": "The prompts' intent"}
STATUS_COLUMNS = {
    "trials": "Trials with a row",
    "completed": "Trials with an answer",
    "no_answer": "Trials in which the engine showed no answer",
    "error": "Trials that failed",
    "failed_attempts": "Further attempts that failed, which count for no trial",
}
_SHARE = {
    "citations": "(trial, URL) pairs with this code",
    "of": "All the pairs that the share is of, uncoded and unresolved ones included",
    "percent": "The share, to one decimal",
    "drafts": "The pairs in `citations` whose code is only a draft",
}
_TYPE = {"source_type": "The code, or `uncoded`"} | _SHARE
_GROUP = {"group": "The codebook's group, or `uncoded`"} | _SHARE
_UNRESOLVED = {"unresolved": "Links that are left out, since their site is not known"}
_ROUND = {"round": "The number of the sample, from 1", "field": "The field that was coded"}

T1 = TableSpec("T1", "Trials by engine, window and status", _SPLIT | STATUS_COLUMNS)
T2 = TableSpec(
    "T2",
    "Completed trials that searched the web, by engine and intent",
    _SPLIT
    | _INTENT
    | {
        "searched": "Completed trials in which the engine searched",
        "of": "Completed trials that say whether the engine searched",
        "percent": _SHARE["percent"],
        "not_known": "Completed trials that do not say whether the engine searched",
    },
)
T3 = TableSpec("T3", "Source type by engine, windows pooled", _SPLIT | _TYPE)
T4 = TableSpec("T4", "Groups of source type by engine", _SPLIT | _GROUP)
T5 = TableSpec(
    "T5", "Publisher country by engine", _SPLIT | {"country": _TYPE["source_type"]} | _SHARE
)
T6 = TableSpec(
    "T6",
    "The ten most-cited named platforms",
    _SPLIT
    | {
        "rank": "The site's place. Sites that are cited equally often share one",
        "site": "A site that may be named",
        "source_type": "The source type under which the site is most often cited",
        "pairs": "Trials that cite the site",
        "of": "All (trial, site) pairs, those of withheld sites included",
        "percent": _SHARE["percent"],
        "prompts": "Distinct prompts for which the site is cited",
        "of_prompts": "Prompts with a completed trial",
    }
    | _UNRESOLVED,
)
T7 = TableSpec(
    "T7",
    "Overlap of sites between two windows, by engine",
    _SPLIT
    | {
        "first": "The first window",
        "second": "The second window",
        "prompts": "Prompts with an answer in both, and a site in either",
        "left_out": "Prompts that are not compared",
        "median_jaccard": "The median Jaccard over `prompts`, to two decimals",
        "kept": "The first window's (prompt, site) pairs that are in the second",
        "of": "All of the first window's (prompt, site) pairs, for the same prompts",
        "percent": _SHARE["percent"],
        "first_draws": "Answers compared from the first window",
        "second_draws": "Answers compared from the second window",
        "first_citations": "(trial, site) pairs in the answers compared from the first window",
        "second_citations": "(trial, site) pairs in the answers compared from the second window",
    }
    | _UNRESOLVED,
)
T8 = TableSpec(
    "T8",
    "Page type among providers' citations",
    _SPLIT | {"page_type": "The code, `no address` or `uncoded`"} | _SHARE,
)
T9 = TableSpec(
    "T9",
    "Sites that account for 50% and for 80% of citations, by engine",
    _SPLIT
    | {
        "sites_for_50": "The fewest sites that have half of the citations or more",
        "sites_for_80": "The fewest sites that have four fifths of the citations or more",
        "sites": "All distinct sites",
        "citations": "(trial, site) pairs",
        "draws": "Completed trials",
        "draws_per_prompt": "The fewest and the most completed trials for one prompt",
    }
    | _UNRESOLVED,
)
T10A = TableSpec(
    "T10a", "Exploratory: trials by arm, engine, window and status", _SPLIT | _ARM | STATUS_COLUMNS
)
T10B = TableSpec("T10b", "Exploratory: source type by arm and engine", _SPLIT | _ARM | _TYPE)
T10C = TableSpec(
    "T10c", "Exploratory: groups of source type by arm and engine", _SPLIT | _ARM | _GROUP
)
T10D = TableSpec("T10d", "Exploratory: source type by engine and intent", _SPLIT | _INTENT | _TYPE)
T11 = TableSpec(
    "T11",
    "Agreement between the two readers",
    _SPLIT
    | _ROUND
    | {
        "rows_agreed": "Sampled (trial, URL) rows with the same code from both readers",
        "rows": "Sampled rows that both readers coded",
        "rows_percent": "The agreement over rows, to one decimal",
        "rows_kappa": "Cohen's kappa over rows, to two decimals. It is empty where undefined",
        "units_agreed": "Distinct coded units with the same code from both readers",
        "units": "Distinct units that both readers coded",
        "units_percent": "The agreement over units, to one decimal",
        "units_kappa": "Cohen's kappa over units, to two decimals. It is empty where undefined",
        "not_compared": "Sampled rows that either reader left uncoded",
        "drafts": "The rows in `rows` whose first code was only a draft",
    },
)
T11B = TableSpec(
    "T11b",
    "The two readers' codes against each other",
    _SPLIT
    | _ROUND
    | {
        "first": "The first code, as it was frozen",
        "second": "The second reader's code",
        "rows": "Sampled rows with these two codes",
        "units": "Distinct coded units with these two codes",
    },
)


def column_type(spec: TableSpec, name: str) -> pl.DataType:
    """Gives a column's type, which is fixed so that an empty table can be described too."""
    if name in _TEXT_COLUMNS or name not in spec.own_columns:
        return pl.String()
    return pl.Float64() if name.endswith(_DECIMAL_ENDINGS) else pl.Int64()
