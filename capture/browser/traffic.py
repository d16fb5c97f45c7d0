"""A tab's requests, which of them carry the answer, and what their bodies hold.

A request carries the answer if it has other of the known addresses, if the answer's words are in
its body, or if it shares its path with other that does. That keeps a renamed stream in, and a
background request that never ends out.
"""

import html
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from extractors.addresses import split
from extractors.extraction import extract_or_explain
from extractors.outcomes import Outcome
from extractors.page import has_end_tag, parse_page
from extractors.saved_files import UnreadableError

ABORTED = "net::ERR_ABORTED"
BLOCKED_BY_CLIENT = "net::ERR_BLOCKED_BY_CLIENT"
KEPT_BYTES = 500_000
"""The number of bytes that are kept from the end of a stream's body."""

_KNOWN_STREAM = re.compile(r"/async/fol(srch|wr|if)")
_SHORTEST_PHRASE = 12
_SAMPLE_LENGTH = 24
_SHOWING_SECONDS = 1.0
"""Seconds within which a page shows what a request has brought."""
_NEVER_THE_ANSWER = re.compile(
    r"/(complete/.*|favicon\.ico|(.*[/_])?(204|logs?|beacon|ping|telemetry|collect))"
)
_BLOCKED = re.compile("NAME_NOT_RESOLVED|BLOCKED_BY_CLIENT|CONNECTION_REFUSED|ADDRESS_|TUNNEL_")
_FRAMING_HEADERS = {"content-length", "transfer-encoding"}
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(?=[\"'/]))")
_WHOLE_PAGE = re.compile(rb"\s*<(!doctype|html|head|body)\b", re.IGNORECASE)
_DATA = re.compile(rb"\s*([\[{]|\)\]\}')")
_MARKUP = re.compile(r"<(script|style)\b.*?(</\1|$)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
# One word alone may be a code, such as "ok". Some scripts put no space between words.
_PHRASE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)+|[A-Z][a-z]{5,}\b|[\u0e00-\ud7ff]{4,}")

RequestKind = Literal["document", "script", "data"]


@dataclass(slots=True)
class Exchange:
    """One request and as much of its response as has arrived."""

    url: str
    began: float
    is_document: bool = False
    is_script: bool = False
    carries_answer: bool = False
    same_origin: bool = True
    status: int | None = None
    has_framing: bool = True
    """Whether the response says where it ends, so that a lost connection is an error."""
    first_data: float | None = None
    latest: float = 0
    size: int = 0
    body: bytearray = field(default_factory=bytearray)
    ended: bool = False
    error: str | None = None
    is_opaque: bool = False
    """Whether its body cannot be seen. An extension sees only data that has reached the cache."""
    is_html: bool = False

    def respond(self, status: int, headers: Iterable[str], *, is_http1: bool) -> None:
        self.status = status
        self.has_framing = not is_http1 or any(name.lower() in _FRAMING_HEADERS for name in headers)

    @property
    def is_unproven(self) -> bool:
        """Whether it may be a page cut short or a proxy's notice, and its body cannot tell."""
        return self.is_opaque and (not self.has_framing if self.is_document else self.is_html)


class Traffic:
    """The requests of the page that a tab shows. Each lane feeds it what its browser reports."""

    def __init__(self) -> None:
        self.exchanges: dict[str, Exchange] = {}
        self.document: Exchange | None = None
        self._stream_paths: set[str] = set()
        self._shown: list[tuple[float, list[str]]] = []

    def begin(self, request_id: str, url: str, kind: RequestKind) -> Exchange | None:
        """Records a new request. Returns None if it does not matter, or is known already."""
        now = time.monotonic()
        if kind == "document":
            # Google's first response can be a script that moves on to the real page.
            self.document = Exchange(url, now, is_document=True, carries_answer=True, latest=now)
            self.exchanges = {request_id: self.document}
        elif _NEVER_THE_ANSWER.fullmatch(split(url).path) or request_id in self.exchanges:
            return None
        else:
            self.exchanges[request_id] = Exchange(
                url,
                now,
                is_script=kind == "script",
                carries_answer=kind != "script" and self._is_stream(url),
                same_origin=bool(self.document and split(self.document.url)[:2] == split(url)[:2]),
                latest=now,
            )
        return self.exchanges[request_id]

    def streams(self) -> list[Exchange]:
        """Returns the requests that carry the answer, the document among them."""
        return [exchange for exchange in self.exchanges.values() if exchange.carries_answer]

    def others(self) -> list[Exchange]:
        """Returns the site's own requests of unknown purpose."""
        return [other for other in self._unclaimed() if other.same_origin]

    def scripts(self) -> list[Exchange]:
        """Returns the scripts, except blocked ones from other hosts, which are the user's doing."""
        scripts = (exchange for exchange in self.exchanges.values() if exchange.is_script)
        return [
            script
            for script in scripts
            if script.same_origin or not _BLOCKED.search(script.error or "")
        ]

    def credit(self, phrases: set[str]) -> None:
        """Counts the requests that brought these newly shown phrases as carrying the answer."""
        samples = [phrase[:_SAMPLE_LENGTH] for phrase in phrases if len(phrase) >= _SHORTEST_PHRASE]
        self._shown.append((time.monotonic(), samples))
        self._claim(self._unclaimed(), samples)

    def credit_again(self, exchange: Exchange) -> None:
        """Checks a body that was handed over late against the phrases that have shown already."""
        if not exchange.carries_answer:
            since = (samples for at, samples in self._shown if at >= exchange.began)
            self._claim([exchange], [sample for samples in since for sample in samples])

    def may_be_arriving_unseen(self, shown_at: float) -> bool:
        """Whether words that showed at `shown_at` may come from an open, opaque request.

        They are taken not to if some other request ended at about that time.
        """
        others = [other for other in self.others() if other.size and not other.is_script]
        is_explained = any(
            other.ended and abs(other.latest - shown_at) < _SHOWING_SECONDS for other in others
        )
        return not is_explained and any(other.is_opaque and not other.ended for other in others)

    def _claim(self, suspects: list[Exchange], samples: list[str]) -> None:
        for suspect in suspects if samples else []:
            body = _unescaped(suspect.body)
            if any(sample in body for sample in samples):
                self._stream_paths.add(split(suspect.url).path)
        for exchange in self._unclaimed():
            exchange.carries_answer = self._is_stream(exchange.url) and not exchange.is_script

    def _unclaimed(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if not exchange.carries_answer]

    def _is_stream(self, url: str) -> bool:
        path = split(url).path
        return bool(_KNOWN_STREAM.match(path)) or path in self._stream_paths


def _unescaped(body: bytes | bytearray) -> str:
    """Returns the body as text, with the escapes of JavaScript and of HTML undone."""

    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2]
        return chr(int(code, 16)) if code else ""

    return html.unescape(_ESCAPE.sub(character, body.decode(errors="replace")))


def is_whole_page(body: bytes | bytearray) -> bool:
    """Whether the body is a whole page, as a proxy's notice is and a part of an answer is not."""
    return bool(_WHOLE_PAGE.match(body))


def is_data(body: bytes | bytearray) -> bool:
    """Whether the body is JSON, with or without the prefix that Google puts before it."""
    return bool(_DATA.match(body))


def is_missing_from_page(body: bytes | bytearray, page_text: str) -> bool:
    """Whether the body holds readable phrases, and most of them are not in the page."""
    phrases = _PHRASE.findall(_MARKUP.sub("\n", _unescaped(body)))
    unshown = sum(len(phrase) for phrase in phrases if phrase not in page_text)
    return 2 * unshown > sum(map(len, phrases))


def ends_early(document: bytes, *, has_framing: bool) -> bool:
    """Whether a document stops short. The browser would close its tags, and hide that.

    Without `has_framing` (a length, or chunks), a lost connection looks like the end, so only
    `</html>` proves other. A document that holds a whole answer has lost nothing that matters.
    """
    if has_end_tag(document):
        return False
    try:
        page = parse_page(document)
    except UnreadableError:
        return False  # The rule will find the page blank.
    lacks_end_tag = page.open_at_end is not None and not page.is_fragment()
    if not (page.is_cut_off() or (lacks_end_tag and not has_framing)):
        return False
    return extract_or_explain(document)[1].outcome is not Outcome.RENDERED
