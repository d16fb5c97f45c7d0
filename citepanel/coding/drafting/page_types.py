"""Drafts a page's type from its address, its headings and its structured data."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qs, unquote

from citepanel.cited_pages.publisher import PageFacts
from citepanel.coding.codebook import Codebook, PageKind
from citepanel.coding.drafting.phrases import phrases, plain_sentences
from citepanel.coding.drafting.suggestion import Suggestion, agreed
from extractors.addresses import split

_LANGUAGES = "en|ms|bm|zh|cn|ta|id|th|vi|ja|ko|ar|de|fr|es|pt|nl|it|ru|tr"
_LOCALE = re.compile(rf"(?:{_LANGUAGES})(?:[-_](?:[a-z]{{2}}|han[st]))?")
_INDEX = re.compile(r"(?:index|default)\.(?:html?|php|aspx?)")
_ARTICLES = frozenset(("Article", "NewsArticle", "BlogPosting", "TechArticle"))
_NAMED_BY_PATH = ("facebook.com", "instagram.com", "x.com", "twitter.com")
_BOAST = re.compile(r"\b(?:one of|among|for)\b")
_NO_RANKING = re.compile(r"\b(?:practices|ways|tips|reasons|mistakes|questions|things)\b")


@dataclass(frozen=True)
class PageSigns:
    """The signs, in a cited page's address and markup, of what kind of page it is."""

    site: str
    url: str
    cited_title: str | None
    facts: PageFacts | None
    codebook: Codebook

    @cached_property
    def folders(self) -> list[str]:
        """The parts of the page's path, after any locale."""
        parts = [part for part in unquote(split(self.url).path).lower().split("/") if part]
        country = self.codebook.home.country.lower()
        while parts and (_LOCALE.fullmatch(parts[0]) or parts[0] == country):
            del parts[0]
        return parts[:-1] if parts and _INDEX.fullmatch(parts[-1]) else parts

    @cached_property
    def headings(self) -> dict[str, str]:
        if self.facts:
            return {"title": self.facts.title, "H1": self.facts.heading}
        return {"title in the answer": self.cited_title or ""}

    @cached_property
    def is_root(self) -> bool:
        """Whether the page is a home page.

        `/?p=12` is a post, and `/#/pricing` a page of an app.
        """
        parts = split(self.url)
        asked = set(parse_qs(parts.query, keep_blank_values=True)) - {"hl", "lang", "locale"}
        return not (self.folders or asked or parts.fragment.strip("!/"))

    @cached_property
    def ranking(self) -> str | None:
        """The words that show that the page ranks providers, or None if there are none."""
        if self.is_root:
            return None
        ranks = phrases(self.codebook.rankings)
        for name, text in (self.headings | {"address": "".join(self.folders[-1:])}).items():
            for sentence in plain_sentences(text):
                match = ranks.search(sentence)
                if (
                    match
                    and not _NO_RANKING.search(match[0])
                    and not _BOAST.search(sentence[: match.start()])
                ):
                    return f'{name}: "{match[0]}"'
        return None

    @cached_property
    def profile(self) -> str | None:
        """The part of the address that shows that a platform's page is about one business."""
        kinds = [kind for kind in self.codebook.page_types.values() if kind.shape == "profile"]
        if self.ranking or not self.folders:
            return None
        first, *rest = self.folders
        for folder in self.folders[:-1][:2]:
            if any(folder in kind.folders for kind in kinds):
                return f"address: /{folder}/"
        by_name = first.startswith("@") or (self.site in _NAMED_BY_PATH and first != "business")
        return "address: an account" if by_name and not rest else None

    def page_type(self, *, on_platform: bool, of_provider: bool) -> Suggestion:
        found = [
            Suggestion(name, basis)
            for name, kind in self.codebook.page_types.items()
            if of_provider or not kind.of_providers
            if (basis := self._sign_of(kind, on_platform))
        ]
        return agreed(found, "neither its address nor its markup shows a type")

    def _sign_of(self, kind: PageKind, on_platform: bool) -> str | None:
        if self.is_root:
            return "address: no path" if kind.shape == "root" else None
        if "/".join(self.folders) in kind.pages:
            return f"address: /{self.folders[0]}"
        if kind.shape == "profile":
            return self.profile if on_platform else None
        if folder := next((part for part in self.folders[:-1] if part in kind.folders), None):
            return f"address: /{folder}/"
        if kind.shape != "article" or on_platform:
            return None
        marked = sorted(self.facts.schema_types & _ARTICLES) if self.facts else []
        return self.ranking or (f"structured data: {marked[0]}" if marked else None)
