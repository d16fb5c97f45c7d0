"""The rule for answers that were imported from a table."""

import pytest

from citepanel import extract_page
from tests.api.bodies import as_bytes

A, B = "https://a.example/x", "https://b.example/y"


def read(*sources, **fields):
    noted = {"noted_answer": 1, "engine": "other", "prompt": "tea", "answer": "An answer."}
    return extract_page(as_bytes(noted | {"sources": sources} | fields))


@pytest.mark.parametrize(
    ("cell", "addresses"),
    [
        (f"{A}; {B}", [A, B]),
        (f"{A},{B}", [A, B]),
        (f"{A} {B}", [A, B]),
        (f"1. {A} 2. {B}", [A, B]),
        (f"['{A}', '{B}']", [A, B]),
        (f"{A},1;2", [f"{A},1;2"]),
        (f"[One]({A})[Two]({B})", [A, B]),
        ("(a.example): b.example/y.", ["a.example", "b.example/y"]),
        ("- Some forum\n* X", ["Some forum", "X"]),
        ("Some forum, a.example", ["Some forum", "a.example"]),
        (f"A title, {A}", [A]),
        (f"A title, with a comma - {A}, and more", [A]),
        (f"Some forum, {A}, {B}", ["Some forum", A, B]),
        (f"{A}, Some forum", [A, "Some forum"]),
        (f"a.example {A} b.example", [A, "b.example"]),
        (f"{A}. {A}/2", [A, f"{A}/2"]),
        ("/goto?url=T", ["/goto?url=T"]),
        ('"Some forum"', ["Some forum"]),
        ("a.example/X", ["a.example/X"]),
        (f"a.example/y {A}", ["a.example/y", A]),
        ("n/a, mailto:me@a.example, https://www.google.com/search?q=tea", []),
        ("none " + "x" * 94, []),
        ("none " + "x" * 95, ["none " + "x" * 95]),
    ],
)
def test_the_sources_in_a_cell(cell, addresses):
    found = read(cell)
    assert [citation.raw_url for citation in found.citations] == addresses
    assert found.outcome == ("rendered" if addresses else "zero-link")


@pytest.mark.parametrize(
    ("source", "citation"),
    [
        (f"[A title]({A})", (A, "a.example", "A title")),
        ("www.a.example/x/y", ("https://www.a.example/x/y", "a.example", None)),
        ("a.example/x/", ("https://a.example/x/", "a.example", None)),
        ("a.example/", (None, "a.example", None)),
        ("Some forum/thread", (None, None, None)),
        ({"address": "/goto?url=T", "site": "b.example/y"}, (None, "b.example", None)),
        ({"address": "/goto?url=T", "title": "b.example"}, (None, "b.example", "b.example")),
    ],
)
def test_a_sources_page_site_and_title(source, citation):
    (found,) = read(source).citations
    assert (found.url, found.site, found.title) == citation


def test_the_answer_its_model_and_the_order_of_its_sources():
    found = read(A, B, model="model-x")
    assert (found.text, found.model_version, found.reason) == ("An answer.", "model-x", None)
    assert [(c.placement, c.positions) for c in found.citations] == [("panel", [1]), ("panel", [2])]


def test_an_outcome_that_the_file_states_is_kept():
    found = read(A, outcome="absent")
    assert (found.outcome, found.reason) == ("absent", "the imported file says so")


def test_a_damaged_record_is_no_answer():
    found = read(prompt=None)
    assert found.outcome == "unrecognised"
    assert found.reason == "this is no answer that was imported from a table"
