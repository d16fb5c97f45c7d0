"""The table of the sentences that name the tracked brands, with the sources attached to each."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import polars as pl

from capture.garbage import collection_paused
from capture.study.brands import Brand
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.matching.names import NameFinder
from citepanel.analysis.names.naming_sentences import naming_sentences, unspaced
from citepanel.analysis.names.warning_words import warning_word
from citepanel.analysis.sample import ANSWERED, GROUP, WITHOUT_TEXT, Sample
from citepanel.tables.figures import Formatter, TableLine, first_few
from citepanel.tables.table import BATCH, Table, TableSpec, View
from extractors.normaliser import site_of

PROMPTS_WEIGHT = pl.col("weight").filter(pl.col("prompt_id").is_first_distinct()).sum()
"""The summed weight of a group's prompts, each counted once."""

_SAME = ["brand", "sentence", "heading"]
_WARNS = pl.col("warning_word").is_not_null()
_SHOWN = pl.col("own") & pl.col("latest")
_FOUND = pl.Schema(
    {"trial": pl.UInt32, "order": pl.Int64}
    | dict.fromkeys(("brand", "sentence", "heading"), pl.String)
    | {"is_mild": pl.Boolean, "distance": pl.Int64, "warning_word": pl.String}
    | dict.fromkeys(("sources", "sites"), pl.List(pl.String))
)


def _quoted(line: TableLine) -> str:
    return f"[{line['heading']}] {line['sentence']}" if line["heading"] else str(line["sentence"])


def _sites(line: TableLine) -> str:
    return "not known" if line["sites"] is None else first_few(line["sites"], 2) or "none"


_CELLS: dict[str, str | Formatter] = {
    "answers": "answers",
    "id": "prompt_id",
    "sources": _sites,
    "sentence": _quoted,
}
SENTENCES = TableSpec(
    "sentences",
    "Each sentence that names a tracked brand, once for each answer that has it. Each brand's "
    "sentences with a word of warning come first, and then the weightiest or most frequent.",
    {
        "brand": "The brand's name",
        "own": "Whether this is the study's own brand, and not a competitor",
        "sentence": "The sentence, after the label of its list item if only that has the name",
        "heading": "The heading or opening line that the sentence stands under",
        "warning_word": (
            "A word such as `avoid` or `expensive` in the sentence or its heading. It may be "
            "about something else, and is no measure of sentiment"
        ),
        "sources": (
            "The citations attached to the sentence's passage. It is null if the answer has no "
            "passages, as in an imported table"
        ),
        "sites": "The sites of those citations",
        "answers": "Answers with this sentence and heading, over all chosen windows and engines",
        "weight": "The summed weight of those answers' prompts, if a column of weights was chosen",
        "latest": "Whether this is the last of those answers, which the terminal shows",
        "prompt_id": "The prompt's id",
        "prompt": "The prompt's wording",
        "draw": "The number of this repeat of the prompt within its window",
        "page": "The answer's saved page",
    },
    (
        View(
            "Sentences that name the brand beside a word of warning",
            {"word": "warning_word"} | _CELLS,
            only=_SHOWN & _WARNS,
            capped_by=(),
        ),
        View("Sentences that name the brand", _CELLS, only=_SHOWN & ~_WARNS, capped_by=()),
    ),
)


@collection_paused()
def sentence_table(sample: Sample, brands: Sequence[Brand]) -> Table:
    """Makes the table. The sample must have been loaded with its passages."""
    finder, cited = NameFinder(brands), _Cited(sample)
    frames = [_FOUND.to_frame()]
    answers = sample.trials.filter(ANSWERED & ~WITHOUT_TEXT & pl.lit(bool(brands)))
    for batch in answers.select("trial", "text").iter_slices(BATCH):
        passages = sample.every_passage.filter(pl.col("trial").is_in(batch["trial"].implode()))
        grouped = passages.group_by("trial").agg(passages="text", keys="keys")
        joined = batch.join(grouped, on="trial", how="left", maintain_order="left")
        lines = [
            line for answer in joined.iter_rows() for line in _lines(brands, finder, cited, *answer)
        ]
        frames.append(pl.DataFrame(lines, _FOUND, orient="row"))
    found = pl.concat(frames).unique(["trial", *_SAME], keep="first", maintain_order=True)
    trial = pl.col("trial")
    keyed = sample.keyed(found, *GROUP, "prompt_id", "prompt", "draw", "page", "weight")
    counted = keyed.with_columns(
        own=pl.col("order") == 0,
        answers=pl.len().over(_SAME),
        weight=pl.when(bool(sample.weighted_by)).then(PROMPTS_WEIGHT.over(_SAME)),
        latest=trial == trial.max().over(_SAME),
        last_trial=trial.max().over(_SAME),
    )
    order = dict.fromkeys(("order", "is_mild", "distance"), False)
    order |= {"weight": True, "answers": True, "last_trial": True, "trial": True}
    ordered = counted.sort(list(order), descending=list(order.values()), nulls_last=True)
    return table_with_conditions(sample, SENTENCES, ordered)


class _Cited:
    """Turns the keys of a passage's citations into addresses and sites."""

    def __init__(self, sample: Sample) -> None:
        hidden = sample.citations.filter(pl.col("url").is_null())
        self._hidden: dict[str, str | None] = dict(hidden.select("key", "site").iter_rows())
        self._site_of = lru_cache(maxsize=2**16)(site_of)

    def site(self, key: str) -> str:
        return (self._hidden[key] if key in self._hidden else self._site_of(key)) or "unknown site"

    def source(self, key: str) -> str:
        return f"{self.site(key)} (no address)" if key in self._hidden else key


def _lines(
    brands: Sequence[Brand],
    finder: NameFinder,
    cited: _Cited,
    trial: int,
    text: str,
    passages: list[str] | None,
    keys: list[list[str]] | None,
) -> Iterator[tuple[object, ...]]:
    if not (mentions := finder.find(text)):
        return
    spans = list(zip(_spans(text, passages or []), keys or [], strict=True))
    for sentence in naming_sentences(text, mentions):
        start, end = sentence.span
        attached = [key for (low, high), own in spans if low < end and high > start for key in own]
        warning = warning_word(sentence.text, sentence.name, sentence.heading)
        yield (
            *(trial, sentence.brand, brands[sentence.brand].label, sentence.text, sentence.heading),
            *(warning or (None, None, None)),
            list(map(cited.source, dict.fromkeys(attached))) if passages else None,
            list(dict.fromkeys(map(cited.site, attached))) if passages else None,
        )


def _spans(text: str, passages: list[str]) -> Iterator[tuple[int, int]]:
    """Yields where each passage is in the answer, counted without white space.

    Passages mostly follow one another, but an API's may overlap.
    """
    whole, end = unspaced(text), 0
    for passage in map(unspaced, passages):
        if (start := whole.find(passage, end)) < 0:
            start = whole.rfind(passage)
        if start >= 0:
            end = start + len(passage)
        yield (start, end) if start >= 0 else (0, 0)
