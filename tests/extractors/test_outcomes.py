"""The edges of each outcome. The fixtures have the plain cases."""

import pytest

from citepanel import extract_page
from extractors.extraction import extract, extract_or_explain
from extractors.finding import Finding, Rule
from extractors.google.walls import wall_at
from extractors.outcomes import Outcome
from extractors.rules import RULES
from tests.extractors.small_pages import (
    OPENING,
    PLACE,
    SENTENCE,
    A,
    B,
    C,
    bare_reply,
    block,
    chip,
    cited,
    link,
    marked,
    old_card,
    read,
)
from tests.samples import FOOTER, card, comment, mode_page, overview_page, reply, results_page

LOADER = '<div role="progressbar"></div>'
SLOT = '<div id="sdh_1" style="display: contents"></div>'
SHOW_ALL = '<li><div role="button">Show all</div></li>'
PROSE = f"<p>{'Words of an answer, in a layout never seen.':.<75}</p>" * 2
FAILED = "Something went wrong and an AI response wasn't generated."
LIMIT = "You've reached the request limit for AI responses."


def stubs(*kinds):
    return "".join(f'<div data-crb-el="{kind}"></div>' for kind in kinds)


def numbered(number):
    return card(f"https://{number}.example/").replace('id="1"', f'id="{number}"')


def classic(inside):
    return block(f'<div data-rl="en">{SENTENCE}{inside}</div>')


def unmarked(body, sources=""):
    return reply(body, sources, opening="")


def failed_stream(attributes="", words="Fehler."):
    return f'<div data-aeie="true"{attributes}>{words}</div>'


def second_text(inside, attributes=""):
    return f'<div data-container-id="main-col"{attributes}>{inside}</div>'


def cut_in_a_script(page):
    return page.replace("</body></html>", "<script>var cut")


def wrapped(inside):
    """A block that shares an element with one of the results."""
    return results_page(among=f"<div>{link(C, '<h3>A result</h3>')}<div>{inside}</div></div>")


def titled(title, page):
    return page.replace("<body>", f"<head><title>{title}</title></head><body>")


PAGES = {
    ("rendered", None): [
        # A hand-made save cannot tell which loaders its stylesheet hid.
        overview_page(OPENING + LOADER, card(A)),
        overview_page(OPENING + SLOT, card(A)),
        overview_page(OPENING + SLOT, card(A)).replace("</body></html>", ""),
        overview_page(OPENING + SLOT, card(A)) + "<!-- saved -->",
        reply(OPENING + SLOT, card(A)),
        reply(OPENING, card(A)).removesuffix("</div>"),
        block(bare_reply(OPENING + '<div id="x"></div>', card(A)) + SLOT),
        cut_in_a_script(overview_page(OPENING + cited("c", A))),
        overview_page(OPENING + stubs("Hrp5ac", "Hrp5ac", "sfX1rc"), numbered(1) + numbered(2)),
        overview_page(OPENING + chip(label="Site +1"), numbered(1) + numbered(2)),
        overview_page(OPENING + cited("c", A).replace("></button", ">Site +2</button")),
        overview_page(OPENING, card(A) + '<div data-src-id="1">A copy with no link</div>'),
        overview_page(OPENING, card(A) + numbered(2).replace("https://2.example", "/search?q=")),
        block(reply(OPENING, card(A)) + reply(link(B))),
        block(bare_reply(OPENING, card(A) + second_text("No link.")) + link(B)),
        block(bare_reply(OPENING, card(A) + second_text(link(B), " hidden"))),
        classic(f'<ul>{old_card(A)}</ul><span id="a"></span><div id="b" role="img"></div>'),
        classic(f'<ul>{old_card(A)}</ul><div id="a"></div>') + "<script>jsl.dh('b','')</script>",
        classic(f"<ul>{old_card(A)}{SHOW_ALL}</ul><ul>{old_card(A)}</ul>"),
        classic(f"<ul>{old_card(A)}{SHOW_ALL.replace('<li', '<li hidden')}</ul>"),
        results_page(reply(OPENING, card(A))),
        block(unmarked(f"See {link(A)}.")),
        block(unmarked("Four.", card(A))),
        mode_page(unmarked("Four.", card(A))),
        block(bare_reply(OPENING, card(A))),
        mode_page(reply(OPENING, card(A)) + failed_stream(" hidden")),
        mode_page(reply(OPENING, card(A)) + reply("Later.") + failed_stream()),
        block(f'<div data-rl="en">{SENTENCE}{link(A)}</div><div id="beside"></div>'),
        results_page(among=f'<div data-mcpr="">{reply(OPENING, card(A))}</div>'),
    ],
    ("zero-link", None): [
        overview_page("Four."),
        reply("Four."),
        overview_page(OPENING + link("https://policies.google.com/x").replace("<a", "<a hidden")),
        overview_page(OPENING, '<div data-src-id="1" data-src-fp="true">A product</div>'),
        classic(f'<div data-cid="m" data-uuids="1"></div><ul>{old_card(PLACE)}</ul>{FOOTER}'),
        marked(overview_page(OPENING + f"<button>{LOADER}</button><div hidden>{LOADER}</div>")),
        block(unmarked(f"<p>{'x' * 80}</p><p>{'x' * 79}</p>")),
        block(unmarked("x" * 500)).replace('"en"', '"de"'),
        block(unmarked("Cafes.", card(PLACE))),
        block(unmarked(f"Four.{chip()}")),
        block(bare_reply(OPENING + '<button data-snt="1"></button>')),
        block(bare_reply(OPENING) + '<div data-subtree="dfa"><button></button></div>'),
        f"<title>Copied</title>{bare_reply(OPENING + 'A copied reply can end anywhere')}",
        f"<html><body>{bare_reply(OPENING)}</body></html>",
        block(f"<div>{SENTENCE}</div>{FOOTER}"),
    ],
    ("incomplete", "the answer was still loading"): [
        marked(overview_page(OPENING + LOADER, card(A))),
        block(bare_reply(OPENING + '<div id="folsrch-ghost-2"></div>')),
        block(bare_reply(OPENING + '<div aria-busy="true"></div>')),
        block(f'<span jsname="lGsj1">An AI Overview is not available.</span>{LOADER}'),
        block(bare_reply(OPENING + LOADER) + f"<div hidden>{FOOTER}</div>"),
        block(f"<div>{FAILED}</div>{bare_reply(LOADER)}"),
    ],
    ("incomplete", "the rest of the answer had not arrived when the page was saved"): [
        cut_in_a_script(overview_page(OPENING + SLOT, card(A))),
        block(bare_reply(OPENING, SLOT)),
        classic(f'<ul>{old_card(A)}</ul><div class="slot" id="a"> </div>'),
    ],
    ("incomplete", "the file is cut off inside the answer"): [
        block(reply(OPENING) + "<ul>|").partition("|")[0],
        reply(OPENING, card(A)).removesuffix("</div></div>"),
    ],
    ("incomplete", "the answer stops with neither its footer nor its source cards"): [
        block(bare_reply(OPENING)),
        block(bare_reply(OPENING + cited("c", A))),
        block(bare_reply(OPENING) + '<div data-xid="Gd7Hsc"> </div>'),
        mode_page(bare_reply(OPENING + link(A))),
        titled("eggs", f"<html><body>{bare_reply(OPENING)}</body></html>"),
        classic(""),
    ],
    ("incomplete", "the overview had not begun"): [
        block('<span jsname="lGsj1" style="display:none">Not available</span>'),
        block('<span jsname="lGsj1"></span>'),
        block("", " hidden").replace('id="rso"', 'id="rso" hidden'),
        '<div id="eKIzJc" hidden></div>',
        '<html><body><div id="eKIzJc"></div></body></html>',
    ],
    ("incomplete", "the file is cut off among the results"): [
        block("", " hidden").partition("<h3>")[0],
        '<body><div id="center_col"><div id="botstuff"></div><div id="search"><p>',
    ],
    ("error", "the short text may be a notice, not an answer: Limit erreicht. Mehr"): [
        mode_page(
            unmarked(f"<p>Limit erreicht.</p><p>{link('https://reading.google.com/', 'Mehr')}")
        )
    ],
    ("error", f"the short text may be a notice, not an answer: {'x' * 499}"): [
        block(inside).replace('"en"', '"de"') for inside in (unmarked("x" * 499), "x" * 499)
    ],
    ("error", f"the short text may be a notice, not an answer: {'Come back tomorrow':.<300}"): [
        block(unmarked(f"{'Come back tomorrow':.<300}"))
    ],
    ("error", f"the short text may be a notice, not an answer: {'x' * 80}"): [
        mode_page(f'<div data-scope-id="turn">{"x" * 80}</div>'),
    ],
    ("error", f"the short text may be a notice, not an answer: {'x' * 80} {'x' * 78}"): [
        block(unmarked(f"<p>{'x' * 80}</p><p>{'x' * 78}</p>"))
    ],
    ("error", "Google's page reported that the reply failed: Fehler."): [
        mode_page(failed_stream(' data-ec="500"')),
        mode_page(reply(OPENING, card(A)) + failed_stream() + reply("Later.")),
        mode_page(failed_stream(" hidden", "Old.") + failed_stream()),
        block(reply(OPENING, card(A)) + failed_stream()),
    ],
    ("walled", "Google's page reported that the reply failed"): [
        mode_page(failed_stream(' data-ec="429"', ""))
    ],
    ("error", "Google's page reported that the reply failed: Code X"): [
        mode_page(failed_stream(words="Code X"))
    ],
    ("error", "Google said: Nicht möglich."): [
        block('<span jsname="L1sC6e">Nicht möglich.</span>'),
        block('<span jsname="lGsj1">Keine.</span><span jsname="L1sC6e">Nicht möglich.</span>'),
    ],
    ("error", "Google said: Can't generate an AI overview right now. Try again later."): [
        block("<span>Can't generate an AI overview right now. Try again later.</span>")
    ],
    ("walled", "Google said: You have hit today's AI Mode limit for now. Come back tomorrow."): [
        mode_page(reply("You have hit today's AI Mode limit for now. Come back tomorrow."))
    ],
    (
        "incomplete",
        "the file lacks the data behind the answer's chips; "
        'save the page again as "Webpage, Complete" or MHTML',
    ): [
        overview_page(OPENING + stubs("Hrp5ac", "Hrp5ac"), card(A) + card(A)),
        overview_page(OPENING + stubs("sfX1rc"), card(A)),
        cut_in_a_script(overview_page(OPENING + chip() + stubs("IKOKE")))
        + f"""lDPB.push([["k", '[["c", "1", 0, "{A}"]]']])""",
    ],
    ("incomplete", "AI Mode's reply had not begun"): [
        mode_page(""),
        mode_page("", FAILED),
        mode_page("").replace("<body>", f"<body>{PROSE}"),
        mode_page(f'<div data-scope-id="turn">{"x" * 79}</div>'),
    ],
    ("unrecognised", "AI Mode's reply is in no known layout"): [
        mode_page(f'<div data-scope-id="turn">{"x" * 300}</div>'),
        mode_page(f"<p>{link(A)}</p>"),
        mode_page(f"<p>{'x' * 160}</p>"),
    ],
    ("unrecognised", "a chip counts 2 sources, but 0 could be read"): [
        overview_page(OPENING + chip(label="Site +1")),
        overview_page(OPENING + chip() + comment("c", None, None, 0, "/icon", "Site", 2)),
    ],
    ("unrecognised", "a chip counts 1 sources, but 0 could be read"): [
        overview_page(OPENING + chip() + comment("c", None, None, 0, "/icon", "Site", 1))
    ],
    ("unrecognised", "the answer goes on in a second part, which could not be read"): [
        block(bare_reply(OPENING, card(A) + second_text(link(B)))),
        block(bare_reply(OPENING, card(A) + second_text(chip()))),
    ],
    ("unrecognised", "the short text may be a notice, not an answer: Tiada jawapan."): [
        mode_page(unmarked("Tiada jawapan.", card(A))).replace("<html", '<html lang="ms"')
    ],
    ("unrecognised", "the short text may be a notice, not an answer: We can't help."): [
        mode_page(unmarked("We can't help.", card(A)))
    ],
    ("unrecognised", "the overview is in no known layout"): [
        block(f'<div data-async-type="folsrch">{PROSE}{PROSE}</div>'),
    ],
    ("unrecognised", "the page has parts of an AI answer, but no known overview"): [
        results_page(among=reply(OPENING, card(A))),
        results_page('<div id="m-x-content"></div>'),
    ],
    ("unrecognised", "the page has the overview's help link, but no known overview"): [
        results_page(link("/url?q=https://support.google.com%2Fwebsearch%3Fp%3Dai_overviews"))
    ],
    ("unrecognised", "the page has an AI heading, but no known overview"): [
        results_page(among="<div><div>AI Overview</div></div>"),
        results_page('<div><span>Ringkasan AI</span><div data-text-ad="1"></div></div>'),
        results_page(among="<div><h2>Aperçu IA</h2></div>"),
        wrapped("<div>Aperçu IA</div>"),
        results_page(among="<div><h2>Muhtasari wa AI</h2></div>"),
        wrapped(f"<h2>Muhtasari wa AI</h2>{PROSE}{link(A, '<h3>A card</h3>')}"),
        wrapped(f"<h2>Muhtasari wa AI</h2>{PROSE}<h2>Vyanzo</h2>"),
        results_page(f"<div><h2>{'Muhtasari wa AI ':.<50}</h2></div>"),
        titled("ai tools", results_page("<h2>AI Overview</h2>")),
        '<body><div id="center_col"><div id="search"><h2>Aperçu IA</h2><div data-attrid="a"></div>'
        '</div><div id="botstuff"></div></div></body>',
    ],
    ("unrecognised", "the page has a text like an answer, but no known overview"): [
        results_page(f"<div>{PROSE}{link(A)}</div>"),
        results_page(f"<div>{PROSE.replace('</p>', '<button></button></p>', 1)}</div>"),
        wrapped(PROSE + link(A) + link(B)),
        wrapped(PROSE.replace("</p>", "<span><button></button></span></p>")),
        wrapped(f"<p>{'x' * 150}{link(A)}{link(B)}</p>"),
        wrapped(f"<p>{'x' * 150}{link('/goto?url=T')}{link('/goto?url=U')}</p>"),
        results_page(among=f'<div><i data-sm=""></i><div>{PROSE}{link(A)}{link(B)}</div></div>'),
    ],
    ("unrecognised", "the file holds only a part of the results page"): [
        '<div id="center_col"><div id="rso"></div></div>'
    ],
    ("absent", "the results page has no AI Overview"): [
        '<div id="rcnt"><div id="rso"></div></div>',
        results_page(f"<!-- note --><div>{PROSE}<link href='{A}'></div>", "<!-- note -->"),
        results_page(f"<div>{PROSE.replace('.</p>', '</p>', 1)}{link(A)}</div>"),
        results_page(among=f"<div>{PROSE}{link(A)}</div>"),
        wrapped(PROSE + link(A) + link(A + "/2") + link("https://support.google.com/a")),
        wrapped(link(A) + PROSE + link(B)),
        wrapped(f"<p>{'x' * 150}<i>a</i><i>b</i></p>"),
        wrapped(f"<p>{'x' * 150}{link('/goto?url=T')}{link('/goto?url=T')}</p>"),
        wrapped(f"<p>{'x' * 150}</p>{link(A)}<p>{'x' * 150}</p>{link(B)}"),
        wrapped(f"<p>{'x' * 150}{link(A)}</p>{link(B)}<p>{'x' * 150}{link(A + '/2')}</p>"),
        wrapped(f"<p>{'x' * 149}{link(A)}{link(B)}</p>"),
        wrapped(f"<p>Top videos</p><h2>AI in a film</h2>{PROSE}"),
        wrapped("<h2>AI in a film</h2>"),
        wrapped(f"<h2>AI in a film</h2>{link(A, '<h3>A result</h3>')}{PROSE}"),
        results_page("<div><h2>Results for Des Moines, IA</h2><h2>Flight AI 161</h2></div>"),
        wrapped(f'<div data-kpid="a">{PROSE}{link(A)}{link(B)}</div>'),
        wrapped(f'<div data-kpid="a"><div>{PROSE}{link(A)}{link(B)}</div></div>'),
        results_page(
            f"<div>{PROSE}{link('https://support.google.com/ads')}{link('/aclk?a')}</div>"
        ),
        results_page(f'<div><div role="button">{PROSE}</div>{link(A, "Website")}</div>'),
        results_page(f"<div><g-bubble>{PROSE}</g-bubble>{link(A)}</div>"),
        results_page(f'<div><div data-vstcp="1">{PROSE}{link(A)}</div></div>'),
        results_page(f'<div><div data-aqid="1">{PROSE}{link(A)}</div></div>'),
        results_page(f"<div>{PROSE}{link(A, '<h3>A featured snippet</h3>')}</div>"),
        results_page(f"<div><h2>{'Muhtasari wa AI ':.<51}</h2></div>"),
        results_page(link(A, '<div role="heading">AI Overview</div>')),
        results_page(among=link(A, '<div role="heading">Film</div>') + "<div><h1>RAIN</h1></div>"),
        results_page(among=f"<div>{link(A, '<h3>Film</h3>')}<h1>AI in a film</h1></div>"),
        results_page(link("https://blog.example/ai_overviews")),
        results_page(link("https://support.google.com/websearch?p=ai_overviews", "<h3>Help</h3>")),
        titled("ai tools", results_page("<div><h2>Top AI tools</h2></div>")),
        f'<head><title>AI Overview</title><p>AI Overview</p></head><div id="rcnt">'
        f'<div id="rso"></div></div><div>{PROSE}{link(A)}</div>',
        results_page('<div data-initq="q"><div data-mcpr=""></div></div>'),
    ],
    ("declined", "Google said: Not available. Try later."): [
        block('<span jsname="lGsj1"><div>Not available.</div><div>Try later.</div></span>')
    ],
    ("declined", "Google said: An AI Overview is not available for this search"): [
        block("<span>An AI Overview is not available for this search</span>")
    ],
    ("declined", "Google said: It looks like there's no response available for this search."): [
        reply(f"It looks like there's no response available for this search.{PROSE}{link(A)}")
    ],
    ("error", f"Google said: {FAILED}"): [
        mode_page(reply(f"{OPENING}<p>{FAILED}</p><p>{'x' * 50}</p><p>{'x' * 50}</p>")),
        mode_page(f'<div data-scope-id="turn"><p>{FAILED}</p></div>'),
        mode_page(f"<div><div>{bare_reply(OPENING)}<!-- end --></div><p>{FAILED}</p></div>"),
        marked(mode_page(f"{reply(OPENING)}<p>{FAILED}</p>")),
        mode_page(reply(f'<h3>{FAILED}</h3><div role="alert">{FAILED}</div>{PROSE}')),
        block(f'{reply(OPENING)}<p>{FAILED}</p><div role="alert"><p>Copied</p></div>'),
        mode_page(f"{bare_reply(OPENING)}<div><p>{FAILED}</p></div>"),
    ],
    ("error", "Google said: Something went wrong. Try again."): [
        mode_page(reply(f"{OPENING}{PROSE}<p>Something went wrong. Try again.</p>")),
        mode_page('<div role="alert">Something went wrong. Try again.</div>'),
    ],
    ("walled", "Google said: Daily limit reached. Try again tomorrow."): [
        mode_page(reply(f"{OPENING}<p>Daily limit reached. Try again tomorrow.</p>"))
    ],
    ("walled", f"Google said: {LIMIT}"): [mode_page(f"{bare_reply('')}<p>{LIMIT}</p>")],
}
QUOTING_A_NOTICE = [
    reply(f"{OPENING}<blockquote>{FAILED}</blockquote><p>Reload.</p>", card(A)),
    reply(f"{OPENING}<p>You have exceeded your API quota for the month.</p>", card(A)),
    reply(f"{OPENING}<ul><li>{FAILED}</li></ul>", card(A)),
    reply(f"<p>{LIMIT}</p>{PROSE}", card(A)),
    reply(f"{OPENING}<p>Here are top web results for exploring this topic</p>{PROSE}", card(A)),
    reply(f"{OPENING}<p>{FAILED}</p><p>{'x' * 50}</p><p>{'x' * 51}</p>", card(A)),
    reply(f"{OPENING}<p>{FAILED}</p><p>See {link(A)}.</p>"),
    reply(f"{OPENING}<p>Something went wrong.{cited('c', A)}</p>"),
    mode_page(f"{reply(OPENING, card(A))}<p>{FAILED}</p>"),
    mode_page(f"{bare_reply(OPENING, card(A))}<div hidden>{FAILED}</div>"),
    mode_page(f"{bare_reply(OPENING, card(A))}{bare_reply('Later.')}<p>{FAILED}</p>"),
    mode_page(bare_reply(OPENING, card(A))).replace("</body>", f"<p>{FAILED}</p></body>"),
    mode_page(reply(f'{OPENING}<div role="alert" hidden>{FAILED}</div>', card(A))),
]


@pytest.mark.parametrize(("outcome", "reason"), PAGES)
def test_outcome(outcome, reason):
    readings = map(read, PAGES[outcome, reason])
    found = {number: (reading.outcome, reading.reason) for number, reading in enumerate(readings)}
    assert found == dict.fromkeys(found, (outcome, reason))


def test_an_answer_may_quote_a_notice():
    assert {read(page).outcome for page in QUOTING_A_NOTICE} == {"rendered"}


def test_the_wrong_surface_is_never_an_absence():
    assert read(results_page(), "ai-mode").reason == "this is a results page, not AI Mode"
    assert read(mode_page(reply(OPENING)), "aio").outcome == "error"
    assert read(results_page(), "ai-mode").outcome == "error"


def test_an_absence_beside_unread_sources_is_left_for_a_better_rule():
    blind = Rule("blind", "aio", lambda _: Finding(Outcome.ABSENT, "nothing"))
    reading = extract(overview_page(OPENING, card(A)).encode(), rule=blind)[1]
    assert (reading.outcome, reading.mismatch) == ("unrecognised", None)
    assert reading.reason.startswith("the rule found no answer beside signs of its sources: ")
    assert (reading.signs_seen, reading.signs_read) == (2, 0)


def test_a_reason_does_not_give_the_account_away():
    notice = "Siehe https://www.google.com/ai?authuser=me@mail.example"
    assert read(block(unmarked(notice))).reason.endswith(": Siehe https://www.google.com/ai")


def test_a_lone_reply_can_be_read_as_an_overview():
    assert read(reply(OPENING, card(A)), "aio").outcome == "rendered"


@pytest.mark.parametrize(
    ("page", "url", "engine"),
    [
        (results_page(), "https://www.google.com/search?q=a&udm=50", "ai-mode"),
        (results_page(), "https://www.google.com/search?q=a&udm=14", "aio"),
        (results_page(mode_page("")), None, "aio"),
        (mode_page('<div id="eKIzJc"></div>'), None, "aio"),
        (f'<div data-mcpr="">{reply(OPENING)}</div>', None, "aio"),
    ],
)
def test_the_engine_is_found_from_the_address_or_the_page(page, url, engine):
    assert extract(page.encode(), url=url)[0] == engine


@pytest.mark.parametrize(
    ("url", "wall"),
    [
        ("https://www.google.com/sorry/index", "Google asked for a captcha"),
        ("https://consent.google.de/m", "Google asked for cookie consent"),
        ("https://accounts.google.com/v3/signin", "Google asked for a sign-in"),
        ("/httpservice/retry/enablejs?sei=1", "Google asked for JavaScript to be enabled"),
        ("https://www.google.com/search?q=/sorry/", None),
    ],
)
def test_a_wall_is_known_by_its_address(url, wall):
    assert wall_at(url) == wall
    assert extract(overview_page(OPENING).encode(), url=url)[1].reason == wall


def test_an_unreadable_file_names_the_rule_that_was_asked_for():
    assert extract_page(b"", rule="v2").rule == "v2"
    assert extract(b"", rule=RULES["ai-mode"])[0] == "ai-mode"


def test_a_fault_in_a_rule_costs_only_its_page(monkeypatch):
    def fail(page):
        raise KeyError(page.url)

    engine, reading = extract_or_explain(b"<p>", rule=Rule("new", "aio", fail, ""), url="here")
    assert (engine, reading.rule, reading.outcome) == ("aio", "new", "unrecognised")
    assert reading.reason == "the rule failed: KeyError('here')"
    monkeypatch.setattr("extractors.extraction.engine_of", fail)
    assert extract_or_explain(b"<p>")[0] is None
