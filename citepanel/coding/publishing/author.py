"""The author's own citations, which are disclosed as one total."""

from dataclasses import dataclass

import polars as pl

from citepanel.coding.coded import Coded
from citepanel.coding.publishing.allowing import AllowList, author_hosts
from citepanel.matching.domains import link_match


@dataclass(frozen=True, slots=True)
class OwnTotal:
    hosts: list[str]
    citations: int
    perhaps: int
    """Links that hide too much of their address to tell."""
    of: int
    stands_out: bool
    """Whether a reader could pick out its rows, and so read the total by prompt."""


def own_total(coded: Coded, allowed: AllowList) -> OwnTotal | None:
    if not (hosts := author_hosts(coded.settings)):
        return None
    links = coded.rows.select("url", "site").iter_rows()
    own = pl.Series([link_match(url, site, hosts) for url, site in links], dtype=pl.Boolean)
    rows = coded.rows.with_columns(
        own=own.fill_null(False), label=pl.col("site").replace_strict(allowed.labels, default=None)
    )
    kinds = ["label", "country", "source_type"]
    alike = rows.join(rows.filter("own").select(kinds).unique(), on=kinds, how="semi")
    count = int(rows["own"].sum())
    return OwnTotal(hosts, count, own.null_count(), rows.height, 0 < count == alike.height)
