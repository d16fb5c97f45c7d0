"""Rows are joined a window at a time, yet must be those of the study as a whole."""

import shutil

import pytest

from citepanel import read_rows
from tests.written_studies import simulated, write_study


@pytest.fixture(autouse=True)
def _two_windows(study):
    write_study(study, simulated(prompts=3, windows=2, draws=1))


def change_line(study, window, number, line):
    (ledger,) = study.glob(f"ledgers/{window}/*.jsonl")
    lines = ledger.read_bytes().splitlines(keepends=True)
    lines[number - 1] = line
    ledger.write_bytes(b"".join(lines))


def test_a_copied_folder_counts_once_even_if_its_header_is_lost(study):
    change_line(study, "W1", 1, b"")
    shutil.copytree(study / "ledgers/W1", study / "ledgers/W1 - Copy")
    with pytest.warns(UserWarning):
        assert len(read_rows(study)) == 12


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_damage_in_a_later_window_prints_no_rows_at_all(study, cli, form):
    change_line(study, "W2", 5, b"{damaged\n")
    done = cli("rows", "--format", form, "--study", study)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Line 5" in done.stderr


def test_the_check_reports_a_damaged_header_and_goes_on(study, cli):
    change_line(study, "W1", 1, b"{damaged\n")
    change_line(study, "W2", 5, b"{damaged\n")
    done = cli("study", "check", "--json", "--study", study)
    assert (done.returncode, done.stdout.count('"damaged"')) == (1, 2)
