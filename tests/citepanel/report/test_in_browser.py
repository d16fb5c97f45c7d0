"""The report in real Chromium."""

import re

import pytest

from citepanel.report import evidence
from citepanel.report.build import ReportRequest, prepare_report
from citepanel.report.page import PageOptions, render_page
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

TRAP = "</script></td><img src=//127.0.0.1:9/x onerror=hit()><script>hit()</script>\"'&amp;{{1}}"
LOGO = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="hit()">'
    b'<script>hit()</script><image href="http://127.0.0.1:9/logo.png"/></svg>'
)


class Reader:
    """A tab that reads a report, and notes any request, error or script that it must not have."""

    def __init__(self, tab):
        self.tab, self.faults = tab, []
        tab.on("console", lambda message: self.faults.append(message.text))
        tab.on("pageerror", lambda error: self.faults.append(str(error)))
        tab.on("request", self._requested)
        tab.add_init_script("window.hit = () => console.log('markup ran')")

    def _requested(self, request):
        if not request.url.startswith("data:") and not request.is_navigation_request():
            self.faults.append(request.url)

    def behind(self, link):
        """Opens a figure's link, and returns the number of trials in each part of the figure."""
        link.evaluate("link => { document.querySelector('dialog').close(); link.click() }")
        self.tab.wait_for_selector("dialog[open]")
        parts = (text.split(": ") for text in self.tab.locator("#parts button").all_inner_texts())
        return {name: int(count.replace(",", "")) for name, count in parts}

    def open_trial(self, words):
        self.behind(self.tab.locator("[data-figure=all]"))
        self.tab.fill("#search", words)
        trial = self.tab.locator("dialog .trial").first
        trial.locator("summary").click()
        trial.locator("p").first.wait_for()
        return trial


def written(study, room=10**7, signed_in=False, **order):
    report = prepare_report(ReportRequest(study, **order))
    path = study / "report.html"
    path.write_bytes(
        render_page(report.findings, PageOptions(report.title, report.logo, room, signed_in))[0]
    )
    return path.as_uri()


@pytest.fixture
def reader(context):
    reader = Reader(context.new_page())
    yield reader
    assert reader.faults == []


@pytest.fixture(scope="module")
def jpeg(browser):
    tab = browser.new_page(viewport={"width": 64, "height": 48})
    yield tab.screenshot(type="jpeg")
    tab.close()


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    trials = simulated(prompts=10, windows=3)
    trials[-1].cites = "? ?x.example"
    trials[-3].outcome, trials[-5].outcome, trials[-5].cites = "walled", "absent", ""
    trials[-7].cites, trials[-7].places = "", [("Harbor Ledger KL", None)]
    trials[-9].prompt = "is Tallyhouse any good"
    for trial in trials:
        trial.prompt = (
            trials[-9].prompt if trial.prompt_id == trials[-9].prompt_id else trial.prompt
        )
    return written(write_study(tmp_path_factory.mktemp("usual"), trials, BRANDS))


def test_every_fraction_leads_to_just_the_trials_that_it_counts(reader, usual):
    reader.tab.goto(usual)
    checked = 0
    for link in reader.tab.locator("td a[data-figure]").all():
        text, column = link.evaluate("a => [a.textContent, a.closest('td').dataset.name]")
        parts = reader.behind(link)
        if fraction := re.match(r"(\d+)(?: to (\d+))?/(\d+)", text):
            least, most, whole = (int(part or fraction[1]) for part in fraction.groups())
            if column == "unresolved links":  # It counts links, and lists the trials with any.
                assert bool(parts["Counted"]) == bool(least)
                continue
            assert (parts["Counted"], parts.get("Undetermined", 0)) == (least, most - least), text
            # An answer that names two brands is two voices.
            assert sum(parts.values()) == whole or column == "share of voice", (column, text)
            checked += 1
        elif text.isdecimal() and column != "pages":
            assert next(iter(parts.values())) == int(text), column
        else:
            assert sum(parts.values()) > 0, text
    assert checked > 80


def test_a_headline_leads_to_the_answer_that_it_counts(reader, tmp_path, jpeg):
    trials = [
        WrittenTrial("a", "harborledger.example/csv", "Try harbor ledger today.", screenshot=jpeg),
        WrittenTrial("b", "other.example", "Nothing of note."),
        WrittenTrial("c", outcome="walled"),
    ]
    reader.tab.goto(written(write_study(tmp_path, trials, BRANDS)))
    assert reader.tab.locator(".tiles p").first.inner_text().split()[:5] == [
        "Mentioned",
        "50%",
        "1",
        "of",
        "2",
    ]
    assert reader.behind(reader.tab.locator(".tiles a").first) == {"Counted": 1, "Not counted": 1}
    reader.tab.click("dialog .trial summary")
    trial = reader.tab.locator("dialog .trial")
    assert trial.locator(".answer mark").inner_text() == "harbor ledger"
    assert trial.locator("li a").get_attribute("href") == "https://harborledger.example/csv"
    assert trial.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 64


@pytest.mark.parametrize("packed", [False, True])
def test_markup_stays_text(reader, tmp_path, monkeypatch, packed):
    monkeypatch.setattr(evidence, "IN_THE_PAGE", 0 if packed else 600)
    bad = {"url": "javascript:hit()", "raw_url": "x", "site": TRAP, "title": TRAP}
    trials = [
        WrittenTrial(
            prompt_id,
            "tallyhouse.example",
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
    study = write_study(tmp_path, trials, BRANDS.replace("Tallyhouse", name))
    (tmp_path / "logo.svg").write_bytes(LOGO)
    reader.tab.goto(written(study, title=TRAP, logo=tmp_path / "logo.svg"))
    assert reader.tab.title() == reader.tab.inner_text("h1") == TRAP
    assert reader.tab.locator("#gaps td").first.inner_text() == TRAP
    assert any(
        text.startswith("<img") for text in reader.tab.locator("svg text").all_text_contents()
    )
    trial = reader.open_trial("W1")
    assert trial.locator(".answer").inner_text() == trial.locator("li a").inner_text() == TRAP
    trial.page.locator("dialog .trial summary").nth(1).click()
    assert reader.tab.locator("dialog li small").nth(1).inner_text() == "javascript:hit()"
    assert reader.tab.locator("a[href^=javascript], [onerror]").count() == 0
    assert reader.tab.locator("img").count() == 1


def test_what_does_not_fit_is_said_to_be_left_out_and_still_counts(reader, tmp_path):
    trials = simulated(prompts=110, windows=2, draws=1, links=1)
    reader.tab.goto(written(write_study(tmp_path, trials), room=1000))
    assert "the newest 200 of 440 trials" in reader.tab.inner_text("#trials")
    assert reader.behind(reader.tab.locator("[data-figure=all]")) == {"Trials": 440}
    reader.tab.click("#more")
    assert reader.tab.locator("dialog .trial").count() == 100
    assert "Consider" in reader.open_trial("W2 p00").inner_text()
    assert (
        "did not fit in the file. In the study, it is W1/p00"
        in reader.open_trial("W1 p00").inner_text()
    )


def test_it_fits_a_phone_and_prints_its_tables(reader, usual):
    reader.tab.set_viewport_size({"width": 340, "height": 700})
    reader.tab.goto(usual)
    reader.tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert reader.tab.evaluate("document.documentElement.scrollWidth") <= 340
    reader.tab.set_viewport_size({"width": 673, "height": 900})  # A4, within its margins.
    reader.tab.emulate_media(media="print")
    assert reader.tab.evaluate("document.documentElement.scrollWidth") <= 673
    assert all(table.is_visible() for table in reader.tab.locator("section table").all())
    assert not reader.tab.locator("nav").is_visible()


def test_without_scripts_it_has_its_figures_charts_and_answers(browser, usual):
    tab = browser.new_page(java_script_enabled=False)
    tab.goto(usual)
    assert tab.locator("#trend svg").count() == 2
    assert tab.locator("#overlap svg").count() == 3
    tab.click("#trials > details > summary")
    tab.locator("#trials .trial summary").first.click()
    assert tab.locator("#trials .answer").first.inner_text().startswith("Consider")
    tab.close()
