"""Citations: where their addresses, titles and positions come from."""

import json

import pytest

from tests.extractors.small_pages import (
    OPENING,
    SENTENCE,
    A,
    B,
    C,
    answer,
    block,
    chip,
    cited,
    keys,
    link,
    old_card,
    read,
    record,
)
from tests.samples import FOOTER, card, comment, mode_page, overview_page, reply

T, U = "/goto?url=T", "/goto?url=U"
ICON = "https://icons.example/favicon?url=https://icon.example"
REAL = comment(A, None, "an image would have a caption at 1", None, 16, None, "Its title")


def entries(reading):
    return [
        (citation.key, citation.placement, citation.positions, citation.title)
        for citation in reading.citations
    ]


def test_inline_citations_come_first_and_hidden_copies_add_no_positions():
    body = f"{cited('c', C)}{link(f'/url?q=&amp;url={B}', 'a tool')}{link('/search?q=eggs')}"
    full = card(A) + card(C) + card(A + "#:~:text=x")
    sources = f'<ul>{card(A)}</ul><div role="dialog" style="display:none"><ul>{full}</ul></div>'
    assert entries(answer(body, sources)) == [
        (C, "inline", [2], "A record"),
        (B, "inline", [], "a tool"),
        (A, "panel", [1, 3], "A title"),
    ]


def test_a_shorter_copy_adds_only_the_pages_that_the_longest_lacks():
    longest = f'<div role="list"><ul>{card(A)}{card(B)}</ul><ul>{card(B)}{card(A)}</ul></div>'
    shorter = f"<ul>{card(A + '#a#b')}{card(C)}{card(C)}</ul>"
    positions = [(c.key, c.positions) for c in answer("", shorter + longest).citations]
    assert positions == [(A, [1, 4]), (B, [2, 3]), (C, [5])]


@pytest.mark.parametrize(
    ("body", "sources", "title"),
    [
        (link(A, "words"), card(A, "Card"), "Card"),
        (link(A, "words"), card(A, "First") + card(A, "Second"), "First"),
        (link(A, "words") + cited("c", A), card(A, "Card"), "A record"),
        (link(A, "words") + link(A, "other words"), old_card(A, ""), "words"),
        (link(A, "") + link(A, "words"), "", "words"),
        (link(A, ""), "", None),
        (f'<a href="{A}" aria-label="Video"><b><div>1:00</div></b></a>', "", "Video"),
        (f'<a href="{A}" aria-label="Label">words</a>', "", "words"),
        ("", old_card(A, "Tea  time. Neuer Tab", "<b>Tea</b><b>Tea\ntime</b><b>x</b>"), "Tea time"),
        ("", old_card(A, "Label"), "Label"),
        ("", old_card(A, "Tea. Opens in a new tab", "T"), "Tea"),
    ],
)
def test_title(body, sources, title):
    assert [citation.title for citation in answer(body, sources).citations] == [title]


@pytest.mark.parametrize(
    ("body", "url"),
    [
        (f"{link(T)}{REAL}", A),
        (f"<b><i>{link(T)}</i></b> <!--x--><b><i></i> {REAL}</b>", A),
        (f"{link(T)} words{REAL}", None),
        (f"<b>{link(T)}</b> words{REAL}", None),
        (f"{link(T)}<b>words</b>{REAL}", None),
        (f"{link(T)}{link('/search?q=a', '')}{REAL}", None),
        (f"{link(T)}{comment(A, 'A caption')}", None),
        (f"{link(T)}{comment('/not-a-page')}{REAL}", A),
        (f"{link(T)}{link(T)}{REAL}{link(T)}{comment(B)}", A),
        (f"{link(T, '')}{chip()}{comment('c', None, None, 0, '', 'Site', 1, A)}", A),
        (f"{cited('c', T)}{comment('c', None, None, 0, '', 'Site', 1, A)}", A),
        (f"{link(T)}{comment(*record(T), *[None] * 38, [A])}", A),
        (f"{link(T)}{comment('javascript:alert(1)//')}", None),
    ],
)
def test_an_opaque_link_takes_its_address_from_the_page(body, url):
    assert [(c.raw_url, c.url) for c in answer(body).citations] == [(T, url)]


def test_an_inline_links_comment_gives_its_title():
    assert answer(link(T) + REAL).citations[0].title == "Its title"
    assert answer(link(B, "words") + REAL).citations[0].title == "words"


def test_a_chips_own_address_serves_where_nothing_else_gives_a_link():
    assert keys(answer(chip() + comment("c", None, None, 0, "", "Site", 1, A))) == [A]


@pytest.mark.parametrize(
    ("body", "sources", "site"),
    [
        (comment("*", record(T, origin="https://own.example", icon=ICON)), "", "own.example"),
        (comment("*", record(T, icon=ICON)), "", "icon.example"),
        (comment("*", record(T)), "", None),
        ("", old_card(T, inside=f'<img src="{ICON}">'), "icon.example"),
        ("", old_card(T, inside=f'<img src="data:," data-src="{ICON}">'), "icon.example"),
        (link(T), old_card(T, inside=f'<img src="{ICON}">'), "icon.example"),
    ],
)
def test_an_unresolved_link_keeps_the_site_that_the_page_shows(body, sources, site):
    assert [(c.url, c.site) for c in answer(body, sources).citations] == [(None, site)]


@pytest.mark.parametrize(
    ("item", "found"),
    [
        (("c", ["1"], None, 0, A), [A]),
        (("c", "1", 0, A), [A]),
        (("c", "1", 0, "not/a link"), []),
        (("c", ["T", "snippet", None, None, None, A]), [A]),
        (("c", ["T", None, None, None, ["Site"], A]), [A]),
        (("c", ["T", 7, None, None, ["Site"], A]), []),
        (("c", ["T", "snippet", None, None, "Site", A]), []),
        (("c", ["T", "snippet", None, None, ["Site"], "not/a link"]), []),
        (("c", ["T", "snippet", None, None, ["Site"], 7], "/"), []),
        ((A, "An image", B, C), []),
        ((None, record(A)), []),
        (record(A, "c"), []),
    ],
)
def test_which_comments_give_a_chip_a_source(item, found):
    assert keys(answer(chip() + comment(*item))) == found


def test_odd_comments_are_passed_over_or_mended():
    half_an_emoji = comment("c", record(A, "Tea & \ud83c"))
    odd = f"<!----><!--TgQPHd[/--><!--x{'[' * 5000}/--><!--x[]/-->"
    assert entries(answer(chip() + odd + half_an_emoji)) == [(A, "inline", [], "Tea & ?")]


def test_a_chip_or_link_in_a_dialog_is_not_inline():
    body = f'<div role="dialog">{cited("c", A)}{link(B)}</div><p hidden>{link(C)}</p>'
    assert entries(answer(body)) == [(A, "panel", [], "A record")]


def test_an_answer_may_cite_googles_policies():
    assert keys(answer(link("https://policies.google.com/privacy"))) == [
        "https://policies.google.com/privacy"
    ]


@pytest.mark.parametrize("renamed", ["data-subtree", "data-renamed"])
@pytest.mark.parametrize(
    ("body", "outer", "found"),
    [(link(T), U, [T]), (comment("*", record(T)), U, [T]), (link(A), B, [A, B]), ("", U, [U])],
)
def test_the_list_outside_the_answer_never_doubles_a_source(body, outer, found, renamed):
    page = block(f"{reply(OPENING + body)}<ul>{old_card(outer)}</ul>")
    assert keys(read(page.replace("data-subtree", renamed))) == found


def marker_page(markers, whole):
    data = json.dumps({"a": ["m", markers], "b": ["other", [9]], "c": [whole, []]})
    marker = '<span data-cid="m"><div data-cid="m" data-uuids="1"></div></span>'
    unknown = '<div data-cid="unknown" data-uuids="1"></div>'
    body = f'<div data-rl="en">{SENTENCE}{marker}{unknown}<ul>{old_card(A)}{old_card(B)}</ul></div>'
    others = '<script>var a = {"k":["x",[1]],"l":[[6,5],[]]};</script>'
    return block(body).replace("</body>", f"{others}<script>var b = {data};</script></body>")


@pytest.mark.parametrize(
    ("markers", "whole", "attached"),
    [([6], [5, 6], [B]), ([6, 5], [5, 6], [B, A]), ([6], [5, 6, 7], []), ([7], [5, 6], [])],
)
def test_markers_take_their_sources_only_from_a_list_that_fits(markers, whole, attached):
    reading = read(marker_page(markers, whole))
    assert [passage.citations for passage in reading.passages] == [attached]
    assert [c.key for c in reading.citations if c.placement == "inline"] == attached


def test_pushed_chip_data_is_read_only_where_no_comment_has_any():
    pushed = f"""<script>lDPB.push([["k", '[["c", "1", 0, "{B}"]]']])</script></body>"""
    for body, found in ((chip(), [B]), (cited("c", A), [A])):
        assert keys(read(overview_page(OPENING + body).replace("</body>", pushed))) == found


def test_slots_are_filled_in_ai_mode_too_with_text_and_markup():
    script = f"<script>jsl.dh('s','Later <a href=\"{A}\">words</a>.');</script></body>"
    page = mode_page(reply(f'{OPENING}<div id="s"></div><div id="t">Kept.</div>'))
    reading = read(page.replace("</body>", "<script>jsl.dh('t','Lost.')</script>" + script))
    assert (reading.text, keys(reading)) == ("Eggs take ten minutes.\n\nLater words.\n\nKept.", [A])


def test_links_chips_and_cards_beside_the_answer_are_not_its_own():
    beside = f'{link(B)}{chip("x", "Site +5")}<div data-src-id="9">No link</div>'
    inside = f'<div>Other words</div><div data-container-id="main-col">{OPENING}{link(A)}</div>'
    before = '<div data-container-id="main-col" hidden></div>'
    reading = read(block(f'{before}{beside}<div data-subtree="aimc">{inside}</div>{FOOTER}'))
    assert (reading.outcome, keys(reading)) == ("rendered", [A])
    assert reading.text == "Eggs take ten minutes.\n\na link"


@pytest.mark.parametrize("beside", ["", FOOTER, '<div data-subtree="msc"></div>'])
def test_a_slot_outside_the_text_is_filled_unless_the_answer_is_finished(beside):
    script = f"<script>jsl.dh('s','{old_card(A)}');</script></body>"
    page = block(f'<div data-rl="en">{SENTENCE}</div><ul id="s"></ul>{beside}')
    assert keys(read(page.replace("</body>", script))) == [A]


def test_markers_whose_script_lists_cards_that_are_missing_are_unread():
    page = marker_page([6], [5, 6]).replace(old_card(A) + old_card(B), "")
    assert read(page).reason == "the answer has citation markers, but no source could be read"


def test_a_card_that_a_script_brings_beside_a_finished_text_is_read():
    script = f"<script>jsl.dh('later','{card(B)}')</script></body>"
    page = overview_page(OPENING, f'{card(A)}<div id="later"></div>').replace("</body>", script)
    assert keys(read(page)) == [A, B]
