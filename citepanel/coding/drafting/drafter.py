"""Every rule, applied in order to a site and its pages."""

import re
from collections.abc import Iterator

from capture.study.coding_records import CodeField
from citepanel.analysis.site_types.classifier import Classifier
from citepanel.cited_pages.library import Library, home_of
from citepanel.coding.cited import CitedPage, CitedSite
from citepanel.coding.codebook import OF_PUBLISHER
from citepanel.coding.coded import Coded
from citepanel.coding.codes import Key
from citepanel.coding.drafting import countries, source_types
from citepanel.coding.drafting.page_types import Shape, sponsored
from citepanel.coding.drafting.suggestion import DOMAIN_ONLY, Suggestion
from extractors.normaliser import site_of

_Found = dict[CodeField, Suggestion]
_INNER_ADDRESS = re.compile(r"(?<=.)https?://?([^/].*)|/amp/s/(.+)")


class Drafter:
    def __init__(self, coded: Coded, classifier: Classifier, library: Library) -> None:
        self._coded, self._classifier, self._library = coded, classifier, library
        self._codebook = coded.codebook
        self._of_sites: dict[str, _Found] = {}

    def needs_publisher(self, site: str) -> bool:
        """Whether neither its host nor a person says what it is and where."""
        by_host = self._by_host(site)
        open_fields = (field for field in OF_PUBLISHER if field not in by_host)
        return any(not self._coded.codes.decided((site, None, field)) for field in open_fields)

    def suggestions(self, cited: CitedSite) -> Iterator[tuple[Key, Suggestion]]:
        """A page has one for its publisher's fields only where it may differ from its site."""
        for field, found in self._of_site(cited.site).items():
            yield (cited.site, None, field), found
        for page in cited.pages:
            for field, found in self._of_page(cited.site, page).items():
                yield (cited.site, page.url, field), found

    def _by_host(self, site: str) -> _Found:
        if self._codebook.go_between(f"https://{site}/") == site:
            return dict.fromkeys(OF_PUBLISHER, Suggestion(None, "each page has its own publisher"))
        found: dict[CodeField, Suggestion | None] = {
            "source_type": source_types.by_host(site, self._classifier, self._codebook),
            "country": countries.by_host(site, self._codebook.home),
        }
        return {field: one for field, one in found.items() if one}

    def _of_site(self, site: str) -> _Found:
        if site not in self._of_sites:
            found = self._by_host(site)
            if len(found) < len(OF_PUBLISHER):
                found = self._by_pages(self._coded.sites.get(site) or CitedSite(site)) | found
            self._of_sites[site] = found
        return self._of_sites[site]

    def _by_pages(self, cited: CitedSite) -> _Found:
        publisher = self._library.publisher(cited)
        if not publisher.pages:
            unread = f"{DOMAIN_ONLY}: no list knows it ({self._library.why_unread(home_of(cited))})"
            return dict.fromkeys(OF_PUBLISHER, Suggestion(None, unread))
        return {
            "source_type": source_types.by_own_words(cited.site, publisher, self._codebook),
            "country": countries.by_own_words(publisher, self._codebook.home),
        }

    def _standing(self, site: str, field: CodeField) -> str | None:
        """The site's code: a person's, or else the rules'."""
        decided = self._coded.codes.of(site, None, field)
        return decided.code if decided.decided else self._of_site(site)[field].code

    def _of_page(self, site: str, page: CitedPage) -> _Found:
        found: _Found = {}
        url, facts = page.url, self._library.cited_facts(page.url)
        code = self._standing(site, "source_type")
        unread = f"{DOMAIN_ONLY} ({self._library.why_unread(url)})"
        if self._codebook.go_between(url):
            target = self._destination(site, url)
            found = self._through(target)
            code = found["source_type"].code
            if target is None:
                return found
            site, url, facts = site_of(target) or site, target, self._library.facts(url)
        kind = self._codebook.source_types.get(code or "")
        shape = Shape(site, url, page.title, facts, self._codebook)
        if kind and kind.when_ranking and shape.ranking:
            found["source_type"] = Suggestion(kind.when_ranking, shape.ranking)
        if kind and kind.platform and shape.profile:
            headings = " ".join(shape.headings.values())
            found["country"] = countries.of_profile(headings, facts, self._codebook.home)
        found["page_type"] = shape.page_type(
            on_platform=bool(kind and kind.platform), of_provider=code in self._codebook.labels
        )
        return found | {"sponsored": sponsored(shape, unread)}

    def _destination(self, site: str, url: str) -> str | None:
        """Where a shortener or an archive leads, if that is another site."""
        if inner := _INNER_ADDRESS.search(url):
            target = f"https://{inner[1] or inner[2]}"
        else:
            target = fetch.final_url if (fetch := self._library.fetches.get(url)) else url
        elsewhere = site_of(target) not in (None, site) and not self._codebook.go_between(target)
        return target if elsewhere else None

    def _through(self, target: str | None) -> _Found:
        site = site_of(target or "")
        if site is None:
            return dict.fromkeys(OF_PUBLISHER, Suggestion(None, "code it by whoever published it"))
        basis = f"it leads to {site}"
        return {field: Suggestion(self._standing(site, field), basis) for field in OF_PUBLISHER}
