"""An answer's words, and its passages."""

import pytest

from tests.extractors.small_pages import (
    OPENING,
    SENTENCE,
    A,
    B,
    C,
    answer,
    bare_reply,
    block,
    cited,
    link,
    old_card,
    read,
    text_after_opening,
)
from tests.samples import card, overview_page

HELP = link("https://support.google.com/websearch/answer/14901683", "More")
PRODUCT = link("https://www.google.com/search?ibp=oshop", "Kettle<div></div><span>Hint</span>")
TEXTS = {
    '<div style="display: contents">One </div>sentence.': "One sentence.",
    'a<span role="heading">b</span>c<!-- d -->e': "a\n\nb\n\nce",
    "<ol><li>a</li></ol><ol start='x'><li>b</li></ol>c": "1. a\n\n1. b\n\nc",
    "<ul><li>a<ol><li>b<ul><li>c</li></ul></li><li>d</li></ol></li><li>e</li></ul>": (
        "- a\n  1. b\n    - c\n  2. d\n- e"
    ),
    "<ol><li>a<ul><li>b</li></ul></li><li></li>c<li>d</li></ol>": "1. a\n  - b\nc\n3. d",
    "<li>a</li>": "a",
    "<table><tr><!-- note --><td>a</td></tr></table>": "a",
    'a<span data-animation-atomic="">Site +2<button></button></span>': "a",
    "<table><tr><td><p>a</p><p>b</p></td><td>c</td></tr></table><p>d</p><p>e</p>": (
        "a b | c\n\nd\n\ne"
    ),
    "<table><tr><td><table><tr><td>a</td></tr></table><p>b</p></td></tr></table>": "a b",
    "<pre>\n\n  a  X \n</pre>b  c": "  a  X\n\nb c",
    "<pre>X a</pre>": "X a",
    "10<sup>6</sup>, 10<sup>-3</sup>, 1<sup>st</sup>, m<sup>2</sup>": "10⁶, 10⁻³, 1st, m2",
    '<span data-xpm-copy-root="">a<b data-xpm-latex="x"></b><b data-xpm-latex="y"></b></span>': "x",
    '<span data-xpm-copy-root="">no source</span>': "no source",
    '<span hidden data-xpm-copy-root="" data-xpm-latex="x"></span>a': "a",
    '<p data-citepanel-hidden="screen-reader">a</p><p data-citepanel-hidden="clipped">b</p>': "b",
    '<p data-citepanel-hidden="not-rendered">a</p><p class="x sf-hidden">b</p>c': "c",
    f'<p aria-hidden="true">{"a" * 59}</p><p aria-hidden="false">b</p>': "b",
    f'<p aria-hidden="true">{"a" * 59}<b aria-hidden="true">b</b></p><p aria-hidden="true">c</p>': (
        "a" * 59 + "b"
    ),
    '<p aria-hidden="true">a<button data-icl-uuid="c">b</button></p>': "a",
    '<p><span><span role="button">a</span></span> b</p>': "a b",
    '<p>a <span role="button">b</span></p><p><span> <span role="button">c</span></span></p>': "a b",
    f"<p>See {link(A, '<bdi>b</bdi>')}</p><p>{link(A, '<bdi>Video</bdi> 2:00')}</p>": "See b",
    f"<p>{link(A, '<b>Title</b>')}</p>": "Title",
    f"<div>a</div><div>{PRODUCT}</div><section><div>b {PRODUCT}</div>c</section>": (
        "a\n\nKettle\n\nb Kettle\n\nc"
    ),
    f"<div>a <span><div>{PRODUCT}</div></span> b</div>": "a Kettle b",
    f"<span><section><div>{PRODUCT}</div>a</section></span>": "Kettle\n\na",
    f"<div>{'a' * 195} {HELP}</div>b": "b",
    f"<div>{'a' * 196} {HELP}</div>": f"{'a' * 196} More",
    f"<section>a<div>b {HELP}</div></section><ul><li>c {HELP}</li></ul>": "a\n\n- c More",
    f"<ul><li>An item.{link(B, '')}</li><li>{link(B, '')}<button></button>Another</li></ul>": (
        "- An item.\n- Another"
    ),
    f"<ul><li>An item.<span>{link(B, '')}</span></li></ul>": "- An item.",
    f"<ul><li><div><span>{link(B, '')}</span></div>A card</li></ul>a": "a",
    f"<ul><li>{link(B, '')}An item{cited('c', A)}</li></ul>": "- An item",
    f"<ul><li>{link('/search?q=a', '')}An item</li></ul>": "- An item",
    '<div><div>a</div><button data-snt="1"></button></div>': "a",
}


@pytest.mark.parametrize("body", TEXTS, ids=range(len(TEXTS)))
def test_text(body):
    assert text_after_opening(body) == TEXTS[body]


def test_a_footer_that_has_lost_its_mark_is_known_by_its_feedback_buttons():
    footer = '<div><div>Copied</div><div><div><button data-snt="1"></button></div></div></div>'
    assert read(block(bare_reply(OPENING + footer, card(A)))).text == "Eggs take ten minutes."


@pytest.mark.parametrize(
    "inside",
    [
        f'<p>Label</p><div data-rl="en">Label</div><div data-rl="en">{SENTENCE} More.</div>',
        '<p>Label</p><div data-rl="en" jsname="dvXlsc">Eggs take ten minutes. More.</div>',
        f'<p>Label</p><div>{SENTENCE} <span data-huuid="2">More.</span></div>',
        f'<div><div data-rl="en">{SENTENCE}</div></div>'.replace(
            "</div></div>", " More.</div></div>"
        ),
        '<div>Eggs <span data-huuid="1">take</span> <b><span data-huuid="2">ten</span> '
        '<span data-huuid="3">minutes.</span></b> More.</div>',
    ],
)
def test_the_classic_text_is_found_by_any_of_its_marks(inside):
    page = block(f"{inside}<ul>{old_card(A)}</ul>")
    assert read(page).text == "Eggs take ten minutes. More."


def test_only_the_label_beside_a_linked_classic_sentence_is_dropped():
    inner = '<span data-huuid="2"><span>Title</span></span>'
    wrapped = f'<a href="{A}"><div><span>{inner}</span><span>Opens in new tab</span></div></a>'
    body = f"{SENTENCE}<div>{wrapped}</div><div>{link(B, '<span>Words</span>')}</div>"
    page = block(f'<div data-rl="en">{body}<div data-il=""><span>Own</span>{inner}</div></div>')
    assert read(page).text.split("\n\n") == ["Eggs take ten minutes.", "Title", "Words", "Title"]


PASSAGES = {
    "...and so on.": [("...and so on.", [])],
    f"One{cited('a', A)}. Two{cited('b', B, A)}) three": [
        ("One.", [A]),
        ("Two)", [B, A]),
        ("three", []),
    ],
    f"One.{cited('a', A)} <b> </b>{cited('b', B)}<b>Two,</b> <b>too</b>, three": [
        ("One.", [A, B]),
        ("Two, too, three", []),
    ],
    f"One.{cited('a', A)} {link(B, 'Two')} and {link(C, 'three')}.": [
        ("One.", [A]),
        ("Two and three.", [B, C]),
    ],
    f"One {link(A, '')}<button></button> two.": [("One", [A]), ("two.", [])],
    f"{cited('a', A)} One, then  two.": [("One, then two.", [A])],
    f"<p>One.</p><p>Two.{cited('a', A)} Three.</p><p>{cited('b', B)}</p><p>Four.</p>": [
        ("One.", []),
        ("Two.", [A]),
        ("Three.", [B]),
        ("Four.", []),
    ],
    f"<p>{cited('a', A)}</p><p>One.</p>": [("One.", [])],
    f"<p>One.<span hidden><span hidden>{cited('a', A)}</span></span></p>": [("One.", [A])],
    f"<table><tr><td>One{cited('a', A)}</td><td>two</td></tr></table>": [("One | two", [A])],
    f"<pre>a\n  b</pre>{cited('a', A, A + '#:~:text=b')}": [("a\n  b", [A])],
}


@pytest.mark.parametrize("body", PASSAGES, ids=range(len(PASSAGES)))
def test_passages(body):
    passages = read(overview_page(body)).passages
    assert [(passage.text, passage.citations) for passage in passages] == PASSAGES[body]


def test_passages_hold_all_the_text_and_point_only_to_citations():
    reading = answer("".join(f"<div>{body}</div>" for body in PASSAGES))
    words = "".join(passage.text for passage in reading.passages)
    assert words.split() and "".join(words.split()) == "".join(reading.text.split())
    assert {key for passage in reading.passages for key in passage.citations} == {A, B, C}


@pytest.mark.parametrize(
    ("inside", "tag", "text"),
    [
        ('<div role="heading">Before you pack</div>', "div", "Before you pack"),
        ("<li>Dry it</li>", "ul", "- Dry it"),
        ("Then pack it.", "div", "Then pack it."),
        ("Copy", "div", ""),
        ("Opens in a new tab.", "span", ""),
    ],
)
def test_short_text_behind_show_more_is_told_from_a_label(inside, tag, text):
    assert text_after_opening(f'<{tag} aria-hidden="true">{inside}</{tag}>') == text


def test_any_text_with_googles_mark_of_folding_is_read():
    assert text_after_opening('<span aria-hidden="true" ahbak="true">Dry</span>') == "Dry"
