"""What is warned of and written to the deviations log, and that nothing else is."""

from dataclasses import replace

import pytest

from capture.window.departures import departures
from citepanel import read_rows
from citepanel.tables.rows import rows_by_trial
from extractors.rules import DEFAULT_RULES
from tests.samples import (
    RENDERED,
    first_run,
    logged_deviations,
    plan_for,
    record_pages,
    write_settings,
)


@pytest.fixture
def study(study):
    write_settings(study, "gap_days = [7, 10]")
    first_run(study, [RENDERED])
    return study


def next_week(study, clock, window="W2", **options):
    clock(days=7)
    record_pages(study, [RENDERED], window, **options)
    return logged_deviations(study)


@pytest.mark.parametrize(("days", "entries"), [(6, 1), (7, 0), (10, 0), (11, 1)])
def test_a_gap_outside_the_stated_range(study, clock, days, entries):
    clock(days=days)
    record_pages(study, [RENDERED], "W2")
    text = f"W2 opens {days} days after W1; the study states 7 to 10."
    assert logged_deviations(study) == [("gap", text)] * entries


def test_a_changed_profile_is_logged_once(study, clock):
    shipped = plan_for(study).profile.model_dump(exclude_defaults=True) | {"gl": "sg"}
    (study / "profiles").mkdir()
    lines = (f"{key} = {value!r}" for key, value in shipped.items())
    (study / "profiles/malaysia.toml").write_text("\n".join(lines))
    ((topic, text),) = next_week(study, clock)
    assert topic == "profile"
    assert "gl = sg, but was my in W1" in text
    assert len(next_week(study, clock, "W3")) == 1


def test_a_profile_may_join_but_a_window_that_changes_market_is_logged(study, clock):
    record_pages(study, [RENDERED], profile="us")
    assert "--profile us" in plan_for(study, "W2").warnings[0]
    assert next_week(study, clock, profile="us") == []
    assert next_week(study, clock, "W3") == [
        ("profile", "W3 opens with the profile malaysia, but W2 had us.")
    ]


def test_a_changed_rule_and_version(study, clock, monkeypatch):
    monkeypatch.setattr("capture.window.plan.VERSION", "99.0")
    monkeypatch.setitem(DEFAULT_RULES, "aio", replace(DEFAULT_RULES["aio"], name="aio-v99"))
    entries = dict(next_week(study, clock))
    assert entries.keys() == {"version", "rule"}
    assert "is 99.0" in entries["version"]
    assert "is aio-v99, but was aio-v3" in entries["rule"]


def test_another_server_or_browser(study, clock):
    entries = next_week(study, clock, base_url="http://127.0.0.1:9", attach="9222")
    assert [topic for topic, _ in entries] == ["server", "profile"]


def test_a_changed_column_is_logged_and_stays_one_column(tmp_path, clock):
    (tmp_path / "panel.csv").write_text("id,prompt,volume\nA,first,10\n")
    record_pages(tmp_path, [RENDERED])
    (tmp_path / "panel.csv").write_text("id,prompt,Volume\nA,first,20\n")
    ((topic, text),) = next_week(tmp_path, clock)
    assert (topic, "A has volume = 20, not 10" in text) == ("panel", True)
    table = rows_by_trial(read_rows(tmp_path))
    assert [line[-1] for line in (table.header, *table.lines())] == ["volume", "10", "20"]


def test_planning_finds_a_departure_and_logs_nothing(study):
    plan = plan_for(study, "W2")
    assert [entry.topic for entry in departures(plan, plan.header())] == ["gap"]
    assert logged_deviations(study) == []


def test_notes_join_the_log_and_stay_text(study, cli):
    assert cli("study", "note", "--study", study, "Router \x1b[31mreset").returncode == 0
    assert cli("study", "note", "--study", study, "--window", "W1", "Rain", "fell").returncode == 0
    assert cli("study", "note", "--study", study, "--window", "W9", "x").returncode == 2
    assert cli("study", "note", "--study", study, " ").returncode == 2
    lines = cli("study", "note", "--study", study).stdout.splitlines()
    assert [line.split("\t")[1:] for line in lines] == [
        ["-", "note", r"Router \x1b[31mreset"],
        ["W1", "note", "Rain fell"],
    ]
