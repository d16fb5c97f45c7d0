"""A two-window study whose eleven tables are worked out by hand."""

import json
from fractions import Fraction

import pytest

from capture.study.deviations import add_note
from capture.study.folder import Study
from citepanel.coding.tables.rounding import percent_of, rounded
from tests.citepanel.analysis.commands import cells, found, printed
from tests.citepanel.coding.commands import (
    citing,
    code,
    decide,
    read_rows,
    refusal,
    sheet_of,
    tables,
)
from tests.written_studies import RULES, WrittenTrial, write_study

HOME, TOP, SERVICE = "lantern.my/", "lantern.my/top", "lantern.my/services/web"
PROFILE, LIST = "clutch.co/profile/x", "clutch.co/list"
FREELANCER, NEWS, GUIDE = "rimba.com/", "thestar.com.my/a", "ssm.com.my/guide"
P, I, BM = "WEB-P-a", "WEB-I-a", "WEB-P-b"  # noqa: E741
YES, NO = {"searched": True}, {"searched": False}
TRIALS = [
    WrittenTrial(P, f"{HOME} {TOP} {PROFILE}", reading=YES),
    WrittenTrial(P, f"{LIST} {NEWS}", reading=YES),
    WrittenTrial(I, f"{GUIDE} ?", reading=YES),
    WrittenTrial(I, "", reading=NO),
    WrittenTrial(BM, HOME),
    WrittenTrial(BM, outcome="absent"),
    WrittenTrial(P, f"{LIST} ?lantern.my", engine="ai-mode"),
    WrittenTrial(I, f"{NEWS} {GUIDE}", engine="ai-mode"),
    WrittenTrial(P, f"{HOME} {FREELANCER}", window="W2", reading=YES),
    WrittenTrial(P, NEWS, window="W2", outcome="incomplete"),
    WrittenTrial(
        P, f"{SERVICE} {LIST}", window="W2", reading=YES, attempt={"draw": 2, "attempt": 2}
    ),
    WrittenTrial(I, f"{GUIDE} mystery.example", window="W2", reading=YES),
    WrittenTrial(I, window="W2", outcome="walled"),
    WrittenTrial(BM, NEWS, window="W2"),
    WrittenTrial(BM, NEWS, window="W2"),
    WrittenTrial(P, LIST, window="W2", engine="ai-mode"),
    WrittenTrial(I, f"{NEWS} {GUIDE} {FREELANCER}", window="W2", engine="ai-mode"),
]
CODES = f"""
    lantern.my agency-owned-service MY
    {HOME} - - homepage
    {TOP} agency-owned-listicle - article-listicle
    {SERVICE} - - service-or-industry-page
    rimba.com freelancer-site unknown
    clutch.co directory-review foreign
    {PROFILE} - platform
    thestar.com.my news-media MY
    ssm.com.my government-association MY
"""


def small_study(folder, settings='exploratory_arms = "bm"'):
    arms = {P: {"arm": "EN"}, I: {"arm": "EN"}, BM: {"arm": "BM"}}
    decide(write_study(folder, TRIALS, settings, arms), CODES)
    return folder


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    study = small_study(tmp_path_factory.mktemp("worked"))
    add_note(Study(study), "The office moved.", "W2")
    return study, tables(study)


def lines(made, name, *columns):
    return cells(made[name]["lines"], *columns)


def shares(made, name, column, **only):
    own = [
        line for line in made[name]["lines"] if only.items() <= line.items() and line["citations"]
    ]
    return {line[column]: (line["citations"], line["of"], line["percent"]) for line in own}


def test_t1_counts_one_attempt_for_each_trial_and_lists_the_failed_ones(worked):
    columns = "engine", "window", "trials", "completed", "no_answer", "error", "failed_attempts"
    assert lines(worked[1], "T1", *columns) == [
        ("aio", "W1", 6, 5, 1, 0, 0),
        ("aio", "W2", 6, 5, 0, 1, 1),
        ("ai-mode", "W1", 2, 2, 0, 0, 0),
        ("ai-mode", "W2", 2, 2, 0, 0, 0),
    ]


def test_t2_does_not_take_not_known_for_not_searched(worked):
    assert lines(worked[1], "T2", "engine", "intent", "searched", "of", "percent", "not_known") == [
        ("aio", "I", 2, 3, 66.7, 0),
        ("aio", "P", 4, 4, 100.0, 0),
        ("ai-mode", "I", 0, 0, None, 2),
        ("ai-mode", "P", 0, 0, None, 2),
    ]


def test_t3_keeps_unresolved_and_uncoded_rows_in_the_denominator(worked):
    assert shares(worked[1], "T3", "source_type", engine="aio") == {
        "agency-owned-service": (3, 13, 23.1),
        "agency-owned-listicle": (1, 13, 7.7),
        "freelancer-site": (1, 13, 7.7),
        "directory-review": (3, 13, 23.1),
        "news-media": (1, 13, 7.7),
        "government-association": (2, 13, 15.4),
        "other-unresolvable": (1, 13, 7.7),
        "uncoded": (1, 13, 7.7),
    }
    assert shares(worked[1], "T3", "source_type", engine="ai-mode") == {
        "agency-owned-service": (1, 8, 12.5),
        "freelancer-site": (1, 8, 12.5),
        "directory-review": (2, 8, 25.0),
        "news-media": (2, 8, 25.0),
        "government-association": (2, 8, 25.0),
    }
    assert "Such links: ai-mode 1." in " ".join(worked[1]["T3"]["notes"])


def test_t4(worked):
    assert lines(worked[1], "T4", "engine", "group", "citations", "percent") == [
        ("aio", "provider-owned", 5, 38.5),
        ("aio", "third-party", 7, 53.8),
        ("aio", "uncoded", 1, 7.7),
        ("ai-mode", "provider-owned", 2, 25.0),
        ("ai-mode", "third-party", 6, 75.0),
        ("ai-mode", "uncoded", 0, 0.0),
    ]


def test_t5(worked):
    assert shares(worked[1], "T5", "country", engine="aio") == {
        "MY": (7, 13, 53.8),
        "foreign": (2, 13, 15.4),
        "platform": (1, 13, 7.7),
        "unknown": (2, 13, 15.4),
        "uncoded": (1, 13, 7.7),
    }
    assert shares(worked[1], "T5", "country", engine="ai-mode") == {
        "MY": (5, 8, 62.5),
        "foreign": (2, 8, 25.0),
        "unknown": (1, 8, 12.5),
    }


def test_t6_lists_only_sites_that_may_be_named(worked):
    columns = "rank", "site", "pairs", "of", "percent", "prompts", "of_prompts", "unresolved"
    assert lines(worked[1], "T6", *columns) == [
        (1, "clutch.co", 5, 19, 26.3, 1, 2, 1),
        (2, "ssm.com.my", 4, 19, 21.1, 1, 2, 1),
        (3, "thestar.com.my", 3, 19, 15.8, 2, 2, 1),
    ]
    assert [note.split()[-1] for note in worked[1]["T6"]["notes"][1:4]] == ["6.", "1.", "1."]


def test_t7(worked):
    # aio: {lantern, clutch, star} to {lantern, clutch, rimba} is 2/4; {ssm} to {ssm, mystery} 1/2.
    # ai-mode: {clutch, lantern} to {clutch} is 1/2; {star, ssm} to {star, ssm, rimba} 2/3.
    columns = "engine", "prompts", "median_jaccard", "kept", "of", "percent", "unresolved"
    assert lines(worked[1], "T7", *columns) == [
        ("aio", 2, 0.5, 3, 4, 75.0, 1),
        ("ai-mode", 2, 0.58, 3, 4, 75.0, 0),
    ]
    sizes = "first_draws", "second_draws", "first_citations", "second_citations"
    assert lines(worked[1], "T7", *sizes) == [(4, 3, 5, 6), (2, 2, 4, 4)]


def test_t8(worked):
    assert shares(worked[1], "T8", "page_type") == {
        "homepage": (2, 5, 40.0),
        "service-or-industry-page": (1, 5, 20.0),
        "article-listicle": (1, 5, 20.0),
        "no address": (1, 5, 20.0),
    }


def test_t9(worked):
    # aio: 3, 3, 2, 1, 1, 1 of 11. ai-mode: 2, 2, 2, 1, 1 of 8, where two sites have exactly half.
    columns = "sites_for_50", "sites_for_80", "sites", "citations", "draws", "draws_per_prompt"
    assert lines(worked[1], "T9", *columns) == [(2, 4, 6, 11, 7, "3 to 4"), (2, 4, 5, 8, 4, "2")]


def test_t10(worked):
    made = worked[1]
    assert lines(made, "T10a", "arm", "engine", "window", "trials", "completed", "no_answer") == [
        ("BM", "aio", "W1", 2, 1, 1),
        ("BM", "aio", "W2", 2, 2, 0),
    ]
    thirds = [(1, 3, 33.3), (2, 3, 66.7)]
    for name, column, codes in (
        ("T10b", "source_type", ["agency-owned-service", "news-media"]),
        ("T10c", "group", ["provider-owned", "third-party"]),
    ):
        assert shares(made, name, column) == dict(zip(codes, thirds, strict=True))
    assert shares(made, "T10d", "source_type", engine="aio", intent="I") == {
        "government-association": (2, 4, 50.0),
        "other-unresolvable": (1, 4, 25.0),
        "uncoded": (1, 4, 25.0),
    }
    assert shares(made, "T10d", "source_type", engine="aio", intent="P")["news-media"] == (
        1,
        9,
        11.1,
    )


def test_t11(study):
    code(small_study(study), "reliability", "--seed", 82, "--out", study / "blind.csv")
    drawn = {
        row["site"]: int(row["rows"]) for row in read_rows(study / "blind.csv") if not row["page"]
    }
    assert drawn == {"clutch.co": 2, "ssm.com.my": 1, "thestar.com.my": 2}
    second = """
        clutch.co directory-review foreign
        ssm.com.my news-media MY
        thestar.com.my news-media MY
    """
    code(study, "reliability", "--score", sheet_of(study, second))
    made = tables(study)
    # Rows: chance is (2*2 + 2*3)/25, so kappa is (20 - 10)/(25 - 10). Units: (6 - 3)/(9 - 3).
    figures = [
        f"{of}{name}" for of in ("rows", "units") for name in ("_agreed", "", "_percent", "_kappa")
    ]
    assert lines(made, "T11", "field", *figures) == [
        ("source_type", 4, 5, 80.0, 0.67, 2, 3, 66.7, 0.5),
        ("country", 5, 5, 100.0, 1.0, 3, 3, 100.0, 1.0),
    ]
    matrix = lines(made, "T11b", "field", "first", "second", "rows", "units")
    assert [line[1:] for line in matrix if line[0] == "source_type" and line[3]] == [
        ("directory-review", "directory-review", 2, 1),
        ("government-association", "news-media", 1, 1),
        ("news-media", "news-media", 2, 1),
    ]
    assert "under 80% over units." in " ".join(made["T11"]["notes"])


def test_the_three_forms_agree(worked):
    folder = worked[0] / "reports/tables"
    assert json.loads((folder / "tables.json").read_bytes())["tables"] == worked[1]
    assert cells(read_rows(folder / "T4.csv"), "group", "percent")[0] == ("provider-owned", "38.5")
    markdown = (folder / "tables.md").read_text("utf-8")
    assert "| provider-owned | 5/13 = 38.5% | 2/8 = 25.0% |" in markdown
    assert "| aio | 0.50 | 2 of 2 | 3/4 = 75.0% | 4 and 3 | 5 and 6 | 1 |" in markdown


def test_the_method_facts_come_from_the_ledgers(worked):
    method = (worked[0] / "reports/tables/method.md").read_text("utf-8")
    for fact in (
        f"| Window W2 | 2027-01-11; 3 prompts; panel sha256 {'ab' * 32}. |",
        "first trial of W1 to that of W2: 7.",
        "aio (uk), W1 | Prompts: 3; draws of each: 2; market: uk; language: en; "
        f"read by: aio-v3 revision {RULES['aio'].revision}.",
        "16 in all: 14 completed, 1 with no answer and 1 failed.",
        "tried again after a failure: 1.",
        "24 (trial, URL) pairs from 6 sites. Only the site is known for 1, and not even that",
        "Of 23 citations with a known site, a person decided 22, 0 are a machine's drafts",
        "Entries in the log: 1 (note 1).",
    ):
        assert fact in method


def test_the_gap_between_imported_windows_is_that_of_their_first_answers(study, tmp_path):
    for window, days in {"W1": ("01", "03"), "W2": ("09", "09")}.items():
        lines = (
            f"{prompt},Yes.,a.example,2026-03-{day}" for prompt, day in zip("ab", days, strict=True)
        )
        (table := tmp_path / f"{window}.csv").write_text(
            "\n".join(["prompt,answer,sites,date", *lines])
        )
        printed("study", "import", window, table, "--engine", "other", "--study", study)
    code(study, "tables")
    method = (study / "reports/tables/method.md").read_text("utf-8")
    assert "first trial of W1 to that of W2: 8." in method
    assert "has the date of its file" in method


def test_windows_may_be_named_and_any_table_split(study):
    made = tables(small_study(study, ""), "--window", "w2", "--by", "Phrasing")
    assert shares(made, "T4", "group", engine="aio", split="b") == {"third-party": (2, 2, 100.0)}
    assert shares(made, "T4", "group", engine="aio", split="a")["provider-owned"] == (3, 6, 50.0)
    assert lines(made, "T6", "split", "site")[-1] == ("b", "thestar.com.my")
    assert (made["T7"]["lines"], made["T7"]["notes"]) == ([], ["It takes two windows."])
    assert all(line["split"] for table in made.values() for line in table["lines"])
    assert "no filled column region" in refusal(study, "tables", "--by", "region")


def test_t7_is_what_analyse_overlap_gives_and_has_a_direction(study):
    made = tables(small_study(study, ""), "--pair", "W2", "W1")
    other = found("analyse", "overlap", "W2", "W1", "--study", study)["overlap"]
    expected = [
        (round(line["median_jaccard"], 2), line["shared"], line["in_a"])
        for line in other
        if line["level"] == "site"
    ]
    assert (
        lines(made, "T7", "median_jaccard", "kept", "of") == expected == [(0.5, 3, 6), (0.58, 3, 4)]
    )


def test_an_exploratory_engine_is_only_in_t1_and_t10(study):
    made = tables(small_study(study, 'exploratory_engines = "AI Mode"\nexploratory_arms = ["MS"]'))
    having = [name for name, table in made.items() if "ai-mode" in str(table["lines"])]
    assert having == ["T1", "T10a", "T10b", "T10c", "T10d"]
    assert "has MS, but the panel's arms are BM, EN" in code(study, "tables").stderr


def test_drafts_are_counted_and_marked_but_name_no_site(study):
    code(citing(study, "clutch.co clutch.co/a yelp.com"), "draft", "--offline")
    decide(study, "yelp.com directory-review")
    made = tables(study)
    own = [line for line in made["T3"]["lines"] if line["citations"]]
    assert cells(own, "source_type", "citations", "drafts") == [("directory-review", 3, 2)]
    assert made["T3"]["notes"] == ["Of 3 citations, 2 have only a machine's draft."]
    assert lines(made, "T6", "site") == [("yelp.com",)]


def test_a_study_with_no_citation_has_no_share(study):
    made = tables(
        write_study(study, [WrittenTrial("a"), WrittenTrial("a", window="W2", outcome="walled")])
    )
    assert {line["percent"] for name in ("T3", "T7", "T8") for line in made[name]["lines"]} == {
        None
    }
    assert lines(made, "T9", "sites_for_50", "sites") == [(None, 0)]


def test_t6_has_ten_sites_and_counts_further_ties(study):
    sites = [f"paper-{letter}.example" for letter in "abcdefghijkl"]
    decide(
        citing(study, " ".join([*sites, sites[-1]])), "\n".join(f"{s} news-media" for s in sites)
    )
    made = tables(study)
    assert lines(made, "T6", "rank", "site") == [(1, sites[-1]), *((2, site) for site in sites[:9])]
    assert "Further sites that tie with the last: 2." in made["T6"]["notes"]


def test_halves_round_up():
    assert (percent_of(1, 16), percent_of(1, 0), percent_of(1, 8000)) == (6.3, None, 0.0)
    assert [rounded(Fraction(top, 8), 2) for top in (1, -1, 0)] == [0.13, -0.13, 0.0]


def test_a_panels_text_stays_text(study):
    write_study(study, [WrittenTrial("a", "x.example")], columns={"a": {"kind": "=1|<b>*x*"}})
    code(study, "tables", "--by", "kind")
    assert r"### kind =1\|\<b\>\*x\*" in (study / "reports/tables/tables.md").read_text("utf-8")
    assert read_rows(study / "reports/tables/T1.csv")[0]["split"] == "'=1|<b>*x*"


def test_the_tables_join_the_report(study, worked):
    assert "T3" not in found("report", "--study", citing(study, "a.example"))
    assert found("report", "--study", worked[0])["T3"] == worked[1]["T3"]["lines"]
