"""Whether the other engines cited a site for the same prompt."""

import polars as pl

from citepanel.analysis.site_counts import SiteCounts, code_among, paired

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
