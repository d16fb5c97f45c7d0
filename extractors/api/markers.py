"""OpenAI's citation markers, `([site](address))`: each ends a claim, but is no part of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from extractors.api.prose import LINK, without_bullet
from extractors.finding import Stretch

_MARKER = rf"\({LINK.pattern}(?:[,;]? ?{LINK.pattern})*+\)"
_LINKS = re.compile(rf"(?P<marker> ?{_MARKER})|{LINK.pattern}")
_OWN_TAG = re.compile(r"[?&]utm_source=[^&#]*")
_WORD = re.compile(r"\w")


@dataclass(frozen=True, slots=True)
class Cut:
    """A span of the text that cites these addresses, and the words that take its place."""

    start: int
    end: int
    urls: tuple[str, ...]
    words: str = ""
    ends_claim: bool = True


def without_markers(
    text: str, cited: Sequence[tuple[str, int]], marks: Sequence[Cut] = ()
) -> tuple[str, list[Stretch]]:
    """`cited` has each annotation's address and end, and `marks` any markers of another form.

    A link within a sentence keeps its words.
    """
    lines: list[list[tuple[str, list[str]]]] = [[("", [])]]

    def add(words: str, urls: tuple[str, ...] = ()) -> None:
        first, *rest = words.split("\n")
        so_far, attached = lines[-1][-1]
        lines[-1][-1] = so_far + first, [*attached, *urls]
        lines.extend([(line, [])] for line in rest)

    at = 0
    for cut in sorted(_cuts(text, cited, marks), key=lambda cut: (cut.start, cut.end)):
        add(text[at : cut.start])
        add(cut.words, cut.urls)
        if cut.ends_claim:
            lines[-1].append(("", []))
        at = max(at, cut.end)
    add(text[at:])
    plain = "\n".join("".join(words for words, _ in line) for line in lines)
    return plain, _passages(lines)


def _cuts(text: str, cited: Sequence[tuple[str, int]], marks: Sequence[Cut]) -> Iterator[Cut]:
    """Found by address, since it is not known whether offsets count an emoji once or twice."""
    annotated = {page_key(url): url for url, _ in cited}
    marked = {page_key(url) for mark in marks for url in mark.urls}
    yield from marks
    for match in _LINKS.finditer(text):
        if any(mark.start <= match.start() < mark.end for mark in marks):
            continue
        links = LINK.findall(match[0])
        urls = tuple(annotated[page_key(url)] for _, url in links if page_key(url) in annotated)
        marked.update(map(page_key, urls))
        if urls and match["marker"]:
            yield Cut(*match.span(), urls)
        elif urls:
            yield Cut(*match.span(), urls, links[0][0], ends_claim=False)
    for url, end in cited:
        if page_key(url) not in marked:
            at = len(text[: max(end, 0) or None].rstrip())
            yield Cut(at, at, (url,))


def page_key(url: str) -> str:
    """The same for an address in the text as in the response's lists."""
    return unquote(_OWN_TAG.sub("", url))


def _passages(lines: list[list[tuple[str, list[str]]]]) -> list[Stretch]:
    passages: list[Stretch] = []
    for line in lines:
        for number, (words, urls) in enumerate(line):
            words = words.lstrip(" .,;:").rstrip() if number else without_bullet(words)
            if _WORD.search(words):
                passages.append(Stretch(words, tuple(urls)))
            elif urls and passages:  # A second marker, or one on a line of its own.
                passages[-1] = Stretch(passages[-1].text, (*passages[-1].raw_urls, *urls))
    return passages
