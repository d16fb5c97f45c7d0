"""Parsing only a part of a results page saves time, and must never change its reading."""

from dataclasses import replace

import pytest

from extractors.extraction import extract
from extractors.google.abridged import abridged_page
from extractors.rules import RULES
from tests.extractors.small_pages import OPENING, A, B, framed, result
from tests.samples import card, reply

OVERVIEW = f'<div id="eKIzJc">{reply(OPENING, card(A))}</div>'
WHOLE = replace(RULES["aio-v3"], enough=None)
FOLDED = '<div><div id="folded">A folded answer</div></div>'


def ids_parsed(page):
    part = abridged_page(page.encode(), None)
    return part and set(part.root.xpath("//@id")) & {"folded", "footer"}


@pytest.mark.parametrize("mark", ['data-initq="a > b"', 'data-g="Causes" data-sm="1"'])
def test_folded_answers_are_not_parsed(mark):
    results = f"{result(A)}<div {mark}>{FOLDED}</div><div {mark}>{FOLDED}</div>{result(B)}"
    assert ids_parsed(framed(results)) == set()
    assert [found.url for found in extract(framed(results).encode())[1].organic] == [A, B]


def test_other_boxes_are_parsed():
    assert ids_parsed(framed(f'<div data-sm="1">{FOLDED}</div>')) == {"folded"}
    assert ids_parsed(framed(f"<div>The words data-initq= {FOLDED}</div>")) == {"folded"}


def test_only_a_page_with_an_overview_and_no_captcha_stops_after_its_results():
    footer, captcha = '<p id="footer"></p>', '<iframe src="/sorry/index"></iframe>'
    assert ids_parsed(framed(result(A), OVERVIEW, footer)) == set()
    assert ids_parsed(framed(OVERVIEW + result(A), "", footer)) == set()
    assert ids_parsed(framed(result(A), "", footer)) == {"footer"}
    assert ids_parsed(framed(result(A), OVERVIEW, footer + captcha)) == {"footer"}


@pytest.mark.parametrize("above", ["", OVERVIEW])
@pytest.mark.parametrize(
    "inside",
    [
        "<!-- <div> -->",
        "<!-- </div> -->",
        '<span title="<div >"></span>',
        "<script>'</div></div>'</script>",
        "<table><tr><td><div></td></tr></table>",
        "<DIV></div>",
    ],
)
def test_tags_that_are_counted_wrongly_change_nothing(above, inside):
    asked = f'<div><div data-initq="q">{inside}{result("https://asked.example/")}</div>{result(A)}</div>'
    page = framed(asked + result(B), above).encode()
    assert extract(page) == extract(page, rule=WHOLE)
    assert [found.url for found in extract(page)[1].organic] == [A, B]


def test_nothing_is_left_out_of_an_overview_among_the_results():
    topic = '<div data-g="Causes" data-sm="1">The Moon pulls.</div>'
    page = framed(f'<div id="eKIzJc">{reply(OPENING + topic, card(A))}</div>{result(B)}')
    assert "The Moon pulls." in extract(page.encode())[1].text


def test_a_withdrawn_overview_is_judged_on_the_whole_page():
    page = framed(
        result(A),
        '<div id="eKIzJc" hidden></div>',
        '<div data-src-id="1"><a href="https://c.example/"></a></div>',
    ).encode()
    assert extract(page) == extract(page, rule=WHOLE)
    assert extract(page)[1].outcome == "unrecognised"


def test_the_address_of_ai_mode_outweighs_the_part():
    page = framed(result(A), OVERVIEW).encode()
    assert extract(page, url="/search?udm=50")[0] == "ai-mode"
    assert extract(page, rule=RULES["aio-v3"], url="/search?udm=50")[1].outcome == "rendered"
