"""Finding elements by their tags and attributes.

Each XPath query walks the whole tree, and a rule asks dozens of questions. A `Scope` walks it once.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import cast

from lxml import etree

Element = etree._Element


@dataclass(frozen=True)
class Anchor:
    """The tags and attributes that identify a part of a page. Any one of them is enough."""

    tags: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str | None], ...] = ()
    """Pairs of an attribute's name and a value that its comma-separated list must have, if any."""

    def __or__(self, other: "Anchor") -> "Anchor":
        return Anchor(self.tags + other.tags, self.attributes + other.attributes)

    def matches(self, element: Element) -> bool:
        return element.tag in self.tags or (
            not self._names.isdisjoint(element.keys())
            and any(_has(element.get(name), wanted) for name, wanted in self.attributes)
        )

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.attributes)


def tag(*names: str) -> Anchor:
    return Anchor(tags=names)


def attribute(name: str, *values: str) -> Anchor:
    return Anchor(attributes=tuple((name, value) for value in values or [None]))


class Scope:
    """An index of an element and all that it holds. Results are in document order."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._order = dict(zip(root.iter(etree.Element), count()))
        having: defaultdict[str, list[Element]] = defaultdict(list)
        for element in self._order:
            for name in element.keys():  # noqa: SIM118 - iterating an element gives its children
                having[name].append(element)
        self._having = having
        self._values: dict[str, defaultdict[str, list[Element]]] = {}
        self._tagged: dict[tuple[str, ...], list[Element]] = {(): []}

    def attribute_names(self) -> list[str]:
        return list(self._having)

    def having(self, name: str) -> list[Element]:
        return self._having[name]

    def all(self, anchor: Anchor, within: Element | None = None) -> list[Element]:
        if anchor.tags not in self._tagged:
            self._tagged[anchor.tags] = list(self.root.iter(anchor.tags))
        found = set(self._tagged[anchor.tags])
        for name, wanted in anchor.attributes:
            found.update(self._having[name] if wanted is None else self._by_value(name)[wanted])
        if within is not None:
            start, end = self._order[within], self._order[last_element(within)]
            found = {element for element in found if start <= self._order[element] <= end}
        return self.in_order(found)

    def first(self, anchor: Anchor, within: Element | None = None) -> Element | None:
        return next(iter(self.all(anchor, within)), None)

    def has(self, anchor: Anchor, within: Element | None = None) -> bool:
        return bool(self.all(anchor, within))

    def in_order(self, elements: Iterable[Element]) -> list[Element]:
        return sorted(elements, key=self._order.__getitem__)

    def _by_value(self, name: str) -> defaultdict[str, list[Element]]:
        if name not in self._values:
            elements = self._values[name] = defaultdict(list)
            for element in self._having[name]:
                elements[element.get(name, "")].append(element)
            for listed in [value for value in elements if "," in value]:
                for value in listed.split(","):
                    elements[value] += elements[listed]
        return self._values[name]


class Query:
    """A compiled XPath that selects elements, for questions about an element's neighbours."""

    def __init__(self, path: str) -> None:
        self._path = etree.XPath(path, regexp=False)

    def all(self, within: Element) -> list[Element]:
        return cast("list[Element]", self._path(within))

    def first(self, within: Element) -> Element | None:
        return next(iter(self.all(within)), None)

    def any(self, within: Element) -> bool:
        return bool(self._path(within))


def nearest(element: Element, holders: Container[object]) -> Element | None:
    """Return the innermost of `holders` that is the element or contains it, if there is one."""
    if element in holders:
        return element
    return next(filter(holders.__contains__, element.iterancestors()), None)


def is_inside(element: Element, holders: Container[object]) -> bool:
    return nearest(element, holders) is not None


def with_ancestors(elements: Iterable[Element]) -> set[Element]:
    found = set()
    for element in elements:
        node: Element | None = element
        while node is not None and node not in found:
            found.add(node)
            node = node.getparent()
    return found


def parts_outside(root: Element, passed_over: Iterable[Element]) -> Iterator[Element]:
    """Yield in order the largest elements that neither are, hold nor are inside any of these."""
    passed_over = set(passed_over)
    holders, waiting = with_ancestors(passed_over), [root]
    while waiting:
        if (part := waiting.pop()) not in holders:
            yield part
        elif part not in passed_over:
            waiting += part.iterchildren("*", reversed=True)


def last_element(element: Element) -> Element:
    while (child := next(element.iterchildren(etree.Element, reversed=True), None)) is not None:
        element = child
    return element


def value_of(element: Element, name: str) -> str:
    """Return an attribute's value, or an empty string if the element lacks it."""
    return element.get(name) or ""


def words_of(element: Element) -> str:
    """Return all of an element's text, shown or hidden, on one line."""
    return " ".join(text_of(element).split())


def text_of(element: Element) -> str:
    """Return all of an element's text, shown or hidden, with its spaces as they are."""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def first_words(element: Element) -> str:
    """Return an element's first run of text, such as the name before a card's rating."""
    return " ".join(next(filter(str.strip, element.itertext()), "").split())


def _has(value: str | None, wanted: str | None) -> bool:
    return value is not None and (wanted is None or wanted in value.split(","))
