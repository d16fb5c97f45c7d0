"""Synthetic pages with the structure of Google's in October 2026."""

import json
from collections.abc import Iterable
from html import escape
from importlib import resources

from capture.replay.scenes import (
    UNCITED_RESULTS,
    AnswerParagraph,
    AnswerSource,
    Search,
    StreamedAnswer,
)
from extractors.outcomes import Engine

_STYLE = resources.files(__package__).joinpath("page.css").read_text("utf-8")
_SCRIPT = resources.files(__package__).joinpath("page.js").read_text("utf-8")
_TURN = '[data-scope-id="turn"]'
_TEXT = '[data-container-id="main-col"]'
_PANEL = '[data-container-id="rhs-col"]'
_LOADER = '<div data-subtree="mul">Searching<div role="progressbar"></div></div>'
_FOOTER = (
    '<div data-xid="Gd7Hsc">AI responses may include mistakes. <a aria-label="Learn more"'
    ' href="https://support.google.com/websearch?p=ai_overviews">Learn more</a>'
    '<button aria-label="Copy"><div role="progressbar"></div></button></div>'
)
CAPTCHA = (
    '<!DOCTYPE html><html><body><form id="captcha-form" method="post">'
    "Synthetic captcha page.</form></body></html>"
)

Chunk = dict[str, str]
"""One piece of a streamed answer: markup to add, keyed by the selector of its parent element."""


def page(
    search: Search,
    block: str = "",
    playback: object = None,
    backdrop: str = "",
    results: Iterable[AnswerSource] = UNCITED_RESULTS,
) -> str:
    """Return a results page that holds `block`, above the ordinary results unless it is AI Mode.

    Its script plays the stream that `playback` describes.
    """
    query = escape(search.query)
    if search.engine is Engine.AI_MODE:
        main = (
            f'<div data-xid="aim-mars-turn-root"><span role="heading">{query}</span>'
            f'<div id="slot">{block}</div></div>'
        )
    else:
        organic = "".join(map(_result, results))
        main = f'<div id="slot">{block}</div><div id="search"><div id="rso">{organic}</div></div>'
    settings = json.dumps(playback).replace("<", "\\u003c")
    language = escape(search.parameters.get("hl", "en"))
    country = escape(search.parameters.get("gl", "us").upper())
    return (
        f'<!DOCTYPE html><html lang="{language}"><head><meta charset="utf-8">'
        f"<title>{query}</title><style>{_STYLE}</style></head><body>"
        f'<header>Synthetic page from the citepanel replay server<form role="search">'
        f'<textarea name="q">{query}</textarea></form></header><main>{main}</main>{backdrop}'
        f'<script>var market = ["{language}","{country}",null,"/s?tbm=map"];</script>'
        f"<script>const playback = {settings};{_SCRIPT}</script></body></html>"
    )


def empty_block(search: Search, *, loader: bool) -> str:
    turn = (
        f'<div data-scope-id="turn">{_LOADER if loader else ""}<div data-subtree="aimc">'
        f'<h3 data-ignore-copy class="unseen">AI Mode reply for {escape(search.query)}</h3>'
        '<div data-container-id="main-col"></div><div data-container-id="rhs-col"></div>'
        "</div></div>"
    )
    return turn if search.engine is Engine.AI_MODE else _overview(turn)


def declined_block(search: Search) -> str:
    if search.engine is Engine.AI_MODE:
        notice = "It looks like there's no response available for this search."
        return f'<div data-scope-id="turn"><div>{notice}</div></div>'
    return (
        '<div id="eKIzJc"><span jsname="lGsj1">'
        "An AI Overview is not available for this search</span></div>"
    )


def text_chunks(answer: StreamedAnswer) -> list[Chunk]:
    chunks = [{_TEXT: _paragraph(index, claim)} for index, claim in enumerate(answer.claims)]
    if answer.early_cards:
        chunks[0] |= {_TURN: _FOOTER, _PANEL: _cards(answer)}
    elif answer.early_footer:
        chunks[-1][_TEXT] += _FOOTER
    return chunks


def sources_chunk(answer: StreamedAnswer) -> Chunk:
    behind_chips = "".join(
        f'<div style="display:none">{_comment([f"chip-{index}", _record(source)])}</div>'
        for index, claim in enumerate(answer.claims)
        for source in claim.sources
    )
    if answer.early_cards:
        return {_TEXT: behind_chips}
    return {_TEXT: behind_chips + ("" if answer.early_footer else _FOOTER), _PANEL: _cards(answer)}


def show_all_chunk(answer: StreamedAnswer) -> Chunk:
    return {f"{_PANEL} ul": "".join(map(_card, answer.behind_show_all))}


def _result(result: AnswerSource) -> str:
    return (
        f'<div class="result"><a href="{escape(result.url)}"><h3>{escape(result.title)}</h3>'
        f"<cite>https://{escape(result.host)}</cite></a>"
        "<div>This result is not part of any AI answer.</div></div>"
    )


def _overview(turn: str) -> str:
    return (
        '<div id="eKIzJc"><div data-subtree="mfc"><div role="heading">AI Overview</div>'
        '<span jsname="L1sC6e" class="unseen">Can\'t generate an AI overview right now.</span>'
        f'<div id="m-x-content" class="collapsed">{turn}</div>'
        '<div jsname="rPRdsc" role="button" aria-expanded="false" aria-controls="m-x-content">'
        "Show more</div></div></div>"
    )


def _paragraph(index: int, claim: AnswerParagraph) -> str:
    text = escape(claim.text)
    if index == 0:
        text = f'<span data-subtree="aimfl">{text}</span>'
    if claim.sources:
        further = f" +{len(claim.sources) - 1}" if len(claim.sources) > 1 else ""
        label = escape(claim.sources[0].host + further)
        text += f'<button data-icl-uuid="chip-{index}">{label}</button>'
    return f'<div class="claim">{text}</div>'


def _cards(answer: StreamedAnswer) -> str:
    cards = "".join(map(_card, answer.inline_sources))
    show_all = '<div role="button" id="rw0ISc">Show all</div>' if answer.behind_show_all else ""
    return f"<ul>{cards}</ul>{show_all}" if answer.sources else ""


def _card(source: AnswerSource) -> str:
    title = escape(source.title)
    return (
        f'<li><div data-src-id="1"><a href="{escape(source.url)}"'
        f' aria-label="{title}. Opens in new tab."></a><div>{title}</div>'
        f"<small>{escape(source.host)}</small></div></li>"
    )


def _record(source: AnswerSource) -> list[object]:
    return [source.title, "A snippet.", None, f"https://{source.host}", ["Site"], source.url]


def _comment(item: object) -> str:
    return f"<!--TgQPHd|||{escape(json.dumps([item]))}-->"
