"""An answer with unread sources is undetermined for whatever it does not show."""

import pytest

from citepanel.analysis.selection import Choice
from citepanel.report.build import ReportRequest, prepare_report
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.citepanel.crawlers.logs import line, written
from tests.in_process import invoked
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"
SHORT = {"mismatch": "the rule read only 1 of 3 cards"}


@pytest.fixture
def short(study):
    """In W2, one answer is whole, two are partly read, and one of those shows no source."""
    trials = [WrittenTrial(prompt, OWN) for prompt in "abc"]
    trials += [WrittenTrial(prompt, OWN, window="W2", engine="ai-mode") for prompt in "abc"]
    trials += [
        WrittenTrial("a", f"{RIVAL} a.example", window="W2"),
        WrittenTrial("b", RIVAL, window="W2", reading=SHORT),
        WrittenTrial("c", window="W2", reading=SHORT),
        WrittenTrial("d", window="W2", outcome="incomplete", reading=SHORT),
    ]
    return write_study(study, trials, BRANDS)


def of_w2(lines):
    return [line for line in lines if (line["window"], line["engine"]) == ("W2", "aio")]


def test_it_is_neither_a_loss_nor_a_gap_for_a_brand_that_it_does_not_show(short):
    result = found("audit", "--study", short)
    assert cells(of_w2(result["brands"]), "brand", "cited", "undetermined", "cited_most") == [
        ("Harbor Ledger", 0, 2, 2),
        ("Tallyhouse", 2, 1, 3),
        ("Quillbook", 0, 2, 2),
    ]
    assert cells(result["gaps"], "prompt_id") == [("a",)]
    changes = dict(cells(result["changes"], "prompt_id", "change"))
    assert changes == {"a": "lost", "b": "undetermined", "c": "undetermined"}


def test_a_brand_with_no_domain_is_never_undetermined(short):
    result = found("audit", "--study", short, "--brand", "Nobody")
    assert not any("Nobody" in line["undetermined"] for line in result["trials"])


def test_the_rows_give_the_same_audit_as_the_study(short, tmp_path):
    invoked("rows", "--study", short, "--out", tmp_path / "rows.jsonl")
    result = found("audit", tmp_path / "rows.jsonl", "--brand", "Harbor", "--domain", OWN)
    assert (result["cited"], result["undetermined"]) == (6, 2)


def test_each_sites_rate_is_a_range_and_no_engine_is_said_to_omit_it(short):
    result = found("analyse", "sources", "--study", short, "--window", "W2")
    sites = cells(of_w2(result["sites"]), "site", "cited", "undetermined", "cited_most")
    assert sites == [(RIVAL, 2, 1, 3), ("a.example", 1, 2, 3)]
    assert [line["cited_high"] for line in of_w2(result["sites"])] == [1, 1]
    of_mode = [line for line in result["prompt_sites"] if line["engine"] == "ai-mode"]
    assert cells(of_mode, "prompt_id", "not_cited_by", "unknown_for") == [
        ("a", ["aio"], []),
        ("b", [], ["aio"]),
        ("c", [], ["aio"]),
    ]
    assert has_message(result, "notes", "unread sources")


def test_it_is_not_said_to_cite_nothing(study):
    write_study(study, [WrittenTrial("a", reading=SHORT)])
    findings = found("analyse", "sources", "--study", study)["findings"]
    assert findings == ["No citation was read, but 1 of 1 answers have unread sources."]
    invoked("report", "--study", study)
    report = (study / "reports/report.html").read_text("utf-8")
    assert "part of an answer could not be read" in report


def test_statistics_cover_either_case_or_leave_the_prompt_out(short):
    result = found("analyse", "stats", "--study", short, "--measure", "cited")
    assert cells(of_w2(result["rates"]), "hits", "hits_most", "searches") == [(0, 2, 3)]
    between = found("analyse", "stats", "--study", short, "--between", "aio", "ai-mode")
    assert has_message(between, "notes", "2 with a link of unknown site or unread sources")


def test_a_change_is_a_range_wherever_it_is_shown(short):
    stats = printed("analyse", "stats", "--study", short, "--measure", "cited", "--engine", "aio")
    assert "0% to 67% of 3" in " ".join(stats.split())
    assert "0 to 1/1" in printed("audit", "--study", short)
    invoked("report", "--study", short)
    assert "-100.0 to -33.3" in (short / "reports/report.html").read_text("utf-8")


def test_overlaps_leave_it_out(short):
    result = found("analyse", "overlap", "aio", "ai-mode", "--study", short, "--window", "W2")
    assert cells(result["overlap"], "level", "prompts", "partly_read") == [
        ("site", 1, 2),
        ("url", 1, 2),
    ]
    assert has_message(result, "warnings", "leaves out 2 answers whose sources may not all")


def test_the_coded_tables_say_how_it_is_counted(short):
    tables = found("code", "tables", "--study", short)["tables"]
    assert cells(tables["T7"]["lines"], "engine", "prompts")[0] == ("aio", 1)
    assert has_message(tables["T7"], "notes", "unread sources, which are left out: 2")
    for name in ("T3", "T6", "T9"):
        assert has_message(tables[name], "notes", "may cite more than is counted: 2")


def test_the_report_traces_a_range_to_it(short):
    report = prepare_report(ReportRequest(short, Choice()))
    sites, trials = report.findings.table("sites"), report.findings.sample.trials
    (line,) = sites.where(engine="aio", site=RIVAL).lines
    undetermined = sites.tracers["cited_rate"](line).things.filter("maybe")
    assert trials.join(undetermined, on="trial")["prompt_id"].to_list() == ["c"]
    answers = of_w2(found("report", "--study", short)["answers"])
    assert ["Harbor Ledger" in (line["undetermined"] or ()) for line in answers] == [0, 1, 1, 0]
    assert "Cited: 0\u20132 of 3" in " ".join(report.summary())


def test_repairs_and_crawler_logs_say_that_it_may_cite_further_pages(short, tmp_path):
    repairs = found("verify", "repairs", "--study", short)
    assert has_message(repairs, "warnings", "unread sources, which may be pages of yours: 2")
    logs = printed("verify", "crawlers", written(tmp_path, [line("/guide")]), "--study", short)
    assert "perhaps fewer, as 2 answers had unread sources" in " ".join(logs.split())
