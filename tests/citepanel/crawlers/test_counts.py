"""The tables of `verify crawlers`, from logs alone and compared with a study."""

import json

import openpyxl
import pytest

from capture.errors import InputError
from citepanel.tables.table import TableSpec
from tests.citepanel.analysis.commands import cells, has_message, printed
from tests.citepanel.crawlers.logs import BROWSER, CLIENT, GOOGLEBOT, line, result, written
from tests.written_studies import BRANDS, WrittenTrial, write_study

SITE = "harborledger.example"
LINES = [
    line("/guide/"),
    line("/guide?utm_source=chatgpt.com", "ChatGPT-User/1.0", day=5),
    line("/pricing", "PerplexityBot/1.0", 304),
    line("/private", status=403),
    line("/gone", status=404),
    line("/peek", method="HEAD"),
    line("/robots.txt"),
    line("/sitemap_index.xml"),
    line("/site.css?v=2"),
    line("/indexed", GOOGLEBOT),
    line("/GPTBot", BROWSER).replace('"-"', '"https://a.example/ClaudeBot"'),
    line("/", "Google-Extended"),
]


@pytest.fixture
def log(tmp_path):
    return written(tmp_path, LINES)


@pytest.fixture
def cited(study):
    trials = [
        WrittenTrial("p1", f"www.{SITE}/guide {SITE}/guide/ {SITE}/indexed other.example/pricing"),
        WrittenTrial("p2", f"{SITE}/guide {SITE}/private blog.{SITE}/pricing", engine="ai-mode"),
    ]
    return write_study(study, trials, BRANDS)


def test_requests_are_counted_by_purpose_crawler_day_and_status(log):
    found = result(log)
    names = ("requests", "ai_requests", "search_engine_requests", "other_requests")
    assert cells([found], *names) == [(12, 9, 1, 2)]
    assert [row["requests"] for row in found["purposes"]] == [7, 1, 1, 1, 2]
    assert cells(found["agents"], "agent", "requests", "fetched", "refused", "not_found") == [
        ("GPTBot", 7, 4, 1, 1),
        ("ChatGPT-User", 1, 1, 0, 0),
        ("PerplexityBot", 1, 1, 0, 0),
        ("Googlebot", 1, 1, 0, 0),
    ]
    assert cells(found["days"], "day", "ai_requests") == [("2027-01-05", 1), ("2027-01-04", 8)]
    statuses = cells(found["statuses"], "status", "ai_requests")
    assert statuses == [(200, 6), (304, 1), (403, 1), (404, 1)]
    first = cells(found["pages"], "page", "training", "user", "first_day", "last_day")[0]
    assert first == ("/guide", 1, 1, "2027-01-04", "2027-01-05")
    for table in ("agent_days", "agent_pages"):
        assert sum(row["requests"] for row in found[table]) == 10
    assert has_message(found, "notes", "only a claim")
    assert has_message(found, "notes", "1 request claiming to be Google-Extended")
    assert "conditions" not in found


def test_a_log_without_crawlers_gives_a_true_zero(tmp_path, cited):
    log = written(tmp_path, [line(agent=BROWSER)])
    assert printed("verify", "crawlers", log, "--study", cited).startswith("0 of 1 request (0%)")


def test_a_flood_of_addresses_leaves_totals_and_real_pages_exact(tmp_path, cited):
    flood = [line(f"/scan/{n}", status=404) for n in range(50)]
    flood += [line(f"/?q={n}") for n in range(50)]
    pages = [line(f"/page/{n}") for n in range(7)] * 2
    found = result(
        written(tmp_path, [*flood, *pages, line("/guide")]), "--max-pages", 5, "--study", cited
    )
    assert (found["ai_requests"], found["unlisted_requests"]) == (115, 49 + 49 + 4)
    listed = dict(cells(found["pages"], "page", "ai_requests"))
    assert [listed.get(f"{SITE}/page/{n}") for n in range(7)] == [2] * 5 + [None] * 2
    assert cells(found["cited_and_crawled"], "page") == [(f"{SITE}/guide",)]
    assert has_message(found, "warnings", "leave out 102 requests by crawlers, 53 of them fetches")
    assert has_message(found, "findings", "perhaps more")


def test_crawled_pages_are_set_against_cited_ones(log, cited):
    found = result(log, "--study", cited)
    assert cells(found["crawled_not_cited"], "page", "agents") == [
        (f"{SITE}/pricing", ["PerplexityBot"])
    ]
    assert cells(found["cited_not_crawled"], "page", "ai_requests", "search_engine_fetches") == [
        (f"{SITE}/indexed", 0, 1),
        (f"{SITE}/private", 1, 0),
    ]
    assert cells(found["cited_and_crawled"], "page", "answers", "engines", "ai_fetches") == [
        (f"{SITE}/guide", 2, ["ai-mode", "aio"], 2)
    ]
    assert cells(found["cited_on_other_hosts"], "page") == [(f"blog.{SITE}/pricing",)]
    assert has_message(
        found, "findings", "from 2027-01-04. The logs are from 2027-01-04 to 2027-01-05"
    )
    assert not has_message(found, "findings", "perhaps")


def test_the_domain_and_the_engine_can_be_chosen(log, cited):
    found = result(log, "--study", cited, "--domain", f"https://blog.{SITE}/")
    assert cells(found["cited_and_crawled"], "page") == [(f"blog.{SITE}/pricing",)]
    found = result(log, "--study", cited, "--engine", "aio")
    assert cells(found["cited_not_crawled"], "page") == [(f"{SITE}/indexed",)]


def test_logged_hosts_are_kept_apart(tmp_path, cited):
    hosts = (f"www.{SITE}", f"blog.{SITE}", f"not{SITE}")
    log = written(tmp_path, [line("/pricing", host=host) for host in hosts])
    found = result(log, "--study", cited)
    assert (found["ai_requests"], found["other_host_requests"]) == (2, 1)
    assert cells(found["crawled_not_cited"], "page") == [(f"{SITE}/pricing",)]
    assert cells(found["cited_and_crawled"], "page") == [(f"blog.{SITE}/pricing",)]
    with pytest.raises(InputError, match=r"is for else\.example: they are for blog"):
        result(log, "--domain", "else.example")


def test_what_the_study_did_not_see_is_said(tmp_path, study):
    trials = [WrittenTrial("p1", f"?{SITE} ? ?other.example"), WrittenTrial("p2", outcome="walled")]
    found = result(written(tmp_path, [line(day=9)]), "--study", write_study(study, trials, BRANDS))
    assert found["citations_without_address"] == 2
    assert has_message(found, "findings", "1 page (perhaps fewer, as 2 citations gave no address)")
    assert has_message(found, "warnings", "1 trial failed")
    assert has_message(found, "warnings", "begin after the study ends")


def test_a_join_needs_a_site_and_an_answer(log, study):
    write_study(study, [WrittenTrial("p1", outcome="walled")])
    with pytest.raises(InputError, match="Give --domain"):
        result(log, "--study", study)
    with pytest.raises(InputError, match="no finished answer"):
        result(log, "--study", study, "--domain", SITE)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--table", "cited_not_crawled"), "Add --study"),
        (("--table", "nope"), "Choose from agents"),
        (("--window", "W1"), "Add --study"),
        (("--domain", "a b"), "not one domain"),
    ],
)
def test_options_are_checked_before_the_logs_are_read(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        result(written(tmp_path, ["junk"]), *options)


def test_no_client_address_or_control_character_is_printed(tmp_path):
    record = {"time": "2027-01-04 09:30:00", "host": CLIENT, "path": "/\x1b[2J\u202e"}
    record |= {"code": 200, "agent": "GPTBot"}
    log = written(tmp_path, [*LINES, json.dumps(record), f"{CLIENT} junk"])
    for text in (printed("verify", "crawlers", log), json.dumps(result(log))):
        assert CLIENT not in text
        assert "/%1B[2J%E2%80%AE" in text
    assert has_message(result(log), "warnings", "1 time with no zone")


def test_csv_and_workbook_have_only_a_log_s_columns(log, tmp_path):
    text = printed("verify", "crawlers", log, "--csv", "--table", "agent-days")
    assert text.lstrip("\ufeff").splitlines()[:2] == [
        "day,agent,purpose,status,requests",
        "2027-01-04,GPTBot,training,200,5",
    ]
    printed("verify", "crawlers", log, "--out", tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (book["agents"]["A2"].value, book["columns"]["A2"].value) == ("GPTBot", "agents")
    with pytest.raises(InputError, match="a file that this command reads"):
        printed("verify", "crawlers", log, "--csv", "--out", log)


def test_a_long_table_may_have_its_first_list_or_date_late():
    layout = TableSpec("long", "", {"agents": "", "day": ""}, of_trials=False)
    lines = [{"agents": [], "day": None}] * 5000 + [{"agents": ["GPTBot"], "day": "2027-01-04"}]
    assert layout.table(lines).frame.to_dicts() == lines
    assert layout.table(reversed(lines)).frame.to_dicts() == lines[::-1]
