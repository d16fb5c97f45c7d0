"""No address of a reading tells who made the search."""

from html import escape
from urllib.parse import quote

import pytest

from extractors import normaliser
from extractors.addresses import without_identity
from extractors.finding import Finding, Link, Listing, PaidLink
from extractors.outcomes import Outcome
from tests.extractors.small_pages import answer, cited, link


@pytest.mark.parametrize(
    ("address", "clean"),
    [
        ("https://a.example/p?authuser=1", "https://a.example/p"),
        ("/search?q=tea&authuser=me%40mail.example&hl=en", "/search?q=tea&hl=en"),
        ("/p?authuser=1&authuser=2&id=7#top", "/p?id=7#top"),
        ("/p?authuser=a=b&&id=7", "/p?&id=7"),
        ("/p?id=7&amp;authuser=1", "/p?id=7"),
        ("/p#authuser=1", "/p"),
        ("/p#!route?authuser=1", "/p#!route"),
        ("/p?id=7#/route?authuser=1&tab=2", "/p?id=7#/route?tab=2"),
        ("/url?q=https://a.example/?authuser=1&sa=U", "/url?q=https://a.example/&sa=U"),
        ("/search?u=/p?authuser=1", "/search?u=/p"),
        ("/in?continue=%2Fs%3Fq%3Da%2Bb%26authuser%3D1", "/in?continue=%2Fs%3Fq%3Da%2Bb"),
        ("/in?a=%2Fb%3Fc%3D%252Fd%253Fauthuser%253D1", "/in?a=%2Fb%3Fc%3D%252Fd"),
        ("/sorry/index?continue=/search?q=tea&q=EgTAAAIH", "/sorry/index?continue=/search?q=tea"),
        ("/p?from=/sorry/&q=tea&authuser=1", "/p?from=/sorry/&q=tea"),
        ('it failed at "/p?authuser=1" twice', 'it failed at "/p" twice'),
        ('params = {"authuser": "1", "a": "2"}', 'params = {"authuser": "withheld", "a": "2"}'),
        ("from /a?authuser=1 to /b?authuser=2 and back", "from /a to /b and back"),
    ],
)
def test_the_account_and_the_captchas_token_are_taken_out(address, clean):
    assert without_identity(address) == clean
    assert without_identity(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/authuser?id=7&",
        "https://a.example/p?my_authuser=1&topic=authuser%2c+explained",
        "https://www.google.com/search?q=what+is+%3Fauthuser%3D1",
        "https://www.google.com/search?q=mail.example/?authuser=1",
        "https://a.example/sorry/we-are-closed?id=7",
        "What does authuser=1 mean?",
    ],
)
def test_a_text_that_only_has_the_word_is_left_alone(text):
    assert without_identity(text) == text


@pytest.mark.parametrize("wrap", [str, lambda address: quote(address, safe="")])
def test_nesting_is_followed_eight_deep_and_what_is_deeper_is_dropped(wrap):
    def nested(address, depth):
        return nested(f"/p?u={wrap(address)}", depth - 1) if depth else address

    assert without_identity(nested("/end?authuser=1", 8)) == nested("/end", 8)
    assert without_identity(nested("/end?authuser=1", 30)) == nested("/p", 8)


def test_links_that_differ_only_by_account_are_one_citation():
    page, opaque = "https://docs.example/a?id=7", "/goto?url=CAES"
    links = (link(escape(f"{page}&authuser={number}")) for number in (1, 2))
    read = answer(f"<p>See {' or '.join(links)}.{cited('c', f'{opaque}&authuser=1')}</p>")
    assert [(citation.url, citation.raw_url) for citation in read.citations] == [
        (page, page),
        (None, opaque),
    ]
    assert (read.passages[-1].citations, read.mismatch) == ([page, opaque], None)


def test_titles_places_ads_and_consulted_links_lose_the_account_too():
    raw, clean = "/goto?url=T&authuser=1", "/goto?url=T"
    finding = Finding(
        Outcome.RENDERED,
        links=(Link(raw, "inline", raw),),
        places=(Listing("A shop", raw, raw),),
        ads=(PaidLink(raw, "An ad", None),),
    )
    (citation,) = normaliser.citations(finding, normaliser.clean_url)
    (place,), (ad,) = normaliser.places(finding), normaliser.ads(finding)
    assert [citation.title, place.raw_website, place.maps_url, ad.raw_url] == [clean] * 4
    assert normaliser.uncited([raw], []) == [clean]
