"""Tables of answers, as a window's trials."""

import csv
import json

import pytest

from capture.window.plan import make_plan
from capture.window.request import Request
from citepanel import InputError, read_rows
from extractors.imported.record import sources_in
from tests.capture.api.bodies import REDIRECT
from tests.capture.api.windows import run_apis, seen
from tests.samples import RENDERED, check_faults, logged_deviations, record_pages, write_panel

HEADER = ["prompt", "answer", "urls"]
LINES = [
    ["best café", "Try Acme,\nor Bolt.", "https://acme.example/a?utm_source=x; bolt.example"],
    ["best café", "Try Bolt.", "bolt.example"],
    ["cheap tea", "Any will do.", ""],
]
READ = [
    (
        "best café",
        1,
        "rendered",
        [("https://acme.example/a", "acme.example"), (None, "bolt.example")],
    ),
    ("best café", 2, "rendered", [(None, "bolt.example")]),
    ("cheap tea", 1, "zero-link", []),
]


@pytest.fixture
def table(tmp_path):
    def write(*lines, name="answers.csv", encoding="utf-8", **dialect):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(lines)
        return tmp_path / name

    return write


def test_a_table_makes_a_study_under_any_engines_name(study, bring, table, cli):
    path = table(HEADER, *LINES)
    assert bring(path, engines=["Le Chat"], dry_run=True) == []
    assert not study.exists()
    assert bring(path, engines=["Le Chat"]) == []
    assert seen(study) == READ
    assert {(r.engine, r.imported, r.searched) for r in read_rows(study)} == {
        ("le-chat", True, None)
    }
    assert (bring(path, engines=["le-chat"]), bring.filed, check_faults(study)) == ([], 0, [])

    flags = ("--study", study, "--brand", "Bolt", "--domain", "bolt.example")
    audit = json.loads(cli("audit", *flags, "--json").stdout)
    assert (audit["completed"], audit["mentioned"], audit["cited"]) == (3, 2, 2)
    for command in (
        ["report"],
        ["status"],
        ["analyse", "sources"],
        ["reextract", "--rule", "noted-v1"],
    ):
        assert cli(*command, "--study", study).returncode == 0, command
    assert seen(study) == READ


@pytest.mark.parametrize(
    ("header", "options"),
    [
        (["Query", "Response", "Sources"], {"delimiter": ";", "encoding": "cp1252"}),
        (["QUESTION ", "Answer text", "cited_urls"], {"delimiter": "\t", "encoding": "utf-16"}),
        (["Prompt", "Answer", "Sites"], {"name": "answers.txt", "encoding": "utf-8-sig"}),
    ],
)
def test_a_table_as_people_save_it(study, bring, table, header, options):
    assert bring(table(["My notes"], [], header, *LINES, [], **options), engines=["x"]) == []
    assert seen(study) == READ


def test_the_same_from_json_lines_a_workbook_and_other_layouts(study, bring, table, tmp_path):
    from openpyxl import Workbook

    first = ["https://acme.example/a", {"domain": "bolt.example"}]
    records = [
        {"Prompt": prompt, "answer": answer, "citations": cited}
        for (prompt, answer, _), cited in zip(LINES, (first, ["bolt.example"], []), strict=True)
    ]
    (lines := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (array := tmp_path / "a.json").write_text(json.dumps(records, indent=1))
    book = Workbook()
    for line in (HEADER, *LINES):
        book.active.append(line)
    book.save(workbook := tmp_path / "a.xlsx")
    first, second, third = (line[:2] for line in LINES)
    acme, bolt = "https://acme.example/a", "bolt.example"
    layouts = [
        [
            ["prompt", "answer", "url"],
            [*first, acme],
            [*first, bolt],
            [*second, bolt],
            [*third, "none"],
        ],
        [HEADER, [*first, acme], ["", "", bolt], [*second, bolt], [*third, "-"]],
        [
            ["prompt", "answer", "Source 1", "source_2"],
            [*first, acme, bolt],
            [*second, "", bolt],
            third,
        ],
        [[*HEADER, "sites"], [*first, acme, f"acme.example\n{bolt}"], [*second, "", bolt], third],
        [HEADER, [*first, str([acme, bolt])], [*second, json.dumps([bolt])], [*third, "[]"]],
    ]
    tables = [table(*layout, name=f"{n}.csv") for n, layout in enumerate(layouts)]
    for number, path in enumerate([lines, array, workbook, *tables]):
        assert bring(path, window=f"W{number}", engines=["x"]) == [], path
        assert seen(study, f"W{number}") == READ, path


@pytest.mark.parametrize(
    ("cell", "addresses"),
    [
        ("a.com,b.org | c.net;d.my e.co.uk", ["a.com", "b.org", "c.net", "d.my", "e.co.uk"]),
        ("https://a.com/x,y;z=1,https://b.com/", ["https://a.com/x,y;z=1", "https://b.com/"]),
        ("1. Tea, a guide (a.com) https://a.com/t\n[2] b.com", ["https://a.com/t", "b.com"]),
        ("[A guide](https://a.com/x_(y)), www.b.com/p.", ["https://a.com/x_(y)", "www.b.com/p"]),
        ("Reddit; Wikipedia (wikipedia.org)", ["Reddit", "wikipedia.org"]),
        ("1. a.com 2. b.com 3. https://c.com/x", ["a.com", "b.com", "https://c.com/x"]),
        ("a.com and https://b.com/x", ["a.com", "https://b.com/x"]),
        ("https://a.com/x, Reddit, b.com", ["https://a.com/x", "Reddit", "b.com"]),
        ("A guide, https://a.com/x", ["https://a.com/x"]),
        ("none.com; no.example", ["none.com", "no.example"]),
        *((cell, []) for cell in ("(none)", "None found", "No sources cited.", "#N/A", "0.0")),
        ("N/A", []),
        ("mailto:me@a.com", []),
    ],
)
def test_the_sources_in_a_cell(cell, addresses):
    assert [source.address for source in sources_in(cell)] == addresses


def test_a_line_that_could_mean_two_things_is_left_out(study, bring, table):
    lines = [
        ["a", "", "", "", "AI Overview"],
        ["b", "", "", "no answer", "Google AI Overviews"],
        ["c", "", "", "no-answer", "ChatGPT"],
        ["d", "", "", "Error", "aio"],
        ["e", "Text.", "", "pending", "aio"],
        ["f", "Text.", "3", "", "aio"],
        ["g", "Text.", "a.example", "", ""],
        ["h", "", "Some forum; https://www.google.com/search?q=x", "", "AI Mode"],
        ["i", "Text.", "", "", "<b>"],
    ]
    refusals = bring(table([*HEADER, "status", "engine"], *lines))
    words = ("neither an answer", "pending", "the number 3", "names no engine", "cannot name")
    assert [word in refusal for word, refusal in zip(words, refusals, strict=True)] == [True] * 5
    assert sorted((row.prompt, row.engine, row.outcome) for row in read_rows(study)) == [
        ("b", "aio", "absent"),
        ("c", "chatgpt", "declined"),
        ("d", "aio", "error"),
        ("h", "ai-mode", "rendered"),
    ]
    assert seen(study)[-1][-1] == [(None, None)]
    assert any("not known whom they name" in warning for warning in bring.warnings)
    assert [row.text for row in read_rows(study) if row.status == "completed"] == [None]


@pytest.mark.parametrize(
    ("lines", "engines", "words"),
    [
        ([HEADER, *LINES], [], "--engine perplexity"),
        ([["prompt", "answer"], ["a", "b"]], ["x"], "no column called urls"),
        ([["answer", "urls"], ["a", "b"]], ["x"], "no column called prompt"),
        ([HEADER], ["x"], "has no answers"),
        ([[*HEADER, "window"], ["a", "b", "", "May"], ["a", "b", "", "June"]], ["x"], "May, June"),
    ],
)
def test_a_table_that_cannot_be_read_writes_nothing(study, bring, table, lines, engines, words):
    with pytest.raises(InputError, match=words):
        bring(table(*lines), engines=engines)
    assert not study.exists()


@pytest.mark.parametrize("flags", [["jsonl"], ["csv"], ["csv", "--by", "citation"]])
def test_a_studys_own_rows_come_back_one_window_at_a_time(study, bring, cli, tmp_path, flags):
    for window in ("W1", "W2"):
        run_apis(tmp_path / "first", window=window, draws=2)
    cli("rows", "--study", "first", "--format", *flags, "--out", out := f"rows.{flags[0]}")
    assert bring(tmp_path / out, window="W2") == []

    def cited(folder, order=lambda citation: 0):
        rows = read_rows(folder, "W2")
        return {
            row.key: [(c.url, c.site) for c in sorted(row.citations, key=order)] for row in rows
        }

    # A table lists the citations by their positions, and JSON in reading order.
    in_table = {"order": lambda citation: citation.positions} if flags[0] == "csv" else {}
    assert cited(study) == cited(tmp_path / "first", **in_table)


def test_dated_answers_take_their_place_among_the_windows(study, bring, table, cli):
    for window, days in (("late", ("2026-06-01", "2026-06-20")), ("early", ("2026-01-05",))):
        lines = ([*line, day] for line, day in zip(LINES[1:], days, strict=False))
        assert bring(table([*HEADER, "date"], *lines), window=window, engines=["x"]) == []
    status = map(json.loads, cli("status", "--study", study, "--json").stdout.splitlines())
    assert [(line["window"], line["late"]) for line in status] == [("early", 0), ("late", 0)]
    assert [topic for topic, _ in logged_deviations(study)] == ["import"]


def test_noted_answers_stand_beside_pages_and_outlast_a_reextraction(study, bring, table, cli):
    record_pages(study, [RENDERED] * 2, panel=write_panel(study.parent, ["best café", "cheap tea"]))
    refusals = bring(table(HEADER, *LINES, ["best cafe", "x", ""]), window="W2", engines=["aio"])
    assert refusals == ['no prompt of the panel reads "best cafe" (the nearest is "best café")']
    assert cli("reextract", "--rule", "v1", "--study", study).returncode == 0
    assert seen(study, "W2") == READ
    with pytest.warns(UserWarning, match="in W2 were imported from a table"):
        read_rows(study)


def test_a_later_run_neither_pays_for_nor_stumbles_on_what_was_imported(study, bring, table):
    path = table([*HEADER, "engine"], [*LINES[0], "gemini"], [*LINES[2], "perplexity"])
    assert bring(path) == []
    assert {key[2] for key in make_plan(Request("W1", study)).to_do} == {"aio", "ai-mode"}
    assert len(make_plan(Request("W1", study, engines=["gemini"])).to_do) == 1


def test_a_later_import_may_bring_further_prompts(study, bring, table):
    bring(table(HEADER, LINES[0]), engines=["x"])
    assert bring(table(HEADER, *LINES), engines=["y"]) == []
    assert bring(table(HEADER, *LINES), engines=["x"], window="W2") == []
    assert (len(read_rows(study)), check_faults(study)) == (7, [])


def test_one_bad_file_among_several_costs_only_itself(study, bring, table, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Things to do.")
    (refusal,) = bring(notes, table(HEADER, *LINES), engines=["x"])
    assert ("notes.txt" in refusal, seen(study)) == (True, READ)


@pytest.mark.parametrize(
    ("lines", "outcomes"),
    [
        ([["", "", "error"], ["", "a.example", "ok"]], ["error", "rendered"]),
        ([["", "", "no-answer"]] * 2 + [["", "a.example", ""]], ["declined"] * 2 + ["rendered"]),
        (
            [["Yes.", "", "ok"]] * 2 + [["Yes.", "a.example", "ok"]],
            ["zero-link"] * 2 + ["rendered"],
        ),
    ],
)
def test_a_line_with_no_source_is_never_merged_away(study, bring, table, lines, outcomes):
    path = table(["prompt", "answer", "url", "status"], *(["q", *line] for line in lines))
    assert bring(path, engines=["x"]) == []
    assert [line[2] for line in seen(study)] == outcomes


@pytest.mark.parametrize(
    ("fields", "sites"),
    [
        ({"urls": None, "citations": ["a.example"]}, ["a.example"]),
        ({"sources": ["b.example"], "citations": ["a.example"]}, ["a.example"]),
        ({"search_results": ["b.example"], "citations": []}, []),
        ({"urls": "", "url": "a.example"}, ["a.example"]),
        (
            {"url 1": "https://a.example/", "domain 1": "a.example", "domain 2": "b.example"},
            ["a.example", "b.example"],
        ),
        ({"urls": f"[a.example]({REDIRECT}x)"}, ["a.example"]),
        (
            {"urls": ["a.example"], "usage_metadata": {"input_tokens": 5}, "candidates": []},
            ["a.example"],
        ),
    ],
)
def test_the_sources_are_found_among_other_fields(study, bring, tmp_path, fields, sites):
    failed = {"prompt": "r", "error": {"message": "timeout"}}
    lines = [{"prompt": "q", "answer": "Yes."} | fields, failed]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert bring(path, engines=["x"]) == []
    (*_, cited), (_, _, outcome, _) = seen(study)
    assert ([site for _, site in cited], outcome) == (sites, "error")


def test_a_single_url_counts_unless_its_line_has_a_list(study, bring, tmp_path):
    cells = [{"urls": ["a.example"]}, {"url": "b.example"}, {"urls": [], "url": "c.example"}]
    lines = [{"prompt": f"p{n}", "answer": "Yes."} | own for n, own in enumerate(cells)]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    bring(path, engines=["x"])
    assert [line[3] for line in seen(study)] == [[(None, "a.example")], [(None, "b.example")], []]
    assert "is not taken for one: 3" in bring.warnings[0]


def test_a_stated_draw_is_kept(study, bring, table):
    lines = [
        ["q", "Third.", "", "3", "2026-06-01T09:00"],
        ["q", "First.", "", "1", "2026-06-01T10:00"],
    ]
    bring(table([*HEADER, "draw", "date"], *lines), engines=["x"])
    assert sorted((row.draw, row.text) for row in read_rows(study)) == [
        (1, "First."),
        (3, "Third."),
    ]
