"""One saved page under the overlay, read again each time that the user asks."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lxml import etree

from capture.browser.viewer import NUMBER_ATTRIBUTE, Viewer, viewer
from capture.errors import InputError
from capture.files.access import write_atomically
from capture.profile import Profile
from capture.rules.lookup import named_rule
from citepanel.rule_tools.debug.explanation import Explanation, Route, explain, routes_in
from citepanel.rule_tools.named_page import SavedSource, parse_for_tools
from citepanel.tables.citation_numbers import in_list_order, number_of
from extractors.elements import Element
from extractors.finding import Rule
from extractors.google.answer_parts import parts_by_root
from extractors.google.surfaces import engine_of
from extractors.page import parse_page
from extractors.rules import RULES
from extractors.saved_files import UnreadableError

# The viewer's policy stops these elements anyway, but a hint to connect early obeys no policy.
_ACTIVE = ("base", "embed", "frame", "iframe", "link", "meta", "noscript", "object", "script")

PICTURES: dict[str, Literal["png", "jpeg"]] = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}


def _numbered_page(data: bytes, explanations: list[Explanation]) -> tuple[bytes, list[object]]:
    """Return the page, inert and with numbered elements, and the overlay's data for each rule."""
    root = parse_page(data).root
    elements = _by_route(root)
    for explanation in explanations:
        for original, parts in parts_by_root(explanation.page).items():
            if parts.block.root is not original and original in explanation.routes:
                elements[explanation.routes[original]][:] = list(deepcopy(parts.block.root))
                elements = _by_route(root)
    numbers = {route: number for number, route in enumerate(elements)}
    for route, element in elements.items():
        element.set(NUMBER_ATTRIBUTE, str(numbers[route]))
    etree.strip_elements(root, *_ACTIVE, with_tail=False)
    markup = etree.tostring(root, method="html", encoding="utf-8", doctype="<!DOCTYPE html>")
    return markup, [_overlay_data(explanation, numbers) for explanation in explanations]


def _by_route(root: Element) -> dict[Route, Element]:
    return {route: element for element, route in routes_in(root).items()}


def _overlay_data(explanation: Explanation, numbers: dict[Route, int]) -> dict[str, object]:
    def number(element: Element | None) -> int | None:
        return numbers.get(explanation.routes[element]) if element in explanation.routes else None

    trail, reading = explanation.page.trail, explanation.reading
    citations = in_list_order(reading.citations)
    indexes = {citation.key: index for index, citation in enumerate(citations)}
    return {
        "name": str(explanation.rule.stamp),
        "outcome": reading.outcome,
        "status": reading.outcome.status,
        "reason": reading.reason,
        "mismatch": reading.mismatch,
        "steps": explanation.steps(),
        "container": number(trail.container),
        "heading": number(trail.heading),
        "lastFound": number(trail.last_find),
        "citations": [
            {"label": str(number_of(citation) or "cited"), "address": citation.shown}
            for citation in citations
        ],
        "links": [
            {
                "element": number(link.element),
                "href": link.href,
                "fate": link.fate,
                "reason": link.reason,
                "citation": link.citation and indexes[link.citation.key],
            }
            for link in explanation.links
        ],
    }


@dataclass(frozen=True, slots=True)
class DebugSession:
    """One run of `citepanel debug` on one page."""

    source: SavedSource
    rules: Sequence[str]
    """The rules as the user named them, so that a file is loaded afresh for each reading."""
    profile: Profile
    report: Callable[[list[Explanation]], None]
    say: Callable[[str], None]

    def read(self) -> list[Explanation]:
        """Explain the page with each rule, and report the explanations."""
        source = self.source
        try:
            explanations = [explain(source.data, source.url, rule) for rule in self._rules_to_run()]
        except UnreadableError as error:
            raise InputError(f"No rule can read {source.name}: {error}.") from None
        self.report(explanations)
        return explanations

    def _rules_to_run(self) -> list[Rule]:
        """Return the rules named, then the trial's own, then the engine's built-in ones."""
        source, named = self.source, [named_rule(text) for text in self.rules]
        found = engine_of(parse_for_tools(source))
        engine = source.engine or (named[0].engine if named else found)
        built_in = [rule for rule in RULES.values() if rule.engine is engine]
        every = [*named, *filter(None, [source.rule]), *built_in[: 1 if named else None]]
        return list({rule.stamp: rule for rule in every}.values())

    async def picture(self, path: Path) -> None:
        """Save a screenshot of the page under the overlay."""
        explanations = self.read()
        async with viewer(self.profile, headless=True) as window:
            await self.show(window, explanations)
            write_atomically(path, await window.picture(PICTURES[path.suffix.lower()]))

    async def watch(self) -> None:
        """Show the overlay in a window, until the window or the terminal's input is closed."""
        explanations = self.read()
        async with viewer(self.profile, headless=False) as window:
            _listen(window)
            await self.show(window, explanations)
            self.say("Press Enter to read the page again. To finish, type q or close the window.")
            while await window.wants_again():
                try:
                    await self.show(window, self.read())
                except InputError as error:
                    self.say(f"Error: {error}")
                    await window.complain(str(error))
                self.say("Press Enter to read the page again.")

    async def show(self, window: Viewer, explanations: list[Explanation]) -> None:
        markup, rules = _numbered_page(self.source.data, explanations)
        await window.show(markup, {"title": self.source.name, "rules": rules})


def _listen(window: Viewer) -> None:
    """Pass the terminal's lines to the window from a thread.

    It avoids `sys.stdin`, whose lock a waiting thread would hold as Python exits.
    """
    loop = asyncio.get_running_loop()

    def listen() -> None:
        with suppress(RuntimeError):  # The loop has ended.
            with suppress(OSError):
                for line in open(0, "rb", buffering=0, closefd=False):  # noqa: SIM115
                    if line.strip().lower() in (b"q", b"quit", b"exit"):
                        break
                    loop.call_soon_threadsafe(window.ask, True)
            loop.call_soon_threadsafe(window.ask, False)

    threading.Thread(target=listen, daemon=True).start()
