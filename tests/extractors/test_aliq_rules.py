"""The ALIQ study's rules, and each of their known faults."""

import pytest

from citepanel import extract_page
from tests.extractors.fixture_folders import NAMES, expected_of, page_of, read_fixture
from tests.samples import results_page

WORDS = "An answer that is long enough. " * 4
CONVERSATION = '<div data-xid="aim-mars-turn-root"></div>'
LINK = '<a href="https://a.example/">A source</a>'


def sites(extraction):
    return [citation.site for citation in extraction.citations]


def read(page, rule):
    return extract_page(page.encode(), rule=rule)


def test_v1_reaches_into_organic_results_and_the_ads_panel():
    first, second = (read_fixture("classic-among-results", rule) for rule in ("v1", "v2"))
    assert sites(second) == ["tidewatch.example", "harbour.example"]
    assert sites(first) == [*sites(second), "organic-2.example", "wetsuits.example"]
    assert "Ads for Ana Example" in first.text


@pytest.mark.parametrize("container", ["rso", "search", "center_col", "rcnt"])
def test_v1_stops_below_the_nearest_results_container(container):
    block = f"<div><div><h2>AI Overview</h2></div><p>{WORDS}{LINK}</p></div>"
    page = f'<div><div id="{container}">{block}<a href="https://beside.example/">x</a></div></div>'
    assert sites(read(page, "v1")) == ["a.example"]


def test_v2_takes_the_visible_label_and_never_reaches_the_floor():
    reading = read_fixture("aimc-2026-10", "v2")
    assert (reading.text, reading.citations) == ("AI Overview", [])
    assert (reading.outcome, reading.reason) == (
        "unrecognised",
        "the text never reached 100 characters",
    )


@pytest.mark.parametrize("heading", ["h2", "h3"])
def test_v2_takes_the_label_even_where_it_shares_the_answers_parent(heading):
    page = results_page(
        f'<div><div role="heading">AI Overview</div>'
        f"<{heading}>AI Mode reply for tides</{heading}>{WORDS}{LINK}</div>"
    )
    assert (read(page, "v2").text, sites(read(page, "aio-w2"))) == ("AI Overview", ["a.example"])


def test_aio_w2_prefers_the_hidden_heading():
    reading = read_fixture("aimc-2026-10", "aio-w2")
    assert reading.outcome == "rendered"
    assert [citation.raw_url[-6:] for citation in reading.citations] == [
        f"TOKEN{letter}" for letter in "ACDBV"
    ]
    assert read_fixture("aimc-2026-10", "AIO_W2") == reading


def test_v2_and_aio_w2_agree_on_the_earlier_shape():
    earlier = [name for name in NAMES if b"AI Mode reply for" not in page_of(name)]
    outcomes = set()
    for name in earlier:
        second, later = (dict(read_fixture(name, rule), rule=None) for rule in ("v2", "aio-w2"))
        assert second == later, name
        outcomes.add(second["outcome"])
    assert {"rendered", "zero-link", "absent"} <= outcomes


def test_v2_climbs_only_while_the_text_stays_the_same():
    empty = '<a href="https://{}.example/" aria-label="A card"></a>'.format
    block = f"<div><div><h2>AI Overview</h2>{WORDS}</div>{empty('near')}</div>"
    reading = read(results_page(f"<div>{block}{empty('far')}Other words</div>"), "v2")
    assert [(c.site, c.placement, c.title) for c in reading.citations] == [
        ("near.example", "panel", "A card")
    ]


@pytest.mark.parametrize(("length", "outcome"), [(99, "unrecognised"), (100, "zero-link")])
def test_the_floor_is_100_characters(length, outcome):
    words = "x" * (length - len("AI Overview\n"))
    assert read(results_page(f"<div><h2>AI Overview</h2>{words}</div>"), "v2").outcome == outcome


def test_ai_mode_strips_only_the_first_echo_of_the_query():
    reading = read_fixture("mode-2026-10", "ai-mode")
    assert reading.text.startswith("why are there two tides\n")
    assert "AI Mode conversation" not in reading.text
    assert "why are there two tides" not in read_fixture("mode-2026-10").text


def test_ai_mode_filters_out_googles_own_hosts():
    assert "google.com" in sites(read_fixture("mode-2026-10"))
    assert "google.com" not in sites(read_fixture("mode-2026-10", "ai-mode"))


@pytest.mark.parametrize(
    "top",
    [
        "<title>high - low  tide - Google Search</title>",
        "<!-- saved from url=(0058)https://www.google.com/search?q=high+-+low+tide&udm=50 -->",
    ],
)
def test_ai_mode_finds_the_query_and_a_main_region_with_text(top):
    page = f'{top}<div role="main"></div><div id="main"><h1>high - low tide</h1>{WORDS}</div>'
    assert read(page + CONVERSATION, "ai-mode").text == WORDS.strip()


def test_ai_mode_keeps_a_text_that_does_not_echo_the_query():
    page = f"<title>tides</title><main>{WORDS}</main>{CONVERSATION}"
    assert read(page, "ai-mode").text == WORDS.strip()


@pytest.mark.parametrize("rule", ["v1", "v2", "aio-w2", "ai-mode"])
def test_a_miss_is_no_absence_under_the_old_rules_either(rule):
    assert read_fixture("aimc-malay", rule).outcome == "unrecognised"
    assert read_fixture("page-from-elsewhere", rule).outcome == "error"
    for name in NAMES:
        if name.startswith("wall-"):
            assert read_fixture(name, rule).outcome == expected_of(name)["outcome"]


def test_text_is_what_shows_in_the_container_a_line_to_each_block():
    inside = f"<h2>AI Overview</h2>a<b>b</b><!--c-->d<p hidden>e</p>f<style>g</style><p>{LINK}</p>"
    reading = read(f'<div id="rso"><div>{inside}</div>After it</div>', "v1")
    assert (reading.text, sites(reading)) == ("AI Overview\nabd\nf\nA source", ["a.example"])


def test_a_heading_directly_in_the_results_is_its_own_container():
    assert read(results_page(among="<h2>AI Overview</h2>"), "v1").text == "AI Overview"


@pytest.mark.parametrize("ids", [["rso"], ["center_col", "search", "botstuff"]])
def test_no_heading_on_a_results_page_is_absent(ids):
    assert read("".join(f'<div id="{name}"></div>' for name in ids), "v2").outcome == "absent"


def test_odd_pages_do_not_break_the_old_rules():
    assert read('<html role="heading">AI Overview', "v2").text == "AI Overview"
    page = f"<main>XXXX {WORDS}</main>{CONVERSATION}"
    assert read(page, "ai-mode").text == f"XXXX {WORDS}".strip()
    page = f'<main>{WORDS}<link href="https://a.example/"></main>{CONVERSATION}'
    assert read(page, "ai-mode").outcome == "zero-link"
