"""The table of the businesses that could be tracked, with the lines that would track each."""

from collections.abc import Sequence

import polars as pl
import tomlkit

from capture.study.brands import Brand
from citepanel.analysis.brands import match_brands
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.matching.names import context_of
from citepanel.analysis.names.sentence_table import PROMPTS_WEIGHT
from citepanel.analysis.names.untracked import Suggestion, longer_first, named_in
from citepanel.analysis.sample import Sample
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table, TableSpec, View

_CONTEXTS, _CONTEXT_WIDTH = 2, 30

SUGGESTIONS = TableSpec(
    "suggestions",
    "The businesses that answers seem to name and the study does not track. The likely ones come "
    "first, then the weightiest, those most often beside a tracked brand, and the most frequent. "
    "A name follows any longer one that holds it.",
    {
        "name": "The name, in its commonest spelling",
        "likely": "Whether the signs that it is a business are strong",
        "answers": "Answers that name it, as `audit` counts once it and those above it are tracked",
        "prompts": "Prompts with an answer that names it or lists it as a Maps place",
        "listed": "Answers that list it as a Maps place",
        "beside_tracked": "Answers that have it, and that also name a tracked brand",
        "weight": "The summed weight of those prompts, if a column of weights was chosen",
        "domain": "Its likely domain, if a cited site or its Maps place clearly belongs to it",
        "contexts": f"The words around the name in the latest answers to {_CONTEXTS} prompts",
        "prompt_id": "The id of the prompt whose answer gives the first context",
        "page": "The saved page of that answer",
        "toml": "The lines that track it, to paste at the end of `study.toml`",
    },
    (
        View(
            "Businesses that the study does not track",
            {
                **{name: name for name in ("name", "likely", "answers", "prompts")},
                "beside a tracked brand": "beside_tracked",
                "domain": lambda line: line["domain"] or "",
                "example": lambda line: line["contexts"][0],
            },
            capped_by=(),
        ),
    ),
    may_be_split=False,
)


def suggestion_table(sample: Sample, brands: Sequence[Brand], found: list[Suggestion]) -> Table:
    named = named_in(sample, brands, found)
    trials = sample.keyed(named, "prompt_id", "weight").sort(
        pl.col("start").is_not_null(), "trial", descending=True
    )
    examples = pl.struct("trial", "start", "end").filter(pl.col("prompt_id").is_first_distinct())
    with_brand = match_brands(sample, [*brands]).lines.filter("mentioned") if brands else named[:0]
    counts = trials.group_by("name").agg(
        answers=pl.col("start").count(),
        prompts=pl.col("prompt_id").n_unique(),
        listed=pl.col("listed").sum(),
        beside_tracked=pl.col("trial").is_in(with_brand["trial"].implode()).sum(),
        weight=pl.when(bool(sample.weighted_by)).then(PROMPTS_WEIGHT),
        seen=pl.len(),
        examples=examples.head(_CONTEXTS),
    )
    by_name = {one.brand.name: one for one in found}
    lines = {line["name"]: line for line in counts.to_dicts()}

    def order(name: str) -> tuple[object, ...]:
        line, one = lines[name], by_name[name]
        figures = (line[figure] or 0 for figure in ("weight", "beside_tracked", "seen", "answers"))
        return not one.is_likely, *(-figure for figure in figures), -one.points, name

    shown = counts["examples"].explode().struct.field("trial").implode()
    answers = {
        line["trial"]: line for line in sample.where(pl.col("trial").is_in(shown)).trials.to_dicts()
    }
    return table_with_conditions(
        sample,
        SUGGESTIONS,
        [
            _line(lines[name], by_name[name], answers)
            for name in longer_first(sorted(lines, key=order))
        ],
    )


def _line(counts: TableLine, one: Suggestion, answers: dict[int, dict[str, str]]) -> TableLine:
    examples = counts["examples"]
    contexts = [
        context_of(answers[seen["trial"]]["text"], seen["start"], seen["end"], _CONTEXT_WIDTH)
        if seen["start"] is not None
        else "(listed as a Maps place)"
        for seen in examples
    ]
    first = answers[examples[0]["trial"]]
    return {name: value for name, value in counts.items() if name != "examples"} | {
        "likely": one.is_likely,
        "domain": next(iter(one.brand.domains), None),
        "contexts": list(dict.fromkeys(contexts)),
        "prompt_id": first["prompt_id"],
        "page": first["page"],
        "toml": competitor_lines(one.brand),
    }


def competitor_lines(brand: Brand) -> str:
    settings = {name: value for name, value in brand.model_dump().items() if value}
    return f"[[competitors]]\n{tomlkit.dumps(settings)}"
