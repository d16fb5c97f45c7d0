"""`study check` names what is damaged, missing, edited or captured twice, and nothing else."""

import gzip
import json
import shutil
from itertools import repeat

import pytest

from capture.study.deviations import add_note
from capture.study.folder import Study
from capture.study.seals import sealed
from capture.window.listener import Listener
from citepanel import read_rows
from tests.samples import (
    ABSENT,
    FAILED,
    RENDERED,
    check_faults,
    first_run,
    ledger_of,
    record_pages,
    to_do,
    write_panel,
)


@pytest.fixture
def study(study):
    first_run(study, [RENDERED, ABSENT, FAILED])
    return study


def change(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def keep_lines(study, kept):
    lines = ledger_of(study).read_bytes().splitlines(keepends=True)
    ledger_of(study).write_bytes(b"".join(line for n, line in enumerate(lines, 1) if n in kept))


def page_of(study):
    return next(study.glob(f"evidence/*/{read_rows(study)[0].page_sha256}*"))


def reseal(study):
    lines, seal = [], b""
    for fields in map(json.loads, ledger_of(study).read_bytes().splitlines()):
        del fields["seal"]
        line, seal = sealed(json.dumps(fields).replace("An answer.", "Another.").encode(), seal)
        lines.append(line)
    ledger_of(study).write_bytes(b"".join(lines))


HARMS = {
    "an edited row": (
        lambda s: change(ledger_of(s), b"a.example", b"b.example"),
        ("edited", "Line 4 of"),
    ),
    "an edited header": (lambda s: change(ledger_of(s), b'"my"', b'"us"'), ("edited", "Line 1 of")),
    "a broken line": (lambda s: change(ledger_of(s), b'"attempt",', b"\0"), ("damaged", "Line 3")),
    "a trial taken out": (lambda s: keep_lines(s, {1, 5, 6, 7, 8, 9}), ("edited", "Line 2 of")),
    "the last trial cut off": (lambda s: keep_lines(s, range(8)), ("missing", "Line 8 of")),
    "an emptied ledger": (lambda s: keep_lines(s, ()), ("missing", "Line 1 of")),
    "a deleted ledger": (lambda s: ledger_of(s).unlink(), ("missing", ".jsonl is missing")),
    "a renamed window": (
        lambda s: (s / "ledgers/W1").rename(s / "ledgers/W2"),
        ("edited", "belongs in the folder W1"),
    ),
    "a row edited and sealed again": (reseal, ("edited", "W1/p0 on aio")),
    "a deleted page": (lambda s: page_of(s).unlink(), ("missing", "W1/p0 on aio")),
    "a cut page": (lambda s: page_of(s).write_bytes(b"\x1f\x8b"), ("damaged", "W1/p0 on aio")),
    "another page": (
        lambda s: page_of(s).write_bytes(gzip.compress(b"<p>")),
        ("damaged", ".html.gz"),
    ),
    "an edited frozen panel": (
        lambda s: change(next(s.glob("panels/*")), b'"prompt": "p0"', b'"prompt": "x"'),
        ("edited", "frozen panel"),
    ),
    "a deleted frozen panel": (lambda s: shutil.rmtree(s / "panels"), ("missing", "frozen panel")),
    "broken settings": (
        lambda s: change(s / "study.toml", b"panel =", b"panel"),
        ("damaged", "study.toml"),
    ),
}


@pytest.mark.parametrize("name", HARMS)
def test_each_harm_is_named(study, name):
    harm, (kind, words) = HARMS[name]
    assert check_faults(study) == []
    harm(study)
    assert any(found == kind and words in message for found, message in check_faults(study))


def test_the_command_exits_with_1_and_writes_nothing(study, cli):
    assert cli("study", "check", "--study", study).returncode == 0
    (page := page_of(study)).unlink()
    before = sorted(study.rglob("*"))
    done = cli("study", "check", "--study", study, "--json")
    assert (done.returncode, json.loads(done.stdout)["kind"]) == (1, "missing")
    assert page.name in done.stdout
    assert sorted(study.rglob("*")) == before


def test_rows_from_an_edited_ledger_come_with_a_warning(study, cli):
    change(ledger_of(study), b"a.example", b"b.example")
    with pytest.warns(UserWarning, match="Line 4 .* was edited"):
        read_rows(study)
    assert "study check" in cli("rows", "--study", study).stderr


def test_what_copying_does_to_a_study_is_no_fault(study):
    ledger, rows = ledger_of(study), read_rows(study)
    ledger.with_name("conflicted copy.jsonl").write_bytes(ledger.read_bytes()[:-200])
    ledger.with_name(f"._{ledger.name}").write_bytes(b"\0\5\x16\7")
    ledger.write_bytes(ledger.read_bytes().replace(b"\n", b"\r\n"))
    assert (check_faults(study), read_rows(study), to_do(study)) == ([], rows, [])


def test_machines_that_each_took_a_part_make_one_study(study, tmp_path):
    panel = write_panel(tmp_path, ["p2", "p1", "p0"])
    for name, options in {"b": {"engines": ["ai-mode"]}, "c": {"profile": "us"}}.items():
        record_pages(tmp_path / name, repeat(RENDERED), panel=panel, **options)
        shutil.copytree(tmp_path / name, study, dirs_exist_ok=True)
    assert (check_faults(study), len(read_rows(study))) == ([], 9)
    assert to_do(study, engines=[], profile="malaysia") == []


def test_a_trial_that_two_machines_captured_is_named_and_counts_once(study, tmp_path):
    first_run(tmp_path / "other", [ABSENT, RENDERED, RENDERED])
    shutil.copytree(tmp_path / "other", study, dirs_exist_ok=True)
    assert [(kind, text[:5]) for kind, text in check_faults(study)] == [
        ("twice", f"W1/p{n}") for n in range(3)
    ]
    outcomes = {row.prompt_id: row.outcome for row in read_rows(study)}
    assert outcomes == {"p0": "rendered", "p1": "absent", "p2": "rendered"}


def test_machines_that_gave_one_id_to_two_prompts_are_found_out(study, tmp_path):
    (tmp_path / "other.csv").write_text("id,prompt\np0,other words\n")
    record_pages(tmp_path / "other", [RENDERED], "W2", panel=tmp_path / "other.csv")
    shutil.copytree(tmp_path / "other", study, dirs_exist_ok=True)
    assert any('asks "other words"' in message for _, message in check_faults(study))


def test_an_older_copy_of_a_ledger_laid_over_the_newer_is_found(tmp_path):
    listener = Listener()
    listener.asking = lambda trial, _: (
        trial.prompt_id == "p1" and shutil.copytree(tmp_path / "a", tmp_path / "b")
    )
    first_run(tmp_path / "a", [RENDERED] * 3, listener=listener)
    shutil.copytree(tmp_path / "b", tmp_path / "a", dirs_exist_ok=True)
    assert [kind for kind, _ in check_faults(tmp_path / "a")] == ["missing"]


def test_a_deleted_window_is_found_by_the_pages_that_it_leaves(study):
    record_pages(study, repeat(RENDERED.replace("An answer", "Another")), "W2")
    shutil.rmtree(study / "register")
    shutil.rmtree(study / "ledgers/W2")
    assert [(kind, "No row points" in text) for kind, text in check_faults(study)] == [
        ("missing", True)
    ]


def test_a_log_that_lost_the_end_of_its_last_entry_is_a_fault(study):
    add_note(Study(study), "A note.", None)
    (log,) = study.glob("deviations/*.jsonl")
    log.write_bytes(log.read_bytes()[:-30])
    assert [kind for kind, _ in check_faults(study)] == ["missing"]
