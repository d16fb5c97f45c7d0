"""No rule takes a result from a wall, from another tab, or from a page that is no search."""

import pytest

from extractors.extraction import extract
from extractors.google.query import query_of
from extractors.page import parse_page
from extractors.rules import PAGE_RULES
from tests.extractors.small_pages import OPENING, A, link, read
from tests.samples import card, mode_page, overview_page, results_page

SEARCH = "https://www.google.com/search?q=tides"
ANSWERED = overview_page(OPENING, card(A))
PROSE = f"<p>{'Accept the terms of this network to go on.':.<150}</p>"
ENABLE_JS = '<noscript><a href="/httpservice/retry/enablejs?sei=1">here</a></noscript>'
SPINNER = '<g-loading-icon></g-loading-icon><div role="button">Weiter</div>'
DIALOG = '<div role="dialog"><iframe src="https://www.google.com/sorry/index?q=x"></iframe></div>'
TITLE = "<title>tides - Google Search</title>"


def page(body, head=""):
    return f"<html><head>{head}</head><body>{body}</body></html>"


def ending_with(markup, whole):
    return whole.replace("</body>", f"{markup}</body>")


def form(name, value):
    field = f'<input type="hidden" name="{name}" value="{value}">'
    return results_page(f'<form action="/search">{field}</form>')


FAILURES = {
    ("walled", "Google asked for a captcha"): [
        ending_with(DIALOG, results_page()),
        ending_with(f'<iframe src="/widget"></iframe>{DIALOG}', ANSWERED),
        ending_with(DIALOG, mode_page("")),
    ],
    ("walled", "Google asked to verify the request"): [
        page(f'<g-loading-icon id="RXmIJc"></g-loading-icon>{PROSE * 5}', TITLE),
        page('<div id="GfYR0" role="button">Weiter</div>'),
        page(SPINNER, TITLE),
    ],
    ("walled", "Google asked for JavaScript to be enabled"): [page(f"{ENABLE_JS} {'x' * 595} ")],
    ("error", "this is another tab of the results, not All or AI Mode"): [
        form("udm", "14"),
        form("tbm", "nws"),
    ],
    ("error", "this is a later page of the results"): [form("start", "10")],
    ("error", "the page holds neither Google's results nor an answer"): [
        page(""),
        page(f"<main><h1>Hotel</h1>{PROSE}{link(A)}</main>", "<title>Sign in</title>"),
        page(PROSE, "<title>Hotel - Sign in with Google</title>"),
        page('<form><input name="q"></form>', "<title>Google</title>"),
        page("<p>That is an error, and it is all that we know of it.</p>", TITLE),
        page(f"{ENABLE_JS}{'x' * 596}"),
        page(f"{SPINNER}{'x' * 600}"),
        page('<div id="center_col" hidden><div id="search"></div><div id="botstuff"></div></div>'),
        page('<div id="center_col"><div id="search"></div></div>'),
    ],
    ("incomplete", "the page is cut off before any results or answer"): [
        f"<body>{ENABLE_JS}<script>var cut"
    ],
}


@pytest.mark.parametrize("rule", PAGE_RULES)
@pytest.mark.parametrize(("outcome", "reason"), FAILURES)
def test_every_rule_gives_the_same_failure(outcome, reason, rule):
    pages = FAILURES[outcome, reason]
    readings = [extract(markup.encode(), rule=PAGE_RULES[rule], url=SEARCH)[1] for markup in pages]
    assert [(reading.outcome, reading.reason) for reading in readings] == [(outcome, reason)] * len(
        pages
    )


@pytest.mark.parametrize(
    "harmless",
    [
        DIALOG.replace("<div", "<div hidden"),
        '<iframe src="https://accounts.google.com/RotateCookiesPage"></iframe>',
        '<img src="https://www.google.com/sorry/image">',
        '<form action="/search"><input type="hidden" name="start" value="">',
        '<script>const wall = "/sorry/index";</script>',
        f'{SPINNER}<div id="GfYR0"></div>',
        '<form action="/search"><input type="hidden" name="udm" value="0">'
        '<input type="hidden" name="tbm" value=""><input type="hidden" name="start" value="0">',
        '<form action="/other"><input type="hidden" name="tbm" value="nws">',
    ],
)
def test_a_good_page_may_carry_the_parts_of_a_wall(harmless):
    pages = (results_page(), ANSWERED)
    assert [read(ending_with(harmless, markup)).outcome for markup in pages] == [
        "absent",
        "rendered",
    ]


@pytest.mark.parametrize(
    ("further", "outcome"),
    [("udm=2", "error"), ("tbm=isch", "error"), ("start=10", "error"), ("start=0", "absent")],
)
def test_the_address_tells_the_tab(further, outcome):
    assert extract(results_page().encode(), url=f"{SEARCH}&{further}")[1].outcome == outcome


@pytest.mark.parametrize(
    ("engine", "reason"),
    [
        ("aio", "this is not a Google results page in a known layout"),
        ("ai-mode", "the page holds no AI Mode reply in a known layout"),
    ],
)
@pytest.mark.parametrize("new", [page(PROSE, TITLE), page(f'<input name="q" value="a">{PROSE}')])
def test_a_search_page_in_a_new_layout_is_left_for_a_better_rule(new, engine, reason):
    reading = read(new, engine)
    assert (reading.outcome, reading.reason) == ("unrecognised", reason)


def test_a_consent_form_beside_a_lone_overview_is_no_wall():
    lone = '<div id="eKIzJc"></div><form action="https://consent.google.com/save"></form>'
    assert read(page(lone)).outcome == "incomplete"


def test_an_ai_heading_is_enough_to_leave_a_page_for_a_better_rule():
    assert read(page("<h3>AI Mode replied:</h3>"), "ai-mode").outcome == "unrecognised"


def echo(inside):
    return f'<div data-xid="aim-mars-turn-root">{inside}</div>'


@pytest.mark.parametrize(
    ("markup", "url", "query"),
    [
        (page("", TITLE), "https://www.google.com/search?q=two++tides", "two tides"),
        (page("", TITLE), "https://www.google.com/url?q=elsewhere", "tides"),
        (page('<input name="q" value="typed later">', TITLE), None, "tides"),
        (page('<textarea name="q">\u200fcafe\u0301\n tea</textarea>'), None, "café tea"),
        (page('<input name="q"><input name="q" value="tea">'), None, "tea"),
        (page("<title></title>"), None, None),
        (page("", "<title>a long... - Google Search</title>"), None, "a long..."),
        (
            page('<input name="q" value="tea time">', "<title>tea... - Google</title>"),
            None,
            "tea time",
        ),
        (
            page(
                '<input name="q" value="a"><input name="q" value="aX b">',
                "<title>aX... - Google</title>",
            ),
            None,
            "aX b",
        ),
        (
            page(
                '<input name="q" value="other"><input name="q" value="a long one">',
                "<title>a long \u2026 - Google Search</title>",
            ),
            None,
            "a long one",
        ),
        (
            page(
                '<input name="q" value="wait. For it"><input name="q" value="wait...">',
                "<title>wait... - Google Search</title>",
            ),
            None,
            "wait...",
        ),
        (page(echo('<p role="heading">a<b>b</b></p><p role="heading">c</p>')), None, "ab"),
        (page(echo('<p role="heading">You said:</p><p class="a VndcI">tea</p>')), None, "tea"),
    ],
)
def test_the_query_of_a_saved_page(markup, url, query):
    assert query_of(parse_page(markup.encode(), url)) == query
