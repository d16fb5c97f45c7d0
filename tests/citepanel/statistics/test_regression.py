import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from capture.errors import InputError
from citepanel.statistics.regression import regress

ROWS = 1200
RANDOM = np.random.default_rng(6)
PROMPT = RANDOM.integers(0, 40, ROWS)
CITED = (RANDOM.random(ROWS) < 0.4) * 1
POSITION = RANDOM.integers(1, 9, ROWS)
TYPE = RANDOM.choice(["publisher", "forum", "video"], ROWS, p=[0.6, 0.2, 0.2])
SIZE = RANDOM.normal(5, 2, ROWS).round(2)
CHANCE = 0.15 + CITED * (0.5 - 0.04 * POSITION) + PROMPT / 200
OUTCOME = (RANDOM.random(ROWS) < CHANCE) * 1
TYPICAL = ["gemini_cited", "first_position", "source_type"]


def fit(factors=TYPICAL, **changed):
    columns = {
        "ai_mode": OUTCOME,
        "gemini_cited": CITED,
        "first_position": np.where(CITED, POSITION.astype(str), ""),
        "source_type": TYPE,
        "size": SIZE,
        "prompt": PROMPT,
    }
    cells = pl.DataFrame(columns | changed).cast(pl.String)
    return regress(cells, "ai_mode", factors, "prompt")


def starting(values, *first):
    return [*first, *map(str, values[len(first) :])]


def assert_as_statsmodels(model, columns, rows):
    matrix = np.column_stack([np.ones(ROWS), *columns])[rows]
    expected = sm.Logit(OUTCOME[rows], matrix).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": PROMPT[rows]}, use_t=True
    )
    found = [(t.coefficient, t.error, t.p, t.odds_ratio, t.low, t.high) for t in model.terms]
    odds = np.exp([expected.params, *expected.conf_int().T])
    np.testing.assert_allclose(
        np.transpose(found), [expected.params, expected.bse, expected.pvalues, *odds], rtol=1e-6
    )
    assert (model.rows, model.events, model.clusters) == (len(matrix), OUTCOME[rows].sum(), 40)


def test_both_models_match_statsmodels():
    everything, cited = fit()
    types = [TYPE == "forum", TYPE == "video"]
    assert_as_statsmodels(everything, [CITED, *types], slice(None))
    assert_as_statsmodels(cited, [POSITION, *types], CITED == 1)
    assert (everything.name, everything.dropped, everything.notes) == ("all pairs", {}, [])
    assert (cited.name, cited.dropped) == ("cited pairs", {"not cited": ROWS - CITED.sum()})
    assert [(term.factor, term.level, term.reference) for term in cited.terms] == [
        ("(intercept)", None, None),
        ("first_position", None, None),
        ("source_type", "forum", "publisher"),
        ("source_type", "video", "publisher"),
    ]


def test_one_binary_factor_gives_the_cross_product_ratio():
    neither, only_b, only_a, both = np.bincount(2 * CITED + OUTCOME)
    (model,) = fit(["gemini_cited"])
    assert model.terms[1].odds_ratio == pytest.approx(both * neither / (only_a * only_b))


def test_numbers_with_decimal_commas_and_of_any_size():
    (model,) = fit(["size"], size=[str(size).replace(".", ",") for size in SIZE])
    assert_as_statsmodels(model, [SIZE], slice(None))
    (huge,) = fit(["size"], size=SIZE * 1e9 + 1e12)
    assert huge.terms[1].p == pytest.approx(model.terms[1].p)


@pytest.mark.parametrize("stand_in", ["0", "99", "-1", "NA", "not cited"])
def test_a_stand_in_is_never_read_as_a_position(stand_in):
    position = np.where(CITED, POSITION.astype(str), stand_in)
    assert fit(first_position=position) == fit()
    (alone,) = fit(["first_position"], first_position=position)
    assert_as_statsmodels(alone, [POSITION], CITED == 1)


def test_a_likely_stand_in_with_no_flag_is_noted():
    position = np.where(CITED, POSITION, 99)
    (model,) = fit(["rank"], rank=position, gemini_cited=TYPE)
    assert "'rank' holds 99" in model.notes[0]


def test_a_position_goes_with_its_own_flag():
    _, cited = fit(["openai_cited", "gemini_cited", "first_position"], openai_cited=SIZE > 5)
    assert_as_statsmodels(cited, [POSITION, SIZE > 5], CITED == 1)


def test_a_word_that_only_contains_position_is_an_ordinary_factor():
    assert [model.name for model in fit(["composition"], composition=SIZE)] == ["all pairs"]


@pytest.mark.parametrize(
    "words", [("TRUE", "false"), (" Yes", "NO"), ("1.0", "0,0"), ("WAHR", "FALSCH")]
)
def test_spellings_of_yes_and_no(words):
    assert fit(ai_mode=np.where(OUTCOME, *words), gemini_cited=np.where(CITED, *words)) == fit()


def test_categories_in_any_case():
    assert fit(source_type=np.where(PROMPT < 5, np.char.upper(TYPE), TYPE)) == fit()


def test_each_dropped_row_is_counted_once():
    (model,) = fit(
        ["size"],
        ai_mode=starting(OUTCOME, None, "#N/A"),
        prompt=starting(PROMPT, "1", "", " "),
        size=starting(SIZE, "", "1", "1", "NaN", "null", "n/a"),
    )
    assert model.dropped == {"missing ai_mode": 2, "missing prompt": 1, "missing size": 3}
    assert_as_statsmodels(model, [SIZE], slice(6, None))


NOISE = RANDOM.integers(0, 20, ROWS)
REFUSALS = [
    (["size"], {"ai_mode": starting(OUTCOME, "2")}, "must be binary.*'2'"),
    (["size"], {"ai_mode": ["no"] * ROWS}, "never varies"),
    (["size"], {"size": starting(SIZE, "big")}, "mostly numbers.*'big'"),
    (["size"], {"size": np.where(CITED, POSITION.astype(str), "-")}, "mostly numbers.*'-'"),
    (["size"], {"size": starting(NOISE, "1,250")}, "decimals or thousands"),
    (["size"], {"size": [""] * ROWS}, "No row is left.*1200 missing size"),
    (["size"], {"size": ["3"] * ROWS}, "'size' is constant"),
    (["size"], {"size": [f"site{n % 50}" for n in range(ROWS)]}, "too many levels: 50"),
    (["size"], {"prompt": PROMPT % 9}, "Too few clusters.*has 9"),
    (["size"], {"prompt": PROMPT % 12, "size": [f"s{n}" for n in NOISE]}, "20 terms"),
    (["size", "twice"], {"twice": 2 * SIZE + 1}, "collinear: 'twice' follows from 'size'"),
    (["size"], {"size": OUTCOME}, "Separation.*'size' is '0'"),
    (["size"], {"size": np.where(OUTCOME, NOISE + 19, NOISE)}, "Separation.*below 19"),
    (TYPICAL, {"source_type": starting(TYPE, "map")}, "Separation.*'source_type' is 'map'"),
    (["a", "size", "b"], {"a": NOISE, "b": NOISE + OUTCOME}, "together, 'a' and 'b' predict"),
    (["a", "b"], {"a": NOISE, "b": NOISE + OUTCOME * (PROMPT == 7)}, "together, 'a' and 'b'"),
    (["sise"], {}, "no column 'sise'"),
    (["ai_mode"], {}, "named twice"),
    ([], {}, "no factor"),
]


@pytest.mark.parametrize(("factors", "changed", "message"), REFUSALS)
def test_refusals(factors, changed, message):
    with pytest.raises(InputError, match=message):
        fit(factors, **changed)


def test_an_empty_table_is_refused():
    cells = pl.DataFrame(schema=dict.fromkeys(["y", "cited", "rank", "prompt"], pl.String))
    with pytest.raises(InputError, match="empty"):
        regress(cells, "y", ["cited", "rank"], "prompt")


def test_one_exception_is_enough_to_rule_out_separation():
    shift = OUTCOME * (PROMPT < 8)
    shift[np.flatnonzero(OUTCOME == 0)[301]] = 1
    (model,) = fit(["a", "b"], a=NOISE, b=NOISE + shift)
    expected = sm.Logit(OUTCOME, np.column_stack([np.ones(ROWS), NOISE, NOISE + shift])).fit(disp=0)
    assert [term.coefficient for term in model.terms] == pytest.approx(expected.params)


def test_the_first_model_survives_the_second():
    (model,) = fit(first_position=CITED)
    assert model.terms == fit()[0].terms
    assert "'first_position' is constant" in model.notes[0]


def test_a_level_of_few_clusters_is_as_unsure_as_a_study_of_that_few():
    def term(clusters):
        return fit(["kind"], kind=np.where(clusters > PROMPT, "map", "page"))[0].terms[1]

    # Three clusters have about two degrees of freedom, for which t is 4.3.
    assert 3.5 < np.log(term(3).high / term(3).odds_ratio) / term(3).error < 4.5
    assert (term(1).low, term(1).high, term(1).p) == (None, None, None)


def test_cautions():
    assert "only 12 clusters" in fit(prompt=PROMPT % 12)[0].notes[0]
    assert "'map' in only 2" in fit(source_type=np.where(PROMPT < 2, "map", TYPE))[0].notes[0]
    assert "only 5 rows" in fit(["size"], ai_mode=np.arange(ROWS) < 5)[0].notes[0]
