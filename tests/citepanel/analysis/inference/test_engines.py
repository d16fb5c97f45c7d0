import csv
import io
import random
from functools import partial

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import binomtest
from scipy.stats.contingency import odds_ratio

from capture.errors import InputError
from tests.citepanel.analysis import commands
from tests.written_studies import BRANDS, WrittenTrial, simulated, write_study

BETWEEN = ("--between", "aio", "ai-mode")
MODEL = ("--outcome", "ai_mode", "--factors", "gemini_cited,first_position,source_type")


printed = partial(commands.printed, "analyse", "stats")
found = partial(commands.found, "analyse", "stats")


def engines(prompt, aio, ai_mode, **fields):
    """Each word is a draw, and each of its letters a site."""
    return [
        WrittenTrial(prompt, " ".join(f"{site}.example" for site in draw), engine=engine, **fields)
        for engine, own in (("aio", aio), ("ai-mode", ai_mode))
        for draw in own.split()
    ]


def listing(path, sites):
    path.write_text("".join(f"{site}.example\n" for site in sites), "utf-8")
    return path


def test_the_lead_figure_by_hand_needs_no_universe(study):
    write_study(study, engines("p1", "ab ac", "a ab ad") + engines("p2", "x", "y"))
    result = found("--study", study, *BETWEEN)
    (line,) = result["chance"]
    assert (line["b_cites_too"], line["a_cites"]) == (2, 4)
    # A's shares of draws are 1, 1/2, 1/2 and 1, and B's for the same sites 1, 1/3, 0 and 0.
    assert line["single_draws"] == approx((1 + 1 / 6) / 3)
    assert line["single_draws_low"] < line["single_draws"] < line["single_draws_high"]
    assert "of the sites that aio cites for the same prompt: 2 of 4" in result["findings"][0]
    assert (result["odds"], result["universe"]) == ([], None)
    assert "no odds ratio" in result["findings"][1]
    with pytest.raises(InputError, match="would make the engines seem to avoid each other"):
        printed("--study", study, "--outcome", "ai_mode", "--factors", "aio_cited")


def test_with_one_draw_both_figures_are_one_rate(study):
    trials = [trial for n in range(10) for trial in engines(f"p{n}", "a", "ab"[n < 3])]
    (line,) = found("--study", write_study(study, trials), *BETWEEN)["chance"]
    for stem in ("given", "single_draws"):
        limits = line[f"{stem}_low"], line[f"{stem}_high"]
        assert limits == approx(tuple(binomtest(7, 10).proportion_ci()))


def test_the_first_window_is_the_universe_but_stays_in_the_lead_figure(study):
    write_study(study, engines("p1", "abcd", "efg") + engines("p1", "abcz", "abd", window="W2"))
    result = found("--study", study, *BETWEEN)
    (chance,), (odds,) = result["chance"], result["odds"]
    assert (chance["window"], chance["b_cites_too"], chance["a_cites"]) == ("W1 + W2", 2, 8)
    cells = [odds[name] for name in ("both", "only_a", "only_b", "neither", "outside")]
    assert (odds["window"], cells) == ("W2", [2, 1, 1, 3, 1])
    assert odds["odds_ratio"] == odds_ratio([[2, 1], [1, 3]], kind="sample").statistic == 6
    assert "that aio or ai-mode cited for it in W1" in result["findings"][1]
    for words in (("--window", "W1"), ("--universe", "W2")):
        (odds,) = found("--study", study, *BETWEEN, *words)["odds"]
        assert (odds["window"], odds["pairs"], odds["outside"]) == ("W1", 5, 3)
    with pytest.raises(InputError, match="another window than is analysed"):
        printed("--study", study, *BETWEEN, "--window", "W1", "--universe", "W1")


def test_each_profile_has_a_universe_of_its_own(study):
    trials = engines("p1", "a", "b", outcome="walled") + engines("p1", "mnop", "q", profile="my")
    trials += engines("p1", "ab", "c", window="W2") + engines("p1", "a", "a", window="W3")
    trials += [
        *engines("p1", "m", "m", window="W3", profile="my"),
        WrittenTrial("p1", profile="us"),
    ]
    result = found("--study", write_study(study, trials), *BETWEEN)
    lines = {line["profile"]: (line["universe"][-2:], line["pairs"]) for line in result["odds"]}
    assert lines == {"my": ("W1", 5), "uk": ("W2", 3)}
    assert "The profile us has only one engine, and is left out." in result["warnings"]


def test_a_prompt_that_cannot_be_seen_on_both_engines_is_counted_apart(study):
    trials = engines("p0", "a", "a")
    unseen = [{"cites": "?"}, {"outcome": "absent"}, {"places": [("A Shop", None)]}]
    for n, fields in enumerate(unseen, 1):
        trials += [
            WrittenTrial(f"p{n}", "a.example"),
            WrittenTrial(f"p{n}", engine="ai-mode", **fields),
        ]
    result = found("--study", write_study(study, trials), *BETWEEN)
    assert [(line["prompts"], line["given_rate"]) for line in result["chance"]] == [(1, 1)]
    assert "leaves out 2 with no answer" in result["notes"][0]
    assert "1 with a link of unknown site" in result["notes"][0]


def test_the_odds_ratio_moves_with_its_universe(study, tmp_path):
    chance = random.Random(2)
    sites = [chr(ord("a") + n) for n in range(12)]
    trials = [
        trial
        for n in range(150)
        for trial in engines(f"p{n}", *("".join(chance.sample(sites, 4)) for _ in range(2)))
    ]
    write_study(study, trials)
    ratios = []
    for never_cited in (0, 12, 120):
        listed = listing(tmp_path / "sites.csv", [*sites, *(f"n{n}" for n in range(never_cited))])
        result = found("--study", study, *BETWEEN, "--universe", listed)
        ratios.append(result["odds"][0]["odds_ratio"])
        assert any("depends on the outcome" in text for text in result["warnings"]) == (
            not never_cited
        )
        assert "listed in sites.csv" in result["findings"][1]
    # The engines are independent. For each prompt the cells are 4/3, 8/3, 8/3 and 16/3 + extra.
    assert ratios == approx([1, 3.25, 23.5], rel=0.2)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    columns = {f"p{n:02}": {"type": f"t{n // 2}", "words": str(n or "")} for n in range(24)}
    return write_study(tmp_path_factory.mktemp("usual"), simulated(windows=2), BRANDS, columns)


def check_terms(result, model, outcome, columns, groups):
    fit = sm.Logit(outcome, sm.add_constant(np.column_stack(columns).astype(float))).fit(
        disp=0,
        cov_type="cluster",
        cov_kwds={"groups": np.unique(groups, return_inverse=True)[1]},
        use_t=True,
    )
    terms = [term for term in result["terms"] if term["model"] == model]
    assert [term["coefficient"] for term in terms] == approx(fit.params, abs=1e-6)
    assert [term["odds_ratio_low"] for term in terms] == approx(np.exp(fit.conf_int()[:, 0]), 1e-5)
    assert [term["p"] for term in terms] == approx(fit.pvalues, abs=1e-6)


@pytest.mark.parametrize("flag", ["aio_cited", "aio"])
def test_a_model_of_a_study_is_statsmodels_on_its_pairs(usual, flag):
    pairs = found("--study", usual, *BETWEEN)["pairs"]
    result = found("--study", usual, "--outcome", "ai_mode", "--factors", f"{flag},first_position")
    cited = [row for row in pairs if row["a_cited"]]
    for model, rows, name in (
        ("all pairs", pairs, "a_cited"),
        ("cited pairs", cited, "a_first_position"),
    ):
        outcome, factor, prompts = (
            [row[key] for row in rows] for key in ("b_cited", name, "prompt_id")
        )
        check_terms(result, model, np.array(outcome, float), [factor], prompts)
    assert result["models"][1]["reasons"] == f"not cited: {len(pairs) - len(cited)}"


def test_the_exported_pairs_give_the_same_model(usual, tmp_path):
    printed("--study", usual, *BETWEEN, "--table", "pairs", "--out", tmp_path / "pairs.csv")
    own = found(
        tmp_path / "pairs.csv", "--outcome", "b_cited", "--factors", "a_cited,a_first_position"
    )
    direct = found(
        "--study", usual, "--outcome", "ai-mode", "--factors", "aio_cited,first_position"
    )
    assert [term["error"] for term in own["terms"]] == approx(
        [term["error"] for term in direct["terms"]]
    )


def test_panel_columns_as_cluster_and_factor(usual):
    words = ("--outcome", "ai_mode", "--factors", "aio_cited,words", "--cluster", "type")
    (model,) = found("--study", usual, *words)["models"]
    assert model["clusters"] == 12
    assert model["reasons"].startswith("missing words")


@pytest.fixture(scope="module")
def rows():
    chance, made = random.Random(5), []
    for n in range(600):
        cited, place = chance.random() < 0.4, chance.randint(1, 8)
        kind = chance.choice(["business", "business", "forum"])
        hit = chance.random() < 0.15 + cited * (0.6 - 0.05 * place) + 0.1 * (kind == "forum")
        made.append(
            {"prompt": f"p{n % 40}", "ai_mode": int(hit), "gemini_cited": int(cited)}
            | {"first_position": place if cited else "", "source_type": kind}
            | {"domain_rank": chance.randint(1, 90)}
        )
    return made


def table(folder, rows):
    with (folder / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "pairs.csv"


@pytest.mark.parametrize("uncited", ["", 0, 99, "-"])
def test_a_model_of_a_file_is_statsmodels(tmp_path, rows, uncited):
    typed = [row | {"first_position": row["first_position"] or uncited} for row in rows]
    result = found(table(tmp_path, typed), *MODEL, "--cluster", "prompt")
    cited = [row for row in rows if row["gemini_cited"]]
    for model, own, name in (
        ("all pairs", rows, "gemini_cited"),
        ("cited pairs", cited, "first_position"),
    ):
        outcome, factor, kinds, prompts = (
            np.array([row[key] for row in own])
            for key in ("ai_mode", name, "source_type", "prompt")
        )
        check_terms(result, model, outcome, [factor, kinds == "forum"], prompts)
    assert "association in this panel" in result["notes"][-1]


def test_a_rank_that_every_pair_has_is_no_position(tmp_path, rows):
    result = found(table(tmp_path, rows), *MODEL[:3], "gemini_cited,domain_rank")
    assert [(line["model"], line["rows"]) for line in result["models"]] == [("all pairs", 600)]
    assert result["terms"][-1]["factor"] == "domain_rank"


def test_a_file_of_only_cited_pairs_is_refused_for_its_universe(cli, tmp_path, rows):
    path = table(tmp_path, [row for row in rows if row["ai_mode"] or row["gemini_cited"]])
    done = cli("analyse", "stats", path, *MODEL)
    assert (done.returncode, done.stdout) == (2, "")
    assert "universe must not depend on the outcome" in done.stderr
    assert "Separation" not in done.stderr


@pytest.mark.parametrize(
    ("stray", "message"),
    [
        ({"ai_mode": "0/1", "gemini_cited": "0/1", "first_position": "rank"}, "holds '0/1'"),
        ({"gemini_cited": "maybe"}, "also 'maybe'"),
        ({"gemini_cited": "yes", "first_position": "top"}, "also 'top'"),
    ],
)
def test_a_units_row_or_a_stray_word_is_refused(tmp_path, rows, stray, message):
    worded = [row | {"gemini_cited": "yes" if row["gemini_cited"] else "no"} for row in rows]
    with pytest.raises(InputError, match=message):
        printed(table(tmp_path, [*(row | stray for row in worded[:9]), *worded]), *MODEL)


@pytest.mark.parametrize("words", [(), ("--date", "W2"), BETWEEN])
def test_a_study_that_cites_nothing_has_every_table_in_every_form(study, usual, tmp_path, words):
    trials = [
        WrittenTrial("p1", window=w, engine=e) for w in ("W1", "W2") for e in ("aio", "ai-mode")
    ]
    write_study(study, trials, BRANDS)
    full = found("--study", usual, *words)
    printed("--study", study, *words, "--out", tmp_path / "stats.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "stats.xlsx")
    assert "Conditions" in printed("--study", study, *words)
    for name in sheets.sheetnames[1:-1]:
        text = printed("--study", study, *words, "--csv", "--table", name)
        header = next(csv.reader(io.StringIO(text.lstrip("\ufeff"))))
        assert header == [cell.value for cell in sheets[name][1]]
        assert all(list(line) == header for line in full[name])
