"""Loads that fail without breaking a stream, each beside a whole one that looks much the same."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import quote

from capture.replay import markup
from capture.replay.scenes import (
    AnswerParagraph,
    AnswerSource,
    Scene,
    Search,
    StreamedAnswer,
    Verbatim,
    redirect,
)
from capture.replay.server import ReplayServer
from citepanel import Row
from extractors.outcomes import Engine

SOURCES = (
    AnswerSource("https://one.example/a", "One"),
    AnswerSource("https://two.example/b", "Two"),
)
ANSWER = StreamedAnswer(
    (
        AnswerParagraph("Pitch a wet tent again as soon as you are home.", SOURCES[:1]),
        AnswerParagraph("Pack nothing away until the guy lines feel dry.", SOURCES[1:]),
    )
)
UNSOURCED = StreamedAnswer(tuple(AnswerParagraph(claim.text) for claim in ANSWER.claims))
TEXT, CARDS = '[data-container-id="main-col"]', '[data-container-id="rhs-col"]'
PROXY_NOTICES = (
    b"<!DOCTYPE html><html><body><h1>Blocked</h1></body></html>",
    b"Zugriff durch die Richtlinie gesperrt",
)
LIMIT_NOTICES = (
    "You've hit your daily AI Mode limit. Come back tomorrow.",
    "That was your last AI response for today. Upgrade for more.",
    "Du hast dein Limit erreicht. Versuche es morgen noch einmal.",
)
RELATED = Verbatim(b'["words that the page never shows"]')
JAVASCRIPT = (("Content-Type", "text/javascript"),)

T = TypeVar("T")


@dataclass(frozen=True)
class Load:
    """What the server shows for one search, and what must be recorded of it."""

    scene: Scene
    outcomes: tuple[str, ...]
    """The outcomes that count as right."""
    answer: StreamedAnswer | None = None
    """The answer that must be read exactly, if there is one."""
    pages: dict[str, Verbatim] = field(default_factory=dict)
    """The responses to the page's further requests, by path."""

    def matches(self, row: Row) -> bool:
        read = row.text, [citation.url for citation in row.citations]
        exact = not self.answer or read == (self.answer.text, [s.url for s in self.answer.sources])
        return row.outcome in self.outcomes and exact


def serving(loads: dict[str, Load]) -> ReplayServer:
    """Returns a server that answers each query with its load."""
    server = ReplayServer(lambda search: loads[search.query].scene)
    server.pages = {path: page for load in loads.values() for path, page in load.pages.items()}
    return server


class LoadKinds:
    """The kinds of load. Each method gives a failed load if `fails`, and its whole twin if not."""

    def __init__(self, query: str, seed: int, *, fails: bool) -> None:
        self.search = Search(query, Engine.AIO, {}, "")
        self.seed, self.fails = seed, fails
        self.path = f"/{quote(query)}"

    def cut_document(self) -> Load:
        page = self._page().replace('<div class="result">', "|", 2).replace("|", "<div>", 1)
        before, after = page.split("|", 1)
        whole = f"{before}{self._block(ANSWER)}<div>{after}"
        sent = before[: len(before) - self.seed % 60] if self.fails else whole
        return self._failed_or_rendered(Verbatim(sent.encode(), has_length=False), "incomplete")

    def failed_script(self) -> Load:
        script = f"slot.innerHTML = {json.dumps(self._block(ANSWER))};".encode()
        failures = [
            Verbatim(b"", 503, JAVASCRIPT),
            Verbatim(b"", 404, JAVASCRIPT),
            Verbatim(script[:40], 200, (*JAVASCRIPT, ("Content-Length", str(len(script))))),
            Verbatim(script[:40], 200, JAVASCRIPT, has_length=False),
            *map(Verbatim, PROXY_NOTICES),
        ]
        served = self._pick(failures) if self.fails else Verbatim(script, 200, JAVASCRIPT)
        page = self._page(after=f'<script async src="{self.path}"></script>')
        return self._failed_or_rendered(_html(page), "incomplete", {self.path: served})

    def silent_request(self) -> Load:
        return self._fetched_late(silent=8, starts=0)

    def late_request(self) -> Load:
        return self._fetched_late(silent=0, starts=4)

    def proxy_notice(self) -> Load:
        path = f"{'/renamed' if self.seed & 2 else '/async/folsrch'}?for={self.path}"
        script = f'<script>fetch("{path}").then((r) => r.text()).then(() => eKIzJc.hidden = true)'
        script += ';fetch("/related").then((r) => r.text())</script>'
        page = self._page(markup.empty_block(self.search, loader=True), script)
        body = self._pick(PROXY_NOTICES) if self.fails else b")]}'\n[]"
        outcome = "incomplete" if self.fails else "absent"
        return Load(_html(page), (outcome,), pages={path: Verbatim(body), "/related": RELATED})

    def short_stream(self) -> Load:
        answer = self._pick([ANSWER, UNSOURCED]) if self.fails else UNSOURCED
        chunks = [*markup.text_chunks(answer), markup.sources_chunk(answer)]
        stream = _json_lines(chunks[:1] if self.fails else chunks)
        page = self._streaming({"text": self.path})
        if self.fails:
            return Load(page, ("incomplete",), pages={self.path: stream})
        return Load(page, ("zero-link",), answer, {self.path: stream})

    def failed_show_all(self) -> Load:
        answer = StreamedAnswer(ANSWER.claims[:1], behind_show_all=SOURCES[1:])
        failures = [Verbatim(b"", 400), Verbatim(b"", 404), *map(Verbatim, PROXY_NOTICES)]
        more = self._pick(failures) if self.fails else _json_lines([markup.show_all_chunk(answer)])
        text = _json_lines([*markup.text_chunks(answer), markup.sources_chunk(answer)])
        page = self._streaming({"text": self.path, "showAll": f"{self.path}/all"})
        return self._failed_or_rendered(
            page, "incomplete", {self.path: text, f"{self.path}/all": more}, answer
        )

    def overview_notice(self) -> Load:
        block = markup.declined_block(self.search)
        if self.fails:
            block = '<div id="eKIzJc"><span jsname="L1sC6e">Can\'t generate an AI overview right '
            block += "now. Try again later.</span></div>"
        return Load(_html(self._page(block)), ("error" if self.fails else "declined",))

    def limit_notice(self) -> Load:
        if not self.fails:
            short = StreamedAnswer((AnswerParagraph("Four."),))
            return Load(_html(self._page(self._block(short))), ("zero-link",), short)
        notice = StreamedAnswer((AnswerParagraph(self._pick(LIMIT_NOTICES)),))
        return Load(_html(self._page(_unmarked(self._block(notice)))), ("walled", "error"))

    def notice_before_cards(self) -> Load:
        notice = StreamedAnswer(
            (AnswerParagraph("Nampaknya tiada respons tersedia untuk carian ini."),)
        )
        block = self._block(notice if self.fails else ANSWER, cards_of=ANSWER)
        return self._failed_or_rendered(
            _html(self._page(_unmarked(block), language="ms")), "unrecognised"
        )

    def ad_and_location(self) -> Load:
        """Gives an answer with an advertisement and a location, which must be kept out of it.

        Neither load of this kind is a failure.
        """
        label = self._pick(["Gesponsert", "<b>Anzeige</b>", "Anzeige · advertiser.example"])
        ad = f'<div><div>{label}</div><a href="https://advertiser.example/">Zelte</a></div>'
        town = "<div><span>10115 Musterstadt</span><button>Standort ändern</button></div>"
        page = self._page(self._block(ANSWER, ad + town if self.fails else ""), language="de")
        return Load(_html(page), ("rendered",), ANSWER)

    def redirect(self) -> Load:
        query = f"{self.search.query} near me" if self.fails else self.search.query
        address = f"/search?q={quote(query)}&sei=1"
        answered = _html(self._page(self._block(ANSWER)))
        return self._failed_or_rendered(redirect(address), "error", {address: answered})

    def new_markup(self) -> Load:
        prose = "".join(f"<p>{claim.text * 2}</p>" for claim in ANSWER.claims)
        links = "".join(f'<a href="{source.url}">{source.title}</a>' for source in SOURCES)
        label = self._pick(["<h2>Aperçu IA</h2>", "<div>Aperçu IA</div>", ""])
        # Its twin is a list of forum threads, whose words follow their links.
        block = f"{label}{prose}{links}" if self.fails else f"<h2>Forums</h2>{links}{prose}"
        page = self._page(language="fr").replace("</a>", f"</a><section>{block}</section>", 1)
        return Load(_html(page), ("unrecognised" if self.fails else "absent",))

    def block_page(self) -> Load:
        hotel = '<h1>Hotel Wi-Fi</h1><p>Give your room number.</p><a href="/terms">Terms</a>'
        harmless = (
            '<img src="/missing.png"><script>navigator.sendBeacon("/beacon"); fetch("/missing");'
            'fetch("/poll?kind=silent"); fetch("/stats/beacon")</script>'
        )
        page = f"<html><body>{hotel}</body></html>" if self.fails else self._page(after=harmless)
        beacon = {"/stats/beacon": Verbatim(b"", 503)}
        return Load(_html(page), ("error" if self.fails else "absent",), pages=beacon)

    def blank_page(self) -> Load:
        address = f"/search?q={quote(self.search.query)}&sei=1"
        script = f'<script>setTimeout(() => location = "{address}", 4000)</script>'
        blank = _html(f"<html><body>{'' if self.fails else script}</body></html>")
        return self._failed_or_rendered(
            blank, "error", {address: _html(self._page(self._block(ANSWER)))}
        )

    def captcha_dialog(self) -> Load:
        hidden = "" if self.fails else " hidden"
        dialog = f'<div role="dialog"{hidden}><iframe src="/sorry/index"></iframe></div>'
        return Load(_html(self._page(after=dialog)), ("walled" if self.fails else "absent",))

    def _pick(self, options: Sequence[T]) -> T:
        return options[self.seed % len(options)]

    def _fetched_late(self, *, silent: float, starts: float) -> Load:
        script = (
            f'<script>setTimeout(async () => {{ const reply = await fetch("{self.path}");'
            f"const text = await reply.text(); if (text.startsWith('<div')) slot.innerHTML = text;"
            f"}}, {starts * 1000})</script>"
        )
        failures = [Verbatim(PROXY_NOTICES[0]), Verbatim(b"", 400), Verbatim(b"", 502)]
        reply = self._pick(failures) if self.fails else None
        reply = replace(reply or _html(self._block(ANSWER)), delay=silent)
        return self._failed_or_rendered(
            _html(self._page(after=script)), "incomplete", {self.path: reply}
        )

    def _failed_or_rendered(
        self,
        scene: Scene,
        failure: str,
        pages: dict[str, Verbatim] | None = None,
        answer: StreamedAnswer = ANSWER,
    ) -> Load:
        if self.fails:
            return Load(scene, (failure,), pages=pages or {})
        return Load(scene, ("rendered",), answer, pages or {})

    def _page(self, block: str = "", after: str = "", language: str = "en") -> str:
        return markup.page(replace(self.search, parameters={"hl": language}), block, None, after)

    def _streaming(self, playback: dict[str, str]) -> Verbatim:
        block = markup.empty_block(self.search, loader=True)
        return _html(markup.page(self.search, block, playback))

    def _block(
        self, answer: StreamedAnswer, inside: str = "", cards_of: StreamedAnswer | None = None
    ) -> str:
        """Returns the overview's markup once its stream has ended."""
        text = "".join(chunk[TEXT] for chunk in markup.text_chunks(answer))
        text += inside + markup.sources_chunk(answer)[TEXT]
        cards = markup.sources_chunk(cards_of or answer)[CARDS]
        block = markup.empty_block(self.search, loader=False)
        return block.replace('-col">', '-col">{}').format(text, cards)


KINDS: dict[str, Callable[[LoadKinds], Load]] = {
    name.replace("_", " "): kind for name, kind in vars(LoadKinds).items() if name[0] != "_"
}
NEED_A_PAUSE = ("silent request", "late request", "blank page")
"""The kinds whose answer comes later than a run with no pause waits."""


def _html(page: str) -> Verbatim:
    return Verbatim(page.encode())


def _json_lines(chunks: list[markup.Chunk]) -> Verbatim:
    return _html("".join(f"{json.dumps(chunk)}\n" for chunk in chunks))


def _unmarked(block: str) -> str:
    return block.replace(' data-subtree="aimfl"', "")
