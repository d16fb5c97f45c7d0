import json
import random

import pytest
from pytest import approx
from scipy import stats

from capture.errors import InputError
from tests.citepanel.analysis import commands
from tests.written_studies import WrittenTrial, simulated, write_study

MAPS = [("A Shop", None)]


def printed(study, *words):
    return commands.printed("analyse", "overlap", *words, "--study", study)


def overlap(study, *words):
    return json.loads(printed(study, *(words or ("aio", "ai-mode")), "--json"))


def line(result, table="overlap", **cells):
    cells = {"level": "site"} | cells
    (found,) = (row for row in result[table] if cells.items() <= row.items())
    return found


def draws(prompt, *each, **fields):
    """Each draw is the letters of its sites."""
    return [
        WrittenTrial(prompt, " ".join(f"{site}.example" for site in own), **fields) for own in each
    ]


def engines(prompt, aio, ai_mode, **fields):
    return [*draws(prompt, *aio, **fields), *draws(prompt, *ai_mode, engine="ai-mode", **fields)]


def test_a_side_with_only_sites_has_no_overlap_by_url_and_not_one_of_zero(study):
    trials = [WrittenTrial("p1", "a.example"), WrittenTrial("p1", "?a.example", engine="ai-mode")]
    trials += [WrittenTrial("p2", "b.example"), WrittenTrial("p2", engine="ai-mode")]
    result = overlap(write_study(study, trials))
    assert (line(result)["draws_jaccard"], line(result, level="url")["draws_jaccard"]) == (
        0.5,
        None,
    )


def test_two_engines_by_hand(study):
    trials = engines("p1", ["ab", "ac", "ab"], ["ab", "cd"]) + engines("p2", ["x"], ["xy"])
    result = overlap(write_study(study, trials))
    first = line(result, "prompts", prompt_id="p1")
    # With ab: 1, 1/3, 1. With cd: 0, 1/3, 0. So (8/3) / 6.
    assert first["draws_jaccard"] == approx(4 / 9)
    assert (first["a_floor_jaccard"], first["b_floor_jaccard"]) == approx(((2 / 3 + 1) / 3, 0))
    # G is a (3 of 3) and b (2 of 3), but not c (1 of 3). S is abcd.
    assert (first["jaccard"], first["recall"], first["precision"]) == (2 / 4, 2 / 4, 2 / 2)
    whole = line(result)
    assert whole["draws_jaccard"] == approx((4 / 9 + 1 / 2) / 2)
    assert (whole["shared"], whole["in_a"], whole["in_b"], whole["either"]) == (3, 3, 6, 6)
    assert (whole["recall_rate"], whole["precision_rate"], whole["kept_rate"]) == (0.5, 1, None)


def test_exactly_half_of_the_runs_is_enough_for_g(study):
    result = overlap(write_study(study, engines("p1", ["ab", "a", "ab", "ac"], ["b"])))
    assert (line(result)["in_a"], line(result)["precision_rate"]) == (2, 0.5)


def test_the_floor_is_set_beside_the_same_prompts(study):
    write_study(study, engines("p1", ["ab", "ab"], ["a"]) + engines("p2", ["x"], ["y"]))
    whole = line(overlap(study))
    assert (whole["draws_jaccard"], whole["draws_prompts"]) == ((1 / 2 + 0) / 2, 2)
    assert (whole["a_floor_jaccard"], whole["a_matched_jaccard"]) == (1, 1 / 2)
    assert whole["b_floor_jaccard"] is whole["b_matched_jaccard"] is None
    text = printed(study, "aio", "ai-mode")
    assert "Two draws of A overlap by 1.00, against 0.50 for A and B on the same prompts." in text
    assert "that have A's noise floor" in text
    assert "that have B's noise floor" not in text


def test_a_window_with_more_draws_counts_no_more(study):
    trials = engines("p1", ["a"] * 3, ["a"] * 3) + engines("p1", ["b"], ["c"], window="W2")
    trials += draws("p1", "a", window="W3")
    whole = line(overlap(write_study(study, trials)))
    # Nine pairs of 1 in W1 and one of 0 in W2, where pooling the pairs would give 0.9.
    assert (whole["draws_jaccard"], whole["draws_pairs"], whole["window"]) == (0.5, 10, "W1 + W2")


def test_two_windows_give_t7(study):
    sets = {"p1": (["ab", "bc"], ["bd"]), "p2": (["x"], ["x"]), "p3": (["mn"], ["o"])}
    trials = [trial for key, (first, _) in sets.items() for trial in draws(key, *first)]
    trials += [trial for key, (_, then) in sets.items() for trial in draws(key, *then, window="W2")]
    trials += [*draws("p4", "z"), WrittenTrial("p4", outcome="walled", window="W2")]
    write_study(study, trials)
    whole = line(overlap(study, "W1", "W2"))
    # Jaccard 1/4, 1 and 0. Of W1's 3 + 1 + 2 pairs, b and x are kept.
    assert (whole["median_jaccard"], whole["kept_rate"]) == approx((1 / 4, 2 / 6))
    assert (whole["prompts"], whole["not_compared"], whole["recall_rate"]) == (3, 1, None)
    assert line(overlap(study, "w2", "w1"))["kept_rate"] == 2 / 4


def test_pages_of_one_site_differ_only_by_url(study):
    trials = [
        WrittenTrial("p1", "a.example/1 a.example/2"),
        WrittenTrial("p1", "a.example/2 www.a.example/3", engine="ai-mode"),
    ]
    result = overlap(write_study(study, trials))
    assert line(result)["draws_jaccard"] == 1
    assert line(result, level="url")["draws_jaccard"] == approx(1 / 3)


def test_empty_sets_maps_and_missing_answers(study):
    trials = engines("same", ["a"], ["a"]) + engines("one", ["a"], [""])
    trials += engines("none", [""], [""])
    for prompt, fields in {"maps": {"places": MAPS}, "absent": {"outcome": "absent"}}.items():
        trials += [WrittenTrial(prompt, **fields), *draws(prompt, "a", engine="ai-mode")]
    result = overlap(write_study(study, trials))
    whole = line(result)
    assert (whole["draws_jaccard"], whole["draws_prompts"], whole["undefined"]) == (0.5, 2, 1)
    assert (whole["prompts"], whole["not_compared"], whole["maps_only"]) == (3, 2, 1)
    assert line(result, "prompts", prompt_id="none")["jaccard"] is None


def test_an_unresolved_link_counts_only_where_it_is_known(study):
    trials = [WrittenTrial("p1", "a.example ?b.example ?"), WrittenTrial("p2", "?a.example")]
    trials += draws("p1", "ab", engine="ai-mode") + draws("p2", "a", engine="ai-mode")
    result = overlap(write_study(study, trials))
    figures = ("prompts", "draws_jaccard", "unknown_links", "unreadable")
    assert [line(result)[name] for name in figures] == [2, 1, 1, 0]
    assert [line(result, level="url")[name] for name in figures] == [1, 1 / 2, 2, 1]
    assert sum("could be higher or lower" in text for text in result["warnings"]) == 2


def test_a_split_keeps_blanks_and_the_word_all_apart(study):
    trials = engines("p1", "a", "a") + engines("p2", "a", "b") + engines("p3", ["a"], ["ab"])
    write_study(study, trials, columns={"p1": {"scope": "all"}, "p2": {"scope": "local"}})
    result = overlap(study, "aio", "ai-mode", "--by", "Scope")
    found = [(row["split"], row["draws_jaccard"]) for row in result["overlap"][:4]]
    assert found == [("all", 0.5), ("(blank)", 0.5), ("local", 0), ("scope=all", 1)]


def test_profiles_are_never_pooled_or_dropped_silently(study):
    trials = engines("p1", "a", "a") + engines("p1", "a", "b", profile="my")
    result = overlap(write_study(study, trials + draws("p1", "a", profile="us")))
    assert [line(result, profile=name)["draws_jaccard"] for name in ("uk", "my")] == [1, 0]
    assert any("aio (us)" in text and "ai-mode has none" in text for text in result["warnings"])


def test_copies_of_a_prompt_in_one_cluster_narrow_no_interval(study):
    trials, columns = [], {}
    for n in range(36):
        trials += draws(f"p{n}", "abcdefghijkl") + draws(
            f"p{n}", "abcdefghijkl"[n % 12 :], window="W2"
        )
        columns[f"p{n}"] = {"topic": f"t{n % 12}"}
    write_study(study, trials, columns=columns)
    plain, grouped = (line(overlap(study, "W1", "W2", *by)) for by in ([], ["--cluster", "topic"]))
    expected = stats.quantile_test([n / 12 for n in range(1, 13)]).confidence_interval()
    assert (grouped["median_low"], grouped["median_high"]) == approx(tuple(expected))
    for stem in ("median", "draws", "kept"):
        assert grouped[f"{stem}_low"] < plain[f"{stem}_low"]


def test_only_the_headline_stays_put_as_draws_are_added(tmp_path):
    chance, found = random.Random(7), []
    for count in (1, 3, 8):
        each = [
            ["".join(chance.sample("abcdefghijkl", 3)) for _ in range(count)] for _ in range(240)
        ]
        trials = [
            trial
            for n, own in enumerate(each)
            for trial in draws(f"p{n % 120}", *own, window=f"W{n // 120}")
        ]
        found.append(line(overlap(write_study(tmp_path / str(count), trials), "W0", "W1")))
    truth = sum(stats.hypergeom.pmf(k, 12, 3, 3) * k / (6 - k) for k in range(4))
    assert [row["draws_jaccard"] for row in found] == approx([truth] * 3, abs=0.025)
    assert [row["a_floor_jaccard"] for row in found[1:]] == approx([truth] * 2, abs=0.025)
    # A site is in some draw with a chance of 1 - (3/4) ** draws.
    assert [row["kept_rate"] for row in found] == approx([0.25, 0.58, 0.90], abs=0.05)
    assert found[2]["median_jaccard"] > 3 * found[0]["median_jaccard"]


@pytest.mark.parametrize(
    ("other", "warning"),
    [({}, "neither side cites a site"), ({"outcome": "error"}, "no prompt has an answer")],
)
def test_nothing_to_compare_is_undefined_in_every_form(study, tmp_path, other, warning):
    write_study(study, [WrittenTrial("p1"), WrittenTrial("p1", window="W2", **other)])
    result = overlap(study, "W1", "W2")
    assert line(result)["draws_jaccard"] is line(result)["median_jaccard"] is None
    assert any(warning in text for text in result["warnings"])
    assert "undefined" in printed(study, "W1", "W2")
    assert len(printed(study, "W1", "W2", "--csv", "--table", "prompts").splitlines()) == 3
    printed(study, "W1", "W2", "--out", str(tmp_path / "overlap.xlsx"))
    assert (tmp_path / "overlap.xlsx").read_bytes().startswith(b"PK")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("aio AIO", "named twice"),
        ("aio W1", "not two engines, nor two windows"),
        ("W1 W2", "no engine and profile in common"),
        ("aio ai-mode --by intent", "no filled column intent"),
    ],
)
def test_refusals(study, words, message):
    write_study(study, [WrittenTrial("p1"), WrittenTrial("p1", engine="ai-mode", window="W2")])
    with pytest.raises(InputError, match=message):
        printed(study, *words.split())


def test_the_installed_command_prints_tables_that_fit(cli, study):
    done = cli("analyse", "overlap", "W1", "W2", "--study", write_study(study, simulated(6, 2)))
    rules = [text for text in done.stdout.splitlines() if text.startswith("─")]
    assert (done.returncode, len(rules)) == (0, 5)
    assert max(map(len, rules)) <= 120


def markets(prompt, us, uk, **fields):
    return [*draws(prompt, *us, profile="us", **fields), *draws(prompt, *uk, **fields)]


def test_two_markets_by_hand_for_each_engine_and_paired_by_window(study):
    trials = markets("p1", ["ab", "ac", "ac"], ["ab"]) + markets("p2", ["x"], ["y"])
    trials += markets("p1", ["m"], ["m"], engine="ai-mode")
    trials += markets("p2", ["y"], [], window="W2") + markets("p2", [], ["x"], window="W3")
    result = overlap(write_study(study, trials), "US", "uk")
    whole = line(result, engine="aio")
    # p1 has 1, 1/3 and 1/3, and p2 has 0. In W2 and W3, p2 has only one market.
    assert (whole["draws_jaccard"], whole["window"]) == (approx(5 / 9 / 2), "W1")
    # The sets of us are abc and x, whatever share of its draws cites them.
    assert (whole["in_a"], whole["jaccard_rate"], whole["kept_rate"]) == (4, 2 / 5, 2 / 4)
    assert (line(result, engine="ai-mode")["draws_jaccard"], result["warnings"]) == (1, [])
    text = printed(study, "us", "uk")
    assert ("cites in each market" in text, "cites in each window" in text) == (True, False)


def test_a_market_with_only_sites_has_no_overlap_by_url(study):
    trials = [WrittenTrial("p1", "a.example", profile="us"), WrittenTrial("p1", "?a.example")]
    trials += [WrittenTrial("p2", "b.example", profile="us"), WrittenTrial("p2")]
    assert line(overlap(write_study(study, trials), "us", "uk"), level="url")["prompts"] == 0


def test_whatever_else_sets_two_markets_apart_is_warned_of(study):
    trials = [*draws("p1", "a", profile="us", attempt={"signed_in": True}), *draws("p1", "a")]
    trials += markets("p1", ["a"], ["b"], engine="ai-mode", attempt={"location_control": "none"})
    result = overlap(write_study(study, trials), "us", "uk")
    assert {row["engine"] for row in result["overlap"]} == {"aio"}
    assert "ai-mode is left out, since it cannot be told a market." in result["warnings"]
    assert any("both signed in and signed out" in warning for warning in result["warnings"])


def test_names_that_are_both_windows_and_profiles_must_say_which(study):
    trials = markets("p1", ["a"], ["b"], window="us") + markets("p1", ["a"], ["b"], window="uk")
    write_study(study, trials)
    with pytest.raises(InputError, match=r"both windows and profiles.*profile:us profile:uk"):
        overlap(study, "us", "uk")
    assert line(overlap(study, "profile:us", "profile:uk"))["draws_jaccard"] == 0
    assert line(overlap(study, "window:us", "uk"), profile="us")["draws_jaccard"] == 1
