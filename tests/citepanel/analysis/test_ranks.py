import csv
import io

import pytest

import citepanel
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"


def ranks_of(tmp_path, trials, *words):
    return found("analyse", "ranks", "--study", write_study(tmp_path, trials, BRANDS), *words)


@pytest.fixture
def study(tmp_path):
    trials = [
        WrittenTrial(
            "p1",
            f"a.example/1 b.example/other {RIVAL}/r",
            organic=f"www.a.example/1/ {OWN}/guide b.example/2",
        ),
        WrittenTrial("p2", f"{OWN}/blog c.example/1", organic="d.example/1 c.example/1"),
        WrittenTrial("p3", outcome="absent", organic=f"{OWN}/ a.example/1"),
        WrittenTrial("p4", f"{OWN}/a", organic=f"{OWN}/b"),
        WrittenTrial("p5", "a.example/1"),
        WrittenTrial("p6", "a.example/1", outcome="incomplete", organic="a.example/1"),
        WrittenTrial("p1", f"{OWN}/guide e.example/1", engine="ai-mode"),
        WrittenTrial("p3", "a.example/1", engine="ai-mode"),
        WrittenTrial("p6", "a.example/1", engine="ai-mode"),
    ]
    return write_study(tmp_path, trials, BRANDS)


def test_shares_of_citations_that_rank_by_page_and_by_site(study):
    result = found("analyse", "ranks", "--study", study)
    columns = ("engine", "answers", "left_out", "citations", "by_page", "by_site")
    assert cells(result["ranked_citations"], *columns) == [
        ("aio", 3, 1, 6, 2, 4),
        ("ai-mode", 2, 1, 3, 2, 2),
    ]
    assert result["ranked_citations"][0]["by_page_rate"] == pytest.approx(2 / 6)
    assert "of 6 citations, 33% are pages that rank, and 67% are on a site" in result["findings"][0]
    assert has_message(result, "warnings", "On aio, the figures leave out 1 of 4 answers")


def test_chance_of_being_cited_at_each_rank(study):
    lines = found("analyse", "ranks", "--study", study, "--engine", "aio")["by_rank"]
    assert cells(lines, "rank", "searches", "completed", "cited", "site_cited") == [
        (1, 4, 3, 1, 2),
        (2, 3, 2, 1, 1),
        (3, 1, 1, 0, 1),
    ]
    assert cells(lines[:1], "cited_rate", "answers_rate") == [(1 / 4, 1 / 3)]


def test_ai_mode_is_ranked_even_when_it_is_the_only_engine_chosen(study):
    lines = found("analyse", "ranks", "--study", study, "--engine", "ai-mode")["by_rank"]
    assert cells(lines, "rank", "completed", "cited") == [(1, 2, 0), (2, 2, 2), (3, 1, 0)]


def test_the_brand_ranks_without_being_cited_and_the_other_way_about(study):
    result = found("analyse", "ranks", "--study", study)
    columns = ("engine", "prompt_id", "organic_rank", "url", "competitors")
    assert cells(result["ranks_not_cited"], *columns) == [
        ("aio", "p1", 2, f"https://{OWN}/guide", ["Tallyhouse"]),
        ("ai-mode", "p3", 1, f"https://{OWN}/", []),
    ]
    assert cells(result["cited_not_ranking"], "prompt_id", "url") == [("p2", f"https://{OWN}/blog")]
    counts = ("ranks_and_cited", "ranks_not_cited", "cited_not_ranking", "ranks_no_answer")
    assert cells(result["brand_ranks"][:2], "brand", *counts, "neither") == [
        ("Harbor Ledger", 1, 1, 1, 1, 0),
        ("Tallyhouse", 0, 0, 1, 0, 2),
    ]


def test_ai_mode_is_set_against_its_own_window_profile_and_draw(tmp_path):
    mode = {"cites": "a.example/1", "engine": "ai-mode"}
    trials = [
        WrittenTrial("p1", outcome="absent", organic="a.example/1"),
        WrittenTrial("p1", outcome="absent", organic="b.example/1 a.example/1"),
        *(WrittenTrial("p1", **mode) for _ in range(3)),
        WrittenTrial("p1", **mode, profile="us"),
        WrittenTrial("p1", **mode, window="W2"),
        WrittenTrial("p2", **mode),
    ]
    rows = citepanel.read_rows(write_study(tmp_path, trials))
    pages = [row.attempt_id for row in rows if row.engine == "aio"]
    assert {
        (row.window, row.profile, row.prompt_id, row.draw): (
            row.citations[0].organic_rank,
            row.ranked_against,
        )
        for row in rows
        if row.engine == "ai-mode"
    } == {
        ("W1", "uk", "p1", 1): (1, pages[0]),
        ("W1", "uk", "p1", 2): (2, pages[1]),
        ("W1", "uk", "p1", 3): (1, pages[0]),
        ("W1", "us", "p1", 1): (None, None),
        ("W1", "uk", "p2", 1): (None, None),
        ("W2", "uk", "p1", 1): (None, None),
    }


@pytest.mark.parametrize(
    ("cites", "organic", "by_page", "by_site"),
    [
        ("a.example/1", "?a.example", (0, 1), (1, 1)),
        ("?a.example", "a.example/1", (0, 1), (1, 1)),
        ("?a.example", "?b.example", (0, 0), (0, 0)),
        ("a.example/1", "?", (0, 1), (0, 1)),
        ("?", "a.example/1", (0, 1), (0, 1)),
        ("?a.example a.example/1", "a.example/1", (1, 1), (2, 2)),
    ],
)
def test_an_opaque_link_makes_a_range_and_never_a_miss(tmp_path, cites, organic, by_page, by_site):
    result = ranks_of(tmp_path, [WrittenTrial("p1", cites, organic=organic)])
    assert cells(result["ranked_citations"], "by_page", "by_page_most") == [by_page]
    assert cells(result["ranked_citations"], "by_site", "by_site_most") == [by_site]
    assert cells(result["by_rank"], "cited", "cited_most") == [by_page]


def test_a_hidden_link_keeps_a_prompt_off_both_lists(tmp_path):
    trials = [
        WrittenTrial("p1", "?", organic=f"{OWN}/"),
        WrittenTrial("p2", f"{OWN}/", organic="?"),
        WrittenTrial("p3", "a.example", organic=f"{OWN}/", reading={"mismatch": "2 of 5"}),
    ]
    result = ranks_of(tmp_path, trials)
    assert result["ranks_not_cited"] == result["cited_not_ranking"] == []
    assert result["brand_ranks"][0]["undetermined"] == 3


def test_the_lists_give_each_prompt_as_it_last_stood(tmp_path):
    trials = [
        WrittenTrial("mended", "a.example", organic=f"{OWN}/"),
        WrittenTrial("unseen", "a.example", organic=f"{OWN}/"),
        WrittenTrial("mended", f"{OWN}/", window="W2", organic=f"{OWN}/"),
        WrittenTrial("unseen", window="W2", outcome="walled"),
    ]
    lines = ranks_of(tmp_path, trials)["ranks_not_cited"]
    assert cells(lines, "window", "prompt_id") == [("W1", "unseen")]


def test_a_study_without_lists_says_how_to_get_them(tmp_path):
    result = ranks_of(tmp_path, [WrittenTrial("p1", "a.example")])
    assert cells(result["ranked_citations"], "citations", "by_page", "by_page_rate") == [
        (0, None, None)
    ]
    assert has_message(result, "warnings", "citepanel reextract")


def test_it_needs_no_brand_and_gives_csv(tmp_path):
    study = write_study(tmp_path, [WrittenTrial("p1", "a.example", organic="a.example")])
    text = printed("analyse", "ranks", "--study", study, "--csv", "--table", "by_rank")
    assert cells(csv.DictReader(io.StringIO(text)), "rank", "cited") == [("1", "1")]
    assert "1/1 = 100%" in printed("analyse", "ranks", "--study", study)
