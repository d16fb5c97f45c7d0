"""A saved file as a parsed page, with the trail of what a rule did on it."""

import codecs
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from lxml import etree

from extractors.elements import Element, Scope, is_inside, last_element
from extractors.limits import check_json, check_markup
from extractors.saved_files import UnreadableError, decode, is_utf8, unpack

# "Save page as" and SingleFile note the address in a comment at the top.
_SAVED_FROM = re.compile(rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with \w+\s+url: )(\S+)")
_START = re.compile(rb"<(?:html|body)\b", re.IGNORECASE)
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[{\[]\s*[\"{}\]]")
MAX_DEPTH = 2048
"""The deepest nesting that lxml's parser reads."""
TOO_DEEP = "the page is nested too deeply to be read whole"
_EDGE_BYTES = 2000
_END = "citepanel-end-of-file"
_BY_ID = etree.XPath("id($name)")


@dataclass(frozen=True, slots=True)
class Step:
    """One entry in a rule's trail."""

    text: str
    found: bool | None = None
    """Whether a search found its element. It is None for a step that is only a note."""
    element: Element | None = None


@dataclass(slots=True)
class Trail:
    """What a rule did on one page, for `citepanel debug` to show and the survey to check."""

    steps: list[Step] = field(default_factory=list)
    heading: Element | None = None
    container: Element | None = None
    rejected: dict[Element, str] = field(default_factory=dict)

    @property
    def last_find(self) -> Element | None:
        """The element of the last search that succeeded, if any did."""
        return next((step.element for step in self.steps[::-1] if step.found), None)

    def note(self, text: str) -> None:
        self.steps.append(Step(str(text)))

    def look(self, what: str, element: Element | None) -> Element | None:
        """Record the result of a search, and return it."""
        self.steps.append(Step(str(what), element is not None, _checked(element)))
        return element

    def choose(self, container: Element | None, heading: Element | None = None) -> None:
        """Name the element that holds the answer and its sources, and the heading over it."""
        self.container, self.heading = _checked(container), _checked(heading)

    def reject(self, element: Element, why: str) -> None:
        """Leave out a link, or all in an element, on purpose. That counts as no mismatch."""
        if _checked(element) is not None:
            self.rejected[element] = str(why)


def _checked(element: Element | None) -> Element | None:
    """Return the argument if it is one element or None. A user's rule may pass an XPath's list."""
    if element is None or isinstance(element, Element):
        return element
    raise TypeError(f"page.trail takes one element, not a {type(element).__name__}")


@dataclass(frozen=True)
class Page:
    """What a rule is given. For an API's response, `root` is empty and `json` is the body."""

    root: Element
    source: bytes
    """The markup, as UTF-8."""
    url: str | None
    """The address that the browser ended on, or that the saved file notes."""
    open_at_end: Element | None
    """The innermost element that the file leaves open, unless it ends with `</html>`."""
    trail: Trail = field(default_factory=Trail)
    cache: dict[str, Any] = field(default_factory=dict)
    """Whatever a module has worked out about this page and keeps, under that module's name."""

    @cached_property
    def scope(self) -> Scope:
        """An index of all elements. It costs a walk of the whole page, which `by_id` does not."""
        return Scope(self.root)

    @cached_property
    def json(self) -> Any:
        """The decoded body, or None unless it is a whole JSON object or list within the limit."""
        try:
            check_json(self.source)
            return json.loads(self.source) if is_like_json(self.source) else None
        except (ValueError, RecursionError):
            return None

    def is_fragment(self) -> bool:
        """Whether the file is a copied part of a page, with no `html` or `body` tag."""
        return not _START.search(self.source)

    def is_english(self) -> bool:
        """Whether the page is in English, as one that declares no language is taken to be."""
        return self.root.get("lang", "en").startswith("en")

    def is_cut_off(self) -> bool:
        """Whether the file stops short. It may lack `</body>` and `</html>`, as SingleFile's do."""
        return self.open_at_end is not None and self.open_at_end.tag not in ("body", "html")

    def is_cut_inside(self, element: Element) -> bool:
        return self.open_at_end is not None and is_inside(self.open_at_end, {element})

    def by_id(self, name: str) -> Element | None:
        return next(iter(cast("list[Element]", _BY_ID(self.root, name=name))), None)


def parse_page(data: bytes, url: str | None = None) -> Page:
    return parse_source(*source_of(data, url))


def is_like_json(source: bytes) -> bool:
    return bool(_JSON.match(source))


def json_page(source: bytes) -> Page:
    return Page(etree.Element("html"), source, None, None)


def source_of(data: bytes, url: str | None) -> tuple[bytes, str | None]:
    """Return a saved file's markup as UTF-8, and the page's address."""
    markup = unpack(data)
    if is_utf8(markup.data):
        source = markup.data.removeprefix(codecs.BOM_UTF8)
    else:
        source = decode(markup.data, markup.encoding)[0].encode(errors="replace")
    if not source or source.isspace():
        raise UnreadableError("the file is empty")
    noted = _SAVED_FROM.search(source, 0, _EDGE_BYTES)
    return source, url or markup.url or (noted[1].decode(errors="replace") if noted else None)


def has_end_tag(markup: bytes) -> bool:
    return b"</html>" in markup[-_EDGE_BYTES:].lower()


def parse_source(source: bytes, url: str | None, part: bytes | None = None) -> Page:
    """Check the markup's size and parse it. With `part`, the tree is of that alone."""
    check_markup(source)
    markup = part or source
    if has_end_tag(markup):
        return Page(parse_html(markup), source, url, None)
    root = parse_html(markup + f"<{_END}>".encode())
    # A file that ends inside a tag, a comment or a script swallows the added element.
    last = last_element(root)
    return Page(root, source, url, last.getparent() if last.tag == _END else last)


def parse_html(source: bytes) -> Element:
    """Parse UTF-8 markup whose size has been checked, and return the root."""
    # Without huge_tree, lxml silently drops whatever follows deep nesting or a long script.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = cast("Element | None", etree.fromstring(source, parser))
    if any("depth" in entry.message for entry in parser.error_log):
        raise UnreadableError(TOO_DEEP)
    if root is None:
        raise UnreadableError("the file holds no markup")
    return root
