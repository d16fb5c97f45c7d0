"""Finding elements, judging what shows, and reading scripts."""

import pytest

from extractors.elements import Query, attribute, first_words, tag, value_of, words_of
from extractors.google.scripts import scripts_with, string_value
from extractors.page import parse_page
from extractors.visibility import is_left_out, is_shown, left_out

PAGE = b"""<div id="a" data-part="x,y"><p id="b"> <!--c--> <b id="c">One\n two</b> three</p>
tail</div><p id="d" data-part="xy"></p>"""


def ids(elements):
    return "".join(element.get("id") for element in elements)


def test_a_scope_finds_by_tag_attribute_and_listed_value_in_document_order():
    page = parse_page(PAGE)
    assert ids(page.scope.all(tag("b") | attribute("data-part"))) == "acd"
    assert ids(page.scope.all(attribute("data-part", "y", "z") | tag("p"))) == "abd"
    assert ids(page.scope.all(attribute("id"), page.by_id("b"))) == "bc"
    listed = parse_page(b'<p id="a" x="y"><p id="b" x="y,z">', "/here")
    assert (ids(listed.scope.all(attribute("x", "y"))), listed.url) == ("ab", "/here")
    assert page.scope.first(tag("p"), page.by_id("d")) is page.by_id("d")
    assert not page.scope.has(tag("b"), page.by_id("d"))


def test_an_anchor_matches_what_a_scope_finds():
    page = parse_page(PAGE)
    for anchor in (tag("p"), attribute("data-part"), attribute("data-part", "y")):
        assert list(filter(anchor.matches, page.root.iter("*"))) == page.scope.all(anchor)


def test_queries_words_and_values():
    paragraph = parse_page(PAGE).by_id("b")
    assert (ids([Query("b").first(paragraph)]), Query("i").first(paragraph)) == ("c", None)
    assert (words_of(paragraph), first_words(paragraph)) == ("One two three", "One two")
    assert (value_of(paragraph, "id"), value_of(paragraph, "class")) == ("b", "")


@pytest.mark.parametrize(
    ("markup", "out", "shown"),
    [
        ('<p id="a" style="color:red; DISPLAY: none">', True, False),
        ('<p id="a" class="sf-hidden">', True, False),
        ('<p id="a" data-citepanel-hidden="screen-reader">', True, False),
        ('<p id="a" data-citepanel-hidden="invisible">', False, False),
        ('<p id="a" data-citepanel-hidden="clipped">', False, True),
        ('<div style="visibility:hidden"><p id="a">', False, False),
        ('<body><noscript><p id="a">', False, False),
    ],
)
def test_visibility(markup, out, shown):
    page = parse_page(markup.encode())
    element = page.by_id("a")
    assert (is_left_out(element), element in left_out(page.scope)) == (out, out)
    assert is_shown(element) is shown


@pytest.mark.parametrize(
    ("source", "scripts"),
    [
        (b"<script>k k</script><script>a</script><script>k", [b"<script>k k", b"<script>k"]),
        (b"<script>a</script><p>k</p>", []),
        (b"<script>k</script><p>k</p><script>a</script>", [b"<script>k"]),
        (b"k<script>a</script><script>k</script>", [b"<script>k"]),
        (b"<script>a</script><script>a</script>k", []),
        (b"a<script>k</script>", [b"<script>k"]),
    ],
)
def test_scripts_with(source, scripts):
    assert list(scripts_with(source, b"k")) == scripts


def test_a_javascript_string():
    assert string_value(rb"'\x3c\u00e9\n\'\ud83c\udf0a \ud83c'") == "<é\n'🌊 \ufffd"
