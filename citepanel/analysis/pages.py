"""`analyse pages`: the brand's cited pages, its competitors', and the pages to pitch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import BrandMatches, brand_links, brand_warnings, match_brands
from citepanel.analysis.changes.page_turns import turned_links
from citepanel.analysis.changes.pairs import (
    LIKE_FOR_LIKE_NOTE,
    SIDES,
    last_pairs,
    like_for_like,
    side_counts,
    with_sides,
)
from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.gaps import GAPS, gap_table
from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, SHOWN_LINK, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.analysis.sources.result import empty_findings, pooling_notes
from citepanel.tables.figures import NOTHING, TableLine, counted, first_few, fraction
from citepanel.tables.table import AnalysisResult, Table, TableSpec, View
from citepanel.tables.traces import Count, Trace, of_line, tracer
from extractors.normaliser import plain_url

_PAGE = ["profile", "page_key"]
_PAGE_KEY = pl.coalesce(
    "plain_url", pl.concat_str("site", "title", separator=" ", ignore_nulls=True)
)
"""An opaque link's token is new in every answer, so such a page is known by its site and title."""

_COLUMNS = {
    "address": "The page's address, or its site if the link is opaque",
    "url": "The page's clean address. It is empty if the link is opaque",
    "site": "The page's registrable domain",
    "title": "The page's title, as the latest answer shows it",
    "type": "The site's type, as `analyse types` gives it",
    "cited": "The answers in this table that cite the page",
    "searches": "The profile's searches that did not fail, on all the chosen engines",
    "engines": "The engines that gave those answers",
    "prompt_ids": "The ids of the prompts of those answers",
    "prompts": "The wording of those prompts",
    "weight": "The sum of those prompts' cells in the column that `--weight` names",
    "position": "The page's best position in those answers' source lists",
    "organic_rank": "The page's best rank among the ordinary results of those searches",
    "trend": (
        "`new`, `rising`, `steady`, `falling` or `gone`, from `before` to `after`. It is empty if "
        "both are 0, or if hidden links could decide it"
    ),
    "before": "Compared searches that cite the page, in the earlier of the last two windows",
    "after": "Compared searches that cite the page, in the later window",
    "last_window": "The last window in which one of those answers cites the page",
    "page": "The saved page of the latest of those answers",
}


def _trend(line: TableLine) -> str:
    if line["before"] is None:
        return NOTHING
    if not line["before"] + line["after"]:
        return f"last in {line['last_window']}"
    return f"{line['trend'] or 'unsure'}: {line['before']:,} to {line['after']:,}"


def _spec(name: str, meaning: str, title: str, shown: list[str], **own: str) -> TableSpec:
    view = View(
        title,
        {
            **{column: column for column in ("address", "title", *shown)},
            "cited": fraction("cited", "searches"),
            "trend": _trend,
            "prompts": lambda line: first_few(line["prompt_ids"], 1),
        },
        capped_by=("profile",),
    )
    return TableSpec(name, meaning, own | _COLUMNS, (view,))


OWN_PAGES = _spec("own_pages", "The brand's cited pages.", "The brand's cited pages", [])
COMPETITOR_PAGES = _spec(
    "competitor_pages",
    "The competitors' cited pages.",
    "Competitors' cited pages",
    ["brand"],
    brand="The competitor whose domain the page is on",
)
PITCH = _spec(
    "pitch",
    "The pages of no tracked brand that are cited in answers which name a competitor, and do not "
    "name the brand. After weight, a business's own pages come last.",
    "Pages to pitch: cited where a competitor is named and the brand is not",
    ["type", "competitors"],
    competitors="The competitors that those answers name",
)
OTHER_PAGES = _spec(
    "other_pages", "Every cited page of no tracked brand.", "The most-cited other pages", ["type"]
)
PAGE_SPECS = (OWN_PAGES, COMPETITOR_PAGES, PITCH, OTHER_PAGES)


@dataclass(frozen=True)
class PageLists:
    """Makes the tables of pages for any part of a sample, with the same trends in all."""

    whole: Sample
    pairs: list[Sample]
    """The two windows of each engine and profile from which the trends are worked out."""
    matches: BrandMatches | None
    site_types: SampleSiteTypes

    @cached_property
    def compared(self) -> list[Sample]:
        # An engine that gives no address at all would leave every trend in doubt.
        return [pair for pair in self.pairs if not _has_only_sites(pair)]

    def tables(self, sample: Sample, *specs: TableSpec) -> list[Table]:
        brands = self.matches.brands if self.matches else []
        links = sample.citations.drop_nulls("site").with_columns(page_key=_PAGE_KEY)
        owned = brand_links(links, brands)
        others = links.join(owned, on=["trial", "key"], how="anti", maintain_order="left")
        is_own = pl.col("brand") == (brands[0].label if brands else "")
        citing = {
            OWN_PAGES.name: owned.filter("match", is_own),
            COMPETITOR_PAGES.name: owned.filter("match", ~is_own),
            PITCH.name: _beside_rivals(others, self.matches),
            OTHER_PAGES.name: others,
        }
        return [_table(sample, spec, citing[spec.name], self) for spec in specs]

    def lost(self, later: Sample) -> Table:
        """Lists the brand's pages that no `later` answer cites, with their earlier citations.

        Each prompt that cited such a page has been searched again, and certainly does not cite it.
        """
        both = [with_sides(pair.trials.filter(SEARCHED), pair.windows()) for pair in self.compared]
        sides = pl.concat(both or [self.searches.drop("searches")])
        sides = sides.with_columns(case=pl.col("trial").min().over(*SERIES, "prompt_id"))
        again = sides.filter(pl.col("side").n_unique().over("case") == len(SIDES))
        dropped = self.whole.citations[turned_links(self.whole, again)["dropped"]["row"]]
        kept = self.whole.citations.join(sides, "trial", "semi").join(
            dropped, ["trial", "key"], "anti"
        )
        kept = pl.concat(
            [self.whole.keyed(kept, "profile"), later.keyed(later.citations, "profile")]
        )
        earlier = sides.filter(side=SIDES[0])["trial"].implode()
        sample = self.whole.where(pl.col("trial").is_in(earlier))
        links = sample.citations.drop_nulls("url")
        links = sample.keyed(links, "profile").join(kept, ["profile", "plain_url"], "anti")
        return self.tables(replace(sample, every_citation=links.drop("profile")), OWN_PAGES)[0]

    @cached_property
    def searches(self) -> pl.DataFrame:
        """The searches that the trends compare, each with its `side`."""
        sides = [
            like_for_like(pair.trials.filter(SEARCHED), pair.windows()) for pair in self.compared
        ]
        return pl.concat(sides or [like_for_like(self.whole.trials.clear(), ["", ""])])

    @cached_property
    def trends(self) -> pl.DataFrame:
        return _trends(self.whole, self.compared, self.searches)

    def trace_side(self, side: str, line: TableLine) -> Trace:
        """Traces a page's `before` or `after`."""
        citing = self._compared_links.filter(plain_url=plain_url(line["url"]))["trial"]
        count = Count(pl.col("trial").is_in(citing.implode()), among=pl.col("side") == side)
        return count.trace(of_line(self.searches, ["profile"], line))

    @cached_property
    def _compared_links(self) -> pl.DataFrame:
        return self.whole.citations.join(self.searches, on="trial", how="semi")


def pages(
    sample: Sample, whole: Sample, brands: list[Brand], site_types: SampleSiteTypes
) -> AnalysisResult:
    """Lists the cited pages. `whole` adds the windows not chosen, for the trend."""
    matches = match_brands(sample, brands) if brands else None
    lists = PageLists(whole, last_pairs(sample, whole), matches, site_types)
    own, rivals, pitch, others = lists.tables(sample, *PAGE_SPECS)
    gaps = gap_table(sample, matches) if matches else table_with_conditions(sample, GAPS, [])
    trend_note = (
        f"A trend counts the searches that cite the page in the last two windows. "
        f"{LIKE_FOR_LIKE_NOTE} A small change is often chance."
    )
    return result_of(
        sample,
        [own, rivals, pitch, gaps, others],
        findings=empty_findings(sample) or _findings(matches, own, pitch),
        notes=[
            *pooling_notes(sample),
            *[trend_note] * bool(lists.compared),
            *_notes(brands, sample.citations.drop_nulls("site")),
        ],
        warnings=[*brand_warnings(brands), *site_types.warnings],
    )


def _has_only_sites(sample: Sample) -> bool:
    return sample.citations.height > 0 and sample.citations["url"].count() == 0


def _beside_rivals(links: pl.DataFrame, matches: BrandMatches | None) -> pl.DataFrame:
    """Keeps the links of the answers that name a competitor and not the brand."""
    if matches is None or not matches.brands[0].name:
        return links.clear()
    answers = (
        matches.lines.filter(ANSWERED, "mentioned")
        .group_by("trial")
        .agg(competitors="brand", has_brand=pl.col("own").any())
        .filter(~pl.col("has_brand"))
    )
    return links.join(answers, on="trial", maintain_order="left")


def _table(sample: Sample, spec: TableSpec, links: pl.DataFrame, lists: PageLists) -> Table:
    if links.is_empty():
        return table_with_conditions(sample, spec, [])
    lines = sample.keyed(
        links, "window", "engine", "profile", "prompt_id", "prompt", "weight", "page"
    )
    by = [*_PAGE, *{"brand"} & {*spec.own_columns}]
    of_prompt = pl.struct(*by, "prompt_id").is_first_distinct()
    rivals = pl.col("competitors").explode().unique(maintain_order=True)
    searches = sample.trials.group_by("profile").agg(
        searches=SEARCHED.sum(), first=pl.col("trial").min()
    )
    frame = (
        lines.with_columns(is_first=of_prompt)
        .group_by(by)
        .agg(
            pl.col("url", "site", "title", "page").last(ignore_nulls=True),
            pl.col("position", "organic_rank").min(),
            *[rivals] * ("competitors" in lines.columns),
            cited=pl.col("trial").n_unique(),
            engines=pl.col("engine").unique(maintain_order=True),
            prompt_ids=pl.col("prompt_id").filter("is_first"),
            prompts=pl.col("prompt").filter("is_first"),
            weight=pl.col("weight").filter("is_first").sum(),
            last_window=pl.col("window").last(),
        )
        .join(searches, on="profile")
        .join(lists.trends, on=_PAGE, how="left")
        .with_columns(address=SHOWN_LINK, weight=pl.when(bool(sample.weighted_by)).then("weight"))
        .pipe(lists.site_types.with_types)
        .sort(
            "first",
            pl.col("url").is_null() & (pl.col("title") == pl.col("site")).fill_null(True),
            "weight",
            (pl.col("type") == "business") & (spec is PITCH),
            pl.col("prompt_ids").list.len(),
            "cited",
            "position",
            "page_key",
            descending=[False, False, True, False, True, True, False, False],
            nulls_last=True,
        )
    )
    shown = frame.select(*by, "address", "title")
    citing = lines.lazy().join(shown.lazy(), on=by, suffix="_shown")
    hits = citing.select("trial", "address", title="title_shown")
    traced = {"cited": tracer(sample.trials.filter(SEARCHED), ["profile"], hits=hits)}
    traced |= {side: partial(lists.trace_side, side) for side in SIDES}
    return table_with_conditions(sample, spec, frame, traced)


def _trends(whole: Sample, pairs: list[Sample], searches: pl.DataFrame) -> pl.DataFrame:
    """Gives the `trend` of each page that has an address, over all of a profile's engines."""

    def is_among(samples: Iterable[Sample]) -> pl.Expr:
        trials = [searches["trial"].clear(), *(sample.trials["trial"] for sample in samples)]
        return pl.col("trial").is_in(pl.concat(trials).implode())

    is_later = is_among(pair.in_windows(pair.windows()[-1:]) for pair in pairs)
    # A citation stands until its prompt has been searched again.
    stands = is_among(pair.as_it_stands() for pair in pairs)
    links = whole.keyed(whole.citations, "profile").with_columns(page_key=_PAGE_KEY)
    known, opaque = links.filter(pl.col("url").is_not_null()), links.filter(pl.col("url").is_null())
    unread, of_site = whole.trials.filter(whole.is_open_ended), ["profile", "site"]
    # A title that is only the site's name tells no page from another.
    titles = opaque.filter(~is_later, pl.col("title") != pl.col("site"))
    was_hidden = pl.struct(*of_site, "title").is_in(
        titles.select(pl.struct(*of_site, "title")).to_series().implode()
    )
    before, after = map(pl.col, SIDES)
    before_most, after_most = (
        pl.sum_horizontal(side, f"{side}_opaque", f"{side}_unread") for side in SIDES
    )
    # The first that holds decides.
    trends = {
        "new": (before_most == 0) & (after > 0) & pl.col("is_first_seen"),
        "rising": after > before_most,
        "gone": (after_most == 0) & (before > 0) & ~pl.col("stands"),
        "falling": after_most < before,
        "steady": (before_most == before) & (after_most == after) & (after > 0),
    }
    return (
        known.with_columns(is_first_seen=is_later & ~was_hidden, stands=stands)
        .group_by(*_PAGE, "site")
        .agg(pl.col("is_first_seen").all(), pl.col("stands").any())
        .join(searches, on="profile", how="semi")
        .join(side_counts(searches, known, _PAGE), _PAGE, "left")
        .join(side_counts(searches, opaque, of_site), of_site, "left", suffix="_opaque")
        .join(side_counts(searches, unread, ["profile"]), "profile", "left", suffix="_unread")
        .with_columns(pl.col(SIDES).fill_null(0))
        .select(
            *_PAGE,
            *SIDES,
            trend=pl.coalesce(pl.when(holds).then(pl.lit(name)) for name, holds in trends.items()),
        )
    )


def _findings(matches: BrandMatches | None, own: Table, pitch: Table) -> Iterator[str]:
    if matches is None:
        return
    brand, *rivals = matches.brands
    unseen, unread = (matches.own[name].sum() for name in ("undetermined", "may_mention"))
    if brand.domains:
        yield f"{brand.label} has {_page_count(own, bool(unseen))} cited." + bool(unseen) * (
            f" Another {counted(int(unseen), 'answer')} may cite it unseen."
        )
    if brand.name and any(rival.name for rival in rivals):
        yield (
            f"Answers that name a competitor and not {brand.label} cite "
            f"{_page_count(pitch, bool(unseen or unread))} of third parties."
        ) + f" The text of {counted(int(unread), 'answer')} is not known." * bool(unread)


def _page_count(table: Table, may_be_more: bool) -> str:
    urls = table.frame["url"]
    known = len({plain_url(url) for url in urls.drop_nulls()}) or int(urls.has_nulls())
    return "at least " * (may_be_more or urls.has_nulls()) + counted(known, "page")


def _notes(brands: list[Brand], links: pl.DataFrame) -> Iterator[str]:
    if len(brands) < 2:
        yield (
            "The pitch list and the gaps need a brand and its competitors, in study.toml or from "
            "--brand, --domain and --competitor. `citepanel analyse names` suggests competitors."
        )
    if names := [brand.label for brand in brands if not brand.domains]:
        yield f"No domain is given for {first_few(names)}, whose pages pass for third parties'."
    if links["url"].has_nulls():
        yield (
            "A page behind an opaque link is listed by its site and title, and has no trend. "
            "An engine that gives no addresses is left out of the trends."
        )
