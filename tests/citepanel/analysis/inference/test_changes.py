import json
import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from capture.errors import InputError
from tests.citepanel.analysis import commands
from tests.written_studies import BRANDS, FIRST_DAY, WrittenTrial, simulated, write_study

OWN = "harborledger.example"
SIGNS = {
    "1": {"cites": OWN},
    "0": {"cites": "other.example"},
    "?": {"cites": "?"},
    "-": {"outcome": "absent"},
    "!": {"outcome": "walled"},
}
GROUPS = {f"p{n:02}": {"group": "control" if n >= 8 else "test"} for n in range(16)}
CONTROL = ("--control", "group=control")


def window(name, prompts, first=0, **fields):
    """Each word is a prompt, and each of its signs a draw."""
    return [
        WrittenTrial(f"p{n:02}", window=name, **SIGNS[sign], **fields)
        for n, word in enumerate(prompts.split(), first)
        for sign in word
    ]


def written(study, *windows, columns=None):
    trials = [trial for n, own in enumerate(windows, 1) for trial in window(f"W{n}", own)]
    return write_study(study, trials, BRANDS, columns)


def printed(study, *words):
    return commands.printed("analyse", "stats", *words, "--study", study)


def cited(study, *words):
    return json.loads(printed(study, *words, "--measure", "cited", "--json"))


def rates(prompts):
    return np.array([word.count("1") / len(word) for word in prompts.split()])


def warned(result, words):
    return any(words in text for text in result["warnings"])


def test_rates_leave_out_failures_and_match_clopper_pearson(study):
    (line,) = cited(written(study, "1 1 1 0 0 0 0 0 - - ! !"))["rates"]
    assert (line["searches_rate"], line["answers_rate"], line["units"]) == (3 / 10, 3 / 8, 10)
    expected = stats.binomtest(3, 10).proportion_ci()
    assert (line["searches_low"], line["searches_high"]) == approx(tuple(expected))


def test_a_cluster_of_prompts_that_agree_counts_once(study):
    topics = {f"p{n:02}": {"topic": f"t{n // 2}"} for n in range(12)}
    written(study, "11 11 11 11 00 00 00 00 00 00 00 00", columns=topics)
    (line,) = cited(study, "--cluster", "topic")["rates"]
    assert (line["hits"], line["searches"], line["units"]) == (8, 24, 6)
    assert line["searches_high"] == approx(stats.binomtest(2, 6).proportion_ci().high)


def test_the_plan_is_for_the_latest_window(study):
    (line,) = cited(written(study, "1 1 1", "000 100 111"), "--change", "25%")["design"]
    # The mean squares are 7/9 between prompts and 1/9 within: (7 - 1) / (7 + 2 * 1).
    assert (line["window"], line["draws"], line["correlation"]) == ("W2", 3, approx(2 / 3))
    assert (line["change"], line["draws_needed"]) == (0.25, None)
    assert line["prompts_needed"] < cited(study)["design"][0]["prompts_needed"]


def test_a_step_is_scipys_paired_test_on_the_common_prompts(study):
    before, after = "00 01 00 11 00 01 00 00 10 00", "1 1 0011 01 10 11 11 00 11 01"
    (step,) = cited(written(study, f"{before} 11 !!", f"{after} ! 00"))["steps"]
    assert (step["prompts"], step["not_paired"]) == (10, 2)
    # The rates sum to 2.5 and to 7, whatever the number of draws behind each.
    assert (step["before"], step["after"], step["change"]) == approx((0.25, 0.7, 0.45))
    assert step["p"] == approx(stats.ttest_rel(rates(after), rates(before)).pvalue)


def test_a_window_that_failed_keeps_its_place_in_a_trend(study):
    result = cited(written(study, "000 000", "100 010", "!!! !!!", "111 111"))
    # 0, 1/3 and 1 lie on a line of 1/3 a window. Without the gap, the slope would be 1/2.
    assert [(line["window"], line["change"]) for line in result["trend"]] == [
        ("W1 + W2 + W4", approx(1 / 3))
    ]
    assert [line["to_window"] for line in result["steps"]] == ["W2", "W4"]
    assert warned(result, "Every trial failed in W3 on aio (uk)")


@pytest.mark.parametrize(
    ("before", "after", "p"),
    [
        # At the least, eight prompts rise; or five, with a sign test's 2 / 2**5; or none.
        ("0 0 0 0 0 0 0 0 ?", "1 1 1 1 1 1 1 1 1", 2 / 2**8),
        ("0 0 0 0 0 ? 0 0", "1 1 1 1 1 1 0 0", 2 / 2**5),
        ("0 0 ? ? 0 0", "1 0 0 0 0 0", 1),
    ],
)
def test_an_unknown_link_gives_the_cautious_p(study, before, after, p):
    result = cited(written(study, before, after))
    (step,) = result["steps"]
    assert step["p"] == approx(p)
    assert (step["change_low"] > 0) == (p < 0.05)
    assert warned(result, "link of unknown site")


def test_each_window_of_a_period_counts_the_same(study):
    result = cited(written(study, "1111 1111", "0 0", "1 0"), "--date", "2027-01-18")
    (line,) = result["before_after"]
    assert (line["before_windows"], line["after_windows"]) == ("W1 + W2", "W3")
    assert (line["before"], line["before_searches"], line["change"]) == ((1 + 0) / 2, 10, 0)
    assert [line["change"] for line in result["earlier"]] == [-1]
    assert "The one earlier change between windows was -100.0 points." in result["findings"][-1]


@pytest.mark.parametrize(
    ("hits", "words"),
    [
        ((0, 12, 8, 20), "shifts of whole windows could explain it"),
        ((1, 3, 17, 19), "also stands out"),
    ],
)
def test_a_change_is_set_against_how_the_windows_differ(study, hits, words):
    written(study, *("1 " * n + "0 " * (20 - n) for n in hits))
    result = cited(study, "--date", "W3")
    (line,) = result["before_after"]
    by_window = stats.ttest_ind(np.array(hits[2:]) / 20, np.array(hits[:2]) / 20)
    assert line["p"] < 0.001
    assert line["shift_p"] == approx(by_window.pvalue)
    assert line["shift_low"] == approx(max(by_window.confidence_interval().low, -1))
    assert words in result["findings"][-1]


def test_a_date_inside_a_window_splits_it_by_day(study):
    late = {"started_at": FIRST_DAY.replace(day=5)}
    trials = window("W1", "0 0") + window("W1", "1 0", attempt=late) + window("W2", "1 1")
    result = cited(write_study(study, trials, BRANDS), "--date", "2027-01-05")
    (line,) = result["before_after"]
    assert (line["before"], line["after"], line["after_windows"]) == (0, 3 / 4, "W1 + W2")
    assert warned(result, "The date falls within W1")


def test_difference_in_differences_by_hand(study):
    before = "00 01 00 10 00 01 00 10 00 01 00 10 00 01 00 !!"
    after = "11 11 10 11 01 11 11 10 01 01 00 11 00 00 10 11"
    result = cited(written(study, before, after, columns=GROUPS), *CONTROL)
    (line,) = result["difference"]
    assert line["change"] == approx((6.5 - 2) / 8 - (2.5 - 1.5) / 7)
    moves = (rates(after) - rates(before))[:15]
    tests = (stats.ttest_ind(moves[:8], moves[8:], equal_var=same) for same in (True, False))
    assert line["p"] == approx(max(test.pvalue for test in tests))
    assert (line["control_before"], line["control_after"]) == approx((1.5 / 7, 2.5 / 7))
    assert [line["not_paired"] for line in result["before_after"]] == [0, 1]
    assert "81% after on the test prompts." in result["findings"][-1]
    assert "control prompts, the rate was 21% before and 36% after" in result["findings"][-1]


def test_a_shock_that_halves_both_groups_is_no_difference(study):
    before, after = "11111111 " * 8 + "11000000 " * 8, "11110000 " * 8 + "10000000 " * 8
    result = cited(written(study, before, after, columns=GROUPS), *CONTROL)
    (line,) = result["difference"]
    assert line["change_low"] < line["change"] == -0.375 < 0 < line["change_high"]
    assert "only chance or the groups' different starting rates" in result["findings"][-1]
    assert warned(result, "start at different rates for the measure cited")


def test_a_shift_of_a_window_without_controls_is_no_difference(study):
    written(study, "0 " * 8, "1 " * 16, "1 " * 16, columns=GROUPS)
    result = cited(study, *CONTROL)
    assert [(line["window"], line["change"]) for line in result["difference"]] == [("W2 + W3", 0)]
    assert warned(result, "searches of W1 are left out")


def test_groups_from_unlike_windows_are_compared_in_the_windows_that_they_share(study):
    written(study, "0 " * 9, "1 " * 16, "1 " * 16, columns=GROUPS)
    result = cited(study, *CONTROL)
    assert [(line["window"], line["change"]) for line in result["difference"]] == [("W2 + W3", 0)]
    assert warned(result, "searches of W1 are left out")


def test_a_sub_panel_without_controls_is_not_passed_off_as_all(study):
    trials = [
        trial
        for name in ("W1", "W2")
        for trial in window(name, "0 " * 16) + window(name, "1 1", engine="ai-mode")
    ]
    result = cited(write_study(study, trials, BRANDS, GROUPS), *CONTROL)
    found = [(line["engine"], line["group"]) for line in result["before_after"]]
    assert found == [("aio", "test"), ("aio", "control"), ("ai-mode", "test")]
    assert warned(result, "no difference in differences")
    assert "on the test prompts" in cited(study, "--test", "prompt=p00")["findings"][-1]


def test_profiles_are_compared_only_with_themselves(study):
    trials = window("W1", "0 0") + window("W2", "1 1") + window("W2", "0 0", profile="my")
    result = cited(write_study(study, trials, BRANDS), "--date", "W2")
    assert [(line["profile"], line["change"]) for line in result["before_after"]] == [("uk", 1)]
    assert warned(result, "On aio (my), no prompt was searched in both periods")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--control group=*", "chooses every prompt"),
        ("--control group=none", "No prompt has none"),
        ("--control group=test --test prompt=p00", "both choose p00"),
        ("--date W1", "no searches both before W1"),
        ("--date 11/01/2027", "neither a window nor a day"),
        ("--change 10", "not a share between 0 and 1"),
        ("--date W2 --change 0.1", "--change does not apply"),
        ("--measure linked", "no measure linked"),
    ],
)
def test_refusals(study, words, message):
    written(study, "0 " * 9, "1 " * 9, columns=GROUPS)
    with pytest.raises(InputError, match=message):
        printed(study, *words.split())


@pytest.mark.parametrize("words", [(), ("--date", "W3"), CONTROL, ("--between", "aio", "ai-mode")])
def test_wording_claims_association_and_tables_fit(study, words):
    text = printed(write_study(study, simulated(12), BRANDS, GROUPS), *words)
    assert "in this panel" in text
    claims = r"caus|because|effect|impact|due to|led to|result(ed|s) in|drove|improv|thanks"
    assert not re.search(claims, re.sub(r"nothing of (its|their) cause", "", text))
    assert max(len(line) for line in text.splitlines() if line.startswith("─")) <= 120


def test_one_prompt_gives_figures_but_no_verdict(study):
    result = cited(written(study, "0", "1"), "--date", "W2")
    (line,) = result["before_after"]
    assert (line["change"], line["change_low"], line["p"]) == (1, None, None)
    assert "too few prompts to judge" in result["findings"][-1]
