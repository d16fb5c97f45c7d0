import json

import pytest
from pytest import approx
from scipy.stats import binomtest

from capture.errors import InputError
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"
FLAGS = ("--brand", "Harbor Ledger", "--domain", OWN)
COUNTS = ("completed", "no_answer", "errors", "mentioned", "cited", "both", "listed")


def audit(study, trials, *words, settings=BRANDS):
    return found("audit", "--study", write_study(study, trials, settings), *words)


def answers_file(folder, *lines):
    path = folder / "answers.jsonl"
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines), "utf-8")
    return path


def test_the_shared_example_from_the_installed_command(cli, shared):
    done = cli("audit", shared / "examples" / "harbor-ledger.jsonl", *FLAGS, "--json")
    assert cells([json.loads(done.stdout)], *COUNTS) == [(4, 0, 1, 3, 2, 1, 0)]


def test_every_count_and_both_denominators_by_hand(study):
    result = audit(
        study,
        [
            WrittenTrial("p1", f"docs.{OWN}/a {OWN}/b", "Try HARBOR LEDGER."),
            WrittenTrial("p2", f"{OWN}.attacker.example", "Harbor Ledger\u2019s export."),
            WrittenTrial("p3", f"?{OWN}"),
            WrittenTrial("p4", places=[("Harbor Ledger Leeds", None)]),
            WrittenTrial("p5", places=[("A Shop", f"https://www.{OWN}/")]),
            WrittenTrial("p6", outcome="absent"),
            WrittenTrial("p7", OWN, "Harbor Ledger", outcome="incomplete"),
        ],
    )
    assert cells([result], *COUNTS) == [(5, 1, 1, 2, 2, 1, 2)]
    for stem, trials in (("cited", 6), ("cited_answers", 5)):
        assert cells([result], f"{stem}_rate", f"{stem}_low", f"{stem}_high")[0] == approx(
            (2 / trials, *binomtest(2, trials).proportion_ci())
        )
    assert [line["cited"] for line in result["trials"][:3]] == [
        ["Harbor Ledger"],
        [],
        ["Harbor Ledger"],
    ]
    assert result["trials"][0]["page"].startswith("evidence/00/")


def test_a_link_of_unknown_site_gives_a_range(study):
    trials = [
        WrittenTrial("p1", f"? {OWN}"),
        WrittenTrial("p2", "? a.example", "Harbor Ledger"),
        WrittenTrial("p3", "?b.ex"),
    ]
    result = audit(study, trials)
    assert cells([result], "cited_range", "undetermined", "both", "both_most") == [
        ([1, 2], 1, 0, 1)
    ]
    assert (result["cited_low"], result["cited_high"]) == approx(
        (binomtest(1, 3).proportion_ci().low, binomtest(2, 3).proportion_ci().high)
    )
    assert "1 to 2/3 = 33% to 67%" in printed("audit", "--study", study)


def test_draws_of_one_prompt_do_not_pass_for_independent(study):
    result = audit(
        study, [WrittenTrial(f"p{n}", OWN * (n < 4)) for n in range(12) for _ in range(10)]
    )
    assert (result["cited"], result["searches"]) == (40, 120)
    of_prompts = binomtest(4, 12).proportion_ci()
    assert result["cited_low"] <= of_prompts.low + 1e-9
    assert result["cited_high"] >= of_prompts.high - 1e-9


def test_order_and_share_of_voice_leave_out_prompts_that_name_a_brand(study):
    result = audit(
        study,
        [
            WrittenTrial("p1", text="Tallyhouse, Harbor Ledger, and Tallyhouse again."),
            WrittenTrial("p2", text="Quillbook, Tallyhouse or Harbor Ledger."),
            WrittenTrial("p3", text="Tallyhouse."),
            WrittenTrial("p4", text="Harbor Ledger.", prompt="is quillbook any good"),
            WrittenTrial("p5", text="Harbor Ledger.", prompt=f"is {OWN} safe?"),
        ],
    )
    assert cells(result["brands"], "voice", "all_voices", "named_first", "mean_rank") == [
        (2, 6, 0, (2 + 3) / 2),
        (3, 6, 2, approx(4 / 3)),
        (1, 6, 1, 1),
    ]
    assert result["trials"][1]["mentioned"] == ["Quillbook", "Tallyhouse", "Harbor Ledger"]
    own = [line for line in result["branded"] if line["own"]]
    assert cells(own, "branded", "mentioned", "searches") == [(False, 2, 3), (True, 2, 2)]


def test_prompts_won_and_lost_need_a_search_on_both_sides(study):
    sides = {"won": ("", OWN), "lost": (OWN, ""), "kept": (OWN, OWN), "unsure": (OWN, "?")}
    trials = [
        WrittenTrial(p, own[n], window=f"W{n + 1}") for n in (0, 1) for p, own in sides.items()
    ]
    trials += [WrittenTrial("failed", OWN), WrittenTrial("failed", window="W2", outcome="walled")]
    result = audit(study, [*trials, WrittenTrial("new", OWN, window="W2")])
    assert cells(result["turnover"][:1], "compared", "won", "lost", "undetermined") == [
        (4, 1, 1, 1)
    ]
    assert cells(result["changes"], "prompt_id", "change") == [
        ("lost", "lost"),
        ("unsure", "undetermined"),
        ("won", "won"),
    ]


def test_the_window_before_goes_by_opening_and_passes_over_one_that_failed(study):
    trials = [
        WrittenTrial("p1", OWN, window="W9"),
        WrittenTrial("p1", window="W10", outcome="error"),
    ]
    trials += [WrittenTrial("p1", window="W11"), WrittenTrial("p1", OWN, window="W12")]
    result = audit(study, trials, "--window", "w11")
    assert cells(result["changes"], "window", "change") == [("W9 + W11", "lost")]
    assert (result["window"], result["searches"]) == ("W11", 1)


def test_gaps_and_untracked_sites(study):
    trials = [
        WrittenTrial("p1", f"{RIVAL} reddit.com"),
        WrittenTrial("p1", "reddit.com/a reddit.com/b x.example"),
    ]
    result = audit(
        study, [*trials, WrittenTrial("p2", f"{RIVAL} {OWN}"), WrittenTrial("p3", f"{RIVAL} ?")]
    )
    assert cells(result["gaps"], "prompt_id", "rival_cited", "completed", "competitors") == [
        ("p1", 1, 2, ["Tallyhouse"])
    ]
    assert cells(result["untracked"], "site", "cited", "type") == [
        ("reddit.com", 2, "forum"),
        ("x.example", 1, "unclassified"),
    ]


def test_a_common_word_is_flagged_with_its_contexts_and_can_be_strict(study):
    trials = [
        WrittenTrial("p1", text="It is a vague notion at best."),
        WrittenTrial("p2", text="Use Notion."),
    ]
    trials.append(WrittenTrial("p3", text="Use NOTION."))
    result = audit(study, trials, "--brand", "Notion", settings="")
    assert (result["mentioned"], result["cited"]) == (2, None)
    assert cells(result["review"][:2], "spelling", "counted") == [
        ("notion", False),
        ("Notion", True),
    ]
    assert "vague" in result["review"][0]["context"]
    assert has_message(result, "warnings", "Review the name Notion")
    assert has_message(result, "notes", "no citation was looked for")
    strict = found("audit", "--study", study, "--brand", "Notion", "--case-sensitive", "Notion")
    assert strict["mentioned"] == 1


def test_engines_and_windows_stay_apart_and_a_total_says_that_it_pools(study):
    result = audit(study, simulated(prompts=4, windows=2, draws=1))
    own = [line for line in result["brands"] if line["own"]]
    assert cells(own, "window", "engine", "rule", "market", "language", "searches") == [
        (window, engine, rule, "uk", "en", 4)
        for window in ("W1", "W2")
        for engine, rule in (("aio", "aio-v3"), ("ai-mode", "ai-mode-v2"))
    ]
    assert result["pooled"] == ["window", "engine"]
    assert "pooled over window, engine" in result["findings"][-1]
    assert result["cited"] == sum(line["cited"] for line in own)


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"attempt": {"requested_language": "ms"}}, "different languages: en in W1; ms in W2"),
        ({"attempt": {"requested_country": "my"}}, "different markets"),
        ({"attempt": {"panel_sha256": "cd" * 32}}, "different versions of the panel"),
        ({"attempt": {"signed_in": True}}, "both signed in and signed out"),
        ({"reading": {"rule": "aio-v2"}}, "aio-v2"),
        ({"reading": {"page_language": "de"}}, "another language or country"),
        ({"outcome": "walled"}, "Every trial failed in W2/aio/uk"),
    ],
)
def test_unlike_conditions_are_warned_of(study, fields, warning):
    assert has_message(
        audit(study, [WrittenTrial("p1"), WrittenTrial("p1", window="W2", **fields)]),
        "warnings",
        warning,
    )


def test_like_conditions_are_not(study):
    assert (
        audit(study, [WrittenTrial("p1", OWN), WrittenTrial("p1", OWN, window="W2")])["warnings"]
        == []
    )


def test_exported_rows_give_the_audit_of_their_study(study, tmp_path):
    trials = [
        *simulated(prompts=6, windows=2),
        WrittenTrial("p9", "?"),
        WrittenTrial("p8", outcome="absent"),
    ]
    direct = audit(study, trials)
    printed("rows", "--study", study, "--out", tmp_path / "rows.jsonl")
    exported = found("audit", tmp_path / "rows.jsonl", "--study", study)
    assert exported["brands"] == direct["brands"]
    assert exported["turnover"] == direct["turnover"]


def test_a_file_without_prompts_says_what_its_intervals_assume(tmp_path):
    path = answers_file(tmp_path, {"status": "ok", "answer": "Harbor Ledger", "citations": []})
    assert has_message(found("audit", path, *FLAGS), "notes", 'give each line its "prompt"')
    assert "1/1 = 100%" in printed("audit", path, *FLAGS)


def test_a_file_of_only_failures_has_no_rate(tmp_path):
    path = answers_file(tmp_path, {"status": "error"})
    result = found("audit", path, *FLAGS)
    assert cells([result], "errors", "cited", "cited_rate") == [(1, 0, None)]
    assert has_message(result, "warnings", "Every trial failed")
    assert "n/a" in printed("audit", path, *FLAGS)


def test_a_competitor_audited_in_its_turn_keeps_its_domains(study):
    result = audit(study, [WrittenTrial("p1", RIVAL)], "--brand", "tallyhouse")
    assert cells(result["brands"], "brand", "cited") == [
        ("Tallyhouse", 1),
        ("Harbor Ledger", 0),
        ("Quillbook", 0),
    ]
    result = found("audit", "--study", study, "--competitor", f"Other=a.example,{RIVAL}")
    assert cells(result["brands"], "brand", "cited") == [("Harbor Ledger", 0), ("Other", 1)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "No brand is named"),
        (("--brand", " "), "is empty"),
        ((*FLAGS, "--competitor", f"Other={OWN}"), "each would get the other's figures"),
        ((*FLAGS, "--case-sensitive", "Other"), "not tracked"),
        ((*FLAGS, "--window", "W7"), "Choose from W1"),
        ((*FLAGS, "--engine", "bing"), "Choose from aio"),
        ((*FLAGS, "--cluster", "topic"), "no filled column topic"),
        ((*FLAGS, "--table", "nothing"), "Choose from brands"),
    ],
)
def test_refusals(study, words, message):
    with pytest.raises(InputError, match=message):
        audit(study, [WrittenTrial("p1")], *words, settings="")
