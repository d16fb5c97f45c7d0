"""The fetched pages of a cited site, as the drafting rules read them."""

from dataclasses import dataclass
from functools import lru_cache

from capture.study.fetches import latest_fetches
from capture.study.folder import Study
from capture.study.records import Fetch
from citepanel.cited_pages.page import is_sent_home, is_wall_title, stored_page
from citepanel.cited_pages.publisher import PageFacts
from citepanel.coding.cited import CitedSite
from extractors.addresses import is_web, split
from extractors.normaliser import site_of

_REMEMBERED = 256
_LOOKED_AT = 3
"""How many of a site's cited pages are searched for its footer and its links."""


@dataclass(frozen=True, slots=True)
class Publisher:
    """The pages in which a site speaks of itself."""

    home: PageFacts | None
    about: PageFacts | None
    contact: PageFacts | None
    cited: list[PageFacts]

    @property
    def pages(self) -> list[PageFacts]:
        return [*filter(None, (self.home, self.about, self.contact)), *self.cited]


class SitePages:
    """The facts of every page that the study has fetched, each read when it is first needed."""

    def __init__(self, study: Study) -> None:
        self._evidence = study.evidence
        self.fetches = latest_fetches(study)
        self._read = lru_cache(_REMEMBERED)(self._facts)

    def facts(self, url: str | None) -> PageFacts | None:
        """Returns the facts of the page that the address led to, unless it is unread or a wall."""
        fetch = self.fetches.get(url or "")
        return self._read(fetch) if fetch else None

    def own_facts(self, url: str | None) -> PageFacts | None:
        """Returns a page's facts, unless it led to another site, as a domain that was sold does."""
        facts = self.facts(url)
        return facts if facts and site_of(facts.url) == site_of(url or "") else None

    def cited_facts(self, url: str) -> PageFacts | None:
        """Returns a cited page's facts, unless it led to another site or to the home page.

        A page that was taken down often leads to the home page.
        """
        facts = self.own_facts(url)
        return None if facts and is_sent_home(url, facts.url) else facts

    def why_unread(self, url: str) -> str:
        if (fetch := self.fetches.get(url)) is None:
            return "not fetched"
        if site_of(fetch.final_url) != site_of(url):
            return f"it leads to {site_of(fetch.final_url)}"
        if is_sent_home(url, fetch.final_url):
            return "it leads to the home page"
        return fetch.reason or "the page is a wall or has no text"

    def publisher(self, cited: CitedSite) -> Publisher:
        """Returns a site's home, about and contact pages and its most cited pages, if read."""
        own = (self.own_facts(page.url) for page in cited.pages[:_LOOKED_AT])
        about, contact = (
            self.own_facts(self.link_to(cited, name)) for name in ("about", "contact")
        )
        return Publisher(self.own_facts(home_of(cited)), about, contact, list(filter(None, own)))

    def link_to(self, cited: CitedSite, name: str) -> str | None:
        """Returns the address of the site's `about` or `contact` page, if a page links to it."""
        urls = [home_of(cited), *(page.url for page in cited.pages[:_LOOKED_AT])]
        pages = filter(None, map(self.own_facts, urls))
        return next((page.own_pages[name] for page in pages if name in page.own_pages), None)

    def _facts(self, fetch: Fetch) -> PageFacts | None:
        page = stored_page(self._evidence, fetch)
        facts = page.facts() if page else None
        return None if facts is None or is_wall_title(facts.title) else facts


def home_of(cited: CitedSite) -> str:
    """Returns the address of a site's home page.

    It has the scheme, port and `www.` of a cited page, since the site may answer to no other.
    """
    for parts in (split(page.url) for page in cited.pages if is_web(page.url)):
        if (parts.hostname or "").removeprefix("www.") == cited.site:
            return f"{parts.scheme}://{parts.netloc}/"
    return f"https://{cited.site}/"
