"""Applies every drafting rule, in order, to a site and its pages."""

import re
from collections.abc import Iterator

from capture.study.coding_records import CodeField
from citepanel.analysis.site_types.classifier import Classifier
from citepanel.coding.cited import CitedPage, CitedSite
from citepanel.coding.codebook import PUBLISHER_FIELDS
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import CodeKey
from citepanel.coding.drafting import countries, source_types
from citepanel.coding.drafting.page_types import PageSigns
from citepanel.coding.drafting.site_pages import SitePages, home_of
from citepanel.coding.drafting.sponsorship import sponsored
from citepanel.coding.drafting.suggestion import DOMAIN_ONLY, Suggestion
from extractors.normaliser import site_of

_Found = dict[CodeField, Suggestion]
_INNER_ADDRESS = re.compile(r"(?<=.)https?://?([^/].*)|/amp/s/(.+)")


class Drafter:
    """Suggests codes for a study's sites and pages, from their addresses and fetched pages."""

    def __init__(self, coded: CodedStudy, classifier: Classifier, site_pages: SitePages) -> None:
        self._coded, self._classifier, self._site_pages = coded, classifier, site_pages
        self._codebook = coded.codebook
        self._of_sites: dict[str, _Found] = {}

    def needs_publisher(self, site: str) -> bool:
        """Whether a site's own pages must be read, because its host and its coder leave a code
        open.
        """
        by_host = self._by_host(site)
        open_fields = (field for field in PUBLISHER_FIELDS if field not in by_host)
        return any(not self._coded.codes.decided((site, None, field)) for field in open_fields)

    def suggestions(self, cited: CitedSite) -> Iterator[tuple[CodeKey, Suggestion]]:
        """Yields a suggestion for each field of a site and of its pages.

        A page gets one for source type or country only where it may differ from its site.
        """
        for field, found in self._of_site(cited.site).items():
            yield (cited.site, None, field), found
        for page in cited.pages:
            for field, found in self._of_page(cited.site, page).items():
                yield (cited.site, page.url, field), found

    def _by_host(self, site: str) -> _Found:
        if self._codebook.go_between(f"https://{site}/") == site:
            return dict.fromkeys(
                PUBLISHER_FIELDS, Suggestion(None, "each page has its own publisher")
            )
        found: dict[CodeField, Suggestion | None] = {
            "source_type": source_types.by_host(site, self._classifier, self._codebook),
            "country": countries.by_host(site, self._codebook.home),
        }
        return {field: suggestion for field, suggestion in found.items() if suggestion}

    def _of_site(self, site: str) -> _Found:
        if site not in self._of_sites:
            found = self._by_host(site)
            if len(found) < len(PUBLISHER_FIELDS):
                found = self._by_pages(self._coded.sites.get(site) or CitedSite(site)) | found
            self._of_sites[site] = found
        return self._of_sites[site]

    def _by_pages(self, cited: CitedSite) -> _Found:
        publisher = self._site_pages.publisher(cited)
        if not publisher.pages:
            unread = (
                f"{DOMAIN_ONLY}: no list knows it ({self._site_pages.why_unread(home_of(cited))})"
            )
            return dict.fromkeys(PUBLISHER_FIELDS, Suggestion(None, unread))
        return {
            "source_type": source_types.by_own_words(cited.site, publisher, self._codebook),
            "country": countries.by_own_words(publisher, self._codebook.home),
        }

    def _site_code(self, site: str, field: CodeField) -> str | None:
        """Returns a site's code as a person decided it, or else as the rules suggest it."""
        decided = self._coded.codes.of(site, None, field)
        return decided.code if decided.decided else self._of_site(site)[field].code

    def _of_page(self, site: str, page: CitedPage) -> _Found:
        found: _Found = {}
        url, facts = page.url, self._site_pages.cited_facts(page.url)
        code = self._site_code(site, "source_type")
        unread = f"{DOMAIN_ONLY} ({self._site_pages.why_unread(url)})"
        if self._codebook.go_between(url):
            target = self._destination(site, url)
            found = self._through(target)
            code = found["source_type"].code
            if target is None:
                return found
            site, url, facts = site_of(target) or site, target, self._site_pages.facts(url)
        kind = self._codebook.source_types.get(code or "")
        signs = PageSigns(site, url, page.title, facts, self._codebook)
        if kind and kind.when_ranking and signs.ranking:
            found["source_type"] = Suggestion(kind.when_ranking, signs.ranking)
        if kind and kind.platform and signs.profile:
            headings = " ".join(signs.headings.values())
            found["country"] = countries.of_profile(headings, facts, self._codebook.home)
        found["page_type"] = signs.page_type(
            on_platform=bool(kind and kind.platform), of_provider=code in self._codebook.labels
        )
        return found | {"sponsored": sponsored(signs, unread)}

    def _destination(self, site: str, url: str) -> str | None:
        """Returns the address that a shortener or an archive leads to, if it is on another site."""
        if inner := _INNER_ADDRESS.search(url):
            target = f"https://{inner[1] or inner[2]}"
        else:
            target = fetch.final_url if (fetch := self._site_pages.fetches.get(url)) else url
        elsewhere = site_of(target) not in (None, site) and not self._codebook.go_between(target)
        return target if elsewhere else None

    def _through(self, target: str | None) -> _Found:
        """Returns the codes of the site that a shortener or an archive leads to."""
        site = site_of(target or "")
        if site is None:
            return dict.fromkeys(
                PUBLISHER_FIELDS, Suggestion(None, "code it by whoever published it")
            )
        basis = f"it leads to {site}"
        return {
            field: Suggestion(self._site_code(site, field), basis) for field in PUBLISHER_FIELDS
        }
