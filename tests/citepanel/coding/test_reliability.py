"""The blind sample, the frozen first codes, and the score."""

import json
import math
import random
import warnings
from collections import Counter

import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from capture.study.folder import Study
from citepanel.coding.codes import read_coding_log
from citepanel.coding.reliability.rounds import rounds_in
from citepanel.statistics.agreement import Agreement
from tests.citepanel.analysis.commands import cells
from tests.citepanel.coding.commands import (
    citing,
    code,
    codes,
    decide,
    edit,
    read_rows,
    refusal,
    sheet_of,
    tables,
)

TYPES = ["news-media", "marketplace", "vendor-docs", "freelancer-site"]
SITES = [f"site-{letter}.example" for letter in "abcdefgh"]
LINKS = " ".join(f"{site}/{page}" for site in SITES for page in range(3) for _ in range(4))


def statsmodels_kappa(pairs):
    names = sorted({name for pair in pairs for name in pair})
    counts = Counter(pairs)
    table = np.array([[counts[first, second] for second in names] for first in names], float)
    with warnings.catch_warnings(action="ignore"):
        kappa = cohens_kappa(table, return_results=False)
    return None if math.isnan(kappa) else kappa


def rounds(study):
    return rounds_in(read_coding_log(Study(study)))


def scores(study):
    return json.loads(code(study, "reliability", "--json").stdout)["tables"]["T11"]["lines"]


def all_as(kind, **others):
    return "\n".join(f"{site} {others.get(site[5], kind)} MY" for site in SITES)


@pytest.fixture
def drawn(study):
    decide(citing(study, f"{LINKS} ?"), all_as("news-media", a="marketplace"))
    code(study, "reliability", "--out", study / "blind.csv")
    return study


def test_kappa_is_that_of_statsmodels_and_undefined_where_that_is():
    chance, undefined = random.Random(8), 0
    for _ in range(500):
        used = TYPES[: chance.randint(1, 4)]
        firsts = chance.choices(used, k=chance.randint(1, 40))
        pairs = [
            (first, first if chance.random() < 0.6 else chance.choice(used)) for first in firsts
        ]
        kappa, expected = Agreement(Counter(pairs)).kappa, statsmodels_kappa(pairs)
        undefined += kappa is None
        assert kappa is expected is None or float(kappa) == pytest.approx(expected)
    assert 50 < undefined < 250
    assert Agreement(Counter()).kappa is None


@pytest.mark.parametrize("seed", range(4))
def test_a_random_sheet_scores_as_statsmodels_scores_its_rows(study, seed):
    chance = random.Random(seed)
    units = [*SITES, *(f"{site}/0" for site in SITES)]
    first = {unit: chance.choice(TYPES) for unit in units}
    second = {
        unit: kind if chance.random() < 0.7 else chance.choice(TYPES)
        for unit, kind in first.items()
    }
    decide(citing(study, LINKS), "\n".join(map(" ".join, first.items())))
    code(study, "reliability", "--seed", seed)
    code(study, "reliability", "--score", sheet_of(study, "\n".join(map(" ".join, second.items()))))
    pairs = [
        tuple(
            given.get(row.page.removeprefix("https://"), given[row.site])
            for given in (first, second)
        )
        for row in rounds(study)[0].drawn.rows
    ]
    line = scores(study)[0]
    assert (line["rows_agreed"], line["rows"]) == (sum(a == b for a, b in pairs), 20)
    assert line["rows_kappa"] == pytest.approx(statsmodels_kappa(pairs), abs=0.005)


def test_the_sheet_is_a_fifth_of_the_rows_grouped_by_site_and_blind(drawn):
    rows = read_rows(drawn / "blind.csv")
    assert list(rows[0]) == "site page rows source_type country page_type sponsored round".split()  # noqa: SIM905
    assert sum(int(row["rows"]) for row in rows if row["page"]) == math.ceil(96 / 5)
    assert [row["site"] for row in rows] == sorted(row["site"] for row in rows)
    assert not any(row["source_type"] or row["country"] for row in rows)


def test_a_seed_gives_the_same_sample_and_a_fresh_round_another(drawn, tmp_path):
    other = tmp_path / "other"
    decide(citing(other, f"{LINKS} ?"), all_as("vendor-docs"))
    code(other, "reliability")
    assert rounds(other)[0].drawn.rows == rounds(drawn)[0].drawn.rows
    code(drawn, "reliability")
    assert "add --fresh" in refusal(drawn, "reliability", "--seed", 5)
    code(drawn, "reliability", "--fresh")
    first, second = rounds(drawn)
    assert first.drawn.rows != second.drawn.rows


def test_nothing_is_drawn_or_scored_without_first_codes(study):
    second = sheet_of(citing(study, LINKS), all_as("news-media"))
    assert "Give these sites a source type first: site-a" in refusal(study, "reliability")
    decide(study, all_as("news-media"))
    assert "frozen when the sample was drawn" in refusal(study, "reliability", "--score", second)
    assert rounds(study) == []


def test_later_corrections_never_move_the_score(drawn):
    decide(drawn, all_as("vendor-docs"))
    code(drawn, "reliability", "--score", sheet_of(drawn, all_as("news-media")))
    before = scores(drawn)
    wrong = sum(row.site == SITES[0] for row in rounds(drawn)[0].drawn.rows)
    assert before[0]["rows_agreed"] == 20 - wrong < 20
    decide(drawn, all_as("marketplace"))
    again = sheet_of(drawn, all_as("news-media", a="marketplace"))
    assert "its score cannot move" in refusal(drawn, "reliability", "--score", again)
    assert scores(drawn) == before


def test_undefined_kappa_is_said_so_and_blank_fields_are_not_compared(drawn):
    done = code(drawn, "reliability", "--score", sheet_of(drawn, all_as("news-media")))
    assert cells(scores(drawn)[1:3], "field", "rows", "rows_kappa", "not_compared") == [
        ("country", 20, None, 0),
        ("page_type", 0, None, 20),
    ]
    assert "undefined" in next(line for line in done.stdout.splitlines() if "country" in line)


def test_low_agreement_is_flagged_and_stays_listed_after_a_fresh_round(drawn):
    done = code(drawn, "reliability", "--score", sheet_of(drawn, all_as("vendor-docs")))
    assert (done.exit_code, "under 80% over rows and over units" in done.stderr) == (1, True)
    code(drawn, "reliability", "--fresh")
    same = sheet_of(drawn, all_as("news-media", a="marketplace"))
    assert code(drawn, "reliability", "--score", same).exit_code == 0
    listed = cells(tables(drawn)["T11"]["lines"], "round", "field", "rows_percent")
    assert listed[::2] == [(1, "source_type", 0.0), (2, "source_type", 100.0)]


def test_filling_a_code_down_a_sites_pages_makes_no_more_units(drawn):
    blind = drawn / "blind.csv"
    rows = read_rows(blind)
    edit(blind, {row["page"]: {"source_type": "news-media"} for row in rows if row["page"]})
    code(drawn, "reliability", "--score", blind)
    assert (
        scores(drawn)[0]["units"] == len({row["site"] for row in rows}) < scores(drawn)[0]["rows"]
    )


def test_a_resolution_is_logged_and_corrects_the_code_but_not_the_score(drawn):
    out = drawn / "differ.csv"
    code(drawn, "reliability", "--score", sheet_of(drawn, all_as("news-media")), "--out", out)
    before = scores(drawn)
    assert cells(read_rows(out), "site", "page", "first", "second") == [
        (SITES[0], "", "marketplace", "news-media")
    ]
    edit(out, {SITES[0]: {"resolution": "Second", "reason": "It sells nothing"}})
    messages = [code(drawn, "reliability", "--resolve", out).stderr for _ in range(2)]
    assert ["Logged 1 resolution." in messages[0], "Logged 0" in messages[1]] == [True, True]
    assert [(entry.code, entry.reason) for entry in rounds(drawn)[0].settlements] == [
        ("news-media", "It sells nothing")
    ]
    assert codes(drawn, "source_type")[f"{SITES[0]}/1"] == "news-media"
    assert scores(drawn) == before
    decide(drawn, f"{SITES[0]} freelancer-site")
    edit(out, {SITES[0]: {"reason": "A better reason"}})
    code(drawn, "reliability", "--resolve", out)
    assert codes(drawn, "source_type")[f"{SITES[0]}/1"] == "freelancer-site"


def test_sheets_are_not_mixed_up_and_hard_rows_are_not_skipped(drawn):
    blind, own = drawn / "blind.csv", drawn / "own.csv"
    code(drawn, "sheet", "--out", own)
    assert "first coder's sheet" in refusal(drawn, "reliability", "--score", own)
    assert "reliability sample" in refusal(drawn, "apply", blind)
    edit(blind, {row["site"]: {"source_type": "news-media"} for row in read_rows(blind)[:1]})
    assert "have no source_type" in refusal(drawn, "reliability", "--score", blind)
    assert "may hold work" in refusal(drawn, "reliability", "--out", blind)
    blind.write_text(blind.read_text("utf-8").replace("round-", "round-0"), "utf-8")
    assert "no round of this study" in refusal(drawn, "reliability", "--score", blind)
