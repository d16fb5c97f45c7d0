"""A source that is shown through Google Translate is a citation of the page itself."""

import json
from html import escape

import pytest

from extractors.addresses import LinkKind, link_kind, token_of, unwrap
from extractors.extraction import extract
from extractors.normaliser import clean_url, site_of, stated_url
from tests.capture.api.bodies import (
    as_bytes,
    cites,
    gemini,
    message,
    openai,
    search,
    support,
    words,
)
from tests.extractors.small_pages import answer, cited, keys, link
from tests.samples import card

PAGE = "https://tea-shop.example/menu"
BY_QUERY = f"https://translate.google.com/translate?u={PAGE}&hl=ms&sl=en&tl=ms"
BY_HOST = "https://tea--shop-example.translate.goog/menu?_x_tr_sl=en&_x_tr_tl=ms"


@pytest.mark.parametrize(
    ("raw", "page"),
    [
        (BY_QUERY, PAGE),
        (BY_HOST, PAGE),
        (f"https://translate.google.com.my/website?tl=ms&u={PAGE}", PAGE),
        (f"//translate.googleusercontent.com/translate_c?u={PAGE}", PAGE),
        (f"https://translate.google.de/translate_p?u={PAGE}", PAGE),
        ("https://translate.google.com/translate?u=tea-shop.example/menu", PAGE),
        ("https://translate.google.com/translate?u=a.example:81", "https://a.example:81"),
        (
            "https://translate.google.com/translate?u=http%3A%2F%2Fa.example%2F%3Fid%3D7%26p%3D2",
            "http://a.example/?id=7&p=2",
        ),
        (f"/url?q={BY_HOST.replace('&', '%26')}&sa=U", PAGE),
        (f"https://translate.google.com/translate?u={BY_HOST}", PAGE),
        ("https://WWW-A-Example.Translate.Goog", "https://www.a.example"),
        (
            "https://a-example.translate.goog/p?id=a%20b&_x_tr_sl=en&n=_x_tr_#/route",
            "https://a.example/p?id=a%20b&n=_x_tr_#/route",
        ),
        ("https://a-example.translate.goog/?_x_tr_sch=http", "http://a.example/"),
        ("https://a-example.translate.goog/?_x_tr_sch=ftp", "https://a.example/"),
        ("https://ng-example.translate.goog/?_x_tr_hp=www-lo", "https://www.long.example/"),
        ("https://1-en--gb-a-example.translate.goog/?_x_tr_enc=1", "https://en-gb.a.example/"),
        ("https://1-a-example.translate.goog/", "https://1.a.example/"),
        ("https://0-a-example.translate.goog/?_x_tr_enc=1", "https://0.a.example/"),
        ("https://1-a-example.translate.goog/?_x_tr_enc=0", "https://1.a.example/"),
        ("https://0-bcher--kva-de.translate.goog/?_x_tr_enc=0", "https://xn--bcher-kva.de/"),
        ("https://1-0-ab--cja-de.translate.goog/?_x_tr_enc=0,1", "https://xn--ab-cja.de/"),
    ],
)
def test_the_page_is_found_inside_its_translation(raw, page):
    assert unwrap(raw) == page
    assert (link_kind(raw), token_of(raw)) == (LinkKind.SOURCE, None)


@pytest.mark.parametrize(
    "address",
    [
        "https://translate.google.com/",
        "https://translate.google.com/translate?hl=ms",
        "https://translate.google.com/translate?u=words",
        "https://translate.google.com/translate?u=a.example%20is%20a%20site",
        "https://translate.google.com/translate?u=/search",
        "https://translate.google.com/translate?u=javascript:void(0)",
        f"https://translate.google.com/translate/about?u={PAGE}",
        f"https://translate.google.com.a.example/translate?u={PAGE}",
        f"https://a.example/translate?u={PAGE}",
        "https://translate.goog/menu",
        "https://word.translate.goog/menu",
        "https://a-example.translate.goog.b.example/menu",
    ],
)
def test_an_address_that_only_resembles_a_translation_is_left_alone(address):
    assert (unwrap(address), clean_url(address), token_of(address)) == (address, address, None)


@pytest.mark.parametrize("raw", [BY_QUERY, BY_HOST])
def test_a_translation_has_the_address_and_the_site_of_its_page(raw):
    assert (clean_url(raw), stated_url(raw), site_of(raw)) == (PAGE, PAGE, "tea-shop.example")


def test_a_page_and_its_translations_are_one_citation():
    read = answer(link(escape(BY_HOST)) + cited("c", BY_QUERY), card(PAGE))
    assert [(citation.url, citation.raw_url, citation.site) for citation in read.citations] == [
        (PAGE, BY_HOST, "tea-shop.example")
    ]
    assert (read.outcome, read.mismatch) == ("rendered", None)


def test_the_icon_of_a_translated_site_is_no_sign_of_a_further_source():
    icon = (
        '<img src="https://t0.gstatic.com/faviconV2?url=https://tea--shop-example.translate.goog">'
    )
    read = answer("", card(escape(BY_HOST)) + icon)
    assert (keys(read), read.mismatch) == ([PAGE], None)


@pytest.mark.parametrize(
    "body",
    [
        openai(search(PAGE), message(words("Tea.", cites(BY_HOST)))),
        gemini("Tea.", [{"web": {"uri": BY_QUERY, "title": "google.com"}}], [support(0, 4, 0)]),
    ],
    ids=["openai", "gemini"],
)
def test_an_api_cites_the_page_behind_a_translation(body):
    _, read = extract(as_bytes(body))
    assert [(citation.url, citation.site) for citation in read.citations] == [
        (PAGE, "tea-shop.example")
    ]
    assert read.consulted == []


@pytest.mark.parametrize(
    ("cell", "url"),
    [
        (BY_QUERY, PAGE),
        (BY_HOST.removeprefix("https://"), PAGE),
        ("tea--shop-example.translate.goog", None),
    ],
)
def test_an_imported_table_cites_the_site_behind_a_translation(cell, url):
    noted = {"noted_answer": 1, "engine": "other", "prompt": "tea", "sources": [cell]}
    _, read = extract(json.dumps(noted).encode())
    assert [(citation.url, citation.site) for citation in read.citations] == [
        (url, "tea-shop.example")
    ]
