"""The columns of an overlap."""

import polars as pl

from citepanel.analysis.sample import SERIES
from citepanel.tables.figures import Formatter, TableLine, decimal, estimate, fraction, rate
from citepanel.tables.table import TableSpec, View, interval_columns, rate_columns

ALL = "all"
_WHICH = {
    "a": "The first engine or window",
    "b": "The second",
    "level": "`site` or `url`",
    "split": f"The prompts' cell in the column of `--by`, or `{ALL}`. "
    f"A cell that reads {ALL} is given as `COLUMN={ALL}`",
}
_SIZES = {
    "a_draws": "A's answers that are compared",
    "b_draws": "B's",
    "a_citations": "Their (trial, site) or (trial, URL) pairs on side A",
    "b_citations": "And on side B",
}
_MEANS = {
    "draws": "The mean Jaccard between one draw of A and one of B",
    "a_floor": "The noise floor: the same between two draws of A within one window",
    "b_floor": "The same for B",
}
MEANS = _MEANS | {
    "a_matched": "A with B, on only the prompts and windows that have A's floor",
    "b_matched": "The same for B's floor",
}
_SETS = {
    "in_a": "A's set. For engines, G: cited in at least half of its runs. For windows, in any",
    "in_b": "B's set, S: cited in any of its runs",
    "shared": "In both sets",
    "either": "In one or both",
}
_APART = {
    "maps_only": "Answers with Maps places and no citation. They are not compared",
    "unreadable": "Answers none of whose links is known at this level. They are not compared",
    "unknown_links": "Links of the compared answers that are not known at this level",
    "partly_read": "Answers whose sources may not all have been read. They are not compared",
}
_NAMED: dict[str, str | Formatter] = {"level": "level", "prompts of": "split"}
_OF_ENGINES = pl.col("recall_rate").is_not_null() | pl.col("precision_rate").is_not_null()


def _mean(stem: str) -> Formatter:
    written = estimate(f"{stem}_jaccard", decimal, stem)

    def cell(line: TableLine) -> str:
        count = line[f"{stem}_prompts"]
        return f"{written(line)} n={count:,}" if count else "undefined"

    return cell


def _like_for_like(side: str) -> View:
    """Shown only where the floor rests on fewer prompts or windows than the headline."""
    name, matched = side.upper(), f"{side}_matched"
    fewer = pl.col(f"{matched}_prompts") != pl.col("draws_prompts")
    gap = pl.col(f"{matched}_jaccard").cast(pl.Float64) - pl.col("draws_jaccard").cast(pl.Float64)
    return View(
        f"On only the prompts and windows that have {name}'s noise floor",
        _NAMED | {"A with B": _mean(matched), f"{name} with {name}": _mean(f"{side}_floor")},
        (pl.col(f"{matched}_prompts") > 0) & (fewer | (gap.abs() > 1e-9)),
    )


HEADLINE = View(
    "Mean Jaccard between single draws, over n prompts",
    _NAMED
    | {"A with B": _mean("draws"), "A with A": _mean("a_floor"), "B with B": _mean("b_floor")},
)
OVERLAP = TableSpec(
    "overlap",
    "The overlap over all prompts that have an answer on both sides.",
    _WHICH
    | {"prompts": "The prompts that are compared", "not_compared": "The other prompts"}
    | _SIZES
    | {
        name: text
        for stem, meaning in MEANS.items()
        for name, text in {
            f"{stem}_jaccard": meaning,
            **interval_columns(stem),
            f"{stem}_prompts": "The prompts for which it is defined",
        }.items()
    }
    | {"draws_pairs": "Pairs of draws behind `draws_jaccard`"}
    | {"draws_undefined": "Further pairs, in which both cite nothing"}
    | _SETS
    | rate_columns("jaccard", "`shared` of `either`, each summed over the prompts")
    | rate_columns("recall", "Engines: `shared` of `in_b`")
    | rate_columns("precision", "Engines: `shared` of `in_a`")
    | rate_columns("kept", "Windows: `shared` of `in_a`, the share that T7 gives")
    | {"mean_jaccard": "The mean over prompts of the two sets' Jaccard"}
    | {"median_jaccard": "Their median, which T7 gives"}
    | interval_columns("median")
    | {"undefined": "Compared prompts whose two sets are both empty"}
    | _APART,
    (
        HEADLINE,
        *map(_like_for_like, "ab"),
        View(
            "G (cited by A in at least half of its runs) against S (cited by B in any)",
            _NAMED
            | {"Jaccard": rate("shared", "either", "jaccard")}
            | {"recall, of S": rate("shared", "in_b", "recall")}
            | {"precision, of G": rate("shared", "in_a", "precision")},
            _OF_ENGINES,
        ),
        View(
            "T7: the union over each window's draws",
            _NAMED
            | {"median Jaccard": estimate("median_jaccard", decimal, "median")}
            | {"A's pairs that are in B": rate("shared", "in_a", "kept")},
            pl.col("median_jaccard").is_not_null() & ~_OF_ENGINES,
        ),
        View(
            "What was compared",
            _NAMED
            | {"prompts": "prompts", "both empty": "undefined"}
            | {"draws of A": "a_draws", "draws of B": "b_draws"}
            | {"citations of A": "a_citations", "citations of B": "b_citations"},
        ),
        View(
            "What was left out",
            _NAMED
            | {"prompts": "not_compared", "Maps-only answers": "maps_only"}
            | {"answers with no known link": "unreadable", "unknown links": "unknown_links"}
            | {"answers partly read": "partly_read"},
            pl.sum_horizontal("not_compared", *_APART) > 0,
        ),
    ),
)
BY_PROMPT = TableSpec(
    "prompts",
    "Each prompt, compared or not. A figure that is undefined is empty.",
    _WHICH
    | {"prompt_id": "The prompt's id", "prompt": "Its text"}
    | _SIZES
    | {f"{stem}_jaccard": meaning for stem, meaning in _MEANS.items()}
    | _SETS
    | {"jaccard": "`shared` of `either`", "recall": "`shared` of `in_b`"}
    | {"precision": "`shared` of `in_a`"}
    | _APART
    | {"attempt_ids": "The compared trials, as in `citepanel rows`"},
    (
        View(
            "By prompt, at the level of sites",
            {"id": "prompt_id", "single draws": "draws_jaccard"}
            | {"Jaccard": fraction("shared", "either"), "of B's": fraction("shared", "in_b")}
            | {"of A's": fraction("shared", "in_a"), "prompt": "prompt"},
            (pl.col("level") == "site") & (pl.col("either") > 0),
            capped_by=tuple(SERIES),
        ),
    ),
)
