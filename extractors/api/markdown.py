"""What an answer's Markdown holds: links, addresses, citation markers, or only a refusal.

OpenAI's citation markers look like `([site](address))`. Each ends a claim, but is no part of it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from extractors.finding import Stretch

LINK = re.compile(r"\[([^\[\]\n]*+)\]\((https?://(?:[^\s()]++|\([^\s()]*+\))++)\)")
"""This matches a Markdown link. Its groups are the label and the address."""
_ADDRESS = re.compile(
    r"(?:https?://|(?<![\w./@-])www\.)"
    r"(?:[^\s()\[\]<>\"`|\u3000-\u303f\uff00-\uffef]++|\([^\s()]*+\))++",
    re.IGNORECASE,
)
_TRAILING = ".,;:!?*'\u2019\u201d"
_BULLET = re.compile(r"\A\s*(?:[-*+\u2022]|\d{1,3}[.)]|#{1,6})\s+")
# A second clause or sentence may go on to answer, so only a courtesy may follow.
_REFUSAL = re.compile(
    r"(?:(?:(?:I'm|I am) )?(?:\w+ )?sorry|I apologi[sz]e|unfortunately)?[,.!]? ?(?:but )?"
    r"(?:I'm (?:just |only )?an? (?:language model|text-based AI|AI),? (?:and|so) (?:I )?"
    r"|I ?)(?:can't|cannot|won't|(?:'m|am) (?:unable|not able) to) "
    r"(?:help(?! \w+ing\b)|assist|answer|comply|provide|fulfill?|do that)"
    r"(?: (?!but |so |though |although |except |beyond |other |than )[\w'-]+){0,12}[.!]?"
    r"(?: Is there (?:anything|something) else I can (?:help|assist)(?: you)? with\?)?",
    re.IGNORECASE,
)

_MARKER = rf"\({LINK.pattern}(?:[,;]? ?{LINK.pattern})*+\)"
_LINKS = re.compile(rf"(?P<marker> ?{_MARKER})|{LINK.pattern}")
_OWN_TAG = re.compile(r"[?&]utm_source=[^&#]*")
_WORD = re.compile(r"\w")


def is_refusal(text: str) -> bool:
    """Whether the whole text is a refusal in one of the usual English wordings."""
    return bool(_REFUSAL.fullmatch(" ".join(text.replace("\u2019", "'").split())))


def addresses_in(text: str) -> list[str]:
    return [match[0].rstrip(_TRAILING) for match in _ADDRESS.finditer(text)]


def written_out(text: str) -> tuple[str, ...]:
    """Return the addresses in a text, adding the scheme that `www.example.com` lacks."""
    found = addresses_in(text)
    return tuple(
        f"https://{address}" if address[:4].lower() == "www." else address for address in found
    )


def without_bullet(line: str) -> str:
    return _BULLET.sub("", line).strip()


@dataclass(frozen=True, slots=True)
class CitingSpan:
    """A span of the text that cites these addresses, and the words that take its place."""

    start: int
    end: int
    urls: tuple[str, ...]
    words: str = ""
    ends_claim: bool = True


def without_markers(
    text: str, cited: Sequence[tuple[str, int]], markers: Sequence[CitingSpan] = ()
) -> tuple[str, list[Stretch]]:
    """Return the text without its citation markers, and its passages with their addresses.

    `cited` has each annotation's address and end, and `markers` has any markers of another form. A
    link within a sentence keeps its words.
    """
    lines: list[list[tuple[str, list[str]]]] = [[("", [])]]

    def add(words: str, urls: tuple[str, ...] = ()) -> None:
        first, *rest = words.split("\n")
        so_far, attached = lines[-1][-1]
        lines[-1][-1] = so_far + first, [*attached, *urls]
        lines.extend([(line, [])] for line in rest)

    at = 0
    for span in sorted(
        _citing_spans(text, cited, markers), key=lambda span: (span.start, span.end)
    ):
        add(text[at : span.start])
        add(span.words, span.urls)
        if span.ends_claim:
            lines[-1].append(("", []))
        at = max(at, span.end)
    add(text[at:])
    plain = "\n".join("".join(words for words, _ in line) for line in lines)
    return plain, _passages(lines)


def _citing_spans(
    text: str, cited: Sequence[tuple[str, int]], markers: Sequence[CitingSpan]
) -> Iterator[CitingSpan]:
    """Yield the spans that cite. They are found by address, as offsets may count an emoji twice."""
    annotated = {page_key(url): url for url, _ in cited}
    marked = {page_key(url) for marker in markers for url in marker.urls}
    yield from markers
    for match in _LINKS.finditer(text):
        if any(marker.start <= match.start() < marker.end for marker in markers):
            continue
        links = LINK.findall(match[0])
        urls = tuple(annotated[page_key(url)] for _, url in links if page_key(url) in annotated)
        marked.update(map(page_key, urls))
        if urls and match["marker"]:
            yield CitingSpan(*match.span(), urls)
        elif urls:
            yield CitingSpan(*match.span(), urls, links[0][0], ends_claim=False)
    for url, end in cited:
        if page_key(url) not in marked:
            at = len(text[: max(end, 0) or None].rstrip())
            yield CitingSpan(at, at, (url,))


def page_key(url: str) -> str:
    """Return a key that is the same for an address in the text and in the response's lists."""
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
