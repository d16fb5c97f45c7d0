"""The anchors and signs that a reading records, by which a new layout is noticed."""

import pytest

from citepanel import Finding, Link, Outcome, Rule, builtin_rule, extract_page
from extractors.extraction import extract
from extractors.finding import Listing, PaidLink, Stretch
from extractors.outcomes import Engine
from extractors.page import parse_page
from extractors.survey.page_survey import survey
from tests.extractors.fixture_folders import NAMES, page_of, read_fixture
from tests.samples import ABSENT, CAPTCHA, card, comment, overview_page, reply, results_page

A, B = "https://a.example/", "https://b.example/"
ICON = '<img src="https://t0.gstatic.com/faviconV2?url={}&amp;size=32">'


def read(body, sources=""):
    return extract_page(overview_page(f"An answer.{body}", card(A) + sources).encode())


def test_the_anchors_met():
    assert read('<button data-icl-uuid="c"></button>').anchors == [
        *("results", "overview", "turn", "answer", "text-column", "source-column"),
        *("opening", "chip", "card", "footer"),
    ]
    assert extract_page(ABSENT.encode()).anchors == ["results"]
    wall = extract_page(CAPTCHA.encode())
    assert (wall.anchors, wall.signs_seen, wall.signs_read) == ([], 0, 0)


@pytest.mark.parametrize(
    ("body", "sources", "signs", "mismatch"),
    [
        ("", f'<p><a href="{B}">B</a></p>', (2, 3), "1 of 2 links"),
        (
            "",
            f'<p><a href=" {B}#x">B</a><a href="{B}?utm_source=g">B</a></p>',
            (2, 3),
            "1 of 2 links",
        ),
        ("", f'<p data-to="{B}">B</p>', (2, 3), "1 of 2 links"),
        ("", '<p data-to="/goto?url=T">B</p>', (2, 3), "1 of 2 links"),
        ("", '<p><a href="https://b.example/chart.png">B</a></p>', (2, 3), "1 of 2 links"),
        ("", '<p><a href="https://cloud.google.com/x">B</a></p>', (2, 3), "1 of 2 links"),
        ("", ICON.format(B), (2, 3), "0 of 1 site icons"),
        ("", ICON.format("https%3A%2F%2Fb.example"), (2, 3), "0 of 1 site icons"),
        (comment({"icon": f"/faviconV2?url={B}"}), "", (2, 3), "0 of 1 site icons"),
        ("<button>B +2</button>", "", (2, 5), "0 of 3 sources that chips count"),
        ("", "<button>A+2</button>", (3, 5), "1 of 3 sources that chips count"),
        (
            "",
            f'<p><a href="{B}">B</a></p>{ICON.format(B)}',
            (2, 4),
            "1 of 2 links and 0 of 1 site icons",
        ),
    ],
)
def test_a_source_that_the_rule_passes_over_is_a_mismatch(body, sources, signs, mismatch):
    reading = read(body, sources)
    assert (reading.outcome, len(reading.citations)) == ("rendered", 1)
    assert (reading.signs_read, reading.signs_seen) == signs
    assert reading.mismatch == f"the rule read only {mismatch}"


@pytest.mark.parametrize(
    "sources",
    [
        f'<p><a href="{A}#:~:text=again">The same page</a></p>',
        f'<img data-src="{B}thumb"><p data-picture="{B}a.JPG?w=1">A picture</p>',
        '<p data-logo="https://www.gstatic.com/logo">Google</p>'
        + ICON.format("https://google.com"),
        '<a href="https://policies.google.com/privacy">Privacy</a><a href="/url">Nowhere</a>',
        f'<figure><a href="{B}">Credit</a>{ICON.format(B)}<button>+4</button></figure>',
        f'<div data-text-ad><a href="{B}">An ad</a></div>{ICON.format(B)}',
        '<div data-src-id="9" data-src-fp="true"><a href="undefined"></a></div>',
        ICON.format("https://www.a.example") + ICON.format("nothing"),
        card("/goto?url=T") + ICON.format(B),
        '<span role="button">+60</span><button>2+2</button>',
        '<p data-thumb="https://i.ytimg.com/vi/a/hq" data-kind="https://schema.org/Thing">A</p>',
        '<a href="https://www.facebook.com/sharer/sharer.php?u=https%3A%2F%2Fg.co">Share</a>',
        "<button>C++</button><button>+2 more ideas</button>",
    ],
)
def test_what_is_no_missed_source(sources):
    reading = read("", sources)
    assert (reading.outcome, reading.mismatch) == ("rendered", None)
    assert reading.signs_read == reading.signs_seen > 0


def test_a_further_list_with_its_own_tokens_may_not_be_the_longer():
    def beside(count):
        copies = "".join(f'<a href="/goto?url=OTHER{n}"></a>' for n in range(count))
        page = overview_page("An answer.", card("/goto?url=T"))
        return extract_page(page.replace('"eKIzJc">', f'"eKIzJc">{copies}').encode()).mismatch

    assert beside(1) is None
    assert beside(2) == "the rule read only 1 of 2 entries of a further list"


def test_any_rule_is_held_against_the_whole_block_unless_it_gives_a_reason():
    page = overview_page("An answer.", card(A) + card(B).replace('"1"', '"2"')).encode()

    def first_card(page):
        page.trail.choose(page.root.find(".//li"))
        return Finding(Outcome.RENDERED, text="An answer.", links=(Link(A),))

    def with_reason(page):
        page.trail.reject(page.root.findall(".//li")[1], "a teaser")
        return first_card(page)

    assert mismatch_by(first_card, page) == "the rule read only 1 of 2 links and 1 of 2 cards"
    assert mismatch_by(with_reason, page) is None


def mismatch_by(read, page):
    return extract(page, rule=Rule("mine", builtin_rule("aio-v3").engine, read))[1].mismatch


def test_cards_that_have_left_the_block_still_count():
    def with_cards(place):
        page = overview_page("An answer.").replace('<div id="rso">', place.format(card(A)))
        reading = extract_page(page.encode())
        return reading.outcome, reading.mismatch

    assert with_cards('{}<div id="rso">') == ("zero-link", "the rule read only 0 of 1 links")
    assert with_cards('<div id="rso">{}') == ("zero-link", None)
    assert with_cards('<div data-initq="q">{}</div><div id="rso">') == ("zero-link", None)


def test_a_rule_that_cites_ordinary_results():
    def every_link(page):
        links = tuple(Link(href) for href in page.root.xpath("//a/@href"))
        return Finding(Outcome.RENDERED, text="An answer.", links=links)

    fault = "the rule cited 1 of the ordinary results"
    assert mismatch_by(every_link, ABSENT.encode()) == fault
    assert mismatch_by(every_link, overview_page("A", card(A)).encode()) == fault
    also_cited = card("https://organic.example/")
    assert mismatch_by(every_link, overview_page("A", also_cited).encode()) is None
    among = results_page(among=f'<div id="eKIzJc">{reply("A", also_cited)}</div>')
    assert mismatch_by(every_link, among.encode()) is None


def test_a_result_that_is_linked_beside_the_results_too_may_be_cited():
    def first_result(page):
        return Finding(Outcome.RENDERED, text="An answer.", links=(Link(organic),))

    organic = "https://organic.example/"
    assert mismatch_by(first_result, results_page(f'<a href="{organic}">A</a>').encode()) is None
    for elsewhere in (results_page(f'<link href="{organic}">'), results_page(among=card(organic))):
        assert "1 of the ordinary results" in mismatch_by(first_result, elsewhere.encode())


def test_a_rejected_link_keeps_its_reason():
    page = parse_page(ABSENT.encode())
    page.trail.reject(page.root, "a menu")
    assert page.trail.rejected == {page.root: "a menu"}


def test_a_heading_of_the_text_is_not_shown_as_the_blocks_own():
    page = parse_page(overview_page("<h2>Eggs</h2>", card(A)).encode())
    builtin_rule("aio-v3").read(page)
    assert (page.trail.container.get("id"), page.trail.heading) == ("eKIzJc", None)


def test_an_unknown_block_on_a_page_with_no_results_stops_short_of_the_body():
    page = f'<body><a href="{B}">Menu</a><div><h2>AI Overview</h2><a href="{A}">A</a></div></body>'
    assert extract_page(page.encode()).signs_seen == 1


def test_an_unknown_block_has_its_signs_counted_but_is_no_mismatch():
    block = f'<section><div><h2>AI Overview</h2></div><a href="{A}">A</a></section>'
    reading = extract_page(results_page(f'<a href="{B}">Menu</a>{block}').encode())
    assert (reading.outcome, reading.mismatch) == ("unrecognised", None)
    assert (reading.signs_read, reading.signs_seen) == (0, 1)


def test_no_fixture_has_a_mismatch():
    assert [name for name in NAMES if read_fixture(name).mismatch] == []


def test_every_fixture_against_its_steps_and_signs(snapshot):
    def story(name, rule):
        finding = rule.read(page := parse_page(page_of(name)))
        met, trail = survey(page, rule.engine, finding), page.trail
        steps = [f"{step.text}: {step.found}".removesuffix(": None") for step in trail.steps]
        chosen = [None if part is None else part.tag for part in (trail.container, trail.heading)]
        signs = [f"{count.read}/{count.seen} {count.kind}" for count in met.counts if count.seen]
        return f"{rule.name} {chosen} {signs} | {' | '.join(steps)}"

    stories = {name: story(name, builtin_rule(read_fixture(name).rule)) for name in NAMES}
    stories |= {rule: story("mode-2026-10", builtin_rule(rule)) for rule in ("ai-mode", "v2")}
    assert stories == snapshot


def counts_of(page, engine="aio", **found):
    """The signs on a page, held against a finding of the test's own."""
    finding = Finding(Outcome.RENDERED, text="An answer.", **found)
    met = survey(parse_page(page.encode()), Engine(engine), finding)
    return {count.kind: (count.seen, count.read, count.unread) for count in met.counts}


def test_unread_links_and_icons_are_named():
    page = overview_page(f'<a href="{B}#part">B</a>{ICON.format(B)}<i src="/favicon?url={A}">')
    counts = counts_of(page)
    assert (counts["links"], counts["site icons"]) == (
        (1, 0, (f"{B}#part",)),
        (1, 0, ("b.example",)),
    )


@pytest.mark.parametrize(
    ("link", "icons"),
    [(Link("/goto?url=T"), (1, 1, ())), (Link("/goto?url=T", origin=A), (1, 0, ("b.example",)))],
)
def test_only_a_citation_of_unknown_site_accounts_for_any_icon(link, icons):
    assert counts_of(overview_page(ICON.format(B)), links=(link,))["site icons"] == icons


def test_places_ads_and_products_account_for_what_a_chip_counts():
    cards = "".join(f'<div data-src-fp="{kind}"></div>' for kind in ("true", "true", "false"))
    others = {"places": (Listing("Cafe", None),), "ads": (PaidLink(A, None, None),)}
    counts = counts_of(overview_page("<button>A +5</button>", cards), **others)
    assert counts["sources that chips count"] == (6, 4, ())


def test_a_classic_marker_is_held_against_all_the_citations():
    text = '<div data-rl="en"><span data-huuid="1">An answer.</span><button>A +1</button></div>'
    found = {"links": (Link(A), Link(B)), "passages": (Stretch("An answer."),)}
    counts = counts_of(results_page(f'<div id="eKIzJc">{text}</div>'), **found)
    assert counts["sources that chips count"] == (2, 2, ())


def test_ai_modes_signs_are_those_of_its_reply():
    page = f'<div data-mcpr="">{card(B)}</div>{reply("An answer.", card(A))}'
    assert counts_of(page.replace("data-src-id", "data-x", 1), "ai-mode")["links"] == (1, 0, (A,))


def test_with_no_known_block_the_signs_are_those_of_the_rules_container():
    def own(page):
        page.trail.choose(page.root.find(".//section"))
        return Finding(Outcome.ZERO_LINK, text="An answer.")

    page = results_page(f'<section><a href="{A}">A</a></section>')
    assert mismatch_by(own, page.encode()) == "the rule read only 0 of 1 links"


def test_a_known_block_that_could_not_be_read_keeps_its_anchors():
    inside = f'<div id="eKIzJc"><p><a href="{A}">A</a></p></div><a href="{B}">Beside it</a>'
    reading = extract_page(results_page(f"<div>{inside}</div>").encode())
    assert (reading.outcome, reading.signs_seen) == ("unrecognised", 1)
    assert reading.anchors == ["results", "overview"]


def test_both_kinds_of_mismatch_are_told():
    def result_only(page):
        return Finding(Outcome.RENDERED, text="A", links=(Link("https://organic.example/"),))

    assert mismatch_by(result_only, overview_page("A", card(A)).encode()) == (
        "the rule read only 0 of 1 links, and cited 1 of the ordinary results"
    )


def test_a_trail_says_what_it_was_given_in_place_of_an_element():
    with pytest.raises(TypeError, match="one element, not a list"):
        parse_page(b"<p>").trail.choose([])
