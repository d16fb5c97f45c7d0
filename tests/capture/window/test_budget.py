"""The cap. One call of the usual reply costs $1 here, and so does the estimate before it."""

import json
from contextlib import closing

import pytest

from capture.replay.apis import as_json
from capture.replay.scenes import Verbatim
from capture.study.records import now
from capture.window.plan import make_plan
from capture.window.recorder import Recorder
from capture.window.request import Request
from capture.window.stopping import Cause
from citepanel import read_rows
from tests.capture.api.bodies import gemini, openai, search, web
from tests.capture.api.windows import playing, run_apis, trials
from tests.samples import write_settings

FREE_TOKENS = "input_price = 0\ncached_price = 0\noutput_price = 0"
PRICES = "".join(
    f"[api.{engine}]\n{FREE_TOKENS}\nsearch_price = {price}\n"
    for engine, price in (("gemini", 500), ("openai", 1000))
)


def capped(study, cap):
    write_settings(study, f"cost_cap = {cap}\npanel = '../panel.json'\n{PRICES}")


def spent(study):
    return sum(row.estimated_cost for row in read_rows(study, all_attempts=True))


def test_the_cap_counts_every_window_and_stops_both_lanes(study, cli):
    capped(study, 9.5)
    assert run_apis(study)[0].finished
    summary, _ = run_apis(study, window="W2")
    assert sorted((stop.engine, stop.cause) for stop in summary.stops) == [
        ("gemini", Cause.CAP),
        ("openai", Cause.CAP),
    ]
    assert (spent(study), summary.status.remaining) == (9, 3)
    lines = map(json.loads, cli("status", "--study", study, "--json").stdout.splitlines())
    assert sum(line["estimated_cost"] for line in lines) == 9

    summary, server = run_apis(study, window="W3")
    assert (server.calls, summary.stop.cause) == ([], Cause.CAP)
    capped(study, 12)
    assert run_apis(study, window="W2")[0].finished
    assert spent(study) == 12


def test_a_call_that_was_lost_in_a_crash_counts(study):
    capped(study, 100)
    run_apis(study, engines=["gemini"])
    plan = make_plan(Request("W2", study, engines=["gemini"]))
    with closing(Recorder(plan, plan.header())) as recorder:
        recorder.start(plan.trial(plan.to_do[0]), now())
    capped(study, 5)
    _, server = run_apis(study, window="W2", engines=["gemini"])
    assert len(trials(server, "gemini")) == 1
    assert read_rows(study, "W2")[0].lost_loads == 1


def test_a_reply_that_states_no_usage_is_not_free(study):
    capped(study, 3)
    silent = as_json(gemini(chunks=[web("a", "a.example")], usageMetadata=None))
    run_apis(study, lambda _: silent, engines=["gemini"])
    assert [row.estimated_cost for row in read_rows(study)] == [pytest.approx(1.5)] * 2


def test_a_change_of_price_counts_from_the_next_call(study):
    capped(study, 100)
    run_apis(study, engines=["openai"])
    write_settings(study, "cost_cap = 10\napi.openai.search_price = 8000")
    summary, server = run_apis(study, window="W2", engines=["openai"])
    assert (server.calls, summary.stop.cause) == ([], Cause.CAP)


def test_a_failure_after_the_work_was_done_is_not_free(study):
    capped(study, 100)
    failed = as_json(openai(search(), search(), status="failed", error={"code": "server_error"}))
    run_apis(study, playing("openai", failed, Verbatim(b'{"output": [')), 2, engines=["openai"])
    assert [(row.outcome, row.estimated_cost) for row in read_rows(study)] == [("error", 2)] * 2


def test_a_cap_of_nothing_allows_no_call(study):
    capped(study, 0)
    summary, server = run_apis(study)
    assert (server.calls, summary.stop.cause) == ([], Cause.CAP)
