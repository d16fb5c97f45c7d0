"""`rows --by brand`."""

import csv
import io
import json
import random
import shutil
from collections import Counter
from dataclasses import replace

import openpyxl
import pytest

from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"
FIGURES = ("mentioned", "cited", "undetermined", "best_position", "ranks", "organic_rank")
_ = None


def brand_lines(cli, *arguments):
    done = cli("rows", "--by", "brand", *arguments)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def figures(lines, brand="Harbor Ledger"):
    own = [line for line in lines if line["brand"] == brand]
    return {line["prompt_id"]: tuple(line[name] for name in FIGURES) for line in own}


def test_a_flag_is_1_or_0_only_where_it_is_known(cli, tmp_path):
    named = "Try Harbor Ledger."
    cases = {
        "all": (
            {"cites": f"a.example {OWN}/a {OWN}/b", "text": named}
            | {"organic": f"a.example b.example shop.{OWN} {OWN}/a"},
            (1, 1, 0, 2, 1, 3),
        ),
        "only-ranks": ({"cites": RIVAL, "organic": f"?{OWN}"}, (0, 0, 0, _, 1, 1)),
        "only-cited": ({"cites": f"?{OWN}", "organic": RIVAL}, (0, 1, 0, 1, 0, _)),
        "absent": ({"outcome": "absent", "organic": f"{RIVAL} {OWN}"}, (0, 0, 0, _, 1, 2)),
        "no-results": ({"outcome": "absent", "organic": ""}, (0, 0, 0, _, 0, _)),
        "no-list": ({"cites": OWN}, (0, 1, 0, 1, _, _)),
        "failed": (
            {"outcome": "incomplete", "cites": OWN, "text": named, "organic": OWN},
            (_, _, _, _, _, _),
        ),
        "no-text": ({"cites": OWN, "reading": {"text": None}}, (_, 1, 0, 1, _, _)),
        "hidden": ({"cites": "a.example ?", "organic": "a.example ?"}, (0, _, 1, _, _, _)),
        "hidden-above": ({"cites": f"? {OWN}", "organic": f"? {OWN}"}, (0, 1, 0, _, 1, _)),
        "hidden-below": ({"cites": f"{OWN} ?", "organic": f"{OWN} ?"}, (0, 1, 0, 1, 1, 1)),
        "unread": ({"cites": RIVAL, "reading": {"mismatch": "a card"}}, (0, _, 1, _, _, _)),
    }
    write_study(tmp_path, [WrittenTrial(key, **own) for key, (own, _) in cases.items()], BRANDS)
    assert figures(brand_lines(cli)) == {key: expected for key, (_, expected) in cases.items()}
    assert "In 9 lines, `cited` is empty" in cli("rows", "--by", "brand").stderr


def test_a_brand_needs_a_name_to_be_mentioned_and_a_domain_for_the_rest(cli, tmp_path):
    write_study(tmp_path, [WrittenTrial("p", OWN, "Try Tallyhouse.", organic=OWN)])
    lines = brand_lines(cli, "--domain", OWN, "--competitor", "Tallyhouse")
    assert figures(lines, OWN) == {"p": (_, 1, 0, 1, 1, 1)}
    assert figures(lines, "Tallyhouse") == {"p": (1, _, _, _, _, _)}
    assert [line["own"] for line in lines] == [1, 0]


def test_ai_mode_takes_the_ranks_of_its_own_windows_and_markets_results_page(cli, tmp_path):
    page = WrittenTrial("p", "a.example", organic=f"a.example {OWN}")
    mode = WrittenTrial("p", "a.example", engine="ai-mode")
    trials = [page, mode, replace(mode, profile="us"), replace(mode, window="W2")]
    write_study(tmp_path, trials, BRANDS)
    own = [line for line in brand_lines(cli) if line["own"]]
    shown = ("date", "window", "market", "engine", "ranks", "organic_rank", "ranked_against")
    assert [tuple(line[name] for name in shown) for line in own] == [
        ("2027-01-04", "W1", "uk", "aio", 1, 2, own[0]["attempt_id"]),
        ("2027-01-04", "W1", "uk", "ai-mode", 1, 2, own[0]["attempt_id"]),
        ("2027-01-04", "W1", "us", "ai-mode", _, _, _),
        ("2027-01-11", "W2", "uk", "ai-mode", _, _, _),
    ]


def test_the_sums_are_the_counts_of_audit(cli, tmp_path):
    chance = random.Random(4)
    mishaps = [
        *[{}] * 4,
        {"outcome": "absent", "cites": ""},
        {"outcome": "incomplete"},
        {"cites": f"? {RIVAL}"},
        {"reading": {"text": None}},
        {"reading": {"mismatch": "a card"}},
        {"places": [("Tallyhouse", None)]},
    ]
    trials = [replace(trial, **chance.choice(mishaps)) for trial in simulated(12, 2, sites=12)]
    trials += [
        WrittenTrial("p00", OWN, window="W3", reading={"text": None}),
        WrittenTrial("p01", window="W3", outcome="absent"),
    ]
    write_study(tmp_path, trials, BRANDS)
    shutil.copytree(tmp_path / "ledgers/W1", tmp_path / "ledgers/W1 - Copy")
    lines, audited = brand_lines(cli), json.loads(cli("audit", "--json").stdout)["brands"]
    assert (len(lines), len(audited)) == (3 * len(trials), 15)
    for group in audited:
        key = {name: group[name] for name in ("window", "engine", "market", "brand")}
        own = [line for line in lines if key.items() <= line.items()]
        for name in ("mentioned", "cited", "undetermined", "listed"):
            known = [line[name] for line in own if line[name] is not None]
            assert (sum(known) if known else None) == group[name], (key, name)
        cited = Counter(line["cited"] for line in own)
        assert cited[0] + cited[1] + group["undetermined"] == group["searches"]


def test_every_format_has_the_same_cells_with_numbers_for_flags(cli, tmp_path):
    trials = [WrittenTrial("007", OWN, prompt="=1+1"), WrittenTrial("p", outcome="walled")]
    write_study(tmp_path, trials, BRANDS, {"007": {"Brand": "own", "^volume$": "48,000"}})
    lines = brand_lines(cli)
    assert [(line["panel_Brand"], line["^volume$"]) for line in lines[::3]] == [
        ("own", "48,000"),
        (_, _),
    ]
    assert "Saved 2 trials" in cli("rows", "--by", "brand", "--out", "lines.xlsx").stderr
    header, *cells = openpyxl.load_workbook(tmp_path / "lines.xlsx").active.values
    assert [dict(zip(header, line, strict=True)) for line in cells] == lines
    text = cli("rows", "--by", "brand", "--format", "csv", text=False).stdout.decode("utf-8-sig")
    saved = list(csv.DictReader(io.StringIO(text, newline="")))
    assert [line["cited"] for line in saved] == ["1", "0", "0", "", "", ""]
    assert (list(saved[0]), saved[0]["prompt"]) == (list(header), "'=1+1")


def test_a_column_added_to_the_panel_later_reaches_earlier_windows(cli, tmp_path):
    write_study(tmp_path, [WrittenTrial("p"), WrittenTrial("q")], BRANDS)
    (tmp_path / "panel.csv").write_text(
        "id,prompt,topic,note\np,about p,Tax,\nq,about q,tax,\nr,about r,pay,new\n"
    )
    assert [line["topic"] for line in brand_lines(cli)] == ["Tax"] * 6


def test_a_study_with_no_rows_gives_the_header(cli, tmp_path):
    write_study(tmp_path, [], BRANDS)
    done = cli("rows", "--by", "brand", "--format", "csv")
    assert (len(done.stdout.splitlines()), "no rows yet" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "brand"], "No brand is named"),
        (["--by", "brand", "--brand", "Acme", "--all-attempts"], "Leave out --all-attempts"),
        (["--brand", "Acme"], "Only --by brand"),
    ],
)
def test_bad_input_makes_no_file(cli, tmp_path, arguments, message):
    write_study(tmp_path, [WrittenTrial("p")])
    done = cli("rows", *arguments, "--out", "lines.csv")
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / "lines.csv").exists()
