import random

import pytest

from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"


def changes_of(tmp_path, trials, *words):
    return found("analyse", "changes", "--study", write_study(tmp_path, trials, BRANDS), *words)


def marked(history):
    """Makes trials from each prompt's windows, such as `yyn nnn`: `y` is a draw with the brand."""
    return [
        WrittenTrial(prompt_id, OWN if mark == "y" else "a.example", window=f"W{window}")
        for prompt_id, windows in history.items()
        for window, draws in enumerate(windows.split(), 1)
        for mark in draws
    ]


@pytest.fixture
def study(tmp_path):
    trials = [
        WrittenTrial(
            "lost",
            f"a.example/1 b.example/1 {OWN}/guide",
            "There are many. Harbor Ledger is cheap. Ask around.",
            prompt="Best café accounts",
        ),
        WrittenTrial("silent", f"{OWN}/faq", "Keep receipts."),
        WrittenTrial("won", "a.example/1", "Use paper. It is cheap."),
        WrittenTrial("same", f"{OWN}/a", "Keep books."),
        WrittenTrial(
            "lost",
            f"c.example/1 {RIVAL}/price a.example/1",
            "There are many. Tallyhouse is cheaper. Ask around.",
            "W2",
            prompt="Best café accounts",
        ),
        WrittenTrial("silent", window="W2", outcome="absent"),
        WrittenTrial("won", f"c.example/2 {OWN}/new", "Use a program.", "W2"),
        WrittenTrial("same", f"{OWN}/b", "Keep books.", "W2"),
    ]
    return write_study(tmp_path, trials, BRANDS)


def test_each_change_has_its_cause_and_pages(study):
    lines = found("analyse", "changes", "--study", study)["causes"]
    lost = [f"https://{OWN}/guide", "https://b.example/1"]
    rival = [f"https://{RIVAL}/price", "https://c.example/1"]
    won = [f"https://{OWN}/new", "https://c.example/2"]
    assert cells(lines, "prompt_id", "measure", "cause", "dropped", "came_in") == [
        ("lost", "cited", "competitor", lost, rival),
        ("lost", "mentioned", "competitor", lost, rival),
        ("silent", "cited", "no-answer", [f"https://{OWN}/faq"], []),
        ("won", "cited", "added", ["https://a.example/1"], won),
    ]
    assert cells(lines[1:3], "before_text", "after_text", "new_competitors") == [
        ("Harbor Ledger is cheap.", "Tallyhouse is cheaper.", ["Tallyhouse"]),
        ("Keep receipts.", None, []),
    ]


def test_the_findings_give_the_counts_and_say_what_chance_could_do(study):
    result = found("analyse", "changes", "--study", study)
    assert result["findings"] == [
        "From W1 to W2 on aio (uk), Harbor Ledger was cited in 2 of 4 searches, down from 3, and "
        "mentioned in 0 of 4 searches, down from 1. Chance could explain that."
    ]
    assert {line["beyond_noise"] for line in result["causes"]} == {None}
    assert has_message(result, "notes", "cannot be told from noise")


def test_sites_and_names_that_are_new_or_rising(tmp_path):
    trials = [
        WrittenTrial("p1", "back.example"),
        WrittenTrial("p1", "up.example down.example", window="W2"),
        WrittenTrial("p2", "a.example", window="W2"),
        WrittenTrial("p1", "up.example back.example", "Ask Tallyhouse.", "W3"),
        WrittenTrial("p2", "up.example ledgerly.example", "Many firms choose Ledgerly now.", "W3"),
        WrittenTrial("added", "unfair.example", window="W3"),
    ]
    result = changes_of(tmp_path, trials)
    columns = ("change", "before", "after", "searches", "prompt_ids")
    assert cells(result["rising_sites"], "site", *columns) == [
        ("up.example", "rising", 1, 2, 2, ["p2"]),
        ("back.example", "rising", 0, 1, 2, ["p1"]),
        ("ledgerly.example", "new", 0, 1, 2, ["p2"]),
    ]
    assert cells(result["rising_names"], "name", "tracked", "change") == [
        ("Ledgerly", False, "new"),
        ("Tallyhouse", True, "new"),
    ]


def test_a_rise_across_the_panel_is_beyond_noise(tmp_path):
    result = changes_of(tmp_path, marked({f"p{n}": "n y" for n in range(10)}))
    assert result["findings"][0].endswith("The change in citations is more than chance.")
    assert cells(result["rising_sites"], "site", "beyond_noise") == [(OWN, True)]


def test_repeated_draws_tell_a_clean_loss_from_a_flicker(tmp_path):
    steady = {f"p{n}": "yyy yyy" if n % 2 else "nnn nnn" for n in range(12)}
    result = changes_of(tmp_path, marked(steady | {"clean": "yyy nnn", "flicker": "ynn nnn"}))
    assert cells(result["causes"], "prompt_id", "beyond_noise") == [
        ("clean", True),
        ("flicker", False),
    ]
    assert result["noise"][0]["draws_differ_rate"] == pytest.approx(2 / 84)


def test_draws_that_agree_do_not_hide_that_prompts_turn_every_window(tmp_path):
    history = {f"p{n}": "yyy nnn yyy" if n < 4 else "nnn nnn nnn" for n in range(14)}
    result = changes_of(tmp_path, marked(history))
    assert [line["beyond_noise"] for line in result["causes"]] == [False] * 4
    assert result["noise"][0]["earlier_turns_rate"] == pytest.approx(4 / 14)


def test_with_one_draw_the_earlier_windows_give_the_noise(tmp_path):
    quiet = {f"p{n}": "y y y" for n in range(80)} | {"lost": "y y n"}
    assert changes_of(tmp_path / "a", marked(quiet))["causes"][0]["beyond_noise"] is True
    noisy = quiet | {f"p{n}": "n y y" for n in range(10)}
    assert changes_of(tmp_path / "b", marked(noisy))["causes"][0]["beyond_noise"] is False


@pytest.mark.parametrize("draws", [2, 4])
def test_few_unchanged_prompts_are_called_beyond_noise(tmp_path, draws):
    chance = random.Random(draws)
    rates = [chance.choice([0, 0, 0, 0.5, 1, 1]) for _ in range(200)]
    history = {
        f"p{n}": " ".join("".join(chance.choices("yn", [rate, 1 - rate], k=draws)) for _ in "12")
        for n, rate in enumerate(rates)
    }
    lines = changes_of(tmp_path, marked(history))["causes"]
    assert lines
    assert sum(line["beyond_noise"] for line in lines) <= 10


def test_opaque_links_make_no_page_drop_or_come_in(tmp_path):
    trials = [
        WrittenTrial("p1", f"{OWN}/a a.example/1 ?b.example ?c.example"),
        WrittenTrial("p1", "?a.example ?b.example d.example/1", window="W2"),
    ]
    assert cells(changes_of(tmp_path, trials)["causes"], "dropped", "came_in") == [
        ([f"https://{OWN}/a", "c.example (no address)"], ["https://d.example/1"])
    ]


def test_nothing_is_said_to_drop_from_an_answer_with_unread_sources(tmp_path):
    trials = [
        WrittenTrial("p1", "a.example/1", "Harbor Ledger."),
        WrittenTrial("p1", "b.example/1 ?", window="W2"),
    ]
    result = changes_of(tmp_path, trials)
    assert set(cells(result["causes"], "dropped")) == {(None,)}
    assert result["rising_sites"] == []


@pytest.mark.parametrize("typed", ["lost", "best cafe accounts", "café"])
def test_one_prompts_history(study, typed):
    result = found("analyse", "changes", "--study", study, "--prompt", typed)
    columns = ("window", "day", "mentioned", "cited", "competitors", "against", "excerpt")
    assert cells(result["history"], *columns) == [
        ("W1", "2027-01-04", True, True, [], None, "Harbor Ledger is cheap."),
        ("W2", "2027-01-11", False, False, ["Tallyhouse"], "W1", "Tallyhouse is cheaper."),
    ]
    assert result["history"][1]["dropped"][0] == f"https://{OWN}/guide"
    assert {line["prompt_id"] for line in result["causes"]} == {"lost"}


def test_a_failure_in_the_history_is_no_loss(tmp_path):
    trials = [
        WrittenTrial("p1", f"{OWN}/a"),
        WrittenTrial("p1", window="W2", outcome="walled"),
        WrittenTrial("p1", f"{OWN}/a", window="W3"),
    ]
    lines = changes_of(tmp_path, trials, "--prompt", "p1")["history"]
    assert cells(lines[1:], "cited", "mentioned", "against", "dropped") == [
        (None, None, None, None),
        (True, False, "W1", []),
    ]


def test_one_window_or_no_brand_is_no_error(tmp_path):
    trials = [WrittenTrial("p1", "a.example"), WrittenTrial("p1", "b.example", window="W2")]
    assert changes_of(tmp_path / "a", trials[:1])["findings"] == [
        "There is no earlier window to compare with."
    ]
    study = write_study(tmp_path / "b", trials)
    assert "b.example" in printed("analyse", "changes", "--study", study)
    assert "b.example" in printed("analyse", "changes", "--study", study, "--prompt", "p1")


def test_a_rival_that_was_there_all_along_is_not_the_cause(tmp_path):
    trials = [
        WrittenTrial("stayed", f"{OWN} {RIVAL}"),
        WrittenTrial("promoted", OWN, "Tallyhouse exists."),
        WrittenTrial("stayed", RIVAL, window="W2"),
        WrittenTrial("promoted", RIVAL, "Tallyhouse exists.", "W2"),
    ]
    assert cells(changes_of(tmp_path, trials)["causes"], "prompt_id", "cause", "competitors") == [
        ("promoted", "competitor", ["Tallyhouse"]),
        ("stayed", "dropped", ["Tallyhouse"]),
    ]


def test_nothing_is_called_gone_or_new_that_a_further_draw_has(tmp_path):
    trials = [
        WrittenTrial("kept", OWN),
        *(WrittenTrial("rival", page) for page in (OWN, f"{OWN} {RIVAL}")),
        *(WrittenTrial("kept", page, window="W2") for page in (RIVAL, OWN)),
        WrittenTrial("rival", RIVAL, window="W2"),
    ]
    assert cells(changes_of(tmp_path, trials)["causes"], "cause", "dropped", "came_in") == [
        ("draws-differ", [], [f"https://{RIVAL}/"]),
        ("dropped", [f"https://{OWN}/"], []),
    ]


def test_chance_is_not_blamed_where_nothing_could_be_tested(tmp_path):
    result = changes_of(tmp_path / "one", marked({"p1": "yyy nnn"}))
    assert result["findings"][0].endswith("too little to test that against chance.")
    assert result["rising_sites"][0]["beyond_noise"] is None
    hidden = [WrittenTrial(f"p{n}", "?", window="W2") for n in range(8)]
    result = changes_of(tmp_path / "hidden", marked({f"p{n}": "y" for n in range(8)}) + hidden)
    assert result["findings"][0].endswith("some searches are undetermined.")


def test_a_split_keeps_the_whole_panels_noise(tmp_path):
    history = {f"p{n}": "yyy yyy" for n in range(12)} | {"lost": "yyy nnn"}
    columns = {key: {"topic": "own" if key == "lost" else "rest"} for key in history}
    study = write_study(tmp_path, marked(history), BRANDS, columns)
    result = found("analyse", "changes", "--study", study, "--by", "topic")
    assert cells(result["causes"], "split", "beyond_noise") == [("own", True)]


def test_a_place_that_comes_back_is_not_new(tmp_path):
    places = {"W1": [("Tide Books", None)], "W2": [], "W3": [("Tide Books", None)]}
    trials = [WrittenTrial("p1", window=window, places=own) for window, own in places.items()]
    names = changes_of(tmp_path, trials)["rising_names"]
    assert cells(names, "name", "change") == [("Tide Books", "rising")]


def test_a_market_that_the_last_window_skipped_is_named(tmp_path):
    trials = [*marked({"p1": "y y"}), WrittenTrial("p1", profile="us")]
    study = write_study(tmp_path, trials, f'profile = ["uk", "us"]\n{BRANDS}')
    assert has_message(found("analyse", "changes", "--study", study), "warnings", "W2/aio/us")
