"""Places, ads, picture credits and the location widget."""

import pytest

from tests.extractors.small_pages import (
    PLACE,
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
    text_after_opening,
)
from tests.samples import FOOTER, card, comment, reply

ONE, TWO = PLACE + "1", PLACE + "2"
DIRECTIONS = link("https://www.google.com/maps/dir//x", "")
HEADER = '<span role="button"><b>Cafe</b> 4.6</span>'
CLICK = "https://www.google.com/aclk?sa=l"
PATH = "https://www.google.com/maps/place/"


def website(href):
    return link(href, "Website")


def nested(depth, inside):
    return "<div>" * depth + inside + "</div>" * depth


PLACES = [
    (f'<a href="{ONE}" aria-label="Cafe"></a>', "", [("Cafe", ONE, None)]),
    (link(ONE, ""), card(ONE + "&ved=1", "Cafe"), [("Cafe", ONE, None)]),
    (link(ONE, "") + link(TWO, ""), "", [(None, ONE, None), (None, TWO, None)]),
    (link(ONE, "Cafe") + link(TWO, "Cafe"), "", [("Cafe", ONE, None), ("Cafe", TWO, None)]),
    (link(ONE, "Cafe"), card(ONE, "Cafe Ltd"), [("Cafe", ONE, None)]),
    (
        link(PATH + "a", "Cafe") + link(PATH + "b", "Cafe") + link(PATH + "a?hl=en", "Cafe"),
        "",
        [("Cafe", PATH + "a", None), ("Cafe", PATH + "b", None)],
    ),
    (f"<div>{HEADER}{DIRECTIONS}</div>", card(ONE, "Cafe"), [("Cafe", ONE, None)]),
    (
        link(ONE, "Cafe") + nested(9, f"{HEADER}{DIRECTIONS}{website(A)}{website(B)}"),
        "",
        [("Cafe", ONE, A)],
    ),
    (f"<div>{DIRECTIONS}</div>", card(ONE, "Cafe"), [("Cafe", ONE, None)]),
    ("", old_card(ONE, "Cafe. Neuer Tab", "<b>Cafe</b>"), [("Cafe", ONE, None)]),
    ("", f'<div data-src-id="1">{DIRECTIONS}{HEADER}</div>', []),
    (f"<div>{nested(7, link(ONE, 'Cafe'))}{website(A)}</div>", "", [("Cafe", ONE, A)]),
    (f"<div>{nested(8, link(ONE, 'Cafe'))}{website(A)}</div>", "", [("Cafe", ONE, None)]),
    (
        f'<div>{link(ONE, "Cafe")}<a href="{A}" aria-label="Laman web"></a></div>',
        "",
        [("Cafe", ONE, A)],
    ),
    (f"<div>{link(ONE, 'Cafe')}{link(A)}{website('/search')}</div>", "", [("Cafe", ONE, None)]),
    (
        f"<div><p>{link(ONE, 'Cafe')}</p><p>{link(TWO, 'Bar')}{website(A)}</p></div>",
        "",
        [("Cafe", ONE, None), ("Bar", TWO, A)],
    ),
    (
        f"<div>{HEADER}{link(ONE, 'Cafe')}{DIRECTIONS}{website(A)}</div>",
        "",
        [("Cafe", ONE, A)],
    ),
    (chip() + comment("c", record(ONE, "Cafe")), "", [("Cafe", ONE, None)]),
]


@pytest.mark.parametrize(("body", "sources", "places"), PLACES, ids=range(len(PLACES)))
def test_places(body, sources, places):
    found = answer(body, sources).places
    assert [(place.name, place.maps_url, place.website) for place in found] == places
    assert [place.position for place in found] == list(range(1, len(places) + 1))


def test_a_place_with_no_name_adds_no_words():
    assert text_after_opening(link(ONE, "")) == ""


def test_an_ad_and_a_place_are_named_without_the_hint_in_their_label():
    labelled = '<p><a href="{}" aria-label="Cafe. Opens in new tab."></a></p>'.format
    reading = answer(labelled(CLICK) + labelled(ONE))
    assert (reading.ads[0].title, reading.places[0].name) == ("Cafe", "Cafe")


def test_a_website_behind_a_redirect_keeps_its_link():
    (place,) = answer(f"<div>{link(ONE, 'Cafe')}{website('/goto?url=T')}</div>").places
    assert (place.website, place.raw_website) == (None, "/goto?url=T")


ADS = [
    (f"<div>{link(CLICK, 'Buy')}<p>Cheap.</p>{link(A)}</div>b", [(None, None, "Buy")], "b"),
    (f"<div>a {link(f'{CLICK}&adurl={A}', 'Buy')} b</div>", [(A, "a.example", "Buy")], "a b"),
    (f"<div>{link(CLICK, 'Buy')}<p>{'x' * 497}</p></div>", [(None, None, "Buy")], ""),
    (f"<div>{link(CLICK, 'Buy')}<p>{'x' * 498}</p></div>", [(None, None, "Buy")], "x" * 498),
    (f"<div><p>a</p><div>{link(CLICK, 'Buy')}</div></div>", [(None, None, "Buy")], "a"),
    (
        f'<div data-text-ad="1">{link("/search?q=why")}<div><div>{link(CLICK, "Buy")}</div>'
        f"</div>{link(A)}</div>",
        [(None, None, "Buy")],
        "",
    ),
    (
        f'<a data-pcu="{A},{B},{C}" href="{CLICK}" aria-label="Buy"></a>',
        [(A, "a.example", "Buy")],
        "",
    ),
    (f'<div><div role="heading">Sponsored</div>{link(A)}</div>', [(A, "a.example", "a link")], ""),
    (
        f"<p><span>Ad</span> b</p><div><p>Ad</p>{link(A)}</div>",
        [(A, "a.example", "a link")],
        "Ad b",
    ),
    (
        f'<div role="heading">Ads</div><p><b>Ad</b></p><div><p>Ad</p>{link(A)}</div>',
        [(A, "a.example", "a link")],
        "Ads\n\nAd",
    ),
]


@pytest.mark.parametrize(("body", "ads", "text"), ADS, ids=range(len(ADS)))
def test_ads(body, ads, text):
    reading = answer(body)
    assert [(ad.url, ad.site, ad.title) for ad in reading.ads] == ads
    assert (reading.outcome, text_after_opening(body)) == ("zero-link", text)


NO_WIDGETS = [
    (f"<p><span>Sponsored</span>: see {link(A)}</p>", ""),
    (f"<div><b>Sponsored</b> posts: {link(A)}</div>", ""),
    (f"<ul><li><b>Sponsored</b>{link(A)}</li></ul>", ""),
    (f"<div><p>Ad<b> blockers</b></p>{link(A)}</div>", ""),
    (f"<div><p>Quelle</p>{link(A)}</div>", ""),
    (f"<div><p>a</p><p>Sponsored</p>{link(A)}</div>", ""),
    (f"<table><tr><td>Sponsored</td><td>{link(A)}</td></tr></table>", ""),
    (f"<p>Sponsored</p>{link(A)}", ""),
    ("", card(A, "Ads")),
    (f'<div aria-label="Ads">a{cited("c", A)}</div>', ""),
    (f"<p>Tap {link(A, 'Update location')}</p>", ""),
    (f"<ol><li>See {link(A)} and tap <button>Update location</button></li></ol>", ""),
    (f"<p>Source: {link(A)}</p>", ""),
    (f"<p><img>See {link(A)}</p>", ""),
    (f"<div><img>Photo: <p>{link(A)}</p></div>", ""),
    (f"<figure>a{cited('c', A)}</figure>", ""),
    (f"<p>{link(A, '<img>A video')}</p>", ""),
]


@pytest.mark.parametrize(("body", "sources"), NO_WIDGETS, ids=range(len(NO_WIDGETS)))
def test_what_only_looks_like_a_widget_is_still_cited(body, sources):
    reading = answer(body, sources)
    assert (keys(reading), reading.ads) == ([A], [])


def test_a_sponsored_card_takes_no_position():
    reading = answer("", old_card(B, inside="<span>Sponsored</span>") + old_card(A))
    assert [(c.url, c.positions) for c in reading.citations] == [(A, [1])]
    assert [ad.raw_url for ad in reading.ads] == [B]


@pytest.mark.parametrize(
    "credit",
    [f"<div><img>{link(A, 'Source: Photos')}</div>", f"<div><img></div><p>Foto: {link(A)}</p>"],
)
def test_a_pictures_credit_is_neither_text_nor_a_citation(credit):
    assert (answer(credit).outcome, text_after_opening(credit)) == ("zero-link", "")


@pytest.mark.parametrize(("length", "left"), [(96, ""), (97, "x" * 97)])
def test_the_location_widget_takes_its_caption_but_no_paragraph(length, left):
    widget = '<div>Town<div><a href="#"><span>Update location</span></a></div></div>'
    others = "<span>Choose area</span><ul><li><button>Choose area</button></li></ul>"
    body = f"{others}<div><p>{'x' * length}</p>{widget}</div>"
    assert text_after_opening(body) == f"Choose area\n\n{left}".strip()


def test_an_ad_never_takes_the_whole_text_with_it():
    body = f"<p>Eggs take ten minutes.</p>{link(CLICK, 'Buy')}"
    reading = read(block(reply(body, card(A), opening="")))
    assert (reading.text, len(reading.ads)) == ("Eggs take ten minutes.", 1)


@pytest.mark.parametrize(
    "label",
    ["<span>Gesponsert</span>", "<div><b>Anzeige</b></div>", "<p>Werbung · b.example · Neu</p>"],
)
def test_an_ads_label_is_known_in_other_languages_and_forms(label):
    reading = answer(f"<div>{label}{link(B, 'Eierkocher')}<p>Nur heute.</p></div>", card(A))
    assert (keys(reading), [ad.url for ad in reading.ads]) == ([A], [B])


@pytest.mark.parametrize(
    ("widget", "left"),
    [
        ("<div><span>Musterstadt</span><button>Standort ändern</button></div>", ""),
        (f"{link(A, 'A')}<button>B</button><div>Town<button>Update location</button></div>", "A"),
        ('<div>Exempleville <span role="button">Mettre à jour ma position</span></div>', ""),
        ('<div>Mji wa Mfano <a jsname="gXWYVe">Badilisha eneo</a></div>', ""),
        (f"<div>Town<button>{'Location ':x<40}</button></div>", ""),
        (f"<div>Town<button>{'Location ':x<41}</button></div>", "Town"),
        ('<div>Visit <span role="button">Location One</span>.</div>', "Visit Location One."),
        (f"<div>See {link('/search?q=a', 'Location One')}</div>", "See Location One"),
        (f"<div>Acme{chip(label='Location Guide')}</div>", "Acme"),
        ("<div>Acme costs RM 49<button>Show details</button></div>", "Acme costs RM 49"),
    ],
)
def test_the_location_widget_is_known_by_the_word_on_its_control(widget, left):
    assert text_after_opening(f"<p>{'x' * 100}</p>{widget}")[100:].strip() == left


SHARE_HELP = link("https://support.google.com/websearch/answer/16517651")


@pytest.mark.parametrize(
    "small_print",
    [
        FOOTER.replace("</div>", link("https://labs.google.com/search/experiment/22") + "</div>"),
        FOOTER.replace("</div>", link(B) + "</div>"),
        f'<div popover="auto">{SHARE_HELP}</div>',
        f'<div role="dialog">{SHARE_HELP}</div>',
    ],
)
def test_links_of_the_footer_and_its_dialogs_are_no_missed_sources(small_print):
    without, beside = answer(small_print), answer(small_print, card(A))
    assert (without.outcome, without.mismatch) == ("zero-link", None)
    assert (keys(beside), beside.mismatch) == ([A], None)


def test_an_outside_link_in_a_dialog_may_be_a_source():
    assert answer(f'<div role="dialog">{link(B)}</div>').outcome == "unrecognised"


def test_a_card_of_googles_in_a_dialog_still_counts_as_a_sign():
    dialog = f'<div role="dialog">{card("https://cloud.google.com/x")}</div>'
    reading = read(block(reply("Four.", card(A)) + dialog))
    assert reading.mismatch == "the rule read only 1 of 2 links"
