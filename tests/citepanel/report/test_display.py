"""The report in real Chromium: its widths, its markup, its accessibility, and paper."""

import re

import pypdf
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.citepanel.report.conftest import LONG_NAME
from tests.citepanel.report.reading import RIVAL, written
from tests.written_studies import BRANDS, WrittenTrial, write_study

TRAP = "</script></td><img src=//127.0.0.1:9/x onerror=hit()><script>hit()</script>\"'&amp;{{1}}"
LOGO = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="hit()">'
    b'<script>hit()</script><image href="http://127.0.0.1:9/logo.png"/></svg>'
)
JARGON = re.compile(r"\b(trials?|draws?|jaccard|citepanel|profile)\b|\w_\w|--\w|`|\.toml", re.I)


def test_no_view_scrolls_sideways_and_the_navigation_stays_in_reach(reader, two_markets_page):
    tab = reader.tab
    tab.goto(two_markets_page)
    for name in reader.every_view():
        for width in (340, 375, 641, 737, 768, 890, 961, 1280):
            tab.set_viewport_size({"width": width, "height": 600})
            excess = "() => document.documentElement.scrollWidth - innerWidth"
            assert tab.evaluate(excess) <= 0, (name, width)
        tab.evaluate("scrollTo(0, 10000)")
        expect(tab.locator("nav")).to_be_in_viewport(ratio=1)


def test_one_chart_has_every_brand_with_its_whole_name(reader, two_markets_page):
    reader.tab.goto(f"{two_markets_page}#competitors")
    chart = reader.tab.locator("figure:visible").first
    expect(chart.locator(".legend li")).to_have_text(["Harbor Ledger", "Tallyhouse", LONG_NAME])
    assert chart.locator(".plot .line").count() == 3
    reader.tab.locator(".choices >> text=AI Mode").first.click()
    expect(chart.locator("figcaption")).to_have_text("Named in the answer: AI Mode")
    reader.tab.select_option("#competitors .market", "us")
    expect(reader.tab.locator("#competitors h3:visible")).to_have_text(["United States"])


def test_axe_finds_nothing_serious_and_jargon_stays_in_the_appendix(reader, two_markets_page):
    def check(name):
        found = Axe().run(reader.tab).response["violations"]
        grave = [own for own in found if own["impact"] in ("serious", "critical")]
        assert [(own["id"], own["nodes"][0]["html"]) for own in grave] == [], name
        shown = reader.tab.locator(".view.current, dialog").all_inner_texts()
        assert bool(JARGON.search(" ".join(shown))) == (name == "Appendix"), name

    reader.tab.goto(two_markets_page)
    for name in reader.every_view():
        check(name)
    reader.view("Summary")
    reader.tab.locator(".headline a").first.click()
    reader.open_answer()
    check("a figure")
    reader.dialog.get_by_text("Compare with other windows").click()
    reader.tab.wait_for_selector("dialog .column")
    check("a prompt")


def test_markup_stays_text(reader, study):
    bad = {"url": "javascript:hit()", "raw_url": "x", "site": TRAP, "title": TRAP}
    trials = [
        WrittenTrial(
            prompt_id,
            RIVAL,
            TRAP,
            window,
            prompt=TRAP,
            title=TRAP,
            places=[(TRAP, None)],
            reading={"citations": [bad | {"placement": "panel", "positions": [1]}]} if at else {},
        )
        for window in ("W1", "W&'2")
        for at, prompt_id in enumerate((f"a{TRAP}", "b"))
    ]
    name = "<img src=x onerror=hit()>"
    write_study(study, trials, BRANDS.replace("Tallyhouse", name), {"b": {"topic": TRAP}})
    (study / "logo.svg").write_bytes(LOGO)
    (study / "words.md").write_text(
        f"{TRAP}\n\n![a](http://127.0.0.1:9/a.png) [b](javascript:hit())"
    )
    tab = reader.tab
    tab.goto(written(study, title=TRAP, logo=study / "logo.svg", commentary=study / "words.md"))
    assert tab.title() == tab.inner_text("h1") == TRAP
    assert "<script>hit()</script>" in tab.inner_text(".commentary")
    assert name in tab.locator(".legend bdi").all_text_contents()
    assert len(list(reader.every_view())) == 5
    reader.view("Prompts")
    for link in tab.locator("#grid tbody a").all():
        link.click()
        expect(reader.dialog.locator("h2")).to_have_text(TRAP)
        expect(reader.dialog.locator(".answer")).to_have_text([TRAP] * 2)
        assert reader.dialog.locator(".links li > :first-child").first.inner_text() == TRAP
        assert tab.locator("a[href^=javascript], [onerror]").count() == 0
        tab.keyboard.press("Escape")
    assert tab.locator("img").count() == 1


def test_without_scripts_it_has_its_figures_charts_and_answers(browser, two_markets_page):
    tab = browser.new_page(java_script_enabled=False)
    tab.goto(two_markets_page)
    assert tab.locator(".view:visible").count() == 6
    assert tab.locator(".plot:visible").count() == 4
    tab.click("#answers > details > summary")
    tab.locator("#answers .entry summary").first.click()
    assert tab.locator("#answers .answer").first.inner_text().startswith("Consider")
    tab.close()


def test_the_pdf_is_a_short_summary_with_addresses_and_then_the_appendix(
    browser, cli, two_markets, tmp_path
):
    (tmp_path / "words.md").write_text("See [our plan](https://agency.example/plan).")
    done = cli("report", "--study", two_markets, "--out", "r.pdf", "--commentary", "words.md")
    assert done.returncode == 0
    pages = [
        "".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "r.pdf").pages
    ]
    start = next(at for at, text in enumerate(pages) if "Appendix" in text)
    summary = "".join(pages[:start])
    assert 1 <= start <= 4
    wanted = [
        "HarborLedgerwasnamedin",
        "https://agency.example/plan",
        "https://harborledger.example/p",
    ]
    assert [words for words in wanted if words not in summary] == []
    assert not re.search("Select|Showmore|Seethe|Seemore|MarketAll|scripts", "".join(pages))
    assert "abababababab" in "".join(pages[start:])
