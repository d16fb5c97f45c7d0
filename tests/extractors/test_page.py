import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citepanel import extract_page
from extractors.saved.unpacking import MAX_BYTES
from tests.scenery import card, overview_page

TEXT = "Le café coûte 3 €."
PAGE = '<meta charset="utf-8">' + overview_page(TEXT, card("https://a.example/"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive_whatever_the_page_declares(encoding):
    assert extract_page(gzip.compress(PAGE.encode(encoding))).text == TEXT


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7", "PDF"),
        (gzip.compress(PAGE.encode())[:-20], "cut off"),
        (b"\x1f\x8b not gzip", "damaged"),
        (gzip.compress(b" " * (MAX_BYTES + 1), 1), "limit of 50 MB"),
        (b"<div>" * 5000 + PAGE.encode(), "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_readable_page_says_why(data, reason):
    extraction = extract_page(data)
    assert extraction.outcome == "unrecognised"
    assert reason in extraction.reason


def test_nesting_past_the_parsers_usual_limit_is_read():
    assert extract_page(b"<div>" * 600 + PAGE.encode()).outcome == "rendered"


@given(st.integers(0, len(PAGE.encode())))
def test_a_truncated_answer_is_never_an_absence(length):
    assert extract_page(PAGE.encode()[:length]).outcome not in ("absent", "declined")
