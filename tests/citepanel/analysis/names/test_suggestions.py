"""The businesses that `analyse names` suggests."""

import tomllib
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import suggestions as benchmark
from capture.study.brands import Brand
from citepanel.analysis.names.result import names
from citepanel.analysis.names.untracked import untracked_names
from citepanel.analysis.sample import CITATIONS, PLACES, TRIALS, Sample, distinct_pages
from citepanel.analysis.selection import Choice, study_sample
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study


def sample_of(*texts, places=()):
    trials = [
        {"trial": at, "prompt_id": f"p{at}", "status": "completed", "text": text}
        for at, text in enumerate(texts)
    ]
    listed = pl.DataFrame([(0, name, 1, site) for name, site in places], PLACES, orient="row")
    return Sample(pl.DataFrame(trials, TRIALS), distinct_pages(CITATIONS.to_frame()), listed)


def suggested(*texts, brands=()):
    return set(untracked_names(sample_of(*texts), brands)["name"])


def suggestions(study, *options):
    return found("analyse", "names", "--study", study, *options)["suggestions"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Try Zentavo. For Brindle Works users, eFolio is good.", "Zentavo|Brindle Works|eFolio"),
        (
            "We like Marsh & Veltro, Bank of Norvia and ledgr.io.",
            "Marsh & Veltro|Bank of Norvia|ledgr.io",
        ),
        ("Eat at Nino's Pizza, or get Zentavo's Korvex.", "Nino's Pizza|Zentavo|Korvex"),
        ("- Zentavo: Quick.\n- Korvex: Cheap.\n- Harvest: Plain.", "Zentavo|Korvex|Harvest"),
        ("### 1. **Zentavo**\nQuick.\n\n### 2. **TallyUp** - Best\nCheap.", "Zentavo|TallyUp"),
        ("| Tool | Best For |\n|---|---|\n| TallyUp | Small Teams |", "TallyUp"),
        ("The winner is the Korvex Glide 4.", "Korvex Glide 4"),
        ("Key Features\n\n- Easy Setup: The start is quick.\n- Pricing: The price is low.", ""),
        ("It opens on Monday in Zentavoville, near Germany, with an API and GPUs.", ""),
        ("Ask the Ministry of Trade, or see https://Zentavo.example/Korvex.", ""),
        ("The Plan is a plan, and a plan needs a plan. Follow the Plan.", ""),
        ("Die Wahl für die Firma ist TallyUp, mit Beleg und Export.\n- Kosten: gering", "TallyUp"),
        ("Pour un crédit à Nantes, préférez Zentavo ou Korvex.", "Zentavo|Korvex"),
        ("会計ソフトはZentavoやKorvexが人気です。\n- 料金: 安い\n- 機能: 多い", "Zentavo|Korvex"),
    ],
)
def test_what_is_taken_for_a_business(text, expected):
    assert suggested(text) == set(filter(None, expected.split("|")))


def test_variants_are_one_suggestion():
    texts = [
        "Use Korvex Drive.",
        "We like Korvex Drive's price.",
        "Use KorvexDrive or Korvex Drive.",
    ]
    texts += ["Use Zentavo."] * 4 + ["Use Zentavo Pro.", "Use Zentavo Ltd."]
    lines = untracked_names(sample_of(*texts), [])
    assert dict(lines["name"].value_counts().rows()) == {"Korvex Drive": 3, "Zentavo": 6}


def test_nothing_of_a_tracked_brand_is_suggested():
    brands = [Brand(name="Müller Works", aliases=["Zentavo"]), Brand(domains=["korvex.example"])]
    text = "Use Mueller Works, Müller, ZENTAVO, Zentavo Business, Korvex or TallyUp."
    assert suggested(text, brands=brands) == {"TallyUp"}


@pytest.mark.parametrize("options", [(), ("--brand", "Other"), ("--competitor", "Other")])
def test_the_studys_brands_are_not_suggested_whatever_the_options(study, options):
    write_study(study, [WrittenTrial("a", text="Use Tallyhouse or Zentavo.")], BRANDS)
    assert cells(suggestions(study, *options), "name") == [("Zentavo",)]


def test_competitors_are_not_suggested_in_a_study_with_no_brand(study):
    settings = '[[competitors]]\nname = "Tallyhouse"\n'
    write_study(study, [WrittenTrial("a", text="Use Tallyhouse or Zentavo.")], settings)
    result = found("analyse", "names", "--study", study)
    assert cells(result["suggestions"], "name") == [("Zentavo",)]
    assert has_message(result, "findings", "give --brand NAME")


def test_a_domain_is_given_only_where_it_clearly_belongs(study):
    places = [("Brindle Cafe", "https://brindle.example/"), ("Nook Bar", "https://facebook.com/nb")]
    text = "Use Zentavo, Korvex, Veltro Drive, Norvia Mail or Quorbit."
    cites = "zentavo.example korvexreviews.example drive.veltro.example norvia.example"
    trials = [WrittenTrial("a", cites, text, places=places), WrittenTrial("b", "quorbit.example")]
    assert dict(cells(suggestions(write_study(study, trials)), "name", "domain")) == {
        "Zentavo": "zentavo.example",
        "Veltro Drive": "drive.veltro.example",
        "Brindle Cafe": "brindle.example",
        **dict.fromkeys(("Korvex", "Norvia Mail", "Quorbit", "Nook Bar")),
    }


@pytest.fixture
def rivals(study):
    odd = [('Jo "Big" \\ Diner\x1b', None), ("Café 東京", "https://tokyo.example/")]
    trials = [
        WrittenTrial("a", "korvex.example", "Use Korvex or Harbor Ledger."),
        WrittenTrial("a", "korvex.example", "Use Korvex. Both Korvex Drive and Zentavo work."),
        WrittenTrial("b", "zentavo.io", "Use Korvex, Zentavo or Zentavo.io.", places=odd),
        WrittenTrial("c", text="Use Korvex Drive, or maybe zentavo."),
        WrittenTrial("d", text="Use Veltro Web Hosting (VWH).", engine="ai-mode"),
        WrittenTrial("e", text="VWH is cheap.", engine="ai-mode"),
        WrittenTrial("f", text="Use Korvex or Quorbit.", outcome="incomplete"),
    ]
    return write_study(study, trials, BRANDS)


def test_suggestions_are_counted_in_answers_and_prompts(rivals):
    assert cells(suggestions(rivals), "name", "answers", "prompts", "listed") == [
        ("Zentavo", 3, 3, 0),
        ("Korvex Drive", 2, 2, 0),
        ("Korvex", 3, 2, 0),
        ("Veltro Web Hosting", 2, 2, 0),
        ("Café 東京", 0, 1, 1),
        ('Jo "Big" \\ Diner', 0, 1, 1),
    ]
    assert cells(suggestions(rivals, "--engine", "ai-mode"), "contexts") == [
        (["VWH is cheap.", "Use Veltro Web Hosting (VWH)."],)
    ]


@pytest.mark.parametrize("top", [1, 2, 4, 20])
def test_the_printed_lines_can_be_pasted_and_audit_agrees(rivals, top):
    shown = cells(suggestions(rivals)[:top], "name", "answers", "listed")
    before = cells(found("audit", "--study", rivals)["totals"], "brand", "mentioned", "listed")
    screen = printed("analyse", "names", "--study", rivals, "--top", top)
    (rivals / "study.toml").write_text(BRANDS + screen[screen.index("# Paste") :], "utf-8")
    after = cells(found("audit", "--study", rivals)["totals"], "brand", "mentioned", "listed")
    assert after == before + shown


def test_competitors_in_a_form_that_pasting_would_break_get_a_warning(rivals):
    assert not has_message(found("analyse", "names", "--study", rivals), "warnings", "clash")
    (rivals / "study.toml").write_text('competitors = ["Tallyhouse"]\n', "utf-8")
    assert has_message(found("analyse", "names", "--study", rivals), "warnings", "clash")


def test_weights_order_the_lists(study):
    trials = [WrittenTrial("a", text="Use Zentavo. Acme is old.")] * 3
    trials += [WrittenTrial("b", text="Use Korvex. Acme is new.")]
    sample = study_sample(write_study(study, trials), Choice())
    weights = pl.col("prompt_id").replace_strict({"a": 10.0, "b": 25.0})
    weighted = replace(sample, trials=sample.trials.with_columns(weight=weights), weighted_by="n")
    plain, heavy = (names(part, [Brand(name="Acme")]).tables for part in (sample, weighted))
    assert cells(plain[0].lines, "name", "weight") == [("Zentavo", None), ("Korvex", None)]
    assert cells(heavy[0].lines, "name", "weight") == [("Korvex", 25), ("Zentavo", 10)]
    assert [part[1].lines[0]["sentence"] for part in (plain, heavy)] == [
        "Acme is old.",
        "Acme is new.",
    ]


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_study_without_an_answer_has_empty_tables(study, form):
    write_study(study, [WrittenTrial("a", outcome="absent")], BRANDS)
    output = printed("analyse", "names", "--study", study, "--format", form)
    assert ("window,engine" if form == "csv" else "0 untracked names in 0 answers") in output
    assert "[[competitors]]" not in output


_PIECES = ["Korvex", "KORVEX", " AG", " Ag", "'s", "'S", " & ", " and ", "The ", ".io", "東京", "é"]
_PIECES += [" ", ", ", ": ", ". ", "\n", "\n- ", "\n1. ", " | ", "**", "(", ")", "+", '"', "use "]
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=20).map("".join)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(_TEXTS, st.lists(_TEXTS, max_size=3))
def test_any_answer_and_places_give_lines_that_parse_as_their_names(text, places):
    sample = sample_of(text, places=[(name, None) for name in places])
    lines = names(sample, [Brand(name="東京")]).tables[0].lines
    pasted = tomllib.loads("\n".join(line["toml"] for line in lines)).get("competitors", [])
    assert [Brand(**brand).name for brand in pasted] == [line["name"] for line in lines]


def test_most_businesses_of_the_real_answers_are_suggested(shared, study):
    sample = benchmark.imported(benchmark.real_pages(shared), study)
    labels = benchmark.LABELS["pages"]
    every = benchmark.every_label(labels)
    pooled = benchmark.score(benchmark.suggested(sample)[: len(every)], every)
    for score in (benchmark.total(benchmark.by_answer(sample, labels)), pooled):
        assert score.recall >= benchmark.LEAST_RECALL
        assert score.precision >= benchmark.LEAST_PRECISION


def test_a_name_beside_a_tracked_brand_comes_before_a_commoner_one(tmp_path):
    trials = [WrittenTrial(f"p{n}", text="Many cooks choose Panfryly now.") for n in range(3)]
    trials.append(WrittenTrial("p3", "ledgerly.example", "Many choose Ledgerly or Harbor Ledger."))
    result = found("analyse", "names", "--study", write_study(tmp_path, trials, BRANDS))
    assert cells(result["suggestions"], "name", "beside_tracked") == [
        ("Ledgerly", 1),
        ("Panfryly", 0),
    ]
