"""Opening and closing the evidence in real Chromium, by mouse, by Back and by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.citepanel.report.reading import OWN, written
from tests.citepanel.verification.commands import (
    BRAND,
    PRICES,
    RIGHT,
    WRONG,
    checked,
    price_list,
    trial_saying,
)
from tests.written_studies import BRANDS, WrittenTrial, write_study

WAYS_TO_CLOSE = {
    "button": lambda tab: tab.locator("dialog .close").last.click(),
    "back": lambda tab: tab.evaluate("history.back()"),
    "backdrop": lambda tab: tab.mouse.click(3, 3),
    "escape": lambda tab: tab.keyboard.press("Escape"),
}


@pytest.fixture(scope="module")
def pictured(tmp_path_factory, jpeg):
    sites = " ".join(f"site-{number}.example" for number in range(20))
    trials = [
        WrittenTrial(key, f"{OWN} {sites}", "Harbor Ledger.", screenshot=jpeg) for key in "ab"
    ]
    return written(write_study(tmp_path_factory.mktemp("pictured"), trials, BRANDS))


def test_however_it_is_closed_the_page_behind_is_where_it_was(reader, pictured):
    tab = reader.tab
    tab.goto(pictured)
    reader.view("Pages")
    for close in WAYS_TO_CLOSE.values():
        figure = tab.locator("#pages a.figure:visible").last
        figure.scroll_into_view_if_needed()
        place = tab.evaluate("scrollY")
        assert place > 300
        figure.click()
        reader.open_answer().locator("img").wait_for()
        tab.mouse.move(600, 400)
        for _ in range(4):
            tab.mouse.wheel(0, 1500)
        tab.wait_for_function("() => document.querySelector('dialog .body').scrollTop > 700")
        expect(reader.dialog.locator(".close")).to_be_in_viewport()
        close(tab)
        expect(tab.locator("dialog")).to_have_count(0)
        tab.wait_for_function("() => !history.state?.layers")
        assert (tab.evaluate("scrollY"), tab.url) == (place, f"{pictured}#/pages")
        expect(figure).to_be_focused()
    tab.go_back()
    expect(tab.locator("#summary")).to_be_visible()


def test_on_a_phone_a_screenshot_opens_at_full_size_and_back_closes_one_dialog(reader, pictured):
    tab = reader.tab
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto(pictured)
    tab.locator(".headline a").first.dblclick(position={"x": 4, "y": 4})
    small = reader.open_answer().locator("img")
    assert small.bounding_box()["width"] < 375
    small.click()
    expect(tab.locator("dialog")).to_have_count(2)
    assert reader.dialog.locator("img").bounding_box()["width"] == 900
    tab.evaluate("history.back()")
    expect(tab.locator("dialog")).to_have_count(1)
    expect(small).to_be_visible()


def test_it_works_by_keyboard_alone(reader, two_markets_page):
    tab, focused = reader.tab, reader.tab.locator(":focus")

    def tab_to(selector):
        for _ in range(20):
            tab.keyboard.press("Tab")
            if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"The Tab key does not reach {selector}.")

    tab.goto(two_markets_page)
    tab_to("[href='#prompts']")
    tab.keyboard.press("Enter")
    expect(focused).to_have_text("How did each prompt fare?")
    tab_to("#grid tbody a")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        tab.keyboard.press(key)
    expect(reader.dialog.locator("h2")).to_contain_text("kind 0 · United States · W2 (11 Jan 2027)")
    tab_to("summary")
    tab.keyboard.press("Enter")
    expect(reader.dialog.locator(".answer")).to_contain_text("Consider")
    tab.keyboard.press("Escape")
    expect(tab.locator("#grid tbody tr:nth-child(2) td:last-child button")).to_be_focused()


def test_a_repair_gives_an_action_and_marks_the_wrong_sentence(reader, study, server):
    server.pages[PRICES] = price_list()
    reworded = "A five-page company website is a good start. It costs RM 5,000 in all."
    trials = [trial_saying(f"Kedai builds sites for shops. {WRONG} Ask for a quote first.")]
    checked(write_study(study, trials, BRAND), server)
    reader.tab.goto(written(study))
    assert "Correct a misquote" in reader.tab.inner_text(".actions")
    reader.view("Repairs")
    card = reader.tab.locator("#repairs .card")
    assert "If RM 3,000 is right, state it in one plain sentence" in card.inner_text()
    assert RIGHT in card.inner_text()
    assert card.locator("mark").all_inner_texts() == ["RM 5,000", "RM 3,000"]
    card.locator(".figure").click()
    assert reader.open_answer().locator(".quoted").inner_text() == WRONG
    # A claim that has had its subject put back is not in the answer word for word.
    place = "([claim, text]) => text.slice(...placeOf(claim, text))"
    assert (
        reader.tab.evaluate(place, ["[Kedai] costs RM 5,000 in all.", reworded])
        == "It costs RM 5,000 in all."
    )
    assert reader.tab.evaluate(place, ["It lists the source.", reworded]) == ""


def test_an_action_leads_to_its_list_and_back_returns_to_the_place(reader, two_markets_page):
    tab = reader.tab
    tab.set_viewport_size({"width": 375, "height": 600})
    tab.goto(f"{two_markets_page}#pages")
    tab.select_option("#pages .market", "us")
    reader.view("Summary")
    link = tab.locator(".actions >> text=See the pitch list").first
    link.scroll_into_view_if_needed()
    place = tab.evaluate("scrollY")
    link.click()
    expect(tab.locator("#pitch-1 h4")).to_be_in_viewport()
    tab.go_back()
    tab.wait_for_function("place => scrollY === place && place > 0", arg=place)
