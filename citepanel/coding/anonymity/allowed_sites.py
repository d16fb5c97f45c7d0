"""Which sites may be named in public. Any that is not shown to be allowed is withheld."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from capture.study.settings import Settings
from citepanel.analysis.matching.domains import web_host
from citepanel.analysis.site_types.classifier import listed_kind
from citepanel.coding.anonymity.withheld_names import Names
from citepanel.coding.codebook import UNCODED
from citepanel.coding.coded import CodedStudy
from extractors.normaliser import site_of

UNNAMED = "[unnamed]"
_OF_ANY_SITE = frozenset(
    """
    about academy app blog blogs business careers cdn community developer developers docs help info
    insights jobs learn mail new news pages portal resources shop site sites staging store support
    """.split()  # noqa: SIM905
)
"""Subdomains that name nobody."""


@dataclass(frozen=True)
class AllowList:
    named: frozenset[str]
    labels: dict[str, str]
    """What stands for each site that is withheld. A site in neither is undecided."""
    names: Names
    alike: dict[str, str]
    """Sites that are withheld only because they hold another's name, with that other."""
    suspect: frozenset[str]
    """Sites decided as nameable, with a page whose draft says otherwise."""


def allow_list(coded: CodedStudy) -> AllowList:
    settings, labels, rows = coded.settings, coded.codebook.labels, coded.every_row
    rows = rows.drop_nulls("site")
    withheld = dict.fromkeys(_sites([*settings.withheld_sites, *author_hosts(settings)]), UNNAMED)
    of_sites = (key for key in coded.codes.decisions if key[1:] == (None, "source_type"))
    given = [(key[0], coded.codes.decided(key)) for key in of_sites]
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
    coded: CodedStudy, withheld: Iterable[str], allowed: set[str], others: set[str]
) -> Names:
    """A tracked brand is a provider until a person has coded one of its sites otherwise."""
    settings, sites = coded.settings, set(withheld)
    names = list(settings.withheld_names)
    for brand in filter(None, [settings.brand, *settings.competitors]):
        own = _sites(brand.domains)
        if own & sites or not own & allowed:
            names += brand.names
            sites |= own - allowed
    return Names(
        [*_own_hosts(coded, sites), *sorted(sites)],
        names,
        domains_only=others,
        trade_words=[*coded.codebook.trade_words, *coded.codebook.home.places],
        ordinary=settings.ordinary_words,
    )


def _own_hosts(coded: CodedStudy, withheld: set[str]) -> list[str]:
    """On a site that hosts many, a provider is known by its subdomain: kopi.wordpress.com."""
    settings, codebook = coded.settings, coded.codebook
    listed = [*settings.withheld_sites, *author_hosts(settings)]
    brands = filter(None, [settings.brand, *settings.competitors])
    is_own = pl.col("source_type").is_in(list(codebook.labels)) | pl.col("site").is_in(
        _sites(listed)
    )
    urls = coded.every_row.filter(is_own)["url"].drop_nulls().unique()
    hosts = {
        *listed,
        *(host for one in brands for host in one.domains),
        *filter(None, map(web_host, urls)),
    }
    return sorted(
        host
        for host in (one.removeprefix("www.") for one in hosts)
        if (site := site_of(f"https://{host}")) in withheld and host != site
        if len(label := host.partition(".")[0]) > 2 and label not in _OF_ANY_SITE
    )


def author_hosts(settings: Settings) -> list[str]:
    of_brand = settings.brand.domains if settings.brand else []
    return of_brand if settings.author_sites is None else settings.author_sites


def _sites(hosts: Iterable[str]) -> set[str]:
    return set(filter(None, (site_of(f"https://{host}") for host in hosts)))
