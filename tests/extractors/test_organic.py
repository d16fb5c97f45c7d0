"""The ordinary results. The fixtures named `organic-*` show what is one and what is not."""

from dataclasses import replace

import pytest

from citepanel import extract_page
from extractors import extraction
from extractors.rules import RULES
from tests.extractors.fixture_folders import page_of
from tests.extractors.small_pages import OPENING, A, B, framed, read, result
from tests.samples import card, mode_page, reply

OVERVIEW = f'<div id="eKIzJc">{reply(OPENING, card(B))}</div>'
PAGE = framed(result(A) + result(B), OVERVIEW)


def urls(reading):
    return reading.organic and [found.url for found in reading.organic]


def test_a_result_has_its_rank_addresses_site_and_title():
    href = "https://www.a.example/p?utm_source=g&amp;authuser=1"
    (found,) = read(framed(result(href, "A  title"))).organic
    assert dict(found) == {
        "rank": 1,
        "url": "https://www.a.example/p",
        "raw_url": "https://www.a.example/p?utm_source=g",
        "site": "a.example",
        "title": "A title",
    }


@pytest.mark.parametrize(
    ("address", "name", "site"),
    [
        ("https://www.a.co.uk \u203a b", "Reddit", "a.co.uk"),
        ("a.example\u203ab", "A name", "a.example"),
        ("https://www.a-very-long-na...", "A name", None),
        ("4.5K+ followers", "Instagram \u00b7 a.example", "instagram.com"),
        ("12 Antworten", "forum.example", "forum.example"),
        ("3 answers", '<img src="https://i.example/favicon?url=https://b.example">B', "b.example"),
        ("3 answers", "Node.js", None),
    ],
)
def test_the_site_behind_an_opaque_link_is_the_one_shown(address, name, site):
    (found,) = read(framed(result("/goto?url=CAES1", address=address, name=name))).organic
    assert (found.url, found.site) == (None, site)


@pytest.mark.parametrize(
    ("record", "url"),
    [(A, A), (B, None), (r"/goto?url\u003dCAES1", None)],
)
def test_an_address_in_the_data_must_be_on_the_site_shown(record, url):
    data = rf'<script>[["/goto?url\u003dCAES1"],["{record}"]]</script>'
    (found,) = read(framed(result("/goto?url=CAES1", address="a.example"), after=data)).organic
    assert (found.url, found.site) == (url, "a.example")


@pytest.mark.parametrize(
    "page",
    [
        PAGE[: PAGE.rindex("<h3>")],
        f'<div id="rso">{result(A)}</div>',
        framed(""),
        framed(f'<h3><a href="{A}">An older layout</a></h3>'),
        framed(f'<a jsname="UWckNb" href="{A}">No title</a>{result(B)}'),
        framed(result("") + result(B)),
        framed(result(A), after='<iframe src="/sorry/index"></iframe>'),
        framed(f'<x-result><a href="{A}">A title</a></x-result>').replace('id="rso"', ""),
        framed("").replace('<div id="rso"></div>', ""),
        mode_page(reply(OPENING, card(A)) + result(B)),
    ],
)
def test_a_list_that_could_not_be_read_is_null(page):
    assert read(page).organic is None


def test_results_are_read_where_only_the_list_has_lost_its_name():
    assert urls(read(framed(result(A)).replace('id="rso"', ""))) == [A]


def test_the_links_of_an_overview_among_the_results_are_no_results():
    overview = f'<div id="eKIzJc">{reply(OPENING + result(B))}</div>'
    assert urls(read(framed(overview + result(A)))) == [A]


def test_a_block_above_the_list_needs_an_address_to_be_a_result():
    assert urls(read(framed(result(A), f'<a href="{B}"><h3>A notice</h3></a>'))) == [A]


@pytest.mark.parametrize("rule", ["aio-v3", "v1", "v2", "aio-w2"])
def test_every_rule_for_overviews_gives_the_results(rule):
    assert urls(extract_page(PAGE.encode(), rule=rule)) == [A, B]


def test_a_rule_that_alters_the_tree_loses_no_result():
    def without_first_result(page):
        page.by_id("rso").remove(page.by_id("rso")[0])
        return RULES["aio-v3"].read(page)

    own = replace(RULES["aio-v3"], read=without_first_result, enough=None, sha256="0" * 64)
    assert urls(extraction.extract(PAGE.encode(), rule=own)[1]) == [A, B]


def test_a_failure_in_reading_the_results_costs_the_answer_nothing(monkeypatch):
    assert [citation.organic_rank for citation in read(PAGE).citations] == [2]
    monkeypatch.setattr(extraction, "organic_links", lambda page: 1 / 0)
    reading = read(PAGE)
    assert (reading.outcome, reading.organic) == ("rendered", None)
    assert [(citation.url, citation.organic_rank) for citation in reading.citations] == [(B, None)]


def test_opaque_citations_rank_only_where_that_is_safe():
    reading = extract_page(page_of("organic-behind-opaque-links"))
    assert [citation.organic_rank for citation in reading.citations] == [2, None, None]
