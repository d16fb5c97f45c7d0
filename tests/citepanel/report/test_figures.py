"""In real Chromium, every figure opens to things that count up to it in its own unit."""

import pytest

from tests.citepanel.report.reading import OWN, adds_up, written
from tests.citepanel.verification.commands import (
    BRAND,
    RIGHT,
    SHOP,
    WRONG,
    checked,
    price_list,
    trial_saying,
)
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

# Words of a figure's heading, and the unit that it must open in.
UNITS = {
    "Share of voice": "mention",
    "share of voice": "mention",
    "change, in points": "prompt",
    "points a window": "prompt",
    "· pages": "page",
    "unresolved links": "citation",
    "A with B": "prompt",
    "A with A": "prompt",
    "pages that also rank": "citation",
    "T3.": "citation",
    "median Jaccard": "prompt",
    "· for 50%": "site",
    "Spellings": "answer",
}


def test_every_figure_adds_up(reader, uneven):
    reader.tab.goto(written(uneven))
    figures = reader.every_figure()
    assert len(figures) > 300
    assert [(own["about"], own["text"], own["total"]) for own in figures if not adds_up(own)] == []
    for words, unit in UNITS.items():
        totals = [own["total"] for own in figures if words in own["about"]]
        assert totals, words
        assert [total for total in totals if unit not in total.split()[-1]] == [], words


@pytest.mark.parametrize("text", ["2 of 3", "1\u20132 of 2", "1/3 = 33%", "3"])
def test_a_figure_that_opens_to_another_number_would_be_caught(text):
    figure = {"total": "1 of 2 searches", "parts": {"Counted": [""], "Not counted": [""]}}
    assert adds_up(figure | {"text": "1 of 2"})
    assert not adds_up(figure | {"text": text})


def test_verdicts_open_to_claims(reader, study, server):
    server.pages["kedai.example/prices"] = price_list()
    trials = [trial_saying(f"{WRONG} {SHOP}"), trial_saying(f"{RIGHT} {SHOP}")]
    checked(write_study(study, trials, BRAND), server)
    reader.tab.goto(written(study))
    figures = reader.every_figure()
    assert all(map(adds_up, figures))
    verdicts = {
        own["about"].split(" · ")[-1]: own["total"] for own in figures if "Verdicts" in own["about"]
    }
    assert (verdicts["exact"], verdicts["major"]) == ("3 of 4 claims", "1 of 4 claims")


def test_the_cells_of_the_grid_add_up_to_the_headline(reader, uneven):
    reader.tab.goto(written(uneven))
    headline = reader.tab.locator(".headline a").last.inner_text()
    reader.view("Prompts")
    reader.tab.select_option("#grid-measure", label="Harbor Ledger is cited")
    cells = reader.every_figure("#grid td:last-child button")
    assert all(map(adds_up, cells))
    hits, maybe, misses = (
        sum(len(cell["parts"].get(part, ())) for cell in cells)
        for part in ("Counted", "Could count", "Not counted")
    )
    assert adds_up(
        {
            "text": headline,
            "total": "",
            "parts": {"Counted": [0] * hits, "Could count": [0] * maybe, "": [0] * misses},
        }
    )


def test_a_headline_leads_to_the_answer_that_it_counts(reader, study, jpeg):
    trials = [
        WrittenTrial("a", f"{OWN}/csv", "Try harbor ledger today.", screenshot=jpeg),
        *(WrittenTrial(key, "other.example", "Nothing of note.") for key in "bc"),
        WrittenTrial("d", outcome="walled"),
    ]
    reader.tab.goto(written(write_study(study, trials, BRANDS)))
    reader.tab.locator(".headline a").first.click()
    reader.dialog.wait_for()
    assert reader.dialog.locator(".choices button").all_inner_texts() == [
        "Counted: 1",
        "Not counted: 2",
    ]
    answer = reader.open_answer()
    assert answer.locator(".answer mark").inner_text() == "harbor ledger"
    assert answer.locator("li a").get_attribute("href") == f"https://{OWN}/csv"
    assert answer.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 900


def test_what_does_not_fit_is_said_to_be_left_out_and_still_counts(reader, study):
    trials = simulated(prompts=110, windows=2, draws=1, links=1)
    reader.tab.goto(written(write_study(study, trials), room=1000))
    reader.view("Appendix")
    assert "the newest 200 of 440 searches" in reader.tab.inner_text("#answers")
    reader.tab.click("#every-search")
    assert reader.dialog.locator(".total").inner_text() == "440 searches"
    reader.dialog.get_by_text("Show more (390 left)").click()
    assert reader.dialog.locator(".entry").count() == 100
    assert "Consider" in reader.open_answer("W2 p00").inner_text()
    assert "did not fit in the file" in reader.open_answer("W1 p00").inner_text()
    assert "their words were not searched" in reader.dialog.get_by_role("status").inner_text()
