"""The market and the account state that a page shows."""

import pytest

from tests.extractors.small_pages import link, read
from tests.samples import results_page

RANKED = '["en","{}",null,"/s?tbm=map"]'
ACCOUNTS = "https://accounts.google.com/"


@pytest.mark.parametrize(
    ("language", "script", "shown"),
    [
        ("en-IN", RANKED.format("MY") + RANKED.format("none"), ("en-IN", "my", None)),
        ("ms-SG", '[1,40400,7,"DNK",1,40400,0]', ("ms-SG", "sg", "DNK")),
        ("en-GB", "", ("en-GB", None, None)),
        ("es-419", "", ("es-419", None, None)),
        ("", "", (None, None, None)),
    ],
)
def test_market(language, script, shown):
    reading = read(results_page(f"<script>{script}</script>").replace('"en"', f'"{language}"', 1))
    assert (reading.page_language, reading.page_country, reading.visitor_country) == shown


@pytest.mark.parametrize(
    ("paths", "signed_in"),
    [
        (["AddSession", "SignOutOptions?ana@mail.example", "ServiceLogin"], True),
        (["Logout"], True),
        (["ServiceLogin"], False),
        (["AddSession"], None),
    ],
)
def test_a_page_says_whether_it_was_signed_in_and_names_nobody(paths, signed_in):
    reading = read(results_page("".join(link(ACCOUNTS + path) for path in paths)))
    assert reading.signed_in is signed_in
    assert "ana@" not in reading.model_dump_json()
