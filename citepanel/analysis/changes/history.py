"""One prompt's history: a line for each of its trials, set against the answer before."""

import polars as pl

from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.changes.excerpts import excerpts
from citepanel.analysis.changes.page_turns import TURN_COLUMNS, page_turns
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.ranks.brands import with_brand_ranks
from citepanel.analysis.sample import ANSWERED, PROMPT, SEARCHED, SERIES, Sample
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table, TableSpec, View

_BRAND_COLUMNS = {
    "mentioned": "Whether the answer names the brand. It is empty if that is not known",
    "cited": "Whether the answer cites the brand. It is empty if that is not known",
    "organic_rank": "The brand's best rank among the ordinary results",
    "competitors": "The competitors that the answer names or cites",
}


def _search(line: TableLine) -> str:
    why = f" ({line['reason']})" if line["reason"] else ""
    return f"{line['day']}, draw {line['draw']}: {line['outcome']}{why}"


HISTORY = TableSpec(
    "history",
    "Each trial of the prompt that `--prompt` names.",
    PROMPT
    | {
        "draw": "The number of this repeat of the prompt within its window",
        "day": "The date of the trial",
        "outcome": "The trial's outcome",
        "reason": "The reason for any outcome but `rendered` and `zero-link`",
    }
    | _BRAND_COLUMNS
    | {"against": "The window of this draw's last answer, which this answer is set against"}
    | TURN_COLUMNS
    | {
        "excerpt": "The answer's words on the brand, or else on a competitor, or else its opening",
        "page": "The trial's saved page",
    },
    (
        View(
            "The prompt's history",
            {
                "search": _search,
                "mentioned": "mentioned",
                "cited": "cited",
                "organic rank": "organic_rank",
                "competitors": "competitors",
                "dropped": "dropped",
                "came in": "came_in",
                "says": "excerpt",
            },
            as_records=True,
        ),
    ),
)


def history_table(sample: Sample, matches: BrandMatches | None) -> Table:
    """Makes the table from a sample that holds one prompt."""
    brands = matches.brands if matches else []
    steps = sample.trials.filter(ANSWERED).select(
        "trial",
        before=pl.col("trial").shift().over(*SERIES, "draw"),
        against=pl.col("window").shift().over(*SERIES, "draw"),
    )
    sides = (
        steps.drop_nulls("before")
        .select("before", case="trial", after="trial")
        .unpivot(index="case", variable_name="side", value_name="trial")
    )
    texts = excerpts(sample, steps["trial"], brands).select("trial", excerpt="mentioned")
    lines = sample.trials.with_columns(day=pl.col("started_at").str.head(10))
    for part in (steps, page_turns(sample, sides, brands).rename({"case": "trial"}), texts):
        lines = lines.join(part, on="trial", how="left", maintain_order="left")
    if matches:
        lines = lines.join(_brand_cells(sample, matches), on="trial", maintain_order="left")
    else:
        lines = lines.with_columns(**dict.fromkeys(_BRAND_COLUMNS))
    in_order = lines.sort(pl.col("trial").min().over(SERIES), "trial")
    return table_with_conditions(sample, HISTORY, in_order)


def _brand_cells(sample: Sample, matches: BrandMatches) -> pl.DataFrame:
    is_rival = ~pl.col("own") & (pl.col("cited") | pl.col("mentioned"))
    has_text = pl.col("text_known") & ~pl.col("may_mention")
    return (
        with_brand_ranks(sample, matches.within(sample))
        .with_columns(competitors=pl.col("brand").filter(is_rival).implode().over("trial"))
        .filter("own")
        .select(
            "trial",
            "organic_rank",
            competitors=pl.when(SEARCHED).then("competitors"),
            mentioned=pl.when(has_text, "has_name").then("mentioned"),
            cited=pl.when(SEARCHED, "has_domain", ~pl.col("undetermined")).then("cited"),
        )
    )
