"""The two scripts that run in the page, against small pages in real Chromium."""

import pytest
from lxml import html

from capture.browser.view import LOOK, SNAPSHOT, SNAPSHOT_OPTIONS
from extractors.visibility import HIDDEN_ATTRIBUTE
from tests.samples import card, overview_page


def saved(page):
    return page.evaluate(f"({SNAPSHOT})", SNAPSHOT_OPTIONS)


def test_each_way_of_hiding_gets_its_own_mark(page):
    page.set_content("""
        <style>.gone { display: none }</style>
        <p id="plain">a</p>
        <div class="gone" id="gone"><div style="display: contents" id="in-gone">a</div></div>
        <div style="display: contents" id="contents"><p id="in-contents">a</p></div>
        <div style="visibility: hidden" id="invisible">
          <p style="visibility: visible" id="back">a</p></div>
        <p style="opacity: 0" id="clear">a</p>
        <h1 style="position: absolute; width: 1px; height: 1px; overflow: hidden" id="reader">a</h1>
        <div style="max-height: 30px; overflow: hidden">
          <div style="height: 40px" id="above">a</div><div id="below">a</div></div>
        <p style="margin-top: 3000px" id="far">a</p>""")
    marks = {
        e.get("id"): e.get(HIDDEN_ATTRIBUTE) for e in html.fromstring(saved(page)).xpath("//*[@id]")
    }
    assert marks == dict.fromkeys(["plain", "contents", "in-contents", "back", "above", "far"]) | {
        "gone": "not-rendered",
        "in-gone": "not-rendered",
        "invisible": "invisible",
        "clear": "invisible",
        "reader": "screen-reader",
        "below": "clipped",
    }
    assert HIDDEN_ATTRIBUTE not in page.content()


def test_what_only_a_script_can_make_is_saved_faithfully(page):
    page.set_content('<body><noscript><a href="/x?a=$&">link</a></noscript></body>')
    page.evaluate("""() => document.body.append(
        document.createComment('--><b>planted</b>'), 'half a pair: \\ud83d')""")
    text = saved(page)
    assert '<a href="/x?a=$&">link</a></noscript>' in text
    assert "half a pair: \ufffd" in text
    assert html.fromstring(text).xpath("//b") == []


@pytest.mark.parametrize("control", ["show-more", "show-all"])
def test_controls_are_found_in_any_language_and_follow_ups_are_never_pressed(page, control):
    def button(name, attributes=""):
        return f'<div role="button" {attributes} onclick="log.push(\'{name}\')">押す</div>'

    body = f"答え<ul><li>項目</li></ul>{button('follow-up')}"
    sources = f"<ul>{card('https://a.example/')}</ul>{button('show-all')}"
    sources += button("show-more", 'aria-controls="m-x-content"')
    page.set_content("<script>log = []</script>" + overview_page(body, sources))
    page.evaluate(f"({LOOK})", {"engine": "aio", "press": control})
    assert page.evaluate("log") == [control]
