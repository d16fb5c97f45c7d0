"""The rule for answers that were imported from a table."""

import pytest

from capture.tables.table import ERROR_VALUES
from citepanel import extract_page
from tests.capture.api.bodies import as_bytes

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
        (f"Prices | Tally: Cheaper than rival.com or others - {A}", [A]),
        (f"Beats rival.com, other.com, third.com; and more - {A}; Rival.com - {B}", [A, B]),
        (f"A title\nWhy rival.com is dear\na.example\n{A}\nAnother title\n{B}", [A, B]),
        (f"A title | {A}", [A]),
        (f"A title ({A}), b.example", [A, "b.example"]),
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


@pytest.mark.parametrize(
    "text",
    [
        *sorted(ERROR_VALUES),
        "Err:502",
        "N/A",
        "[object Object]",
        "ERROR: 429 Too Many Requests",
        "[ERROR] could not open the page for best tea",
        "Error",
        "503 Service Unavailable",
        "HTTP Error 403: Forbidden",
        "Request timed out.",
        "Rate limit exceeded. Please try again later.",
        "Failed to fetch",
        "net::ERR_CONNECTION_RESET at https://www.google.com/search?q=tea",
        "TimeoutError: Page.goto: Timeout 30000ms exceeded.\nCall log:\n - navigating to it",
        "selenium.common.exceptions.TimeoutException: Message: no such element",
        "Error code: 429 - {'error': {'message': 'You exceeded your current quota.'}}",
        '{"error": {"message": "bad key"}}',
        "Traceback (most recent call last):\n  File x",
        "An error occurred while processing your request.",
        "Our systems have detected unusual traffic from your computer network.",
        "Fehler: Zeitüberschreitung",
        "Small firms usually\nSomething went wrong, and an AI response wasn\u2019t generated.",
        "An AI Overview is not available for this searchCan't generate an AI overview right now.",
    ],
)
def test_a_failure_in_place_of_an_answer_is_an_error(text):
    assert read(answer=text).outcome == "error"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("AI Overview\nAn AI Overview is not available for this search", "declined"),
        ("No\xa0AI Overview shown", "absent"),
        ("You've reached your daily limit. Try again tomorrow.", "walled"),
    ],
)
def test_a_notice_has_the_outcome_that_it_has_on_a_page(text, outcome):
    assert read(answer=text).outcome == outcome


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("tea", "Error 429 means that you sent too many requests."),
        ("tea", "Error 429: Too Many Requests is a status that servers send."),
        ("tea", "Error handling: wrap the call, and log it."),
        ("tea", "Failed payments are retried by Acme."),
        ("tea", "Time Out"),
        ("tea", "None of them beats Acme"),
        ("tea", "No."),
        ("tea", "#1 Acme!"),
        ("tea", 'Google may say "An AI Overview is not available for this search".'),
        ("what is error 503", "503 Service Unavailable. The server is down, so wait a while."),
    ],
)
def test_an_answer_that_talks_of_errors_stays_one(prompt, text):
    found = read(prompt=prompt, answer=text)
    assert (found.outcome, found.text) == ("zero-link", text)


def test_a_failed_formula_is_no_proof_that_nothing_was_cited():
    assert (read("#REF!").outcome, len(read(A, "#N/A").citations)) == ("error", 1)


@pytest.mark.parametrize("text", ["", "n/a", f"([Acme]({A}))"])
def test_an_answer_whose_text_is_not_known_has_none(text):
    found = read(A, answer=text)
    assert (found.outcome, found.text) == ("rendered", None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"By price. ([Acme]({A}), [Bolt]({B})) By tax.", "By price. By tax."),
        (f'By tax ([Acme][1]).\n\n[1]: {A} "Tax | Acme"', "By tax."),
        ("By tax. ([Acme][1])", "By tax."),
        (f"By tax. ([Acme])\n[acme]: {A}", "By tax."),
        (f"It is $10. [Acme]({A}) [Bolt]({B})", "It is $10."),
        (f"By price [acme.example]({A}).", "By price ."),
        (f"By price (Source: [Acme]({A})).", "By price."),
        (f"By price.[^1]\n[^1]: Acme, {A}", "By price.[^1]"),
        (f"By price.\n\n**Sources:**\n- [Acme]({A})\n- Bolt: {B}", "By price.\n\n**Sources:**"),
        (f"By price.\nSource: [Acme]({A})", "By price."),
        (f"![Acme]({A})\nBy price.", "By price."),
        (f"Try [Acme]({A}) or [Bolt][b].\n[b]: {B}", "Try Acme or Bolt."),
        (f"Look around. [Acme]({A}) is good.", "Look around. Acme is good."),
        (f"1. [Acme]({A})\n2. **[Bolt]({B})**: cheap", "1. Acme\n2. **Bolt**: cheap"),
        (f"Visit [acme.example]({A}).", "Visit acme.example."),
        (f"Some ([Acme]({A}) for one) are free.", "Some (Acme for one) are free."),
        ("Try Acme [or Bolt].[1][2]", "Try Acme [or Bolt].[1][2]"),
    ],
)
def test_a_citations_label_is_no_part_of_the_text(text, words):
    assert read(A, answer=text).text == words
