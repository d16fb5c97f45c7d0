"""Fetches the pages that the rules read."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from citepanel.coding.cited import CitedSite
from citepanel.coding.coded import Coded
from citepanel.coding.drafting.library import Library, home_of
from citepanel.fetching import Fetcher, Manner, Progress


def fetch_sites(
    coded: Coded,
    library: Library,
    needs_publisher: Callable[[str], bool],
    manner: Manner,
    progress: Progress,
) -> Counter[str]:
    """How the requests ended."""

    def urls(cited: CitedSite) -> Iterator[str]:
        """Lazily: the later ones are links in the earlier."""
        yield from (page.url for page in cited.pages)
        if needs_publisher(cited.site):
            yield home_of(cited)
            for name in ("about", "contact"):
                if link := library.link_to(cited, name):
                    yield link

    sites = {site: partial(urls, cited) for site, cited in coded.sites.items()}
    return Fetcher(coded.study, coded.sample, library.fetches, manner).run(sites, progress)
