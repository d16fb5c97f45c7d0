"""The columns of T1 to T11."""

from citepanel.tables.columns import Layout

_CODES = ("source_type", "group", "country", "page_type", "first", "second")
WORDS = ("split", "arm", "intent", "site", "field", "draws_per_prompt", *_CODES)
DECIMALS = ("percent", "jaccard", "kappa")
"""How the names of the columns with decimals end. Any other column counts something."""

_SPLIT = {"split": "The value of the panel column that `--by` names"}
_ARM = {"arm": "The prompts' arm"}
_INTENT = {"intent": "The prompts' intent"}
_TRIALS = {
    "trials": "Trials with a row",
    "completed": "Those with an answer",
    "no_answer": "Those in which the engine showed none",
    "error": "Those that failed",
    "failed_attempts": "Further attempts that failed, which count for no trial",
}
_SHARE = {
    "citations": "(trial, URL) pairs with this code",
    "of": "All those that the share is of, uncoded and unresolved ones included",
    "percent": "The share, to one decimal",
    "drafts": "Of `citations`, those whose code is only a draft",
}
_TYPE = {"source_type": "The code, or `uncoded`"} | _SHARE
_GROUP = {"group": "The codebook's group, or `uncoded`"} | _SHARE
_UNRESOLVED = {"unresolved": "Links that are left out, since their site is not known"}
_ROUND = {"round": "Which sample, from 1", "field": "What was coded"}

T1 = Layout("T1", "Trials by engine, window and status", _SPLIT | _TRIALS)
T2 = Layout(
    "T2",
    "Completed trials that searched the web, by engine and intent",
    _SPLIT
    | _INTENT
    | {
        "searched": "Completed trials in which the engine searched",
        "of": "Completed trials that say whether it did",
        "percent": _SHARE["percent"],
        "not_known": "Completed trials that do not say",
    },
)
T3 = Layout("T3", "Source type by engine, windows pooled", _SPLIT | _TYPE)
T4 = Layout("T4", "Groups of source type by engine", _SPLIT | _GROUP)
T5 = Layout(
    "T5", "Publisher country by engine", _SPLIT | {"country": _TYPE["source_type"]} | _SHARE
)
T6 = Layout(
    "T6",
    "The ten most-cited named platforms",
    _SPLIT
    | {
        "rank": "Its place. Sites that are cited equally often share one",
        "site": "A site that may be named",
        "source_type": "Its most cited source type",
        "pairs": "Trials that cite it",
        "of": "All (trial, site) pairs, those of withheld sites included",
        "percent": _SHARE["percent"],
        "prompts": "Distinct prompts for which it is cited",
        "of_prompts": "Prompts with a completed trial",
    }
    | _UNRESOLVED,
)
T7 = Layout(
    "T7",
    "Overlap of sites between two windows, by engine",
    _SPLIT
    | {
        "first": "The first window",
        "second": "The second window",
        "prompts": "Prompts with an answer in both, and a site in either",
        "left_out": "The other prompts",
        "median_jaccard": "The median over `prompts`, to two decimals",
        "kept": "The first window's (prompt, site) pairs that are in the second",
        "of": "All those of the first window, for the same prompts",
        "percent": _SHARE["percent"],
        "first_draws": "Answers compared from the first window",
        "second_draws": "And from the second",
        "first_citations": "(trial, site) pairs in those of the first",
        "second_citations": "And of the second",
    }
    | _UNRESOLVED,
)
T8 = Layout(
    "T8",
    "Page type among providers' citations",
    _SPLIT | {"page_type": "The code, `no address` or `uncoded`"} | _SHARE,
)
T9 = Layout(
    "T9",
    "Sites that account for 50% and for 80% of citations, by engine",
    _SPLIT
    | {
        "sites_for_50": "The fewest sites that have half of the citations or more",
        "sites_for_80": "The same for four fifths",
        "sites": "All distinct sites",
        "citations": "(trial, site) pairs",
        "draws": "Completed trials",
        "draws_per_prompt": "The fewest and the most of them for one prompt",
    }
    | _UNRESOLVED,
)
T10A = Layout(
    "T10a", "Exploratory: trials by arm, engine, window and status", _SPLIT | _ARM | _TRIALS
)
T10B = Layout("T10b", "Exploratory: source type by arm and engine", _SPLIT | _ARM | _TYPE)
T10C = Layout(
    "T10c", "Exploratory: groups of source type by arm and engine", _SPLIT | _ARM | _GROUP
)
T10D = Layout("T10d", "Exploratory: source type by engine and intent", _SPLIT | _INTENT | _TYPE)
T11 = Layout(
    "T11",
    "Agreement between the two readers",
    _SPLIT
    | _ROUND
    | {
        "rows_agreed": "Sampled (trial, URL) rows with the same code from both",
        "rows": "Those that both coded",
        "rows_percent": "The agreement, to one decimal",
        "rows_kappa": "Cohen's kappa, to two decimals. Empty where it is undefined",
        "units_agreed": "Distinct coded units with the same code from both",
        "units": "Those that both coded",
        "units_percent": "The agreement over units",
        "units_kappa": "And their kappa",
        "not_compared": "Sampled rows that either reader left uncoded",
        "drafts": "Of `rows`, those whose first code was only a draft",
    },
)
T11B = Layout(
    "T11b",
    "The two readers' codes against each other",
    _SPLIT
    | _ROUND
    | {
        "first": "The first code, as it was frozen",
        "second": "The second reader's",
        "rows": "Sampled rows with these two",
        "units": "Distinct coded units with them",
    },
)
