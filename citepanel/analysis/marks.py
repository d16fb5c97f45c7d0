"""For each trial and tracked brand: whether it is named, cited, or listed as a Maps place."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.sample import ANSWERED, GROUP, SEARCHED, WITHOUT_TEXT, Sample
from citepanel.matching.domains import could_match, link_match
from citepanel.matching.names import Mention, NameFinder

_KEY = ["trial", "brand"]
_PAIR = {"trial": pl.UInt32, "brand": pl.String}
_CARRIED = ["trial", *GROUP, "prompt_id", "prompt", "unit", "status", "page"]


class Sighting(NamedTuple):
    """The first place at which an answer has one spelling of a name."""

    trial: int
    spelling: str
    mention: Mention


@dataclass(frozen=True)
class Marks:
    brands: list[Brand]
    """The user's own comes first."""
    lines: pl.DataFrame
    """Each trial with each brand. `undetermined` is true only where `cited` is not.

    `may_mention` marks an answer without its text. `text_known` is false for a failure, and for
    every search of a window in which no answer has its text.
    """
    sightings: list[Sighting]

    @property
    def own(self) -> pl.DataFrame:
        return self.lines.filter(brand=self.brands[0].label)

    def within(self, sample: Sample) -> Self:
        kept = pl.col("trial").is_in(sample.trials["trial"].implode())
        return replace(self, lines=self.lines.filter(kept))


def mark(sample: Sample, brands: list[Brand]) -> Marks:
    finder = NameFinder(brands)
    named, sightings = _named(sample, brands, finder)
    prompts = filter(None, sample.values("prompt"))
    branded = [
        text for text in prompts if finder.find(text, is_prompt=True) or _has_domain(text, brands)
    ]
    labels = pl.DataFrame(
        [(one.label, not at, bool(one.name), bool(one.domains)) for at, one in enumerate(brands)],
        ["brand", "own", "has_name", "has_domain"],
        orient="row",
    )
    # Where no answer has its text, the searches without an answer would make a rate of 0 alone.
    is_blind = WITHOUT_TEXT.any().over(GROUP) & ~(ANSWERED & ~WITHOUT_TEXT).any().over(GROUP)
    trials = sample.trials.select(
        *_CARRIED, text_known=SEARCHED & ~is_blind, may_mention=WITHOUT_TEXT
    )
    lines = trials.join(labels, how="cross", maintain_order="left_right")
    for found in (named, _linked(sample, brands), _listed(sample, brands, finder)):
        lines = lines.join(found, on=_KEY, how="left", maintain_order="left")
    cited = pl.col("cited").fill_null(False)
    may_cite = pl.col("undetermined").fill_null(False) | sample.is_open_ended
    lines = lines.with_columns(
        mentioned=pl.col("rank").is_not_null(),
        cited=cited,
        undetermined=may_cite & pl.col("has_domain") & ~cited,
        listed=pl.col("listed").fill_null(False),
        branded=pl.col("prompt").is_in(branded).fill_null(False),
    )
    return Marks(brands, lines, sightings)


def _has_domain(text: str, brands: list[Brand]) -> bool:
    words = (word.strip("\"'()?!,.:;") for word in text.split() if "." in word)
    urls = [word if "://" in word else f"https://{word}" for word in words]
    return any(link_match(url, None, brand.domains) for url in urls for brand in brands)


def _named(
    sample: Sample, brands: list[Brand], finder: NameFinder
) -> tuple[pl.DataFrame, list[Sighting]]:
    ranks = []
    sightings: list[Sighting] = []
    labels = [brand.label for brand in brands]
    readable = sample.trials.filter(ANSWERED & ~WITHOUT_TEXT)
    for trial, text in readable.select("trial", "text").iter_rows():
        found = finder.candidates(text)
        named = dict.fromkeys(mention.brand for mention in found if not mention.objection)
        ranks += [(trial, labels[brand], rank) for rank, brand in enumerate(named, 1)]
        seen = set()
        for mention in found:
            spelling = text[mention.start : mention.end]
            if (kind := (mention.name, spelling, mention.objection)) not in seen:
                seen.add(kind)
                sightings.append(Sighting(trial, spelling, mention))
    return pl.DataFrame(ranks, _PAIR | {"rank": pl.Int64}, orient="row"), sightings


def _linked(sample: Sample, brands: list[Brand]) -> pl.DataFrame:
    domains = [domain for brand in brands for domain in brand.domains]
    sites = sample.citations["site"].drop_nulls().unique()
    near = [site for site in sites if could_match(site, domains)]
    links = sample.citations.filter(pl.col("site").is_in(near) | pl.col("site").is_null())
    owners = {site: [one for one in brands if could_match(site, one.domains)] for site in near}
    verdicts = pl.DataFrame(
        [
            (url, site, brand.label, link_match(url, site, brand.domains))
            for url, site in links.select("url", "site").unique().iter_rows()
            for brand in owners.get(site, brands)
        ],
        {"url": pl.String, "site": pl.String, "brand": pl.String, "match": pl.Boolean},
        orient="row",
    )
    return (
        links.join(verdicts, on=["url", "site"], nulls_equal=True)
        .group_by(_KEY)
        .agg(cited=pl.col("match").any(), undetermined=pl.col("match").has_nulls())
    )


def _listed(sample: Sample, brands: list[Brand], finder: NameFinder) -> pl.DataFrame:
    found = set()
    for trial, name, website in sample.places.select("trial", "name", "website").iter_rows():
        own = [brands[mention.brand] for mention in finder.find(name or "")]
        own += [brand for brand in brands if website and link_match(website, None, brand.domains)]
        found |= {(trial, brand.label) for brand in own}
    return pl.DataFrame(list(found), _PAIR, orient="row").with_columns(listed=True)
