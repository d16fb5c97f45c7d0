"""The grid of prompts, and one prompt's answers side by side, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.citepanel.report.reading import OWN, RIVAL, written
from tests.written_studies import BRANDS, WrittenTrial, write_study

PROMPTS = {"a": "best café till", "b": "payroll for bakers", "c": "Straße tax"}
ANSWERS = [
    ("a", "W1", f"{OWN}/tills old.example/x kept.example/y", "Harbor Ledger suits it."),
    ("b", "W1", "one.example", "Use a Crème spreadsheet."),
    ("c", "W1", OWN, "It depends."),
    ("a", "W2", f"{RIVAL}/new kept.example/y", "It depends."),
    ("b", "W2", OWN, "It depends."),
    ("c", "W2", "two.example ?", "It depends."),
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    trials = [
        WrittenTrial(key, cites, text, window, prompt=PROMPTS[key])
        for key, window, cites, text in ANSWERS
    ]
    trials.append(WrittenTrial("b", "one.example", window="W2", prompt=PROMPTS["b"], profile="us"))
    topics = {"a": {"topic": "Tills"}, "b": {"topic": "Pay"}, "c": {"topic": "Pay"}}
    return written(write_study(tmp_path_factory.mktemp("grid"), trials, BRANDS, topics))


@pytest.fixture
def grid(reader, address):
    reader.tab.goto(f"{address}#prompts")
    expect(reader.tab.locator("#grid-status")).to_have_text("3 prompts")
    return reader.tab


def shows(tab, keys):
    expect(tab.locator("#grid tbody a")).to_have_text([PROMPTS[key] for key in keys])


def test_search_finds_accents_brands_sites_and_answers_and_says_when_it_finds_nothing(grid, reader):
    searches = {
        "CAFE": "a",
        "strasse": "c",
        "tallyhouse": "a",
        "creme spreadsheet": "b",
        "two.example": "c",
        "/tills": "a",
    }
    for words, keys in searches.items():
        grid.fill("#grid-search", words)
        expect(grid.locator("#grid-status")).to_have_text(f"1 of 3 prompts has “{words}”.")
        shows(grid, keys)
    grid.fill("#grid-search", "zebra")
    expect(grid.locator("#grid-status")).to_contain_text("Nothing matches “zebra”")
    reader.view("Appendix")
    grid.click("#every-search")
    assert "café" in reader.open_answer("cafe suits").inner_text()
    reader.dialog.locator("input").fill("zebra")
    expect(reader.dialog.get_by_role("status")).to_contain_text("Nothing matches “zebra”")


def test_the_grid_is_filtered_and_sorted(grid):
    shows(grid, "abbc")
    expect(grid.locator("#grid tbody td")).to_have_text(
        ["1 of 1", "0 of 1", "0 of 1", "1 of 1", "not asked", "0 of 1", "1 of 1", "0\u20131 of 1"]
    )
    grid.select_option("#prompts .market", label="United Kingdom")
    shows(grid, "abc")
    grid.click("#grid thead >> text=W2")
    shows(grid, "bac")
    grid.click("#grid thead >> text=W2")
    shows(grid, "acb")
    grid.select_option("#grid-topic", "Pay")
    shows(grid, "cb")


def test_an_answer_with_unread_sources_is_not_said_to_cite_nothing(reader, study):
    trials = [
        WrittenTrial("a", prompt="unread", reading={"mismatch": "it shows 3 sources"}),
        WrittenTrial("b"),
    ]
    reader.tab.goto(f"{written(write_study(study, trials))}#appendix")
    reader.tab.click("#every-search")
    assert "It cites nothing." in reader.open_answer().inner_text()
    assert "None of its sources could be read." in reader.open_answer("unread").inner_text()


def test_a_prompt_shows_its_windows_side_by_side_with_sources_gained_and_lost(grid, reader):
    grid.click(f"#grid >> text={PROMPTS['a']}")
    columns = reader.dialog.locator(".column")
    expect(columns.locator("h3")).to_have_text(["W1 (4 Jan 2027)", "W2 (11 Jan 2027)"])
    left, right = (column.bounding_box() for column in columns.all())
    assert (left["y"], left["x"] < right["x"]) == (right["y"], True)
    expect(columns.locator(".answer")).to_have_text(["Harbor Ledger suits it.", "It depends."])
    expect(columns.locator(".gained a")).to_have_text([f"{RIVAL}/new"])
    expect(columns.locator(".lost a")).to_have_text([f"{OWN}/tills", "old.example/x"])
    grid.keyboard.press("Escape")
    # A hidden link could be the brand's page, so that is not said to be lost.
    grid.click(f"#grid >> text={PROMPTS['c']}")
    expect(columns.locator(".gained a")).to_have_text(["two.example/"])
    expect(columns.locator(".lost")).to_have_count(0)
