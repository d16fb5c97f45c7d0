"""The dates and order of windows, and windows whose ledgers are gone."""

import json
import os
import shutil
from datetime import date, datetime, timedelta
from itertools import repeat
from pathlib import Path

import pytest

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.records import now
from capture.study.timeline import DateBasis, dated, read_timeline, timeline_of
from capture.study.window_names import read_name
from capture.window.plan import make_plan
from capture.window.request import Request
from tests.citepanel.analysis.commands import cells, found, has_message
from tests.in_process import invoked
from tests.samples import RENDERED, check_faults, first_run, record_pages
from tests.written_studies import WrittenTrial, write_study

KEPT = Path(__file__).parents[2] / "studies"
BRAND = ("--brand", "Acme", "--domain", "acme.example")
DISAGREE = "names and dates disagree"


def bring(study, window, site, day=""):
    table = study.parent / f"{window}.csv"
    lines = [f"question {n},About {window}.,https://{site}.example/{n},{day}" for n in range(3)]
    table.write_text("\n".join(["prompt,answer,urls,date", *lines]), "utf-8")
    done = invoked("study", "import", window, table, "--engine", "aio", "--study", study)
    assert done.exit_code == 0, done.stderr


def told(*words):
    """Its warnings, or its refusal."""
    try:
        return invoked(*words).stderr
    except InputError as error:
        return str(error)


def set_first(study, line):
    path = study / "study.toml"
    path.write_text(f"{line}\n{path.read_text('utf-8')}", "utf-8")


def turnover(*words):
    result = found("audit", *words, *BRAND)
    cited = [line for line in result["turnover"] if line["measure"] == "cited"]
    return cells(cited, "window", "won", "lost"), result


def timeline(text, stated=()):
    """`W1@2026-01-10` has dated answers, and `W1` none. They came in the order given."""
    dates = []
    for place, part in enumerate(text.split()):
        window, _, day = part.partition("@")
        arrived = datetime.fromisoformat("2026-12-01T09:00Z") + timedelta(minutes=place)
        at = datetime.fromisoformat(f"{day}T00:00Z") if day else arrived
        dates.append(dated(window, at, DateBasis.ANSWERS if day else DateBasis.ARRIVAL, arrived))
    return timeline_of(dates, stated)


@pytest.mark.parametrize(
    ("names", "first", "last"),
    [
        ("2026-02-10|20260210|2026_2_10|2026-02-10-pm|us 2026.02.10|W3-2026-02-10", 10, 10),
        ("10 Feb 2026|Feb 10th, 2026|10feb2026|2026-Feb-10|2026年2月10日|20260210T0900", 10, 10),
        ("20-02-2026|02.20.2026", 20, 20),
        ("2026-02|202602|02-2026|February 2026|Février-2026|2026-02-W1|W2 Feb 2026", 1, 28),
        ("2026-W07|2026w07|KW7 2026|2026 week 7", 9, 15),
    ],
)
def test_a_name_is_read_as_a_date_in_the_usual_spellings(names, first, last):
    for name in names.split("|"):
        assert read_name(name).span == (date(2026, 2, first), date(2026, 2, last)), name


@pytest.mark.parametrize("name", ["W1", "2026-W1", "2026", "03-02-2026", "market", "2026-13", "²"])
def test_other_names_give_no_date(name):
    assert read_name(name).span is None


@pytest.mark.parametrize(
    ("windows", "order"),
    [
        ("2026-02-10 2026-01-10", "2026-01-10 2026-02-10"),
        ("2026-W07 2026-01 2025-Q4 2026-02-10-b", "2025-Q4 2026-01 2026-W07 2026-02-10-b"),
        ("2026-02-10-2 2026-02-10-1", "2026-02-10-1 2026-02-10-2"),
        ("20-02-2026 03-02-2026 10-01-2026", "10-01-2026 03-02-2026 20-02-2026"),
        ("03-02-2026@2026-02-03 10-01-2026@2026-01-10", "10-01-2026 03-02-2026"),
        ("W10@2026-03-09 W9@2026-03-02", "W9 W10"),
        ("W2@2026-03-02 W1@2026-03-02", "W1 W2"),
        ("W9 W10", "W9 W10"),
        ("after@2026-03-01 pilot@2026-01-01 before@2026-02-01", "pilot before after"),
        ("before after", "before after"),
        ("pilot2@2026-01-01 W1@2026-02-01", "pilot2 W1"),
        ("Nov Dec Jan Feb", "Nov Dec Jan Feb"),
        ("March@2026-03-01 September@2025-09-01", "September March"),
        ("W52-2025@2025-12-24 W1-2026@2026-01-02", "W52-2025 W1-2026"),
        ("2026-01-05@2026-01-11 extra@2026-01-08", "extra 2026-01-05"),
    ],
)
def test_windows_are_in_the_order_of_their_dates(windows, order):
    assert list(timeline(windows).windows) == order.split()
    assert timeline(windows).warnings == []


@pytest.mark.parametrize(
    ("windows", "by_names"),
    [
        ("W1@2026-02-01 W2@2026-01-01", "W1 W2"),
        ("W9@2026-02-01 w10@2026-01-01", "W9 w10"),
        ("W2 W1", "W1 W2"),
        ("W3 W2 pilot W1", "W1 W2 pilot W3"),
        ("W1 week2@2026-01-01", "W1 week2"),
        ("February January", "January February"),
        ("Q2 Q1", "Q1 Q2"),
        ("Jan@2026-05-01 Dec@2026-02-01", "Jan Dec"),
        ("2026-01-10@2026-03-01 2026-02-10", "2026-01-10 2026-02-10"),
        ("2026-01-10@2026-03-01 pilot@2026-02-01", "2026-01-10 pilot"),
        ("03-02-2026 10-01-2026", "10-01-2026 03-02-2026"),
    ],
)
def test_either_line_that_a_disagreement_offers_settles_it(windows, by_names):
    doubted = timeline(windows)
    (doubt,) = doubted.objections
    names, dates = (json.loads(part.split(" if ")[0]) for part in doubt.split("order = ")[1:])
    assert list(timeline(windows, names).windows) == by_names.split()
    assert list(timeline(windows, dates).windows) == list(doubted.windows)
    assert timeline(windows, names).objections == timeline(windows, dates).objections == ()


def test_a_wrong_date_in_a_name_that_leaves_the_order_alone_is_only_a_warning():
    found = timeline("2025-01-10@2026-01-10 2025-02-10@2026-02-10")
    assert not found.objections
    assert "2025-01-10 (answers of 2026-01-10)" in found.cautions[0]


def test_undated_tables_take_the_dates_in_their_windows_names(study):
    bring(study, "2026-02-10", "acme")
    bring(study, "2026-01-10", "rival")
    changes, result = turnover("--study", study)
    assert changes == [("2026-01-10 + 2026-02-10", 3, 0)]
    assert [line["first_day"] for line in result["conditions"]] == ["2026-01-10", "2026-02-10"]
    assert turnover("--study", study, "--window", "2026-02-10")[0] == changes
    for command in (["rows"], ["status", "--json"]):
        lines = map(json.loads, invoked(*command, "--study", study).stdout.splitlines())
        assert list(dict.fromkeys(line["window"] for line in lines)) == ["2026-01-10", "2026-02-10"]
    stats = found("analyse", "stats", "--date", "2026-02-01", "--study", study, *BRAND)
    assert ("cited", 0, 1) in cells(stats["before_after"], "measure", "before", "after")


def test_next_does_not_add_todays_answers_to_old_ones_imported_today(study):
    bring(study, "2026-01-10", "acme")
    table = study.parent / "failed.csv"
    table.write_text("prompt,answer,urls,status\nquestion 0,,,error\n", "utf-8")
    invoked("study", "import", "2026-02-10", table, "--engine", "aio", "--study", study)
    assert Study(study).windows() == ["2026-01-10", "2026-02-10"]
    assert make_plan(Request(None, study, retry=True)).window == now().date().isoformat()


def test_saved_pages_date_their_window_by_their_files(study, tmp_path):
    (tmp_path / "panel.csv").write_text("prompt\ntides\n", "utf-8")
    for window, day in (("after", "2026-02-10"), ("before", "2026-01-10")):
        (page := tmp_path / f"{window}.html").write_bytes((RENDERED + window).encode())
        os.utime(page, (saved := datetime.fromisoformat(f"{day}T12:00").timestamp(), saved))
        words = ["--panel", tmp_path / "panel.csv", "--prompt", "tides", "--study", study]
        assert invoked("study", "import", window, page, *words).exit_code == 0
    dates = read_timeline(Study(study)).windows.values()
    assert [f"{own.window} {own.day}" for own in dates] == ["before 2026-01-10", "after 2026-02-10"]


def test_no_change_is_reported_until_the_user_has_said_which_is_right(study):
    bring(study, "W1", "rival", "2026-02-10")
    bring(study, "W2", "acme", "2026-01-10")
    changes, result = turnover("--study", study)
    assert (changes, result["changes"], result["cited"]) == ([], [], 3)
    assert has_message(result, "warnings", "W1 is shown as the latest window")
    stats = found("analyse", "stats", "--study", study, *BRAND)
    assert stats["rates"]
    assert stats["steps"] == stats["trend"] == []
    with pytest.raises(InputError, match=DISAGREE):
        invoked("analyse", "stats", "--date", "W2", "--study", study)
    report = found("report", "--study", study, *BRAND)
    assert report["steps"] == report["turnover"] == report["overlap"] == []
    assert has_message(report, "findings", "No change is given")
    assert found("code", "tables", "--study", study)["tables"]["T7"]["lines"] == []

    set_first(study, 'window_order = ["w1", "W2"]')
    changes, result = turnover("--study", study)
    assert changes == [("W1 + W2", 3, 0)]
    assert not has_message(result, "warnings", DISAGREE)
    with pytest.raises(InputError, match="not known for certain"):
        invoked("analyse", "stats", "--date", "2026-02-01", "--study", study)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('window_order = ["W1", "W22"]', "has W22, which is no window. Did you mean W2?"),
        ('window_order = ["W1", "w1"]', "W1 is there twice"),
        ("removed_windows = [2026-01-10]", "has 2026-01-10, which is no window"),
    ],
)
def test_a_slip_in_the_settings_is_named(tmp_path, line, words):
    write_study(tmp_path, [WrittenTrial("p", window="W1"), WrittenTrial("p", window="W2")], line)
    assert words in told("status", "--study", tmp_path)
    assert len(invoked("rows", "--study", tmp_path).stdout.splitlines()) == 2


def test_the_windows_of_an_answers_file_are_ordered_alike(tmp_path, monkeypatch):
    def audited(later, earlier):
        lines = [
            {"status": "ok", "prompt": "q", "answer": "A.", "window": window, "citations": [url]}
            for window, url in ((later, "https://acme.example/"), (earlier, "https://b.example/"))
        ]
        Path("a.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")
        return turnover("a.jsonl")

    monkeypatch.chdir(tmp_path)
    assert audited("2026-02", "2026-01")[0] == [("2026-01 + 2026-02", 1, 0)]
    changes, result = audited("W2", "W1")
    assert changes == []
    assert has_message(result, "warnings", DISAGREE)
    Path("study.toml").write_text('window_order = ["W1", "W2"]', "utf-8")
    assert audited("W2", "W1")[0] == [("W1 + W2", 1, 0)]


def unlink(folder, pattern):
    for path in folder.glob(pattern):
        path.unlink()


def without_register(study):
    shutil.rmtree(study / "register")
    return study / "ledgers/W2"


def named_by_a_note(study):
    invoked("study", "note", "Slow network", "--window", "W2", "--study", study)
    shutil.rmtree(without_register(study))


LOSSES = {
    "the folder": lambda study: shutil.rmtree(study / "ledgers/W2"),
    "all but receipts": lambda study: unlink(without_register(study), "*.jsonl"),
    "all but the folder": lambda study: unlink(without_register(study), "*"),
    "all but a note": named_by_a_note,
    "all but the evidence": lambda study: shutil.rmtree(without_register(study)),
}


@pytest.fixture(scope="module")
def three_windows(tmp_path_factory):
    study = tmp_path_factory.mktemp("three") / "study"
    for number, site in enumerate(["rival", "acme", "acme"], 1):
        bring(study, f"W{number}", site, f"2026-0{number}-10")
    return study


@pytest.mark.parametrize("loss", LOSSES)
def test_no_change_spans_a_lost_window_until_it_is_said_to_be_removed(three_windows, study, loss):
    shutil.copytree(three_windows, study)
    LOSSES[loss](study)
    changes, result = turnover("--study", study)
    assert (changes, result["completed"]) == ([], 6)
    assert has_message(
        result, "warnings", "3 saved answers" if "evidence" in loss else "missing from W2"
    )
    assert {kind for kind, _ in check_faults(study)} == {"missing"}

    set_first(study, 'removed_windows = ["W2"]')
    changes, result = turnover("--study", study)
    assert changes == [("W1 + W3", 3, 0)]
    assert not has_message(result, "warnings", "missing")
    assert has_message(result, "notes", "Left out on purpose")
    assert check_faults(study) == []


@pytest.mark.parametrize(
    "command",
    [
        *("rows", "status", "audit --brand Acme", "audit --brand Acme --window W2"),
        *("analyse sources", "analyse types", "analyse stats", "analyse overlap W1 W3"),
        *("report --json", "code tables", "code sheet", "code draft --offline"),
        *("reextract --dry-run", "verify repairs --domain acme.example"),
    ],
)
def test_every_reader_tells_of_a_lost_window(three_windows, study, command):
    shutil.copytree(three_windows, study)
    shutil.rmtree(study / "ledgers/W2")
    assert "missing from W2" in told(*command.split(), "--study", study)


def test_a_window_that_is_deleted_and_asked_again_is_still_known_to_have_lost_answers(study):
    first_run(study, [RENDERED])
    shutil.rmtree(study / "ledgers/W1")
    record_pages(study, repeat(RENDERED), "W1")
    assert read_timeline(Study(study)).losses.windows == ["W1"]


@pytest.mark.parametrize("kept", ["format-1", "format-1-coded", "format-1-verified"])
def test_a_study_with_no_register_knows_a_lost_window_by_its_logs(study, kept):
    shutil.copytree(KEPT / kept / "study", study)
    assert read_timeline(Study(study)).warnings == []
    shutil.rmtree(study / "ledgers/W2")
    assert read_timeline(Study(study)).losses.windows == ["W2"]


def test_drift_tells_of_a_lost_window(study):
    shutil.copytree(KEPT / "format-1/study", study)
    (study / "ledgers/W3").mkdir()
    assert "missing from W3" in told("rule", "drift", "W1", "W2", "--study", study)


def test_the_tables_that_pool_markets_say_so(tmp_path):
    write_study(tmp_path, [WrittenTrial("p", "a.example", profile=name) for name in ("uk", "us")])
    tables = found("code", "tables", "--study", tmp_path)["tables"]
    noted = [name for name in tables if "Profiles are pooled: uk, us." in tables[name]["notes"]]
    assert noted == ["T6", "T8"]


def test_only_a_window_that_is_certainly_later_confirms_a_repair(study):
    shutil.copytree(KEPT / "format-1-verified/study", study)
    settings = (study / "study.toml").read_text("utf-8")
    for line in ('window_order = ["W2", "W1"]', 'window_order = ["W1", "W3"]'):
        (study / "study.toml").write_text(f"{line}\n{settings}", "utf-8")
        tickets = found("verify", "repairs", "--study", study)["tickets"]
        assert sorted(ticket["state"] for ticket in tickets) == ["fixed", "open", "open"]


@pytest.mark.parametrize(
    ("windows", "is_certain"),
    [
        ("W1 later@2026-11-20", False),
        ("baseline 2026-11-20", False),
        ("earlier@2026-11-20 W1", True),
        ("Feb-26 Dec-25", False),
        ("Jan-26 Feb-25", False),
        ("Dec-25 Jun-26", True),
        ("w4-nov@2026-10-23 w1-dec@2026-11-01", True),
        ("23-10@2026-10-23 01-11@2026-11-01", True),
    ],
)
def test_an_order_that_nothing_shows_is_in_doubt(windows, is_certain):
    assert (not timeline(windows).objections) is is_certain
    assert not timeline(windows, [part.partition("@")[0] for part in windows.split()]).objections
