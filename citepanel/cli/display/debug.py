"""What `debug` prints: the rules side by side, then their steps, then the first one's links."""

import sys
from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from citepanel.cli.display.tables import print_table
from citepanel.cli.output import one_line
from citepanel.rule_tools.debug.explanation import Explanation, LinkFate, start_tag
from citepanel.tables.citation_numbers import in_list_order, numbered_line
from extractors.elements import Element, words_of
from extractors.outcomes import Status

_HEADING = 40
_NAMED = 3
_ANCESTORS = 4
_UNREAD_SHOWN = 12


def print_explanations(explanations: list[Explanation]) -> None:
    columns = [dict(_cells(explanation)) for explanation in explanations]
    lines = [[name, *(column[name] for column in columns)] for name in columns[0]]
    header = ["", *(str(explanation.rule.stamp) for explanation in explanations)]
    print_table(header, lines, labels=len(header))
    _print("Chosen:", [line for explanation in explanations for line in _choices(explanation)])
    rules_by_steps: dict[tuple[str, ...], list[str]] = {}
    for explanation in explanations:
        if (
            explanation is explanations[0]
            or explanation.reading.mismatch
            or explanation.reading.outcome.status is Status.ERROR
        ):
            rules_by_steps.setdefault(tuple(_step_lines(explanation)), []).append(
                str(explanation.rule.stamp)
            )
    for steps, names in rules_by_steps.items():
        _print(f"Steps of {', '.join(names)}:", list(steps))
    first = explanations[0]
    _print(f"Citations by {first.rule.stamp}:", list(_citations(first)))
    _print("Links that may be sources, but were not read:", list(_unread(first)))
    others = Counter(
        link.reason for link in first.links if link.fate in (LinkFate.REJECTED, LinkFate.OUTSIDE)
    )
    _print("Other links:", [f"{count:3} {reason}" for reason, count in others.most_common()])
    print()
    sys.stdout.flush()


def _print(title: str, lines: list[str]) -> None:
    if lines:
        print("\n" + "\n  ".join(map(one_line, [title, *lines])))


def _cells(explanation: Explanation) -> Iterator[tuple[str, str]]:
    reading = explanation.reading
    yield "outcome", reading.outcome
    yield "citations", str(len(reading.citations))
    yield "characters", f"{len(reading.text or ''):,}"
    yield "signs read", f"{reading.signs_read} of {reading.signs_seen}"
    yield "mismatch", "yes" if reading.mismatch else "no"


def _choices(explanation: Explanation) -> Iterator[str]:
    trail = explanation.page.trail
    if trail.container is not None:
        heading = "" if trail.heading is None else shorten(words_of(trail.heading), _HEADING)
        under = f', headed "{heading}"' if heading else ""
        yield f"{explanation.rule.stamp}: {start_tag(trail.container)}{under}"


def _step_lines(explanation: Explanation) -> Iterator[str]:
    reading = explanation.reading
    yield from (f"{number}. {step}" for number, step in enumerate(explanation.steps(), 1))
    found, lost = explanation.page.trail.last_find, reading.outcome.status is Status.ERROR
    if found is not None and explanation.page.trail.container is None and lost:
        yield f"   It stands in {_ancestry(found)}"
    yield f"=> {reading.outcome}{f': {reading.reason}' if reading.reason else ''}"
    for count in explanation.counts:
        if count.read < count.seen:
            named = f": not {', '.join(count.unread[:_NAMED])}" if count.unread else ""
            more = f" and {len(count.unread) - _NAMED} more" if count.unread[_NAMED:] else ""
            yield f"It read {count.read} of {count.seen} {count.kind}{named}{more}"
    if reading.mismatch:
        yield f"Mismatch: {reading.mismatch}"
    if explanation.rule.known_fault:
        yield f"Known fault: {explanation.rule.known_fault}"
    yield f"Anchors met: {', '.join(reading.anchors or ()) or 'none'}"


def _citations(explanation: Explanation) -> Iterator[str]:
    return map(numbered_line, in_list_order(explanation.reading.citations))


def _unread(explanation: Explanation) -> Iterator[str]:
    links = list(
        {link.href: link for link in explanation.links if link.fate is LinkFate.UNREAD}.values()
    )
    for link in links[:_UNREAD_SHOWN]:
        yield link.href
        yield f"    in {_ancestry(link.element)}"
    if more := links[_UNREAD_SHOWN:]:
        yield f"and {len(more):,} more"


def _ancestry(element: Element) -> str:
    """Return the start tags of the nearest ancestors that have an attribute to find them by."""
    tags = [tag for ancestor in element.iterancestors() if "=" in (tag := start_tag(ancestor))]
    return "".join(reversed(tags[:_ANCESTORS])) or "<body>"
