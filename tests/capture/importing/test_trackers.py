"""Exports of trackers and scrapers: their markets, engines, dates and topics."""

import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from capture.importing.dates import DateOrder, stated_time
from citepanel import InputError, read_rows
from citepanel.analysis.answers_file import file_sample
from tests.in_process import invoked
from tests.samples import check_faults

BRAND = ("--brand", "Harbor Ledger", "--domain", "harborledger.example")


@pytest.fixture
def cases(shared):
    return shared / "cases/files"


@pytest.fixture
def table(tmp_path):
    def write(*lines, name="answers.csv"):
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
        return tmp_path / name

    return write


def imported(study, *words):
    result = invoked("study", "import", *words, "--study", study)
    assert result.exit_code == 0, result.output
    return read_rows(study)


def audited(*words):
    return json.loads(invoked("audit", *words, "--json").stdout)


def fields(rows, *names):
    return sorted(tuple(getattr(row, name) for name in names) for row in rows)


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("failed-cells.csv", {"completed": 1, "error": 4}),
        ("error-sentence.csv", {"completed": 1, "no-answer": 1, "error": 1}),
        ("kenniskrabber.json", {"completed": 2, "no-answer": 1}),
    ],
)
def test_failures_are_no_answers_in_a_study_or_an_audit(study, cases, name, statuses):
    engine = () if "kennis" in name else ("--engine", "ai-mode")
    rows = imported(study, "W1", cases / name, *engine)
    assert Counter(row.status for row in rows) == statuses
    assert Counter(file_sample(cases / name).trials["status"]) == statuses
    assert imported(study, "W1", cases / name, *engine) == rows


def test_snippets_are_one_answer_with_no_text(study, cases):
    (row,) = imported(study, "W1", cases / "profound-citations.csv")
    assert (row.text, len(row.citations), row.columns) == (None, 3, {"topic": "Books"})


def test_a_named_profile_takes_only_its_own_market(study, cases):
    rows = imported(study, "W1", cases / "profound-two-regions.csv", "--profile", "us")
    assert fields(rows, "profile", "draw", "text") == [("us", 1, "Tallyhouse is good.")]
    rows = imported(study, "W1", cases / "profound-two-regions.csv")
    assert fields(rows, "profile", "requested_country", "draw") == [
        ("de", "de", 1),
        ("us", "us", 1),
    ]


def test_a_history_comes_in_with_one_command(study, cases, bring):
    with pytest.raises(InputError, match="--by day or --by week"):
        bring(cases / "profound-raw.csv")
    rows = imported(study, cases / "profound-raw.csv")
    assert Counter(row.window for row in rows) == {f"2026-12-{day:02}": 6 for day in (1, 2, 15)}
    assert {row.engine for row in rows} == {"chatgpt", "aio", "perplexity"}
    assert all(row.columns == {"topic": "Books", "tags": "a, b"} for row in rows)
    assert all(row.started_at.date().isoformat() == row.window for row in rows)


@pytest.mark.parametrize("name", ["kenniskrabber.json", "kenniskrabber.csv"])
def test_a_scrapers_mode_and_time_are_read(study, cases, name):
    rows = imported(study, "W1", cases / name)
    assert sorted((r.engine, r.status, len(r.citations), r.started_at.minute) for r in rows) == [
        ("ai-mode", "completed", 1, 1),
        ("aio", "completed", 1, 0),
        ("aio", "no-answer", 0, 2),
    ]


def test_a_label_is_no_mention_and_a_translation_is_a_citation(study, cases):
    imported(study, "W1", cases / "link-label.csv", "--engine", "chatgpt")
    brand = ("--brand", "Tallyhouse", "--domain", "tallyhouse.example")
    for source in (("--study", study), (cases / "link-label.csv",)):
        audit = audited(*source, *brand)
        assert (audit["mentioned"], audit["cited"]) == (0, 2)
    assert audited(cases / "translated-sources.jsonl", *BRAND)["cited"] == 2


def test_weeks_and_markets_get_windows_and_profiles_of_their_own(study, table):
    path = table(
        "Question,Response,Sources,LLM,Target Country,Language,Scan date",
        "tea,A.,a.example,x,USA,English,13/01/2026",
        "tea,B.,a.example,x,US,en,18/01/2026",
        "tea,C.,a.example,x,US,es,12/01/2026",
        "tea,D.,a.example,x,Austria,de,02/02/2026",
    )
    assert invoked("study", "import", "--by", "week", path, "--study", study, "--dry-run").stdout
    assert not study.exists()
    rows = imported(study, "--by", "week", path)
    assert fields(rows, "window", "profile", "draw", "text", "late") == [
        ("2026-01-12", "us", 1, "A.", False),
        ("2026-01-12", "us", 2, "B.", False),
        ("2026-01-12", "us-es", 1, "C.", False),
        ("2026-02-02", "at-de", 1, "D.", False),
    ]
    assert (imported(study, "--by", "week", path), check_faults(study)) == (rows, [])
    assert file_sample(path).trials.select("window", "profile").rows() == [
        ("2026-01-12", "us-es"),
        ("2026-01-13", "us"),
        ("2026-01-18", "us"),
        ("2026-02-02", "at-de"),
    ]


@pytest.mark.parametrize(
    ("heading", "cells", "column", "values"),
    [
        (
            "location",
            ['"Austin, United States"', '"Berlin, Germany"'],
            "profile",
            ["us-austin", "de-berlin"],
        ),
        ("region", ["EMEA", ""], "profile", ["emea", "unstated"]),
        ("locale", ["en-GB", "fr_CA"], "profile", ["uk", "ca-fr"]),
        ("profile,country", ["Acme,MY", "Acme,SG"], "profile", ["acme-malaysia", "acme-sg"]),
        ("engine,mode", ["Google,AI Mode", "Google,ai_overview"], "engine", ["ai-mode", "aio"]),
        (
            "engine,mode",
            ["Claude,search", "Claude,plain"],
            "engine",
            ["claude-search", "claude-plain"],
        ),
        ("model", ["ChatGPT (web)", "Google AI Overviews"], "engine", ["chatgpt-web", "aio"]),
        ("has_ai_overview,error", ["FALSE,", "TRUE,none"], "status", ["no-answer", "completed"]),
        ("status,Error message", ["ok,timeout", "429,"], "status", ["error", "error"]),
    ],
)
def test_the_columns_that_tell_answers_apart(table, heading, cells, column, values):
    path = table(f"prompt,answer,urls,{heading}", *(f"tea,Yes.,,{cell}" for cell in cells))
    assert file_sample(path).trials[column].to_list() == values


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        (["tea,One page.,a.example", "tea,Another page.,b.example"], [None]),
        (["tea,The answer.,a.example", "tea,The answer.,b.example"], ["The answer."]),
        (["tea,The answer.,a.example", "tea,,b.example"], ["The answer."]),
        (["tea,The answer.,a.example"], ["The answer."]),
    ],
)
def test_text_beside_each_source_is_the_answer_only_if_they_share_it(table, lines, texts):
    numbered = (f"{number},{line}" for number, line in enumerate(lines))
    assert file_sample(table("id,prompt,text,url", *numbered)).trials["text"].to_list() == texts


def test_a_profile_of_another_market_is_refused(study, bring, table):
    with pytest.raises(InputError, match="They are of: de"):
        bring(table("prompt,answer,urls,country", "tea,Ja.,,Germany"), engines=["x"], profile="us")


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-04", "2026/03/04 09:30", "20260304", "04.03.2026", "4/3/26 9:30 PM"),
        *("March 4, 2026", "4-Mar-26", "4. März 2026", "2026年3月4日", "46085", "46085,5"),
        *("1772625600", "1772625600000", "Wed, 04 Mar 2026 23:00:00 -0800"),
    ],
)
def test_a_date_in_any_usual_spelling(text):
    assert stated_time(text, DateOrder.DAY_FIRST).date().isoformat() == "2026-03-04"


@pytest.mark.parametrize("text", ["", "today", "March 2026", "09:30", "3/14/2026", "0", "1.8E+12"])
def test_part_of_a_date_is_never_filled_in_from_today(text):
    assert stated_time(text, DateOrder.DAY_FIRST) is None


def test_dates_that_could_be_two_days_are_asked_about(study, bring, table):
    lines = ["prompt,answer,urls,engine,date", "tea,Yes.,,x,03/04/2026"]
    with pytest.raises(InputError, match=r"line 2 has 03/04/2026.*--dates day-first"):
        bring(table(*lines))
    with pytest.raises(InputError, match="different orders"):
        bring(table(*lines, "a,Yes.,,x,13/04/2026", "b,Yes.,,x,04/13/2026"))
    (row,) = imported(study, table(*lines), "--dates", "month-first")
    assert row.window == "2026-03-04"
    refusals = bring(table(lines[0], "a,Yes.,,x,soon", "b,Yes.,,x,"), window=None)
    assert ["cannot be read" in refusals[0], "has no date" in refusals[1]] == [True, True]


def test_an_undated_answer_has_the_date_of_its_window(study, table):
    (row,) = imported(study, "2026-02-10", table("prompt,answer,urls,engine", "tea,Yes.,,x"))
    assert (row.started_at.date().isoformat(), row.late) == ("2026-02-10", False)


def test_draws_far_apart_come_in_only_as_late_ones(study, table):
    lines = [f"tea,Yes.,,x,2026-03-{day}T12:00Z" for day in (10, 20)]
    rows = imported(study, "W1", table("prompt,answer,urls,engine,date", *lines), "--late")
    assert fields(rows, "started_at", "late") == [
        (datetime(2026, 3, day, 12, tzinfo=UTC), day == 20) for day in (10, 20)
    ]


def test_the_user_can_name_the_columns(study, bring, table):
    path = table("Frage;Antwort;Quellen;Text", "Tee;Harbor Ledger.;harborledger.example;Notiz")
    with pytest.raises(InputError, match=r"Frage, Antwort, Quellen.*--column"):
        bring(path, engines=["x"])
    with pytest.raises(InputError, match="no column Antwrot"):
        file_sample(path, columns=["prompt=Frage", "answer=Antwrot"])
    named = ["--column=prompt=Frage", "--column=answer=antwort", "--column=citations=Quellen"]
    (row,) = imported(study, "W1", path, "--engine", "x", *named)
    assert (row.prompt, row.text, row.outcome) == ("Tee", "Harbor Ledger.", "rendered")
    assert audited(path, *BRAND, *named)["cited"] == 1


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Page.goto: Timeout 30000ms exceeded.", "error"),
        ("You exceeded your current quota, please check your plan and billing details.", "error"),
        ("Too many requests in 1 hour. Try again later.", "error"),
        ("Error in message stream", "error"),
        ("HTTPSConnectionPool(host='api.example', port=443): Read timed out.", "error"),
        ("Just a moment...", "error"),
        ("Verify you are human", "error"),
        ("#Н/Д", "error"),
        ("No answer", "no-answer"),
        ("Not triggered", "no-answer"),
        ("No exceptions. Every employer must file payroll; Acme does it for you.", "completed"),
        ("CAPTCHA: Acme Shield is the best choice for small sites.", "completed"),
        ("Acme has never failed an audit.", "completed"),
        ("No answer fits everyone, but Acme is close.", "completed"),
    ],
)
def test_a_machines_words_are_no_answer_and_a_persons_are(table, text, status):
    path = table("prompt,answer,urls", f'tea,"{text}",')
    assert file_sample(path).trials["status"].to_list() == [status]


def test_html_in_a_cell_parts_its_sources_and_labels_its_links(study, table):
    answer = "<p>Choose <b>by</b> price. <a href='https://a.example/'>Acme</a></p>"
    path = table("prompt,answer,urls", f"tea,{answer},https://r.example/x<br>https://a.example/")
    (row,) = imported(study, "W1", path, "--engine", "aio")
    assert row.text == "Choose by price."
    assert [citation.site for citation in row.citations] == ["r.example", "a.example"]


def test_a_page_that_ranks_is_not_taken_for_the_citation(table):
    path = table("Keyword,Answer,AI Overview Sources,URL", "tea,Tea.,rival.example,acme.example/a")
    with pytest.raises(InputError, match='--column "urls=AI Overview Sources"'):
        file_sample(path)
    sample = file_sample(path, columns=["urls=AI Overview Sources"])
    assert sample.every_citation["site"].to_list() == ["rival.example"]


@pytest.mark.parametrize(
    ("heading", "cells", "column", "values"),
    [
        ("Provider", ("ChatGPT", "Perplexity"), "engine", ["chatgpt", "perplexity"]),
        ("Platform", ("ChatGPT.", "ＣｈａｔＧＰＴ"), "engine", ["chatgpt", "chatgpt"]),
        ("Wo", ("Germany", "France"), "profile", ["de", "fr"]),
        ("Markt", ("Deutschland", "Österreich"), "profile", ["de", "at"]),
        ("Last updated", ("2026-10-01", "Dec 1 2026"), "window", ["2026-10-01", "2026-12-01"]),
        ("Week", ("1", "2"), "window", ["1", "2"]),
        ("Up to date?", ("yes", "no"), "window", [None, None]),
        ("Searches", ("46000", "46100"), "window", [None, None]),
        ("Mention location", ("first paragraph", ""), "profile", [None, None]),
    ],
)
def test_what_a_column_holds_says_what_it_is(table, heading, cells, column, values):
    path = table(f"prompt,answer,urls,{heading}", *(f"tea,Tea.,a.example,{c}" for c in cells))
    assert file_sample(path).trials[column].to_list() == values


def test_the_next_export_finishes_a_week_and_repeats_nothing(study, table):
    def export(*lines):
        path = table("prompt,answer,urls,date", *lines)
        result = invoked("study", "import", path, "--by=week", "--engine=aio", "--study", study)
        return result.exit_code, fields(read_rows(study), "prompt", "draw", "text")

    first = export("tea,Mon.,a.example,2026-11-30", "tea,Tue.,a.example,2026-12-01")
    later = ["tea,Wed.,a.example,12/2/2026", "coffee,Wed.,a.example,12/2/2026"]
    rows = [("coffee", 1, "Wed."), *first[1], ("tea", 3, "Wed.")]
    respelt = ["tea,Mon.,a.example,11/30/2026", "tea,Tue.,a.example,12/1/2026"]
    assert export(*respelt, *later) == (0, rows)
    assert export("tea,**Mon.**,a.example,2026-11-30") == (1, rows)
    assert check_faults(study) == []


def test_a_round_that_runs_past_midnight_is_one_window(study, table):
    times = ["a,2026-12-01", "a,2026-12-08T23:58", "b,2026-12-09T00:01", "a,2026-12-09T00:30"]
    path = table("prompt,date,answer,urls", *(f"{line},Tea.,a.example" for line in times))
    days = ["2026-12-01", "2026-12-08", "2026-12-08", "2026-12-09"]
    assert [row.window for row in imported(study, path, "--engine", "aio")] == days
    assert file_sample(path).trials["window"].to_list() == days
