"""The writers of CSV and xlsx, and saving what they write."""

import csv
import io
import json

import openpyxl
import pytest

from capture.errors import InputError
from capture.study.rows import read_rows
from citepanel.tables import spreadsheets
from citepanel.tables.rows import rows_by_citation, rows_by_trial
from citepanel.tables.saving import save_output
from citepanel.tables.table import plain_table
from tests.in_process import invoked
from tests.written_studies import WrittenTrial, write_study

LONG = "x" * 40_000


def csv_lines(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def sheet_lines(data):
    return [list(line) for line in openpyxl.load_workbook(io.BytesIO(data)).active.values]


def test_a_heading_is_never_taken_for_a_pattern_or_a_formula():
    header = ["*", "^a.*$", "=b", "a"]
    table = plain_table("odd", header, [["1", "", "-x", -2], [None, "y", " @z", 3]])
    assert csv_lines(spreadsheets.as_csv(table)) == [
        ["*", "^a.*$", "'=b", "a"],
        ["1", "", "'-x", "-2"],
        ["", "y", "' @z", "3"],
    ]
    lines = [header, ["1", None, "-x", -2], [None, "y", " @z", 3]]
    assert sheet_lines(spreadsheets.as_xlsx(table)) == lines


def test_what_only_the_last_row_has_still_gets_its_column(study, monkeypatch):
    monkeypatch.setattr("citepanel.tables.rows.BATCH", 2)
    trials = [WrittenTrial(name, "a.example b.example") for name in "abcd"]
    columns = {"e": {"Status": "new", "panel_status": "old"}}
    write_study(study, [*trials, WrittenTrial("e", text=LONG, window="W2")], columns=columns)
    rows = read_rows(study)
    header, *lines = sheet_lines(b"".join(rows_by_trial(rows).as_xlsx()))
    found = [dict(zip(header, line, strict=True)) for line in lines]
    assert [line["prompt_id"] for line in found] == list("abcde")
    assert "".join(found[4][name] for name in ("text", "text (2)", "text (3)")) == LONG
    assert header[-2:] == ["panel_Status", "panel_panel_status"]
    assert [line[-2:] for line in lines] == [[None, None]] * 4 + [["new", "old"]]
    header, *lines = csv_lines(b"".join(rows_by_citation(rows).as_csv()))
    assert [line[-1] for line in lines] == [""] * 8 + ["old"]
    assert {line[header.index("counted")] for line in lines} == {"True"}


def test_no_rows_still_give_a_header():
    (header,) = csv_lines(b"".join(rows_by_trial([]).as_csv()))
    assert sheet_lines(b"".join(rows_by_trial([]).as_xlsx())) == [header]
    assert "outcome" in header


def test_too_many_lines_for_excel_leave_the_old_file_alone(study, tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "_MAX_LINES", 2)
    write_study(study, [WrittenTrial("a", "a.example b.example c.example")])
    out = tmp_path / "out/rows.xlsx"
    invoked("rows", "--study", study, "--out", out)
    before = out.read_bytes()
    with pytest.raises(InputError, match="use --format csv"):
        invoked("rows", "--study", study, "--by", "citation", "--out", out)
    assert ([*out.parent.iterdir()], out.read_bytes()) == ([out], before)


def test_a_failure_halfway_leaves_the_old_file_alone_and_keeps_its_own_message(study, tmp_path):
    def pieces():
        yield b"half"
        raise OSError("a ledger is unreadable")

    write_study(study, [WrittenTrial("a")])
    out = tmp_path / "out/rows.jsonl"
    save_output([b'{"whole":', b" true}"], out, study)
    with pytest.raises(OSError, match="a ledger is unreadable"):
        save_output(pieces(), out, study)
    assert [*out.parent.iterdir()] == [out]
    assert json.loads(out.read_bytes()) == {"whole": True}
