import pytest

from citepanel import extract_page
from tests.scenery import card, comment, mode_page, overview_page, reply, results_page

OPENING = '<span data-subtree="aimfl">Eggs take ten minutes.</span>'
NOT_AVAILABLE = '<span jsname="lGsj1"{}>An AI Overview is not available for this search</span>'
LOADER = '<div data-subtree="mul"><div role="progressbar"></div></div>'
ENABLE_JS = '<noscript><a href="/httpservice/retry/enablejs?sei=1">here</a></noscript>'
CONSENT = '<form action="https://consent.google.com/save"></form>'


def read(page, engine=None):
    return extract_page(page.encode(), engine=engine)


def block(inside, attributes=""):
    return results_page(f'<div id="eKIzJc"{attributes}>{inside}</div>')


OUTCOMES = {
    "a card": (overview_page(OPENING, card("https://a.example/")), "rendered"),
    "no source": (overview_page(OPENING), "zero-link"),
    "a chip with nothing behind it": (
        overview_page(OPENING + '<button data-icl-uuid="c"></button>'),
        "zero-link",
    ),
    "only a place": (
        overview_page(OPENING, card("https://www.google.com/viewer/place?mid=/g/1")),
        "zero-link",
    ),
    "a chip whose sources cannot be read": (
        overview_page(OPENING + '<button data-icl-uuid="c">Site +2</button>'),
        "unrecognised",
    ),
    "a card with no link": (overview_page(OPENING, '<div data-src-id="1">A</div>'), "unrecognised"),
    "no block": (results_page(), "absent"),
    "an overview in People also ask": (
        results_page(among=f'<div data-initq="q">{reply(OPENING)}</div>'),
        "absent",
    ),
    "consent words and the JavaScript link on a good page": (
        results_page(CONSENT + ENABLE_JS),
        "absent",
    ),
    "a withdrawn placeholder": (
        block('<div data-async-type="folsrch"></div>', ' style="display:none"'),
        "absent",
    ),
    "an AI heading in an unknown layout": (
        results_page("<section><h2>AI Overview</h2><p>Eggs take ten minutes.</p></section>"),
        "unrecognised",
    ),
    "an unknown layout inside the block": (block("<p>Eggs take time.</p>"), "unrecognised"),
    "a page from elsewhere": ("<html><body><p>Hello</p></body></html>", "unrecognised"),
    "a visible notice": (block(NOT_AVAILABLE.format("")), "declined"),
    "a hidden notice": (block(NOT_AVAILABLE.format(' style="display:none"')), "unrecognised"),
    "a notice that a save without styles shows beside the answer": (
        block(NOT_AVAILABLE.format("") + reply(OPENING)),
        "zero-link",
    ),
    "a notice while loading": (block(NOT_AVAILABLE.format("") + LOADER), "incomplete"),
    "an empty placeholder": (block('<div data-async-type="folsrch"></div>'), "incomplete"),
    "AI Mode before its reply": (mode_page(""), "incomplete"),
    "AI Mode failing after part of a reply": (
        mode_page(
            reply(f"{OPENING}<div>Something went wrong and an AI response wasn’t generated.</div>")
        ),
        "error",
    ),
    "AI Mode at its limit": (
        mode_page("<div>You've reached the request limit for AI responses. Try later.</div>"),
        "walled",
    ),
    "AI Mode with no response": (
        mode_page(reply("It looks like there's no response available for this search.")),
        "declined",
    ),
    "a question that is a notice": (
        mode_page("", "Something went wrong and an AI response wasn't generated"),
        "incomplete",
    ),
    "an answer about captchas": (
        overview_page(
            "Google shows a captcha when it sees unusual traffic.", card("https://a.example")
        ),
        "rendered",
    ),
    "a captcha in Korean": ('<form id="captcha-form">비정상적인 트래픽</form>', "walled"),
    "a consent page": (CONSENT, "walled"),
    "an enable-JavaScript page": (f"<body>{ENABLE_JS}</body>", "walled"),
    "the browser's error page": ('<div id="main-frame-error"></div>', "error"),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_outcome(name):
    page, outcome = OUTCOMES[name]
    extraction = read(page)
    assert extraction.outcome == outcome
    assert (extraction.reason is None) == (outcome in ("rendered", "zero-link"))


def test_the_wrong_surface_is_never_an_absence():
    assert read(results_page(), "ai-mode").outcome == "unrecognised"
    assert read(mode_page(reply(OPENING)), "aio").outcome == "unrecognised"


def test_text_keeps_paragraphs_lists_and_tables_apart_and_drops_labels():
    body = (
        "<h3 data-ignore-copy>AI Mode replied:</h3>"
        '<div style="display: contents">One </div>sentence.'
        '<button data-icl-uuid="c">Example +2</button><div role="heading">Steps</div>'
        "<ol><li>Boil<ul><li>gently</li></ul></li><li>Cool</li></ol>"
        "<table><tr><th>Size</th><th>Time</th></tr><tr><td><div>Large</div></td><td>10</td></tr></table>"
        '<div ahbak="true" aria-hidden="true">Behind Show more.</div>'
        '<div data-citepanel-hidden="not-rendered">Unseen.</div><div role="button">Ask more</div>'
    )
    assert read(overview_page(body)).text == (
        "One sentence.\n\nSteps\n\n1. Boil\n  - gently\n2. Cool\n\n"
        "Size | Time\nLarge | 10\n\nBehind Show more."
    )


def test_citations_run_inline_first_and_hidden_copies_add_no_positions():
    a, b, c = (f"https://{name}.example/page" for name in "abc")
    body = (
        f'{OPENING}<button data-icl-uuid="c"></button>'
        f"{comment('c', ['Title C', 'snippet', None, None, ['C'], c])}"
        f'<a href="/url?q=&amp;url={b}">a tool</a><a href="/search?q=eggs">eggs</a>'
        '<div data-text-ad="1"><a href="https://ad.example/">Buy</a></div>'
    )
    full = card(a) + card(c) + card(a + "#:~:text=x")
    sources = f'<ul>{card(a)}</ul><div role="dialog" style="display:none"><ul>{full}</ul></div>'
    cited = read(overview_page(body, sources)).citations
    assert [(one.url, one.placement, one.positions, one.title) for one in cited] == [
        (c, "inline", [2], "Title C"),
        (b, "inline", [], "a tool"),
        (a, "panel", [1, 3], "A title"),
    ]


def test_an_opaque_link_takes_its_address_from_the_page_or_keeps_only_its_site():
    body = (
        f'{OPENING}<a href="/goto?url=ONE"></a><button data-icl-uuid="c"></button>'
        + comment("c", None, None, 0, "", "A", 2, "https://a.example/real")
        + comment("c", ["B", "snippet", None, "https://www.b.example", ["B"], "/goto?url=TWO"])
    )
    assert [(c.url, c.raw_url, c.site) for c in read(overview_page(body)).citations] == [
        ("https://a.example/real", "/goto?url=ONE", "a.example"),
        (None, "/goto?url=TWO", "b.example"),
    ]


def test_cards_that_a_raw_save_keeps_in_scripts_are_read():
    later = card("https://b.example/").replace("<", "\\x3c").replace('"', "\\x22")
    page = overview_page(OPENING, f'<ul>{card("https://a.example/")}<div id="_1"></div></ul>')
    page = page.replace("</body>", f"<script>jsl.dh('_1','{later}');</script></body>")
    assert [c.site for c in read(page).citations] == ["a.example", "b.example"]


def test_only_the_first_reply_of_a_conversation_is_read():
    extraction = read(mode_page(reply(OPENING) + reply("Later.", card("https://b.example/"))))
    assert (extraction.text, extraction.citations) == ("Eggs take ten minutes.", [])


def test_a_signed_in_page_says_so_and_names_nobody():
    link = '<a href="https://accounts.google.com/SignOutOptions" aria-label="ana@mail.example"></a>'
    extraction = read(results_page(link))
    assert extraction.signed_in is True
    assert "ana@" not in extraction.model_dump_json()
