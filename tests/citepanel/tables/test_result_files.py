"""What all the analysis commands share: their forms of output, and their conditions."""

import csv
import io
import json
import subprocess
import sys

import openpyxl
import pytest

from capture.errors import InputError
from citepanel.tables.figures import percent
from tests.citepanel.analysis.commands import found, printed
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

COMMANDS = [("audit",), ("analyse", "sources"), ("analyse", "types")]
HOSTILE = '=HYPERLINK("x")\x1b[31m\u202e, "quoted"\nnext'


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    trials = simulated(prompts=5, windows=2)
    trials += [WrittenTrial("p9", "? tallyhouse.example", prompt=HOSTILE, places=[(HOSTILE, None)])]
    return write_study(tmp_path_factory.mktemp("usual"), trials, BRANDS)


def read_csv(text):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff"))))


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_columns_are_the_same_in_every_form_and_for_an_empty_result(
    command, usual, study, tmp_path
):
    write_study(study, [WrittenTrial("p1", outcome="walled")], BRANDS)
    full = found(*command, "--study", usual)
    printed(*command, "--study", study, "--out", tmp_path / "empty.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "empty.xlsx")
    for name in sheets.sheetnames[1:-1]:
        header, *lines = read_csv(printed(*command, "--study", usual, "--csv", "--table", name))
        assert header == [cell.value for cell in sheets[name][1]]
        assert [list(record) for record in full[name]] == [header] * len(lines)
        for line in full[name]:
            assert all(
                line[column]
                for column in ("window", "engine", "panel", "language", "market", "rule")
            )


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_the_installed_command_prints_tables_that_fit_and_do_nothing(cli, command, usual):
    done = cli(*command, "--study", usual)
    assert done.returncode == 0
    assert not {"\x1b", "\u202e"} & set(done.stdout)
    assert "aio-v3" in done.stdout
    assert max(len(line) for line in done.stdout.splitlines() if "  " in line) <= 160


def test_text_stays_text_in_a_spreadsheet_and_whole_in_json(usual, tmp_path):
    command = ("analyse", "sources", "--study", usual, "--table", "places")
    header, line = read_csv(printed(*command, "--csv"))
    assert line[header.index("place")].startswith("'=HYPERLINK")
    printed(*command, "--out", tmp_path / "places.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "places.xlsx")["places"]
    assert {cell.data_type for cell in sheet[2]} <= {"s", "n"}
    text = printed(*command, "--json")
    assert json.loads(text)["places"][0]["place"] == HOSTILE
    assert not {"\x1b", "\u202e"} & set(text)


def test_a_long_table_keeps_its_order_across_pieces(usual, monkeypatch):
    command = ("analyse", "sources", "--study", usual)
    whole = found(*command), printed(*command, "--csv")
    monkeypatch.setattr("citepanel.tables.result_files._LINES_IN_A_PIECE", 7)
    assert (found(*command), printed(*command, "--csv")) == whole


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--json", "--csv"), "Choose one"),
        (("--out", "result.txt"), "End the name"),
        (("--out", "result.csv", "--json"), "would hold json"),
        (("--out", "panel.csv"), "panel.csv"),
    ],
)
def test_a_doubtful_output_is_refused(usual, monkeypatch, words, message):
    monkeypatch.chdir(usual)
    panel = (usual / "panel.csv").read_bytes()
    with pytest.raises(InputError, match=message):
        printed("audit", *words)
    assert (usual / "panel.csv").read_bytes() == panel


def test_a_share_is_never_rounded_to_none_or_all():
    assert [percent(rate) for rate in (0, 0.004, 0.996, 1)] == ["0%", "<1%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("words", "unloaded"),
    [
        (("audit", "--help"), {"polars", "numpy"}),
        (("rows",), {"polars", "numpy"}),
        (("analyse", "stats"), {"statsmodels", "playwright"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(usual, words, unloaded):
    script = (
        "import sys; from citepanel.cli import app;"
        f"app({list(words)}, standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=usual, capture_output=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].decode().split())
    assert "citepanel.cli" in loaded
    assert not unloaded & loaded
