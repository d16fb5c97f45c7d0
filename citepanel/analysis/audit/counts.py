"""How often each tracked brand is mentioned, cited, both, or listed as a Maps place."""

from dataclasses import replace

import polars as pl

from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.conditions import COUNTING, COUNTS, table_with_conditions
from citepanel.analysis.rates import ranged_rate, unit_rate
from citepanel.analysis.sample import ANSWERED, GROUP, SEARCHED, Sample
from citepanel.tables.figures import ColumnFormatter, Formatter, fraction, rate, value_text
from citepanel.tables.table import Table, TableSpec, View, rate_columns
from citepanel.tables.traces import Count, tracer, tracers

_MENTIONED, _CITED, _UNDETERMINED = map(pl.col, ("mentioned", "cited", "undetermined"))
_TEXT_KNOWN = pl.col("text_known")
_MAY_MENTION = pl.col("may_mention") & _TEXT_KNOWN
_MAY_DO_BOTH = (_MENTIONED | _MAY_MENTION) & (_CITED | _UNDETERMINED)
_BRAND = ["brand", "own", "has_name", "has_domain"]
_MEANINGS = {
    "mentioned": "Answers whose text names the brand",
    "cited": "Answers that cite one of the brand's domains",
    "both": "Answers that both name and cite the brand",
    "listed": "Answers that list a Maps place with the brand's name or domain",
}
BRAND_COUNTS = {
    "mentioned": Count(_MENTIONED, _MAY_MENTION, _TEXT_KNOWN),
    "cited": Count(_CITED, _UNDETERMINED, SEARCHED),
    "both": Count(_MENTIONED & _CITED, _MAY_DO_BOTH, _TEXT_KNOWN),
    "listed": Count(pl.col("listed"), None, SEARCHED),
}
_RATES = {
    stem: replace(count, among=among)
    for name, count in BRAND_COUNTS.items()
    for stem, among in ((name, count.among), (f"{name}_answers", count.among & ANSWERED))
}
_VOICE = Count(among=pl.col("voice"), unit="mention", label=pl.col("brand"))
_NAMED_FIRST = Count(pl.col("rank") == 1, among=pl.col("voice"), unit="answer")
_COLUMNS = {
    "brand": "The brand's name",
    "own": "Whether the brand is the user's own, and not a competitor",
    **COUNTS,
    "text_searches": (
        "The searches behind the rates of `mentioned` and `both`. A window in which no answer "
        "has its text is left out"
    ),
    "text_completed": "The searches in `text_searches` that showed an answer",
    "prompts": "Prompts with a search that did not fail",
    **_MEANINGS,
    "undetermined": (
        "Answers that may cite the brand unseen, through an unresolved link or an unread source"
    ),
    "mentioned_most": (
        "The value of `mentioned` if every answer imported without its text names the brand"
    ),
    "cited_most": "The most answers that could cite the brand: `cited` + `undetermined`",
    "both_most": "The most answers that could both name and cite the brand",
    **{
        column: meaning
        for name in BRAND_COUNTS
        for stem, of in ((name, "searches made"), (f"{name}_answers", "answers shown"))
        for column, meaning in rate_columns(stem, f"`{name}` as a share of {of}").items()
    },
    "named_first": "Answers in `voice` that name the brand before any other tracked brand",
    "mean_rank": (
        "The brand's mean position among the tracked brands named, over the answers in `voice`"
    ),
    "voice": "Answers that name the brand, to prompts that name no tracked brand",
    "all_voices": "The sum of `voice` over all tracked brands",
    **rate_columns("voice", "The brand's share of voice: `voice` divided by `all_voices`"),
}
MENTIONED = rate("mentioned", "text_searches", most="mentioned_most")
CITED = rate("cited", "searches", most="cited_most")
VOICE = rate("voice", "all_voices")
NAMED_FIRST = fraction("named_first", "voice")
BOTH = ColumnFormatter("both", lambda line: _count_range(line["both"], line["both_most"]))
_SEARCH_CELLS: dict[str, str | Formatter] = {
    "brand": "brand",
    "mentioned": MENTIONED,
    "cited": CITED,
    "both": BOTH,
    "Maps": "listed",
}
_ANSWER_CELLS: dict[str, str | Formatter] = {
    "brand": "brand",
    "mentioned": rate("mentioned", "text_completed", "mentioned_answers", most="mentioned_most"),
    "cited": rate("cited", "completed", "cited_answers", most="cited_most"),
}
_VOICE_CELLS: dict[str, str | Formatter] = {
    "brand": "brand",
    "share of voice": VOICE,
    "named first": NAMED_FIRST,
    "mean place": "mean_rank",
}

BRANDS = TableSpec(
    "brands",
    "Each tracked brand in each window, engine and profile.",
    _COLUMNS,
    (
        View("Brands, out of all searches made", _SEARCH_CELLS),
        View(
            "Brands, counting only searches that showed an answer",
            _ANSWER_CELLS,
            pl.col("no_answer") > 0,
        ),
        View("Against competitors", _VOICE_CELLS, pl.col("all_voices").is_not_null()),
    ),
)
TOTALS = TableSpec(
    "totals",
    "Each tracked brand over all the trials, whatever their conditions.",
    _COLUMNS,
    (
        View(
            "Brands, out of all searches pooled",
            _SEARCH_CELLS,
            pl.any_horizontal(pl.col(GROUP).cast(pl.String).str.contains(" + ", literal=True)),
        ),
    ),
)
BRANDED = TableSpec(
    "branded",
    "The figures of `brands`, split by whether the prompt names a tracked brand. It is empty if "
    "no prompt does.",
    {"branded": "Whether the prompts name a tracked brand or its domain"} | _COLUMNS,
    (
        View(
            "By whether the prompt names a brand",
            {"branded": "branded"} | _SEARCH_CELLS,
            pl.col("own"),
        ),
    ),
)


def _count_range(least: int | None, most: int | None) -> str:
    return value_text(least) if least == most else f"{least:,} to {most:,}"


def brand_table(sample: Sample, matches: BrandMatches) -> Table:
    return _table(sample, BRANDS, matches, GROUP)


def total_table(sample: Sample, matches: BrandMatches) -> Table:
    return _table(sample, TOTALS, matches, [])


def branded_table(sample: Sample, matches: BrandMatches) -> Table:
    if not matches.lines["branded"].any():
        return table_with_conditions(sample, BRANDED, [])
    return _table(sample, BRANDED, matches, [*GROUP, "branded"])


def _table(sample: Sample, spec: TableSpec, matches: BrandMatches, groups: list[str]) -> Table:
    voice = _MENTIONED & ~pl.col("branded")
    lines = matches.lines.with_columns(voice=voice, all_voices=voice.sum().over("trial"))
    by = [*groups, *_BRAND]
    counts = lines.group_by(by, maintain_order=True).agg(
        pl.col("undetermined", "all_voices").sum(),
        **COUNTING,
        **{name: count.least for name, count in BRAND_COUNTS.items()},
        **{f"{name}_most": count.most for name, count in BRAND_COUNTS.items()},
        text_searches=_RATES["mentioned"].total,
        text_completed=_RATES["mentioned_answers"].total,
        prompts=pl.col("prompt_id").filter(SEARCHED).n_unique(),
        voice=_VOICE.least,
        named_first=_NAMED_FIRST.least,
        mean_rank=pl.col("rank").filter("voice").mean(),
    )
    rates = [
        ranged_rate(lines, by, stem, count, BRAND_COUNTS[stem.removesuffix("_answers")].among)
        for stem, count in _RATES.items()
    ]
    all_voices = pl.col("all_voices").sum()
    rates.append(unit_rate(lines, by, "voice", _VOICE.least, all_voices, _TEXT_KNOWN))
    frame = counts.with_columns(column for limits in rates for column in limits.drop(by))
    frame = _without_unmeasured(frame, sum(bool(brand.name) for brand in matches.brands))
    traced = tracers(
        lines,
        [*groups, "brand"],
        **BRAND_COUNTS,
        **{f"{stem}_rate": count for stem, count in _RATES.items()},
        named_first=_NAMED_FIRST,
    )
    traced["voice_rate"] = tracer(lines, groups, _VOICE, share_of="brand")
    return table_with_conditions(sample, spec, frame, traced)


def _without_unmeasured(frame: pl.DataFrame, names: int) -> pl.DataFrame:
    """Empties the figures that were not measured, so that they are not read as 0.

    Citations need a domain, mentions need a name and text, and share of voice needs two names.
    """
    has_text = (pl.col("text_searches") > 0) | (pl.col("searches") == 0)
    has_name, has_domain = pl.col("has_name") & has_text, pl.col("has_domain")
    needs = {
        "^(mentioned.*|named_first|mean_rank)$": has_name,
        "^(cited.*|undetermined)$": has_domain,
        "^both.*$": has_name & has_domain,
        "^(voice.*|all_voices)$": has_name & (names > 1),
    }
    return frame.with_columns(
        pl.when(measured).then(pl.col(columns)).name.keep() for columns, measured in needs.items()
    )
