"""The tables of `analyse overlap`, and how each is shown."""

import polars as pl

from citepanel.analysis.conditions import JOINER
from citepanel.analysis.sample import PROMPT, SERIES
from citepanel.tables.figures import Formatter, TableLine, decimal, estimate, fraction, rate
from citepanel.tables.table import ALL, TableSpec, View, interval_columns, rate_columns

_KEY_COLUMNS = {
    "a": "Side A: the first engine, window or profile",
    "b": "Side B: the second engine, window or profile",
    "level": "What is compared: `site` or `url`",
    "split": f"The prompts' cell in the column of `--by`, or `{ALL}`. "
    f"A cell that reads {ALL} is given as `COLUMN={ALL}`",
}
_SIZES = {
    "a_draws": "Answers of A that are compared",
    "b_draws": "Answers of B that are compared",
    "a_citations": "Sites or URLs cited by A's compared answers, each counted once in an answer",
    "b_citations": "Sites or URLs cited by B's compared answers, each counted once in an answer",
}
_MEANS = {
    "draws": "The mean Jaccard index between one draw of A and one of B",
    "a_floor": "A's noise floor: the mean Jaccard index between two draws of A in one window",
    "b_floor": "B's noise floor: the mean Jaccard index between two draws of B in one window",
}
MEANS = _MEANS | {
    "a_matched": "`draws_jaccard` on only the prompts and windows that have A's noise floor",
    "b_matched": "`draws_jaccard` on only the prompts and windows that have B's noise floor",
}
_SETS = {
    "in_a": (
        "The size of A's set. For engines this is G, what A cites in at least half of its runs. "
        "For windows and markets it is what A cites in any run"
    ),
    "in_b": "The size of B's set S, which is what B cites in any of its runs",
    "shared": "Sites or URLs that are in both A's set and B's",
    "either": "Sites or URLs that are in A's set, B's or both",
}
LEFT_OUT = {
    "maps_only": "Answers left out because they have Maps places and no citation",
    "unreadable": "Answers left out because none of their links is known at this level",
    "unknown_links": "Links of the compared answers that are not known at this level",
    "partly_read": "Answers left out because their sources may not all have been read",
}
_KEY_CELLS: dict[str, str | Formatter] = {"level": "level", "prompt group": "split"}
_IS_BETWEEN_ENGINES = pl.col("recall_rate").is_not_null() | pl.col("precision_rate").is_not_null()
_IS_BETWEEN_MARKETS = pl.col("profile").str.contains(JOINER, literal=True).fill_null(False)


def _mean(stem: str) -> Formatter:
    written = estimate(f"{stem}_jaccard", decimal, stem)

    def cell(line: TableLine) -> str:
        count = line[f"{stem}_prompts"]
        return f"{written(line)} n={count:,}" if count else "undefined"

    return cell


def _like_for_like(side: str) -> View:
    """Makes a view for where a noise floor rests on fewer prompts or windows than the headline."""
    name, matched = side.upper(), f"{side}_matched"
    fewer = pl.col(f"{matched}_prompts") != pl.col("draws_prompts")
    gap = pl.col(f"{matched}_jaccard").cast(pl.Float64) - pl.col("draws_jaccard").cast(pl.Float64)
    return View(
        f"On only the prompts and windows that have {name}'s noise floor",
        _KEY_CELLS | {"A with B": _mean(matched), f"{name} with {name}": _mean(f"{side}_floor")},
        (pl.col(f"{matched}_prompts") > 0) & (fewer | (gap.abs() > 1e-9)),
    )


HEADLINE = View(
    "Mean Jaccard index between single draws, over n prompts",
    _KEY_CELLS
    | {"A with B": _mean("draws"), "A with A": _mean("a_floor"), "B with B": _mean("b_floor")},
)
OVERLAP = TableSpec(
    "overlap",
    "The overlap over all prompts that have an answer on both sides.",
    _KEY_COLUMNS
    | {
        "prompts": "The prompts that are compared",
        "not_compared": ("The prompts that could not be compared"),
    }
    | _SIZES
    | {
        name: text
        for stem, meaning in MEANS.items()
        for name, text in {
            f"{stem}_jaccard": meaning,
            **interval_columns(stem),
            f"{stem}_prompts": f"The prompts for which `{stem}_jaccard` is defined",
        }.items()
    }
    | {"draws_pairs": "Pairs of draws behind `draws_jaccard`"}
    | {"draws_undefined": "Pairs of draws left out because neither cites anything"}
    | _SETS
    | rate_columns(
        "jaccard",
        "The pooled Jaccard index: `shared` divided by `either`, each summed over the prompts",
    )
    | rate_columns("recall", "The share of B's set that is also in A's, when engines are compared")
    | rate_columns(
        "precision", "The share of A's set that is also in B's, when engines are compared"
    )
    | rate_columns(
        "kept",
        "The share of A's set that is also in B's, for windows (as in table T7) and markets",
    )
    | {"mean_jaccard": "The mean over prompts of the Jaccard index between A's set and B's"}
    | {"median_jaccard": ("The median over prompts of the two sets' Jaccard index, as in table T7")}
    | interval_columns("median")
    | {"undefined": "Compared prompts whose two sets are both empty"}
    | LEFT_OUT,
    (
        HEADLINE,
        *map(_like_for_like, "ab"),
        View(
            "G (cited by A in at least half of its runs) against S (cited by B in any)",
            _KEY_CELLS
            | {"Jaccard": rate("shared", "either", "jaccard")}
            | {"recall, of S": rate("shared", "in_b", "recall")}
            | {"precision, of G": rate("shared", "in_a", "precision")},
            _IS_BETWEEN_ENGINES,
        ),
        View(
            "All that any draw cites in each window, as in table T7",
            _KEY_CELLS
            | {"median Jaccard": estimate("median_jaccard", decimal, "median")}
            | {"A's pairs that are in B": rate("shared", "in_a", "kept")},
            pl.col("median_jaccard").is_not_null() & ~_IS_BETWEEN_ENGINES & ~_IS_BETWEEN_MARKETS,
        ),
        View(
            "All that any draw cites in each market",
            _KEY_CELLS
            | {"Jaccard": rate("shared", "either", "jaccard")}
            | {"of A's set, also in B's": rate("shared", "in_a", "kept")},
            pl.col("median_jaccard").is_not_null() & _IS_BETWEEN_MARKETS,
        ),
        View(
            "What was compared",
            _KEY_CELLS
            | {"prompts": "prompts", "both empty": "undefined"}
            | {"draws of A": "a_draws", "draws of B": "b_draws"}
            | {"citations of A": "a_citations", "citations of B": "b_citations"},
        ),
        View(
            "What was left out",
            _KEY_CELLS
            | {"prompts": "not_compared", "Maps-only answers": "maps_only"}
            | {"answers with no known link": "unreadable", "unknown links": "unknown_links"}
            | {"answers partly read": "partly_read"},
            pl.sum_horizontal("not_compared", *LEFT_OUT) > 0,
        ),
    ),
)
BY_PROMPT = TableSpec(
    "prompts",
    "Each prompt, compared or not. A figure that is undefined is empty.",
    _KEY_COLUMNS
    | PROMPT
    | _SIZES
    | {f"{stem}_jaccard": meaning for stem, meaning in _MEANS.items()}
    | _SETS
    | {
        "jaccard": "The Jaccard index of the two sets: `shared` divided by `either`",
        "recall": ("The share of B's set that is also in A's"),
    }
    | {"precision": "The share of A's set that is also in B's"}
    | LEFT_OUT
    | {"attempt_ids": "The attempt ids of the compared trials, as in `citepanel rows`"},
    (
        View(
            "By prompt, at the level of sites",
            {"id": "prompt_id", "single draws": "draws_jaccard"}
            | {"Jaccard": fraction("shared", "either"), "of B's set": fraction("shared", "in_b")}
            | {"of A's set": fraction("shared", "in_a"), "prompt": "prompt"},
            (pl.col("level") == "site") & (pl.col("either") > 0),
            capped_by=tuple(SERIES),
        ),
    ),
)
