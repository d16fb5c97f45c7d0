"""What kind of page an address is."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qs, unquote

from citepanel.cited_pages.publisher import PageFacts
from citepanel.coding.codebook import Codebook, PageKind
from citepanel.coding.drafting.phrases import phrases, plain, sentences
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
class Shape:
    site: str
    url: str
    cited_title: str | None
    facts: PageFacts | None
    codebook: Codebook

    @cached_property
    def folders(self) -> list[str]:
        """The parts of its path, after any locale."""
        parts = [one for one in unquote(split(self.url).path).lower().split("/") if one]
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
        """`/?p=12` is a post, and `/#/pricing` a page of an application."""
        parts = split(self.url)
        asked = set(parse_qs(parts.query, keep_blank_values=True)) - {"hl", "lang", "locale"}
        return not (self.folders or asked or parts.fragment.strip("!/"))

    @cached_property
    def ranking(self) -> str | None:
        """What shows that it ranks providers."""
        if self.is_root:
            return None
        ranks = phrases(self.codebook.rankings)
        for name, text in (self.headings | {"address": "".join(self.folders[-1:])}).items():
            for sentence in sentences(text):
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
        """On a platform, what shows that it is about one business."""
        kinds = [one for one in self.codebook.page_types.values() if one.shape == "profile"]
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
        if folder := next((one for one in self.folders[:-1] if one in kind.folders), None):
            return f"address: /{folder}/"
        if kind.shape != "article" or on_platform:
            return None
        marked = sorted(self.facts.schema_types & _ARTICLES) if self.facts else []
        return self.ranking or (f"structured data: {marked[0]}" if marked else None)


# JOINED: Whether a page says that it was paid for.

_LABEL = phrases(
    [
        "sponsored|paid|partner|branded content|post|article|feature",
        "sponsored|advertorial|advertisement-feature|tajaan",
    ]
)
_CREDIT = phrases(["sponsored|brought-to-you|sponsored-content|sponsored-post by", "ditaja oleh"])
_NOTICE = phrases(
    [
        "this article|post|story|content is|was|has-been sponsored|paid-for|brought-to-you by",
        "this is a|an sponsored|paid post|article|story|feature",
        "this is an advertorial",
        "artikel ini ditaja",
    ]
)
_ANY_SIGN = re.compile(r"sponsor|advertorial|in (?:partnership|collaboration) with|tajaan|ditaja")
_TAG_IN_HEADING = re.compile(r"^\W*([\w ]+?) ?[]):|]|[(\[]([\w ]+)[)\]]$")
_BESIDE_HEADING = 3
"""Lines. Further off, "Sponsored" may label an advertisement."""
_LEAST_TEXT = 200


def sponsored(shape: Shape, why_unread: str) -> Suggestion:
    if folder := next(filter(_LABEL.fullmatch, map(plain, shape.folders[:-1])), None):
        return Suggestion("yes", f"address: {folder}")
    for name, text in shape.headings.items():
        if any(
            _LABEL.fullmatch(plain(one or other)) for one, other in _TAG_IN_HEADING.findall(text)
        ):
            return Suggestion("yes", f"{name}: a label of sponsorship")
    return _by_text(shape.facts) if shape.facts else Suggestion(None, why_unread)


def _by_text(facts: PageFacts) -> Suggestion:
    lines, heading = list(map(plain, facts.text.split("\n"))), plain(facts.heading)
    if notice := next(filter(None, map(_NOTICE.search, lines)), None):
        return Suggestion("yes", f'page: "{notice[0]}"')
    if heading and heading in lines:
        top = lines.index(heading)
        for line in lines[max(top - _BESIDE_HEADING, 0) : top + _BESIDE_HEADING + 1]:
            if label := line != heading and (_LABEL.fullmatch(line) or _CREDIT.match(line)):
                return Suggestion("yes", f'beside the H1: "{label[0]}"')
    whole = " ".join([plain(facts.title), *lines])
    if any(sign.search(whole) for sign in (_ANY_SIGN, _LABEL, _CREDIT)):
        return Suggestion(None, "the page speaks of sponsorship, but perhaps not of its own")
    if len(facts.text) < _LEAST_TEXT:
        return Suggestion(None, "the page has too little text")
    return Suggestion("no", "page: no word of sponsorship")
