"""A study written by a released citepanel opens, whole, in every later one."""

import json
import shutil
from itertools import repeat
from pathlib import Path

import pytest

from capture.study.records import FORMAT_VERSION
from citepanel import read_rows
from tests.samples import RENDERED, check_faults, record_pages

KEPT = Path(__file__).with_name("studies")
OUTDATED = (
    "Warning: Rows in W1, W2 were read by a rule that has since been corrected. "
    "`citepanel reextract` brings them up to date.\n"
)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def kept(request, study):
    shutil.copytree(KEPT / f"format-{request.param}/study", study)
    return KEPT / f"format-{request.param}"


def known_part(now, then):
    """Returns the part of today's output that the kept output also has. Fields may be added."""
    if isinstance(then, dict):
        return {name: known_part(now[name], value) for name, value in then.items()}
    if isinstance(then, list):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("rows", ["rows", "--all-attempts"]),
        ("status", ["status", "--json"]),
        ("deviations", ["study", "note", "--json"]),
    ],
)
def test_it_gives_what_it_gave_then(kept, study, cli, name, command):
    then = [json.loads(line) for line in (kept / f"{name}.jsonl").read_bytes().splitlines()]
    done = cli(*command, "--study", study)
    assert then
    assert known_part([json.loads(line) for line in done.stdout.splitlines()], then) == then
    assert done.stderr == ("" if name == "deviations" else OUTDATED)


@pytest.mark.filterwarnings("ignore:.*citepanel reextract")
def test_it_passes_its_check_and_can_be_carried_on(kept, study):
    assert check_faults(study) == []
    before = read_rows(study, all_attempts=True)
    record_pages(study, repeat(RENDERED), "W2", engines=[], retry=True, late=True)
    record_pages(study, repeat(RENDERED), "W3", engines=[])
    after = read_rows(study, all_attempts=True)
    assert len(after) - len(before) == 4 + 6
    assert [len(read_rows(study, window)) for window in ("W1", "W2", "W3")] == [6, 6, 6]
    assert check_faults(study) == []


def test_a_study_with_codes_gives_the_tables_that_it_gave_then(study, cli):
    kept = KEPT / "format-1-coded"
    shutil.copytree(kept / "study", study)
    then = json.loads((kept / "tables.json").read_bytes())
    now = json.loads(cli("code", "tables", "--json", "--study", study).stdout)["tables"]
    assert then["T11"]
    assert known_part({name: table["lines"] for name, table in now.items()}, then) == then
    assert check_faults(study) == []


def test_a_study_with_verdicts_gives_the_queue_that_it_gave_then(study, cli):
    kept = KEPT / "format-1-verified"
    shutil.copytree(kept / "study", study)
    then = json.loads((kept / "tickets.json").read_bytes())
    now = json.loads(cli("verify", "repairs", "--json", "--study", study).stdout)["tickets"]
    assert [ticket["state"] for ticket in then] == ["open", "open", "confirmed"]
    assert known_part(now, then) == then
    assert check_faults(study) == []
