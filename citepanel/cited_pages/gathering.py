"""Gets each cited page once for a window, from the user's folder or from its site."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from capture.study.fetches import latest_fetches
from capture.study.folder import Study
from capture.study.records import Fetch
from citepanel.analysis.sample import Sample
from citepanel.cited_pages.fetching import Fetcher, FetchOptions, Progress, keeping_pages
from citepanel.cited_pages.folder import PageFolder
from extractors.addresses import is_web
from extractors.citations import Citation

FROM_FOLDER = "from the folder"


@dataclass(frozen=True, slots=True)
class PageSources:
    """Where the cited pages may come from."""

    manner: FetchOptions | None
    """How to fetch from sites, or None if no site is to be asked."""
    folder: PageFolder | None = None
    renew: bool = False
    """Whether the folder's copies take the place of pages that the window has."""
    progress: Progress = lambda *_: None


def gather_pages(
    study: Study, sample: Sample, window: str, cited: list[Citation], how: PageSources
) -> tuple[dict[str, Fetch], Counter[str]]:
    """Gets the cited pages that the window lacks.

    Returns the window's latest fetch of each address, and how many new fetches had each ending.
    """
    known, endings = latest_fetches(study, window), Counter[str]()
    urls = {link.url: link.site for link in cited if link.url and is_web(link.url)}
    if how.folder:
        with keeping_pages(study) as keep:
            for url in urls:
                held = known[url].page_sha256 if url in known else None
                copy = how.folder.copy_of(url, window) if how.renew or not held else None
                if copy and copy[0].page_sha256 != held:
                    keep(*copy)
                    known[url] = copy[0]
                    endings[FROM_FOLDER] += 1
    if how.manner:
        by_site = defaultdict(list)
        for url, site in urls.items():
            by_site[site or ""].append(url)
        sites = {site: site_urls.copy for site, site_urls in by_site.items()}
        endings += Fetcher(study, sample, known, how.manner, window).run(sites, how.progress)
    return known, endings
