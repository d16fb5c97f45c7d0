import csv
import io
from functools import partial

import openpyxl
import pytest
from pytest import approx

from capture.errors import InputError
from capture.study.folder import open_study
from citepanel.analysis.audit.result import audit
from citepanel.analysis.brands import BrandFlags, tracked_brands
from citepanel.analysis.selection import Choice, study_sample
from citepanel.analysis.site_types.sample_types import study_site_types
from citepanel.analysis.splits import MOST_GROUPS, split_by
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN = "harborledger.example"
COLUMNS = {
    "p1": {"type": "Price", "volume": "300"},
    "p2": {"type": "price", "volume": "100"},
    "p3": {"type": "All", "volume": "600"},
    "p4": {"volume": "1000"},
    "p5": {"type": "dead", "volume": "50"},
}


@pytest.fixture
def small(study):
    cites = {
        "W1": ("a.example", "a.example", OWN, "b.example"),
        "W2": (f"{OWN} a.example", "a.example ?a.example", "b.example", "b.example ?b.example"),
    }
    trials = [
        WrittenTrial(key, links, window=window, outcome=None if links else "walled")
        for window, own in cites.items()
        for key, links in zip(COLUMNS, (*own, ""), strict=True)
    ]
    return write_study(study, trials, BRANDS, COLUMNS)


def words_for(command, study):
    return "analyse", command, "--study", study, "--by", "TYPE"


def test_sites_by_hand(small):
    result = found(*words_for("sources", small), "--window", "W2")
    assert cells(result["sites"], "split", "site", "cited", "searches") == [
        ("all", "a.example", 2, 4),
        ("all", "b.example", 2, 4),
        ("all", OWN, 1, 4),
        ("type=All", "b.example", 1, 1),
        ("Price", "a.example", 2, 2),
        ("Price", OWN, 1, 2),
        ("(blank)", "b.example", 1, 1),
    ]
    assert cells(result["prompt_sites"], "split", "prompt_id") == [
        ("type=All", "p3"),
        ("Price", "p1"),
        ("Price", "p1"),
        ("Price", "p2"),
        ("(blank)", "p4"),
    ]


@pytest.mark.parametrize("command", ["sources", "types", "stats"])
def test_the_whole_is_as_it_is_without_a_split(small, command):
    whole, split = found("analyse", command, "--study", small), found(*words_for(command, small))
    assert split.pop("by") == "type"
    assert list(split) == list(whole)
    for name in ("conditions", "notes", "brand", "unclassified"):
        assert split.get(name) == whole.get(name)
    table = {"sources": "sites", "types": "types", "stats": "steps"}[command]
    assert [line for line in split[table] if line.pop("split") == "all"] == whole[table]


def test_weighted_groups_by_hand(small):
    result = found(*words_for("stats", small), "--measure", "cited", "--weight", "volume")
    assert dict(cells(result["steps"], "split", "change")) == approx(
        {"all": (300 - 600) / 2000, "type=All": -1, "Price": 300 / 400, "(blank)": 0}
    )


@pytest.mark.parametrize("command", ["sources", "types", "stats"])
def test_a_warning_is_given_once_and_a_failed_group_is_named(small, command):
    first, second = found(*words_for(command, small))["warnings"]
    assert first.startswith("2 of 11 citations (18%) have no address")
    assert second.startswith('For type "dead": ')
    assert "Every trial failed" in second


def test_each_group_is_compared_across_the_same_date(study):
    trials = [WrittenTrial(key, OWN, window=name) for name in ("W1", "W2") for key in ("p1", "p3")]
    study = write_study(study, [*trials, WrittenTrial("p1", window="W3")], BRANDS, COLUMNS)
    result = found(*words_for("stats", study), "--measure", "cited", "--test", "prompt=*")
    assert cells(result["before_after"], "split", "after_windows") == [
        ("all", "W3"),
        ("Price", "W3"),
    ]
    assert has_message(result, "warnings", 'For type "type=All": There are no figures.')


def test_the_terminal_caps_each_group_and_keeps_both_columns_called_type(small):
    shown = printed(*words_for("sources", small), "--table", "sites", "--top", 1).splitlines()
    start = next(at for at, line in enumerate(shown) if line.startswith("type (panel)"))
    assert shown[start].split()[2:4] == ["site", "type"]
    assert [line.split()[:2] for line in shown[start + 2 : start + 6]] == [
        ["all", "a.example"],
        ["type=All", "b.example"],
        ["Price", "a.example"],
        ["(blank)", "b.example"],
    ]
    assert shown[start + 6].startswith("See 4 more")


def test_files_lead_with_the_group(small, tmp_path):
    header, *lines = csv.reader(io.StringIO(printed(*words_for("types", small), "--csv")))
    assert header[0].lstrip("\ufeff") == "split"
    assert {line[0] for line in lines} == {"all", "type=All", "Price", "(blank)"}
    printed(*words_for("types", small), "--out", tmp_path / "out.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [row[0] for row in workbook["types"].values][:2] == ["split", "all"]
    meanings = {row[:2]: row[2] for row in workbook["columns"].values}
    assert "column type" in meanings["types", "split"]


def test_an_audit_finds_each_groups_window_before_and_its_trials(small):
    whole = study_sample(small, Choice())
    brands = tracked_brands(open_study(small).settings(), BrandFlags())
    analyse = partial(audit, brands=brands, site_types=study_site_types(whole, None))
    result = split_by("type", analyse, whole.in_windows(["W2"]), whole)
    assert (result.headline["cited"], result.headline["searches"]) == (1, 4)
    assert any(text.startswith('For type "Price": Of 2 answers') for text in result.findings)
    assert cells(result.by_name["changes"].lines, "split", "prompt_id", "change") == [
        ("type=All", "p3", "lost"),
        ("Price", "p1", "won"),
    ]
    table = result.by_name["brands"]
    trace = table.tracers["cited_rate"](table.where("own", split="Price").lines[0])
    assert trace.counts == (1, 1, 2)


def test_too_many_groups_are_refused_before_any_is_analysed(study):
    trials = [WrittenTrial(f"p{number}") for number in range(MOST_GROUPS + 1)]
    sample = study_sample(write_study(study, trials), Choice())
    with pytest.raises(InputError, match="would make 51 groups, and the limit is 50"):
        split_by("prompt", pytest.fail, sample)


def test_a_model_is_not_split(small):
    with pytest.raises(InputError, match="--by does not apply to a model"):
        found(*words_for("stats", small), "--outcome", "aio", "--factors", "site")
