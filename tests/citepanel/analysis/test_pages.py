import pytest

from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"


def pages_of(tmp_path, trials, *words, settings=BRANDS):
    return found("analyse", "pages", "--study", write_study(tmp_path, trials, settings), *words)


@pytest.fixture
def result(tmp_path):
    trials = [
        WrittenTrial("p1", f"{OWN}/old {OWN}/guide list.example/top", "Try Harbor Ledger."),
        WrittenTrial("p2", f"reddit.com/r/1 {RIVAL}/price", "Try Tallyhouse."),
        WrittenTrial("p3", "news.example/1", "Try a spreadsheet."),
        WrittenTrial(
            "p1",
            f"list.example/top www.{OWN}/guide/",
            "Tallyhouse or Harbor Ledger.",
            "W2",
            title="The guide",
            organic=f"a.example b.example {OWN}/guide",
        ),
        WrittenTrial("p2", f"reddit.com/r/1 {OWN}/new", "Try Tallyhouse.", "W2"),
        WrittenTrial("p3", "blog.example/1 reddit.com/r/1", "Try Quillbook.", "W2"),
    ]
    return pages_of(tmp_path, trials)


def test_the_brands_pages_have_their_title_prompts_and_trend(result):
    columns = ("url", "title", "cited", "searches", "prompt_ids", "trend", "organic_rank")
    assert cells(result["own_pages"], *columns) == [
        (f"https://www.{OWN}/guide/", "The guide", 2, 6, ["p1"], "steady", 3),
        (f"https://{OWN}/old", "A page", 1, 6, ["p1"], "gone", None),
        (f"https://{OWN}/new", "A page", 1, 6, ["p2"], "new", None),
    ]
    assert cells(result["competitor_pages"], "brand", "url", "type") == [
        ("Tallyhouse", f"https://{RIVAL}/price", "business")
    ]


def test_the_pitch_list_has_third_parties_cited_beside_a_rival_and_not_the_brand(result):
    columns = ("url", "type", "cited", "competitors", "prompts", "trend", "before", "after")
    assert cells(result["pitch"], *columns) == [
        (
            "https://reddit.com/r/1",
            "forum",
            3,
            ["Tallyhouse", "Quillbook"],
            ["about p2", "about p3"],
            *("rising", 1, 2),
        ),
        ("https://blog.example/1", "unclassified", 1, ["Quillbook"], ["about p3"], "new", 0, 1),
    ]
    assert len(result["other_pages"]) == 4


def test_a_gap_is_any_prompt_where_a_rival_is_named_or_cited_and_the_brand_is_not(tmp_path):
    trials = [
        WrittenTrial("named", "a.example", "Try Tallyhouse."),
        WrittenTrial("cited", RIVAL),
        WrittenTrial("shared", f"{RIVAL} {OWN}", "Tallyhouse or Harbor Ledger."),
        WrittenTrial("empty", "a.example"),
    ]
    assert {line["prompt_id"] for line in pages_of(tmp_path, trials)["gaps"]} == {"named", "cited"}


def test_more_draws_or_a_failure_make_no_trend(tmp_path):
    trials = [
        WrittenTrial("p1", f"{OWN}/a"),
        WrittenTrial("p2", f"{OWN}/b"),
        *(WrittenTrial("p1", f"{OWN}/a", window="W2") for _ in range(3)),
        WrittenTrial("p2", window="W2", outcome="walled"),
    ]
    assert cells(pages_of(tmp_path, trials)["own_pages"], "cited", "trend") == [
        (4, "steady"),
        (1, None),
    ]


def test_a_page_that_an_opaque_link_may_hide_is_not_gone(tmp_path):
    trials = [WrittenTrial("p1", f"{OWN}/a"), WrittenTrial("p1", f"?{OWN}", window="W2")]
    result = pages_of(tmp_path, trials)
    assert set(cells(result["own_pages"], "address", "trend")) == {
        (f"https://{OWN}/a", None),
        (f"{OWN} (no address)", None),
    }
    assert has_message(result, "notes", "opaque link")


def test_a_page_that_comes_back_is_not_new_even_in_a_chosen_window(tmp_path):
    cited = {"W1": f"{OWN}/a", "W2": "a.example", "W3": f"{OWN}/a"}
    trials = [WrittenTrial("p1", page, window=window) for window, page in cited.items()]
    result = pages_of(tmp_path, trials, "--window", "W3")
    assert cells(result["own_pages"], "cited", "searches", "trend") == [(1, 1, "rising")]


def test_engines_are_pooled_and_markets_kept_apart(tmp_path):
    trials = [
        WrittenTrial("p1", OWN),
        WrittenTrial("p1", OWN, engine="ai-mode"),
        WrittenTrial("p1", OWN, profile="us"),
    ]
    assert cells(pages_of(tmp_path, trials)["own_pages"], "profile", "engines", "cited") == [
        ("uk", ["aio", "ai-mode"], 2),
        ("us", ["aio"], 1),
    ]


def test_a_link_that_may_be_the_brands_is_no_page_to_pitch(tmp_path):
    settings = BRANDS.replace(OWN, "harbor.blogs.example")
    trials = [WrittenTrial("p1", "?blogs.example", "Try Tallyhouse.")]
    result = pages_of(tmp_path, trials, settings=settings)
    assert result["pitch"] == result["own_pages"] == []


def test_without_a_brand_every_page_is_listed(tmp_path):
    study = write_study(tmp_path, [WrittenTrial("p1", "a.example/1")])
    assert "https://a.example/1" in printed("analyse", "pages", "--study", study)


def test_an_engine_that_gives_only_sites_neither_leads_the_list_nor_spoils_the_trend(tmp_path):
    trials = [WrittenTrial("p1", "a.example"), WrittenTrial("p1", f"{OWN}/a", window="W2")]
    trials += [
        WrittenTrial(prompt_id, f"?{OWN}", window=window, engine="ai-mode", title=OWN)
        for window in ("W1", "W2")
        for prompt_id in ("p1", "p2")
    ]
    result = pages_of(tmp_path, trials)
    assert cells(result["own_pages"], "cited", "trend") == [(1, "new"), (4, None)]
    assert result["findings"][0] == "Harbor Ledger has at least 1 page cited."


def test_a_table_of_one_market_among_several_names_it(tmp_path):
    trials = [WrittenTrial("p1", OWN, profile="us"), WrittenTrial("p1", "a.example")]
    text = printed("analyse", "pages", "--study", write_study(tmp_path, trials, BRANDS))
    assert "The brand's cited pages (W1, aio, us)" in text


def test_what_was_not_seen_is_not_said_to_be_nothing(tmp_path):
    result = pages_of(tmp_path, [WrittenTrial("p1", "?"), WrittenTrial("p2", RIVAL, text="")])
    assert result["findings"][0].endswith("Another 1 answer may cite it unseen.")
    assert result["findings"][1].endswith("The text of 1 answer is not known.")
    assert cells(result["gaps"], "rival_cited", "rival_mentioned") == [(1, None)]


def test_a_prompt_that_failed_keeps_its_gap_and_its_pages_but_a_retired_one_does_not(tmp_path):
    trials = [
        WrittenTrial("retired", RIVAL, window="W0"),
        *(WrittenTrial(prompt_id, RIVAL) for prompt_id in ("closed", "failed")),
        WrittenTrial("closed", OWN, window="W2"),
        WrittenTrial("failed", window="W2", outcome="walled"),
    ]
    result = pages_of(tmp_path, trials)
    assert cells(result["gaps"], "window", "prompt_id") == [("W1", "failed")]
    assert cells(result["competitor_pages"], "trend") == [("falling",)]


def test_a_page_that_was_cited_behind_an_opaque_link_is_not_new(tmp_path):
    cited = {"W1": f"?{OWN}", "W2": "a.example", "W3": f"{OWN}/a"}
    trials = [WrittenTrial("p1", page, window=window) for window, page in cited.items()]
    assert {line["trend"] for line in pages_of(tmp_path, trials)["own_pages"]} == {"rising", None}


def test_a_page_that_only_ai_mode_cites_has_its_rank(tmp_path):
    trials = [
        WrittenTrial("p1", outcome="absent", organic=f"a.example {OWN}"),
        WrittenTrial("p1", OWN, engine="ai-mode"),
    ]
    assert cells(pages_of(tmp_path, trials)["own_pages"], "organic_rank") == [(2,)]
