"""Decides which sites may be named in public. A site is withheld unless shown to be allowed."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from capture.study.settings import Settings
from citepanel.analysis.matching.domains import web_host
from citepanel.analysis.site_types.classifier import listed_kind
from citepanel.coding.anonymity.withheld_names import WithheldNames
from citepanel.coding.codebook import UNCODED
from citepanel.coding.coded import CodedStudy
from extractors.normaliser import site_of

UNNAMED = "[unnamed]"
_GENERIC_SUBDOMAINS = frozenset(
    """
    about academy app blog blogs business careers cdn community developer developers docs help info
    insights jobs learn mail new news pages portal resources shop site sites staging store support
    """.split()  # noqa: SIM905
)
"""Subdomains that name nobody."""


@dataclass(frozen=True)
class AllowList:
    """The sites that may be named, and the labels that stand for the withheld ones."""

    named: frozenset[str]
    labels: dict[str, str]
    """The label of each withheld site. A site that is neither named nor here is undecided."""
    names: WithheldNames
    lookalikes: dict[str, str]
    """Each site that is withheld only because it holds a withheld name, with that name's owner."""
    suspect: frozenset[str]
    """The sites whose decided code allows naming them, though a page's draft does not."""


def allow_list(coded: CodedStudy) -> AllowList:
    """Sorts every site of the study into named, withheld and undecided."""
    settings, labels, rows = coded.settings, coded.codebook.labels, coded.every_row
    rows = rows.drop_nulls("site")
    withheld = dict.fromkeys(_sites([*settings.withheld_sites, *author_hosts(settings)]), UNNAMED)
    site_keys = (key for key in coded.codes.decisions if key[1:] == (None, "source_type"))
    given = [(key[0], coded.codes.decided(key)) for key in site_keys]
    given += rows.select("site", "source_type").unique().sort("source_type", "site").rows()
    withheld |= {site: labels[code] for site, code in given if code in labels}
    suspect = {
        site
        for site, url in rows.filter("source_type_overruled").select("site", "url").unique().rows()
        if coded.codes.overruled(site, url, "source_type") in labels and site not in withheld
    }
    # A page that is cited only in another window does not keep its site undecided in this one.
    chosen = coded.rows.drop_nulls("site")
    is_open = pl.col("source_type_is_draft") | (pl.col("source_type") == UNCODED)
    undecided = set(chosen.filter(is_open)["site"]) | suspect
    undecided |= set(rows.filter(is_open)["site"]) - set(chosen["site"])
    allowed = set(rows["site"]) - withheld.keys() - undecided
    names = _names(coded, withheld, allowed, undecided)
    alike = {
        site: other
        for site in sorted(allowed)
        if (other := names.in_site(site, is_well_known=bool(listed_kind(site))))
    }
    if alike:
        withheld |= dict.fromkeys(alike, UNNAMED)
        allowed -= alike.keys()
        names = _names(coded, withheld.keys() - alike.keys(), allowed, undecided | alike.keys())
    return AllowList(frozenset(allowed), withheld, names, alike, frozenset(suspect))


def _names(
    coded: CodedStudy, withheld: Iterable[str], allowed: set[str], domains_only: set[str]
) -> WithheldNames:
    """Gathers the names of the withheld sites, and those that the settings withhold.

    A tracked brand counts as a provider until a person has coded one of its sites otherwise.
    """
    settings, sites = coded.settings, set(withheld)
    names = list(settings.withheld_names)
    for brand in filter(None, [settings.brand, *settings.competitors]):
        own = _sites(brand.domains)
        if own & sites or not own & allowed:
            names += brand.names
            sites |= own - allowed
    return WithheldNames(
        [*_provider_subdomains(coded, sites), *sorted(sites)],
        names,
        domains_only=domains_only,
        trade_words=[*coded.codebook.trade_words, *coded.codebook.home.places],
        ordinary=settings.ordinary_words,
    )


def _provider_subdomains(coded: CodedStudy, withheld: set[str]) -> list[str]:
    """Returns the subdomains that name a provider on a shared site, as in kopi.wordpress.com."""
    settings, codebook = coded.settings, coded.codebook
    listed = [*settings.withheld_sites, *author_hosts(settings)]
    brands = filter(None, [settings.brand, *settings.competitors])
    is_own = pl.col("source_type").is_in(list(codebook.labels)) | pl.col("site").is_in(
        _sites(listed)
    )
    urls = coded.every_row.filter(is_own)["url"].drop_nulls().unique()
    hosts = {
        *listed,
        *(host for brand in brands for host in brand.domains),
        *filter(None, map(web_host, urls)),
    }
    return sorted(
        host
        for host in (given.removeprefix("www.") for given in hosts)
        if (site := site_of(f"https://{host}")) in withheld and host != site
        if len(label := host.partition(".")[0]) > 2 and label not in _GENERIC_SUBDOMAINS
    )


def author_hosts(settings: Settings) -> list[str]:
    """Returns the author's own hosts, which are the brand's unless `author_sites` is set."""
    brand_hosts = settings.brand.domains if settings.brand else []
    return brand_hosts if settings.author_sites is None else settings.author_sites


def _sites(hosts: Iterable[str]) -> set[str]:
    return set(filter(None, (site_of(f"https://{host}") for host in hosts)))
