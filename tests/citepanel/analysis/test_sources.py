import csv
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest

from citepanel.statistics.rates import rate_interval
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study


def sources(study, trials, *words):
    return found("analyse", "sources", "--study", write_study(study, trials), *words)


@pytest.fixture
def three_answers():
    return [
        WrittenTrial("p1", "a.example/1 b.example a.example/1 docs.a.example/2"),
        WrittenTrial(
            "p1", "b.example reddit.com a.example/1", places=[("A Shop", "https://c.example/")]
        ),
        WrittenTrial("p1"),
        WrittenTrial("p1", outcome="absent"),
        WrittenTrial("p1", "a.example", outcome="incomplete"),
    ]


def test_one_prompts_sites_by_hand(study, three_answers):
    lines = sources(study, three_answers)["prompt_sites"]
    names = ("site", "cited", "entries", "pages", "first_position", "type", "latest_draw")
    assert cells(lines, *names) == [
        ("a.example", 2, 4, 2, (1 + 3) / 2, "unclassified", 2),
        ("b.example", 2, 2, 1, (2 + 1) / 2, "unclassified", 2),
        ("reddit.com", 1, 1, 1, 2, "forum", 2),
    ]
    names = ("cited_rate", "answers_rate", "entries_per_run", "entries_rate")
    assert cells(lines, *names)[0] == approx((2 / 4, 2 / 3, 4 / 3, 4 / 7))
    assert cells(lines, "cited_low", "cited_high")[0] == approx(
        tuple(binomtest(2, 4).proportion_ci())
    )


def test_entries_pages_sites_and_places_are_counted_apart(study, three_answers):
    result = sources(study, three_answers)
    names = ("entries", "citations", "pages", "sites", "places")
    assert cells(result["counts"], *names) == [(7, 6, 4, 3, 1)]
    assert cells(result["places"], "place", "listed", "searches") == [("A Shop", 1, 4)]


def test_another_engine_is_said_to_omit_a_site_only_if_that_is_known(study):
    others = {"cites": "a.example", "omits": "b.example", "hides": "?"}
    trials = [WrittenTrial(prompt, "a.example") for prompt in (*others, "unasked", "absent")]
    trials += [WrittenTrial(prompt, own, engine="ai-mode") for prompt, own in others.items()]
    trials.append(WrittenTrial("absent", engine="ai-mode", outcome="absent"))
    lines = sources(study, trials, "--engine", "aio")["prompt_sites"]
    verdicts = {
        line["prompt_id"]: [name for name in line if line[name] == ["ai-mode"]] for line in lines
    }
    assert verdicts == {
        "cites": ["cited_by"],
        "omits": ["not_cited_by"],
        **dict.fromkeys(("hides", "unasked", "absent"), ["unknown_for"]),  # noqa: RUF024
    }


def test_pooled_windows_and_an_empty_result_are_said(study):
    result = sources(study, [WrittenTrial("p1"), WrittenTrial("p1", window="W2")])
    assert has_message(result, "notes", "pool the windows W1, W2")
    assert result["findings"] == ["Nothing is cited in 2 answers."]
    assert "Nothing is cited" in printed("analyse", "types", "--study", study)


LINKS = st.sampled_from(
    ["a.example/1", "a.example/2", "b.example", "?a.example", "?c.example", "?"]
)
ANSWERS = st.builds(
    lambda prompt, links, outcome: WrittenTrial(prompt, " ".join(links), outcome=outcome),
    st.sampled_from(["p1", "p2", "p3", "p4"]),
    st.lists(LINKS, max_size=4),
    st.sampled_from([None, None, None, "absent", "error"]),
)


def sites_of(trial):
    links = [] if trial.outcome else trial.cites.split()
    return [link.lstrip("?").split("/")[0] for link in links]


@settings(max_examples=25)
@given(trials=st.lists(ANSWERS, min_size=1, max_size=14))
def test_the_panels_rates_equal_a_plain_count(tmp_path_factory, trials):
    lines = sources(tmp_path_factory.mktemp("study"), trials)["sites"]
    searched = [trial for trial in trials if trial.outcome != "error"]
    searches = Counter(trial.prompt_id for trial in searched)
    assert {line["site"] for line in lines} == {s for trial in trials for s in sites_of(trial)} - {
        ""
    }

    def interval(*sites):
        hits = Counter(trial.prompt_id for trial in searched if {*sites} & {*sites_of(trial)})
        return hits.total(), rate_interval(
            [hits[prompt_id] for prompt_id in searches], [*searches.values()]
        )

    for line in lines:
        (least, own), (most, widest) = interval(line["site"]), interval(line["site"], "")
        assert (line["cited"], line["cited_most"]) == (least, most)
        assert line["entries"] == sum(sites_of(trial).count(line["site"]) for trial in trials)
        assert (line["cited_rate"], line["cited_low"]) == approx((own.estimate, own.low))
        assert line["cited_high"] == approx(own.high and max(own.high, widest.high))


def test_types_by_hand_with_what_is_left_over(study):
    trials = [
        WrittenTrial("p1", "reddit.com/a quora.com www.gov.uk odd.example"),
        WrittenTrial("p2", "reddit.com/b youtube.com tallyhouse.example ?"),
    ]
    result = found("analyse", "types", "--study", write_study(study, trials, BRANDS))
    assert {
        line["type"]: (line["entries"], line["cited"], line["sites"]) for line in result["types"]
    } == {
        "forum": (3, 2, 2),
        "public-body": (1, 1, 1),
        "video": (1, 1, 1),
        "business": (1, 1, 1),
        "unclassified": (1, 1, 1),
        "site unknown": (1, 1, 0),
    }
    assert sum(line["entries_rate"] for line in result["types"]) == approx(1)
    assert cells(result["unclassified"], "site", "example") == [
        ("odd.example", "https://odd.example/")
    ]


def test_the_list_of_unclassified_sites_is_filled_in_and_handed_back(study, tmp_path):
    command = (
        "analyse",
        "types",
        "--study",
        write_study(study, [WrittenTrial("p1", "a.example b.example")]),
    )
    printed(*command, "--table", "unclassified", "--out", path := tmp_path / "types.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, first, delimiter=";")
        writer.writeheader()
        writer.writerows([first | {"type": "Regulator"}, second])
    result = found(*command, "--types", path)
    assert cells(result["classified"], "site", "type") == [("a.example", "public-body")]
    assert cells(result["unclassified"], "site") == [("b.example",)]
