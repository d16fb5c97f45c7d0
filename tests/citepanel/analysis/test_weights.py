import csv
import io
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from pytest import approx

from capture.errors import InputError
from capture.study.folder import open_study
from citepanel.analysis.audit.counts import CITED, brand_table, total_table
from citepanel.analysis.brands import BrandFlags, match_brands, tracked_brands
from citepanel.analysis.selection import Choice, study_sample
from citepanel.statistics.changes import difference_in_differences, paired_change, trend
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

OWN = "harborledger.example"
VOLUMES = {"big": "6,000", "mid": "3K", "low": "1000.0", "nil": "0"}


def written(study, trials, volumes=VOLUMES, **others):
    columns = {
        key: {"Volume": cell} | {name: own.get(key, "") for name, own in others.items()}
        for key, cell in volumes.items()
    }
    return write_study(study, trials, BRANDS, columns)


def weighted(command, study, *words):
    return found("analyse", command, "--study", study, "--weight", "volume", *words)


def brand_lines(study, table=brand_table):
    sample = study_sample(study, Choice(weight="volume"))
    brands = tracked_brands(open_study(study).settings(), BrandFlags())
    return table(sample, match_brands(sample, brands)).lines


@pytest.fixture
def small(study):
    """Each search of `big` stands for 3,000 of 10,000, of `mid` for 3,000 and of `low` for 250."""
    return written(
        study,
        [
            *[WrittenTrial("low", f"{OWN} reddit.com", "Harbor Ledger, then Tallyhouse.")] * 4,
            WrittenTrial("mid", "a.example a.example reddit.com", "Tallyhouse."),
            *[WrittenTrial("mid", outcome="walled")] * 2,
            WrittenTrial("big", OWN, "Harbor Ledger.", places=[("A Shop", None)]),
            WrittenTrial("big", outcome="absent"),
            *[WrittenTrial("nil", "z.example", places=[("Z Shop", None)])] * 2,
        ],
    )


def test_site_rates_by_hand(small):
    result = weighted("sources", small)
    names = ("site", "cited", "searches", "cited_rate", "answers_rate", "entries_rate")
    # Of 10,000 searches, 7,000 show an answer, with 3,000 + 9,000 + 2,000 entries.
    assert cells(result["sites"], *names) == [
        (OWN, 5, 9, approx(0.4), approx(4 / 7), approx(4 / 14)),
        ("reddit.com", 5, 9, approx(0.4), approx(4 / 7), approx(4 / 14)),
        ("a.example", 1, 9, approx(0.3), approx(3 / 7), approx(6 / 14)),
        ("z.example", 2, 9, 0, 0, 0),
    ]


def test_lists_are_in_order_of_weight(small):
    result = weighted("sources", small)
    prompts = dict(cells(result["prompt_sites"], "prompt_id", "weight"))
    assert list(prompts.items()) == [("big", 6000), ("mid", 3000), ("low", 1000), ("nil", 0)]
    assert cells(result["places"], "place") == [("A Shop",), ("Z Shop",)]
    assert cells(weighted("types", small)["unclassified"], "site", "cited") == [
        ("a.example", 1),
        ("z.example", 2),
    ]


def test_type_shares_by_hand(small):
    lines = weighted("types", small)["types"]
    assert dict(cells(lines, "type", "entries_rate")) == approx(
        {"business": 4 / 14, "forum": 4 / 14, "unclassified": 6 / 14}
    )


def test_brand_rates_and_share_of_voice_by_hand(small):
    own, rival, _ = brand_lines(small)
    assert cells([own], "cited", "searches", "voice", "all_voices") == [(5, 9, 5, 10)]
    names = ("cited_rate", "mentioned_rate", "cited_answers_rate", "voice_rate")
    assert cells([own], *names)[0] == approx((0.4, 0.4, 4 / 7, 4000 / 8000))
    assert cells([rival], *names)[0] == approx((0, 0.4, 0, 4000 / 8000))


def test_a_pooled_prompt_keeps_its_weight_though_it_failed_in_one_window(study):
    trials = [WrittenTrial("big", OWN), WrittenTrial("mid")]
    trials += [WrittenTrial("big", window="W2", outcome="walled"), WrittenTrial("mid", window="W2")]
    assert brand_lines(written(study, trials), total_table)[0]["cited_rate"] == approx(6 / 9)


def test_a_window_without_text_takes_no_weight_from_mentions(study):
    trials = [WrittenTrial("big", OWN, ""), WrittenTrial("mid", window="W2")]
    trials.append(WrittenTrial("big", OWN, "Harbor Ledger.", window="W2"))
    assert brand_lines(written(study, trials), total_table)[0]["mentioned_rate"] == approx(6 / 9)


def test_an_unknown_link_gives_a_weighted_range(study):
    trials = [WrittenTrial("big", "?"), WrittenTrial("mid", "a.example"), WrittenTrial("low", OWN)]
    study = written(study, trials)
    site = next(line for line in weighted("sources", study)["sites"] if line["site"] == OWN)
    for line in (site, brand_lines(study)[0]):
        assert (line["cited_rate"], line["cited_rate_most"]) == approx((0.1, 0.7))
        assert CITED(line).startswith("1 to 2/3, weighted 10% to 70% (")
    assert site["cited_high"] == approx(brand_lines(study)[0]["cited_high"])


def test_prompts_without_weight_give_no_rate(study):
    trials = [WrittenTrial("nil", OWN), WrittenTrial("big", outcome="walled")]
    study = written(study, trials)
    assert CITED(brand_lines(study)[0]) == "1/1, no weight"
    assert cells(weighted("sources", study)["sites"], "cited", "cited_rate") == [(1, None)]


def test_every_format_says_what_is_weighted(small, tmp_path):
    words = ("analyse", "sources", "--study", small, "--weight", "volume")
    shown = printed(*words)
    assert "5/9, weighted 40% (" in shown
    assert "5/9 =" not in shown
    assert "1/2 = 50% (" in shown  # One prompt's rate has no weights.
    assert "The heaviest prompt holds 60% of the weight" in shown
    assert found(*words)["weighted_by"] == "Volume"
    table = csv.DictReader(io.StringIO(printed(*words, "--table", "sites", "--csv")))
    assert {line["weighted_by"] for line in table} == {"Volume"}
    printed(*words, "--out", tmp_path / "out.xlsx")
    meanings = {
        row[:2]: row[2] for row in openpyxl.load_workbook(tmp_path / "out.xlsx")["columns"].values
    }
    assert "weighted by Volume" in meanings["sites", "cited_rate"]
    assert "weighted" not in meanings["prompt_sites", "cited_rate"]
    assert "weight" not in printed(*words[:4], "--json")


@pytest.mark.parametrize("cluster", [(), ("--cluster", "family")])
def test_equal_weights_give_the_unweighted_figures(study, cluster):
    trials = simulated(prompts=12, sites=10, links=3)
    ids = sorted({trial.prompt_id for trial in trials})
    family = {key: f"f{at // 2}" for at, key in enumerate(ids)}
    study = written(study, trials, dict.fromkeys(ids, "7"), family=family)
    for command, tables in (("stats", ("rates", "steps", "trend")), ("sources", ("sites",))):
        plain = found("analyse", command, "--study", study, *cluster)
        heavy = weighted(command, study, *cluster)
        for name in tables:
            assert plain[name]
            for line, same in zip(plain[name], heavy[name], strict=True):
                assert line == approx({column: same[column] for column in line}, abs=1e-9)


@pytest.fixture
def moving(study):
    cited = {"W1": {"low", "nil"}, "W2": {"big"}, "W3": {"big", "mid"}}
    trials = [
        WrittenTrial(key, OWN if key in own else "a.example", window=window)
        for window, own in cited.items()
        for key in VOLUMES
    ]
    trials += [replace(trials[2]), replace(trials[0], outcome="walled")]
    return written(study, trials, arm={"big": "test", "low": "test"})


def test_rates_changes_and_trend_by_hand(moving):
    result = weighted("stats", moving, "--measure", "cited")
    assert [line["searches_rate"] for line in result["rates"]] == approx([0.1, 0.6, 0.9])
    assert cells(result["rates"], "hits", "searches") == [(3, 5), (1, 4), (2, 4)]
    assert cells(result["steps"], "prompts", "before", "after", "change", "weighted_by") == [
        (3, approx(0.1), approx(0.6), approx(0.5), "Volume"),
        (3, approx(0.6), approx(0.9), approx(0.3), "Volume"),
    ]
    weights, units = [6, 3, 1], range(3)
    step = paired_change([0, 0, 1], [1, 0, 0], units, weights)
    assert cells(result["steps"], "change_low", "change_high", "p")[0] == approx(
        (step.low, step.high, step.p)
    )
    slope = trend([[0, 1, 1], [0, 0, 1], [1, 0, 0]], units, weights=weights)
    assert cells(result["trend"], "change", "p") == [approx((0.4, slope.p))]
    assert "design" not in result
    assert has_message(result, "notes", "only without --weight")


def test_a_change_across_a_date_by_hand(moving):
    words = ("--measure", "cited", "--date", "W2")
    alone = weighted("stats", moving, *words)
    assert cells(alone["before_after"], "before", "after") == [approx((0.1, 0.75))]
    assert has_message(
        alone, "findings", "10% of searches before and 75% after, weighted by Volume"
    )
    beside = weighted("stats", moving, *words, "--control", "arm=")
    assert cells(beside["difference"], "change") == [(approx((6 - 1) / 7 - 0.5),)]


def test_light_prompts_that_move_do_not_vouch_for_a_few_heavy_ones():
    weights = np.array([1000.0] * 6 + [1.0] * 50)
    after = np.array([1, 1, 1, 1, 0, 0] + [1] * 50)
    change = paired_change(np.zeros(56), after, range(56), weights)
    assert change.p > 0.05
    assert change.low <= 0


def test_the_scale_of_the_weights_does_not_matter():
    random = np.random.default_rng(1)
    before, after, weights = random.random((3, 20))
    small, large = (
        difference_in_differences(before, after, range(20), np.arange(20) < 9, weights * scale)
        for scale in (1e-15, 1e15)
    )
    assert (small.low, small.high, small.p) == approx((large.low, large.high, large.p))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", r'Volume is blank for 1 prompt: mid \("about mid"\)\. Give each a number, or 0'),
        ("1K-10K", r'mid \("about mid"\) has "1K-10K" as its Volume, which is a range'),
        ("0", "Every prompt has 0 as its Volume"),
    ],
)
def test_a_bad_weight_names_its_prompt_and_cell(study, cell, message):
    study = written(study, [WrittenTrial("nil"), WrittenTrial("mid")], {"nil": "0", "mid": cell})
    with pytest.raises(InputError, match=message):
        weighted("types", study)


def test_numbered_ids_are_not_taken_for_weights(study):
    study = write_study(study, [WrittenTrial("1"), WrittenTrial("2")])
    with pytest.raises(InputError, match="needs a column of numbers"):
        found("analyse", "types", "--study", study, "--weight", "id")


@pytest.mark.parametrize(
    "words",
    [
        ("--between", "aio", "ai-mode"),
        ("--outcome", "aio", "--factors", "site"),
        ("pairs.csv", "--outcome", "y", "--factors", "x"),
        ("--change", "0.2"),
    ],
)
def test_what_cannot_be_weighted_is_refused(study, words):
    with pytest.raises(InputError, match="--weight"):
        weighted("stats", study, *words)
