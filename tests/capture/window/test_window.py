"""Ledgers, rows, resuming and retrying, with saved pages in place of a browser."""

import gzip
import hashlib
import json
import shutil
from contextlib import closing

import pytest

from capture.study.folder import Study
from capture.study.ledger import Ledger, read_ledger
from capture.study.records import Ending, Reading, Resolution, Selection, now
from capture.window.listener import Listener
from capture.window.plan import make_plan
from capture.window.request import Request
from capture.window.stopping import Cause
from citepanel import InputError, read_rows
from tests.samples import (
    ABSENT,
    CAPTCHA,
    FAILED,
    RENDERED,
    card,
    first_run,
    ledger_of,
    overview_page,
    record_pages,
    run_without_loads,
    to_do,
)


def append(study, *records):
    with closing(Ledger(study / "ledgers/W1", next(read_ledger(ledger_of(study))))) as ledger:
        for record in records:
            ledger.append(record)


def resolve(study, raw_url, url):
    with closing(Ledger(study / "resolutions")) as ledger:
        ledger.append(Resolution(raw_url=raw_url, url=url, ending="resolved", resolved_at=now()))


def test_a_ledger_opens_with_its_header_and_keeps_the_answer_in_the_reading(study):
    first_run(study, [RENDERED])
    header, started, attempt, reading = map(json.loads, ledger_of(study).read_bytes().splitlines())
    kinds = [record["kind"] for record in (header, started, attempt, reading)]
    assert kinds == ["header", "started", "attempt", "reading"]
    assert (header["format"], header["profile_values"]["gl"]) == (1, "my")
    assert (study / f"panels/{header['panel_sha256']}.json").is_file()
    assert started["attempt_id"] == attempt["attempt_id"] == reading["attempt_id"]
    assert "text" not in attempt
    assert (reading["text"], reading["rule"]) == ("An answer.", "aio-v3")
    assert reading["normaliser"].startswith("url-v2")


def test_evidence_is_stored_once_under_its_hash(study):
    first_run(study, [RENDERED, RENDERED])
    (path,) = study.glob("evidence/*/*")
    assert gzip.decompress(path.read_bytes()) == RENDERED.encode()
    assert path.name == hashlib.sha256(RENDERED.encode()).hexdigest() + ".html.gz"


@pytest.mark.parametrize(
    ("ending", "page", "outcome"),
    [
        (Ending.TIMED_OUT, RENDERED, "incomplete"),
        (Ending.CUT, RENDERED, "incomplete"),
        (Ending.CUT, ABSENT, "incomplete"),
        (Ending.FAILED, RENDERED, "error"),
        (Ending.FAILED, None, "error"),
        (Ending.REFUSED, "<p>Too many requests</p>", "walled"),
        (Ending.TIMED_OUT, CAPTCHA, "walled"),
    ],
)
def test_no_rule_upgrades_a_bad_ending(study, ending, page, outcome):
    first_run(study, [(ending, page)])
    (row,) = read_rows(study)
    assert (row.outcome, row.status) == (outcome, "error")
    assert row.reason


def test_a_wall_stops_the_run_and_the_next_one_skips_what_is_recorded(study):
    assert first_run(study, [RENDERED, CAPTCHA, RENDERED]).cause is Cause.WALL
    assert [row.outcome for row in read_rows(study)] == ["rendered", "walled"]
    assert to_do(study) == ["p2"]
    assert to_do(study, "W2") == to_do(study, profile="us") == ["p0", "p1", "p2"]


def test_results_are_never_retried(study):
    unread = "<h2>AI Overview</h2>"
    first_run(study, [RENDERED, ABSENT, unread, FAILED, (Ending.CUT, RENDERED), CAPTCHA])
    assert to_do(study) == []
    assert to_do(study, retry=True) == ["p3", "p4", "p5"]


def test_a_retry_is_a_new_attempt_and_takes_over(study):
    first_run(study, [FAILED])
    record_pages(study, [RENDERED], retry=True)
    first, second = read_rows(study, all_attempts=True)
    assert (first.counted, second.attempt, second.retry_of) == (False, 2, first.attempt_id)
    assert read_rows(study) == [second]


def test_a_trial_gets_three_attempts_and_then_the_last_counts(study):
    first_run(study, [FAILED])
    record_pages(study, [FAILED], retry=True)
    record_pages(study, [(Ending.CUT, RENDERED)], retry=True)
    assert to_do(study, retry=True) == []
    assert [(row.attempt, row.outcome) for row in read_rows(study)] == [(3, "incomplete")]


def test_a_study_remembers_its_profile_and_carries_its_panel(study, tmp_path):
    first_run(study, [RENDERED], profile="uk")
    record_pages(study, [RENDERED], profile="us")
    (tmp_path / "panel.json").unlink()
    plan = make_plan(Request("W2", shutil.copytree(study, tmp_path / "copy"), draws=2))
    assert plan.profile_name == "uk"
    assert [(t.prompt, t.engine, t.draw) for t in map(plan.trial, plan.to_do)] == [
        ("p0", "aio", 1),
        ("p0", "ai-mode", 1),
        ("p0", "aio", 2),
        ("p0", "ai-mode", 2),
    ]


def test_remembering_keeps_the_users_comments(study):
    study.mkdir()
    (study / "study.toml").write_text("# mine\nDraws = 1 # one\n", "utf-8-sig")
    first_run(study, [RENDERED], profile="us")
    assert (study / "study.toml").read_text("utf-8").startswith("# mine\nDraws = 1 # one\n")
    assert Study(study).settings().profile == "us"


def test_windows_that_differ_only_in_case_are_refused(study):
    first_run(study, [RENDERED])
    with pytest.raises(InputError, match="same folder"):
        to_do(study, "w1")


def test_a_page_whose_reading_was_torn_is_read_by_the_next_run_and_not_loaded_again(study):
    first_run(study, [RENDERED])
    ledger_of(study).write_bytes(ledger_of(study).read_bytes()[:-30])
    assert read_rows(study)[0].outcome == "unrecognised"
    assert run_without_loads(study).finished
    assert [(row.outcome, row.attempt) for row in read_rows(study)] == [("rendered", 1)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"kind": "attempt"', b"\0\0", "Line 3 .* is damaged"),
        (b'"format": 1', b'"format": 2', "later"),
    ],
)
def test_a_ledger_that_cannot_be_trusted_is_refused(study, old, new, message):
    first_run(study, [RENDERED])
    ledger_of(study).write_bytes(ledger_of(study).read_bytes().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_rows(study)


def test_a_later_reading_counts_once_it_is_selected(study):
    first_run(study, [ABSENT])
    attempt_id = read_rows(study)[0].attempt_id
    append(study, Reading(attempt_id=attempt_id, read_at=now(), rule="next", outcome="zero-link"))
    assert read_rows(study)[0].rule == "aio-v3"
    append(study, Selection(window="W1", engine="aio", rule="next", selected_at=now()))
    assert read_rows(study)[0].outcome == "zero-link"


def test_a_resolution_gives_a_redirect_its_page(study):
    first_run(
        study, [overview_page("An answer.", card("/goto?url=T") + card("https://a.example/"))]
    )
    assert [c.url for c in read_rows(study)[0].citations] == [None, "https://a.example/"]
    url = "https://a.example/?utm_source=x"
    resolve(study, "/goto?url=T", url)
    (citation,) = read_rows(study)[0].citations
    assert (citation.url, citation.site, citation.positions) == (
        "https://a.example/",
        "a.example",
        [1, 2],
    )


def test_a_resolution_reaches_the_passages(study):
    body = 'See <a href="/goto?url=T">this</a> and <a href="https://a.example/">that</a>.'
    first_run(study, [overview_page(body)])
    assert read_rows(study)[0].passages[0].citations == ["/goto?url=T", "https://a.example/"]
    url = "https://a.example/"
    resolve(study, "/goto?url=T", url)
    assert read_rows(study)[0].passages[0].citations == [url]


def test_another_market_than_the_one_asked_for_is_recorded_and_warned_of_once(study):
    warnings = []
    listener = Listener()
    listener.warning = warnings.append
    first_run(study, [ABSENT.replace('lang="en"', 'lang="ms-SG"')] * 2, listener=listener)
    row = read_rows(study)[0]
    assert (row.requested_language, row.page_language) == ("en", "ms-SG")
    assert (row.requested_country, row.page_country) == ("my", "sg")
    assert len(warnings) == 2
    assert "asks for country my, but the page shows sg" in warnings[1]


def test_the_pause_comes_between_loads(study):
    waits = []
    first_run(study, [RENDERED] * 3, pause=None, waits=waits)
    assert waits == [20, 20]
