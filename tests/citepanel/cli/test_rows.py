import csv
import io
import json
import subprocess
import sys
from functools import partial

import openpyxl
import pytest

from capture.study.records import Ending
from tests.samples import card, overview_page, record_pages, results_page
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

PROMPTS = ['=HYPERLINK("http://x.example")', "吉隆坡 مرحبا 😀", "<r>rich</r>"]
LONG = "😀" * 20_000 + " end"
CARDS = card("https://a.example/1", "@SUM(1)") + card("https://www.youtube.com/watch?v=Ab_1")


@pytest.fixture(autouse=True)
def _study(tmp_path):
    rows = [{"id": f"00{n}", "prompt": p, "Status": "new"} for n, p in enumerate(PROMPTS)]
    (tmp_path / "panel.json").write_text(json.dumps(rows))
    pages = [
        overview_page(LONG, CARDS),
        results_page(),
        (Ending.CUT, overview_page("Half\x9b", CARDS)),
    ]
    record_pages(tmp_path, pages, panel=tmp_path / "panel.json")


def from_csv(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_json_lines_are_whole_utf8_whatever_the_console(cli):
    printed = cli("rows", env={"PYTHONIOENCODING": "cp1252"}).stdout
    rows = [json.loads(line) for line in printed.splitlines()]
    assert [row["prompt"] for row in rows] == PROMPTS
    assert [row["text"] for row in rows] == [LONG, "", "Half\x9b"]
    assert "\x9b" not in printed


def test_csv_keeps_formulas_as_text_and_a_failure_is_not_a_zero(cli):
    rows = from_csv(cli("rows", "W1", "--format", "csv", text=False).stdout)
    assert [row["prompt"] for row in rows] == [f"'{PROMPTS[0]}", *PROMPTS[1:]]
    assert [row["citation_count"] for row in rows] == ["2", "0", ""]
    assert (rows[0]["status"], rows[0]["panel_Status"]) == ("completed", "new")
    assert rows[0]["sites"] == "a.example\nyoutube.com"


def test_by_citation_keeps_every_trial_and_no_citation_of_half_an_answer(cli):
    rows = from_csv(cli("rows", "--format", "csv", "--by", "citation", text=False).stdout)
    assert [(row["outcome"], row["url"], row["title"], row["positions"]) for row in rows] == [
        ("rendered", "https://a.example/1", "'@SUM(1)", "1"),
        ("rendered", "https://www.youtube.com/watch?v=Ab_1", "A title", "2"),
        ("absent", "", "", ""),
        ("incomplete", "", "", ""),
    ]


def test_xlsx_keeps_text_as_text_and_whole(cli, tmp_path):
    assert cli("rows", "--out", "rows.xlsx").returncode == 0
    header, *lines = openpyxl.load_workbook(tmp_path / "rows.xlsx").active.rows
    rows = [{name.value: cell for name, cell in zip(header, line, strict=True)} for line in lines]
    assert [(r["prompt"].value, r["prompt"].data_type) for r in rows] == [(p, "s") for p in PROMPTS]
    assert (rows[0]["prompt_id"].value, rows[0]["citation_count"].value) == ("000", 2)
    assert rows[0]["text"].value + rows[0]["text (2)"].value == LONG


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["W9"], "Choose from W1"),
        (["--prompt", "nothing like it"], "002: <r>rich</r>"),
        (["--study", "nowhere"], "There is no study"),
        (["--out", "panel.json", "--format", "csv"], "study's own record"),
        (["--out", "profiles/mine.toml", "--format", "csv"], "study's own record"),
        (["--out", "rows.xls"], ".xlsx, .csv or .jsonl"),
        (["--out", "study.toml/x.csv"], "Choose another --out"),
    ],
)
def test_bad_input(cli, arguments, message):
    done = cli("rows", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_reading_a_study_imports_no_browser(tmp_path):
    code = "import sys, citepanel; print(len(citepanel.read_rows()), 'playwright' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == [
        b"3",
        b"False",
    ]


def test_a_list_that_was_not_read_does_not_look_like_an_empty_one(cli, tmp_path):
    trials = [
        WrittenTrial("read", "b.example c.example", organic="? b.example b.example/2"),
        WrittenTrial("read", "b.example/2", engine="ai-mode"),
        WrittenTrial("empty", outcome="absent", organic=""),
        WrittenTrial("unread", "b.example"),
        WrittenTrial("failed", outcome="incomplete", organic="b.example"),
    ]
    write_study(tmp_path / "other", trials)

    def cells(by, *names):
        done = cli("rows", "--study", "other", "--by", by, "--format", "csv", text=False)
        return [tuple(line[name] for name in names) for line in from_csv(done.stdout)]

    first, third = f"{0:016x}", f"{2:016x}"
    assert cells("trial", "organic_count", "organic_sites", "ranked_against") == [
        ("3", "unknown site\nb.example\nb.example", first),
        ("", "", first),
        ("0", "", third),
        *[("", "", "")] * 2,
    ]
    assert cells("citation", "site", "organic_rank", "ranked_against")[:5] == [
        ("b.example", "2", first),
        ("c.example", "", first),
        ("b.example", "3", first),
        ("", "", third),
        ("b.example", "", ""),
    ]


@pytest.mark.parametrize("by", ["trial", "citation", "brand"])
def test_one_prompts_history_is_its_lines_of_the_whole(cli, tmp_path, by):
    write_study(tmp_path / "other", simulated(prompts=3, windows=2, draws=1), BRANDS)
    rows = partial(cli, "rows", "--study", "other", "--by", by)
    whole = [line for line in rows().stdout.splitlines() if json.loads(line)["prompt_id"] == "p01"]
    assert {json.loads(line)["window"] for line in whole} == {"W1", "W2"}
    done = rows("--prompt", "Of Kind  1")
    assert (done.stdout.splitlines(), "The prompt is p01: which" in done.stderr) == (whole, True)
    assert "Saved 2 trials" in rows("W2", "--prompt", "p01", "--out", "one.csv").stderr
    saved = from_csv((tmp_path / "one.csv").read_bytes())
    assert {(line["window"], line["prompt_id"]) for line in saved} == {("W2", "p01")}
