"""A fetched page: parsed once for all its readers, and refused if it is too large to read."""

import pytest
from lxml import html

from citepanel.cited_pages.page import FetchedPage
from extractors.limits import MAX_ELEMENTS

SHOP = b"""<title>Kedai</title><meta name=Robots content=noindex><script>var shown = 1</script>
<h1>Lamps</h1><p>Now <del>RM 90</del> RM 80.
<table><tr><th>Lamp<th>Price<tr><td>Desk<td>RM 80</table>
<footer><a href=/about>About us</a> Kedai Sdn Bhd</footer>"""


def row_text(header, cells):
    return " | ".join(cells)


@pytest.fixture
def parses(monkeypatch):
    """The markup of each page that is parsed."""
    calls, parse = [], html.document_fromstring

    def counting(markup, *rest, **options):
        calls.append(markup)
        return parse(markup, *rest, **options)

    monkeypatch.setattr(html, "document_fromstring", counting)
    return calls


def test_a_page_is_parsed_once_and_no_reader_changes_what_another_sees(parses):
    page = FetchedPage(SHOP, url="https://kedai.example/lamps")
    text, facts = page.text(row_text), page.facts()
    assert (text.title, text.heading, text.unread) == ("Kedai", "Lamps", None)
    assert {"Now RM 80.", "Desk | RM 80"} <= {block.text for block in text.blocks}
    assert "Now RM 90 RM 80." in facts.text
    assert facts.own_pages == {"about": "https://kedai.example/about"}
    assert (page.meta, page.has_scripts) == ({"robots": "noindex"}, True)
    assert (page.text(row_text), page.facts()) == (text, facts)
    assert parses.count(SHOP) == 1


def test_a_deeply_nested_page_is_read_to_its_end():
    page = FetchedPage(b"<div>" * 300 + b"Lamps" + b"</div>" * 300 + b"<footer>Kedai</footer>")
    assert page.facts().imprint == "Kedai"
    assert [block.text for block in page.text(row_text).blocks] == ["Lamps", "Kedai"]


@pytest.mark.parametrize(
    ("page_type", "element"), [("html", b"<p>a"), ("md", b"- a\n"), ("txt", b"a\n")]
)
def test_a_page_of_too_many_elements_is_refused_before_it_is_parsed(parses, page_type, element):
    page = FetchedPage(element * (MAX_ELEMENTS + 1), page_type)
    text = page.text(row_text)
    assert (text.blocks, page.facts(), page.meta, parses) == ([], None, {}, [])
    assert text.unread.endswith("the limit of 200,000 elements)")


def test_a_windows_line_end_counts_once_towards_the_limit(monkeypatch):
    monkeypatch.setattr("citepanel.cited_pages.page.MAX_ELEMENTS", 10)
    texts = [FetchedPage(line * 10, "txt").text(row_text) for line in (b"a\n", b"a\r\n")]
    assert [text.unread for text in texts] == [None, None]
