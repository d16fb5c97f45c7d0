"""An answer as claims, each with its own citations."""

import pytest

from citepanel.verification.claims.splitting import claims_in
from extractors.citations import Passage
from tests.citepanel.verification.commands import RIGHT, SHOP


def claims(*passages):
    return claims_in(Passage(text=text, citations=list(keys)) for text, keys in passages)


def test_a_claim_has_the_citations_of_its_passage_and_no_others():
    found = claims((f"{RIGHT} {SHOP}", "ab"), ("Hosting is extra.", ""), (SHOP, "c"))
    assert found == {RIGHT: ["a", "b"], SHOP: ["a", "b", "c"], "Hosting is extra.": []}


@pytest.mark.parametrize(
    "text",
    [
        "## What it costs",
        "Typical prices",
        "Would you like a quote?",
        "Here are some:",
        "Let me know if you need more.",
        "---",
    ],
)
def test_what_asserts_nothing_is_no_claim(text):
    assert claims((text, "a")) == {}


def test_markdown_is_not_part_of_a_claim():
    text = "1. **Hosting:** [Kedai](https://kedai.example/) charges *RM 50* a month.[2]"
    assert list(claims((text, "a"))) == ["Hosting: Kedai charges RM 50 a month."]


def test_two_whole_clauses_are_two_claims_and_a_list_is_one():
    two = "Kedai builds its sites on WordPress; Tukang writes all of its own code."
    listed = "Sites include hosting; email; backups."
    assert [len(claims((text, "a"))) for text in (two, listed)] == [2, 1]


def test_a_row_of_a_table_is_a_claim_with_its_headings():
    found = claims(("| Plan | Price | Pages |\n|---|---|---|", ""), ("| Basic | RM 900 | 5 |", "a"))
    assert found == {"Basic: Price RM 900; Pages 5": ["a"]}


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("The shop is bigger. It costs RM 900.", "[The shop] costs RM 900."),
        ("Xero: Best for teams. It also offers payroll.", "[Xero] also offers payroll."),
        ("Online shop:\n- Price: RM 900", "[Online shop] Price: RM 900"),
        ("## Online shop\nFrom RM 900.", "[Online shop] From RM 900."),
        ("Online shop:\n- Hosting: RM 900", "Hosting: RM 900"),
        ("The shop is bigger. It is wise to compare.", "It is wise to compare."),
        ("It costs RM 900.", "It costs RM 900."),
    ],
)
def test_a_subject_that_is_plain_from_what_came_before_is_put_back(text, claim):
    assert list(claims((text, "a")))[-1] == claim
