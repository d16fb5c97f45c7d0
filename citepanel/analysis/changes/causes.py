"""For each prompt won or lost: the pages that dropped and came in, and what the answers said."""

import polars as pl

from citepanel.analysis.changes.excerpts import excerpts
from citepanel.analysis.changes.noise import Noise
from citepanel.analysis.changes.page_turns import TURN_COLUMNS, page_turns
from citepanel.analysis.changes.pairs import SIDES
from citepanel.analysis.changes.prompts import AFTER, BEFORE, CHANGES, cause, side_tracers
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.sample import ANSWERED, SERIES, Sample
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table, TableSpec, View

_EXCERPT = (
    "answer's words on the brand, or else on a competitor, or else its opening. For `cited`, "
    "they are the passage that cites the page"
)


def _change(line: TableLine) -> str:
    return f"{line['measure']}, {line['change']}: {BEFORE(line)} to {AFTER(line)}; {cause(line)}"


CAUSES = TableSpec(
    "causes",
    "The lines of `audit`'s table `changes`, with the pages and sentences behind each.",
    CHANGES.own_columns
    | {
        "beyond_noise": (
            "Whether fewer than 1 unchanged prompt in 20 would change so. It is empty if the "
            "panel's noise is not known"
        ),
    }
    | TURN_COLUMNS
    | {"before_text": f"An earlier {_EXCERPT}", "after_text": f"A later {_EXCERPT}"},
    (
        View(
            "Prompts won and lost, and why",
            {
                "prompt": lambda line: f"{line['prompt']} [{line['prompt_id']}]",
                "change": _change,
                "beyond noise": "beyond_noise",
                "dropped": "dropped",
                "came in": "came_in",
                "before": "before_text",
                "after": "after_text",
            },
            capped_by=tuple(SERIES),
            as_records=True,
        ),
    ),
)


def cause_table(sample: Sample, noises: list[Noise]) -> Table:
    """Explains each change, the heaviest prompts first in each engine and profile."""
    if not noises:
        return table_with_conditions(sample, CAUSES, [])
    lines = pl.concat(map(_explained, noises))
    in_order = lines.with_row_index().sort(
        pl.col("index").min().over(SERIES),
        -pl.col("weight"),
        ~pl.col("beyond_noise").fill_null(False),
        pl.col("index").min().over(*SERIES, "prompt_id"),
        maintain_order=True,
    )
    traced = side_tracers([noise.comparison for noise in noises])
    return table_with_conditions(sample, CAUSES, in_order, traced)


def _explained(noise: Noise) -> pl.DataFrame:
    pair, matches, lines = noise.comparison.pair, noise.comparison.matches, noise.judged
    sides, compared = (
        searches.join(lines, on="prompt_id", how="semi").with_columns(case="prompt_id")
        for searches in (noise.comparison.every_search, noise.comparison.searches)
    )
    parts = [page_turns(pair, sides, matches.brands)]
    # The answer that is quoted is the one whose saved page the line gives.
    quoted = compared.filter(ANSWERED).sort("hit", "trial").unique(["case", "side"], keep="last")
    texts = quoted.join(excerpts(pair, quoted["trial"], matches.brands), on="trial")
    parts += [
        texts.filter(side=side).select(
            "case", pl.col(noise.comparison.measure).alias(f"{side}_text")
        )
        for side in SIDES
    ]
    for part in parts:
        lines = lines.join(
            part, left_on="prompt_id", right_on="case", how="left", maintain_order="left"
        )
    return lines
