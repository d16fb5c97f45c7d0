"""Spellings, gaps, causes of change and answers without text, in the audit and the report."""

import pytest
from lxml import html

from capture.errors import InputError
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"


def audit(study, trials, *words):
    return found("audit", "--study", write_study(study, trials, BRANDS), *words)


def report(study, *words):
    printed("report", "--study", study, *words)
    page = html.parse(study / "reports/report.html").getroot()
    return " ".join(" ".join(page.itertext()).split())


@pytest.mark.parametrize(
    ("file", "brand", "spellings"),
    [
        ("accents.jsonl", "Maison Vérité", ["Maison Verite", "MAISON VERITE"]),
        (
            "legal-suffix.jsonl",
            "Harbor Ledger Sdn Bhd",
            ["Harbor Ledger", "HarborLedger", "Harbor Ledger Sdn. Bhd."],
        ),
    ],
)
def test_the_shared_spellings(shared, file, brand, spellings):
    result = found("audit", shared / "cases/files" / file, "--brand", brand)
    assert result["mentioned"] == 3
    assert cells(result["review"], "spelling", "answers") == [(text, 1) for text in spellings]


def test_the_shared_weeks(shared, study):
    for week in (1, 2):
        file = shared / f"cases/files/week-{week}.csv"
        printed("study", "import", f"W{week}", file, "--study", study, "--engine", "aio")
    flags = ("--brand", "Acme", "--domain", "acme.example", "--competitor", "Rival=rival.example")
    result = found("audit", "--study", study, *flags)
    assert cells(result["gaps"], "prompt", "competitors") == [("best payroll", ["Rival"])]
    assert set(cells(result["changes"], "prompt", "change", "cause")) == {
        ("best payroll", "lost", "competitor"),
        ("payroll for nannies", "no-answer", "no-answer"),
    }
    assert cells(result["turnover"], "lost", "lost_to_competitor", "no_answer") == [(1, 1, 1)] * 2
    assert cells(result["brands"][2:], "voice", "all_voices", "named_first") == [
        (0, 1, 0),
        (1, 1, 1),
    ]
    text = report(study, *flags)
    assert "best payroll 1 of 1 answer Rival" in text
    assert "best payroll No longer named or cited Rival came in" in text
    assert "nannies No longer named or cited No AI answer was shown" in text


def test_a_spelling_that_is_not_counted_is_shown_and_warned_of(study):
    trials = [
        WrittenTrial("p1", text="Target is near."),
        WrittenTrial("p2", text="Shop at Target, or at Target."),
    ]
    result = audit(study, trials, "--brand", "Target Inc.")
    assert result["mentioned"] == 1
    assert cells(result["review"], "spelling", "counted", "answers") == [
        ("Target", False, 1),
        ("Target", True, 1),
    ]
    assert has_message(result, "warnings", "This leaves out 1 answer.")


def test_a_gap_is_a_competitor_named_or_cited_without_the_brand(study):
    trials = [
        WrittenTrial("named", text="Tallyhouse."),
        WrittenTrial("cited", RIVAL, "Harbor Ledger."),
        WrittenTrial("both named", text="Tallyhouse or Harbor Ledger."),
        WrittenTrial("own cited", OWN, "Tallyhouse."),
        WrittenTrial("unread", text="Tallyhouse."),
        WrittenTrial("unread", "a.example", ""),
    ]
    lines = audit(study, trials)["gaps"]
    assert cells(lines, "prompt_id", "rival_cited", "rival_mentioned", "mentioned") == [
        ("cited", 1, 0, 1),
        ("named", 0, 1, 0),
    ]


def test_each_change_has_its_cause(study):
    absent = {"outcome": "absent"}
    trials = [
        WrittenTrial("a", OWN),
        WrittenTrial("b", OWN),
        WrittenTrial("c", OWN),
        WrittenTrial("d", **absent),
        WrittenTrial("e"),
    ]
    later = {"a": RIVAL, "b": "x.example", "d": OWN, "e": OWN}
    trials += [WrittenTrial(prompt, cites, window="W2") for prompt, cites in later.items()]
    result = audit(study, [*trials, WrittenTrial("c", window="W2", **absent)])
    assert sorted(cells(result["changes"], "prompt_id", "change", "cause")) == [
        ("a", "lost", "competitor"),
        ("b", "lost", "dropped"),
        ("c", "no-answer", "no-answer"),
        ("d", "new-answer", "new-answer"),
        ("e", "won", "added"),
    ]
    counts = ("won", "lost", "lost_to_competitor", "no_answer", "new_answer")
    assert cells(result["turnover"][:1], *counts) == [(1, 2, 1, 1, 1)]


def test_more_draws_do_not_favour_a_window(study):
    """Every pattern of one draw and then two is there once, so nothing has changed."""
    trials = [
        WrittenTrial(f"p{pattern}", OWN * (pattern >> draw & 1), window=window)
        for draw, window in enumerate(("W1", "W2", "W2"))
        for pattern in range(8)
    ]
    result = audit(study, trials)
    assert cells(result["turnover"][:1], "won", "lost") == [(2, 2)]
    assert "about p2 Now cited" in report(study)


def test_untracked_sites_are_by_window_and_all_there(study):
    many = " ".join(f"site-{number}.example" for number in range(60))
    lines = audit(
        study, [WrittenTrial("p1", many), WrittenTrial("p1", "site-1.example", window="W2")]
    )["untracked"]
    assert cells(lines, "window", "cited", "searches") == [("W1", 1, 1)] * 60 + [("W2", 1, 1)]
    assert printed("audit", "--study", study, "--top", "55").count("site-") == 56


def test_an_answer_without_its_text_makes_mentions_a_range(study):
    trials = [WrittenTrial(prompt, OWN, "Harbor Ledger.") for prompt in "ab"]
    trials += [WrittenTrial("a", OWN, "Harbor Ledger.", "W2"), WrittenTrial("b", OWN, "", "W2")]
    result = audit(study, trials)
    counts = ("mentioned", "mentioned_most", "text_searches", "mentioned_high", "both_most")
    assert cells([result], *counts) == [(3, 4, 4, 1, 4)]
    assert cells(result["changes"], "measure", "change") == [("mentioned", "undetermined")]
    assert result["trials"][3]["mentioned"] is None
    stats = found("analyse", "stats", "--study", study, "--measure", "mentioned")
    assert cells(stats["rates"], "hits", "searches") == [(2, 2), (1, 2)]
    assert "1\u20132 of 2" in report(study)


def test_with_no_text_at_all_there_is_no_rate_of_mentions(study):
    result = audit(study, [WrittenTrial("a", OWN, ""), WrittenTrial("b", outcome="absent")])
    assert cells([result], "mentioned", "mentioned_rate", "both", "cited") == [
        (None, None, None, 1)
    ]
    assert "was named in" not in report(study)
    with pytest.raises(InputError, match="No answer has its text"):
        found("analyse", "stats", "--study", study, "--measure", "mentioned")


def test_a_competitor_with_no_domain_was_not_cited_no_times(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("prompt,answer,urls\ntea,Choose Rival.,a.example\n")
    (gap,) = found("audit", path, "--brand", "Acme", "--competitor", "Rival")["gaps"]
    assert (gap["rival_mentioned"], gap["rival_cited"]) == (1, None)
