"""The pages that have been fetched, read from the study's evidence."""

from dataclasses import dataclass
from functools import lru_cache

from capture.study.fetches import latest_fetches
from capture.study.folder import Study
from citepanel.cited_pages.publisher import PageFacts, is_sent_home, page_facts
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


class Library:
    def __init__(self, study: Study) -> None:
        self._evidence = study.evidence
        self.fetches = latest_fetches(study)
        self._read = lru_cache(_REMEMBERED)(self._facts)

    def facts(self, url: str | None) -> PageFacts | None:
        """Of the page that the address ended on."""
        fetch = self.fetches.get(url or "")
        if fetch is None or fetch.page_sha256 is None:
            return None
        return self._read(fetch.page_sha256, fetch.final_url, fetch.charset)

    def own_facts(self, url: str | None) -> PageFacts | None:
        """None if it led to another site, as a domain that has been sold does."""
        facts = self.facts(url)
        return facts if facts and site_of(facts.url) == site_of(url or "") else None

    def cited_facts(self, url: str) -> PageFacts | None:
        """None also if it led to the home page, as a page that was taken down often does."""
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
        own = (self.own_facts(page.url) for page in cited.pages[:_LOOKED_AT])
        about, contact = (
            self.own_facts(self.link_to(cited, name)) for name in ("about", "contact")
        )
        return Publisher(self.own_facts(home_of(cited)), about, contact, list(filter(None, own)))

    def link_to(self, cited: CitedSite, name: str) -> str | None:
        """The address of its `about` or `contact` page."""
        urls = [home_of(cited), *(page.url for page in cited.pages[:_LOOKED_AT])]
        pages = filter(None, map(self.own_facts, urls))
        return next((page.own_pages[name] for page in pages if name in page.own_pages), None)

    def _facts(self, sha256: str, url: str, charset: str | None) -> PageFacts | None:
        body = self._evidence.intact_page(sha256)
        facts = page_facts(body, url, charset) if body else None
        return None if facts is None or facts.is_wall else facts


def home_of(cited: CitedSite) -> str:
    """With the scheme, port and `www.` of a cited page, since the site may answer to no other."""
    for parts in (split(page.url) for page in cited.pages if is_web(page.url)):
        if (parts.hostname or "").removeprefix("www.") == cited.site:
            return f"{parts.scheme}://{parts.netloc}/"
    return f"https://{cited.site}/"
