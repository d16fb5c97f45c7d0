"""What `debug` prints: the rules side by side, then their steps, then the first one's links."""

import sys
from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from citepanel.cli.display.tables import print_table
from citepanel.cli.output import one_line
from citepanel.rule_tools.debug.explanation import Explanation, Fate, opening
from extractors.elements import Element, words_of
from extractors.outcomes import Status

_HEADING = 40
_NAMED = 3
_ANCESTORS = 4
_UNREAD_SHOWN = 12


def print_explanations(explanations: list[Explanation]) -> None:
    columns = [dict(_cells(one)) for one in explanations]
    lines = [[name, *(column[name] for column in columns)] for name in columns[0]]
    header = ["", *(str(one.rule.stamp) for one in explanations)]
    print_table(header, lines, labels=len(header))
    _print("Chosen:", [line for one in explanations for line in _choices(one)])
    stories: dict[tuple[str, ...], list[str]] = {}
    for one in explanations:
        if (
            one is explanations[0]
            or one.reading.mismatch
            or one.reading.outcome.status is Status.ERROR
        ):
            stories.setdefault(tuple(_story(one)), []).append(str(one.rule.stamp))
    for story, names in stories.items():
        _print(f"Steps of {', '.join(names)}:", list(story))
    first = explanations[0]
    _print(f"Citations by {first.rule.stamp}:", list(_citations(first)))
    _print("Links that may be sources, but were not read:", list(_unread(first)))
    others = Counter(x.reason for x in first.links if x.fate in (Fate.REJECTED, Fate.OUTSIDE))
    _print("Other links:", [f"{count:3} {reason}" for reason, count in others.most_common()])
    print()
    sys.stdout.flush()


def _print(title: str, lines: list[str]) -> None:
    if lines:
        print("\n" + "\n  ".join(map(one_line, [title, *lines])))


def _cells(one: Explanation) -> Iterator[tuple[str, str]]:
    reading = one.reading
    yield "outcome", reading.outcome
    yield "citations", str(len(reading.citations))
    yield "characters", f"{len(reading.text or ''):,}"
    yield "signs read", f"{reading.signs_read} of {reading.signs_seen}"
    yield "mismatch", "yes" if reading.mismatch else "no"


def _choices(one: Explanation) -> Iterator[str]:
    trail = one.page.trail
    if trail.container is not None:
        heading = "" if trail.heading is None else shorten(words_of(trail.heading), _HEADING)
        under = f', headed "{heading}"' if heading else ""
        yield f"{one.rule.stamp}: {opening(trail.container)}{under}"


def _story(one: Explanation) -> Iterator[str]:
    reading = one.reading
    yield from (f"{number}. {step}" for number, step in enumerate(one.steps(), 1))
    found, lost = one.page.trail.last_find, reading.outcome.status is Status.ERROR
    if found is not None and one.page.trail.container is None and lost:
        yield f"   It stands in {_ancestry(found)}"
    yield f"=> {reading.outcome}{f': {reading.reason}' if reading.reason else ''}"
    for count in one.counts:
        if count.read < count.seen:
            named = f": not {', '.join(count.unread[:_NAMED])}" if count.unread else ""
            more = f" and {len(count.unread) - _NAMED} more" if count.unread[_NAMED:] else ""
            yield f"It read {count.read} of {count.seen} {count.kind}{named}{more}"
    if reading.mismatch:
        yield f"Mismatch: {reading.mismatch}"
    if one.rule.known_fault:
        yield f"Known fault: {one.rule.known_fault}"
    yield f"Anchors met: {', '.join(reading.anchors or ()) or 'none'}"


def _citations(one: Explanation) -> Iterator[str]:
    for number, citation in enumerate(one.reading.citations, 1):
        yield f"{number:3}. {citation.placement:6} {citation.shown}"


def _unread(one: Explanation) -> Iterator[str]:
    links = list({link.href: link for link in one.links if link.fate is Fate.UNREAD}.values())
    for link in links[:_UNREAD_SHOWN]:
        yield link.href
        yield f"    in {_ancestry(link.element)}"
    if more := links[_UNREAD_SHOWN:]:
        yield f"and {len(more):,} more"


def _ancestry(element: Element) -> str:
    """Of the ancestors that have a mark to find them by."""
    marked = [tag for one in element.iterancestors() if "=" in (tag := opening(one))]
    return "".join(reversed(marked[:_ANCESTORS])) or "<body>"
