"""What a rule did on one page, for `citepanel debug` to show and the survey to check."""

from dataclasses import dataclass, field

from extractors.scope import Element


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    found: bool | None = None
    """None unless the step is a search."""
    element: Element | None = None


@dataclass(slots=True)
class Trail:
    steps: list[Step] = field(default_factory=list)
    heading: Element | None = None
    container: Element | None = None
    rejected: dict[Element, str] = field(default_factory=dict)

    @property
    def last_find(self) -> Element | None:
        return next((step.element for step in self.steps[::-1] if step.found), None)

    def note(self, text: str) -> None:
        self.steps.append(Step(str(text)))

    def look(self, what: str, element: Element | None) -> Element | None:
        """Note the result of a search, and hand it back."""
        self.steps.append(Step(str(what), element is not None, _checked(element)))
        return element

    def choose(self, container: Element | None, heading: Element | None = None) -> None:
        """Name the element that holds the answer and its sources, and the heading over it."""
        self.container, self.heading = _checked(container), _checked(heading)

    def reject(self, element: Element, why: str) -> None:
        """Leave out a link, or all that an element holds, on purpose. That is no mismatch."""
        if _checked(element) is not None:
            self.rejected[element] = str(why)


def _checked(element: Element | None) -> Element | None:
    """Users' rules call these, and an XPath gives a list."""
    if element is None or isinstance(element, Element):
        return element
    raise TypeError(f"page.trail takes one element, not a {type(element).__name__}")
