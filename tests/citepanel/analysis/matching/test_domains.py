"""Brands as they are typed, and which links are theirs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capture.errors import InputError
from capture.files.toml import validated
from capture.study.brands import Brand, plain_domain
from citepanel.analysis.matching.domains import could_match, link_match, shared_domain_warnings
from extractors.normaliser import site_of

OWN = ["harborledger.example"]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" HTTPS://WWW.Example.com:8443/ ", "example.com"),
        ("*.example.com.", "example.com"),
        ("\u200bdocs.example.com", "docs.example.com"),
        ("Bücher.example", "xn--bcher-kva.example"),
        ("straße.de", "xn--strae-oqa.de"),
        ("ｅｘａｍｐｌｅ。com", "example.com"),
        ("www.com", "www.com"),
    ],
)
def test_a_domain_has_one_spelling(typed, plain):
    assert plain_domain(typed) == plain


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("medium.com/@brand", "one page or part of medium.com"),
        ("example.com?id=1", "one page"),
        ("a.com, b.com", "not one domain"),
        ("harbor ledger.com", "not one domain"),
        ("harbor", "no ending"),
        ("me@example.com", "e-mail"),
        ("ftp://example.com", "not a web address"),
        *((typed, "not a domain") for typed in ("", "a..com", "example.*", "1.5")),
    ],
)
def test_what_is_not_a_whole_domain_is_refused(typed, cause):
    with pytest.raises(ValueError, match=cause):
        plain_domain(typed)


def test_a_brand_takes_single_values_and_singular_keys():
    brand = validated(Brand, {"Name": " Harbor ", "Alias": "HL", "domain": "WWW.h.example"}, "x")
    assert (brand.label, brand.names, brand.domains) == ("Harbor", ["Harbor", "HL"], ["h.example"])
    assert (Brand(domains="h.example").label, Brand(domains="h.example").names) == ("h.example", [])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({}, "no name"),
        ({"aliases": ["HL"], "domain": "h.example"}, "no name"),
        ({"name": "™"}, "no letter"),
        ({"name": "A", "domain": "a.example", "domains": ["b.example"]}, "twice"),
        ({"name": "Harbor", "case_sensitive": ["Harbour"]}, "not a name or alias"),
    ],
)
def test_a_brand_that_could_not_be_counted_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        validated(Brand, values, "study.toml")


@pytest.mark.parametrize(
    ("url", "official"),
    [
        ("https://docs.harborledger.example/export", True),
        ("HTTP://HarborLedger.Example.:8080", True),
        ("https://ｈarborledger.example/a\\b", True),
        ("https://harborledger.example.attacker.example/", False),
        ("https://notharborledger.example/", False),
        ("https://harborledger.example@attacker.example/", False),
        ("https://attacker.example\\@harborledger.example/", False),
        ("https://attacker.example\\.harborledger.example/", False),
        ("https://attacker.example/harborledger.example", False),
        ("https://attacker.example#.harborledger.example", False),
        ("ftp://harborledger.example/", False),
        ("https://[harborledger.example", False),
    ],
)
def test_a_link_matches_by_label(url, official):
    assert link_match(url, "harborledger.example", OWN) is official


@pytest.mark.parametrize(
    ("site", "domains", "match"),
    [
        ("harborledger.example", OWN, True),
        ("other.example", OWN, False),
        (None, OWN, None),
        (None, [], False),
        ("harborledger.example", ["docs.harborledger.example"], None),
        ("harborledger.example", ["docs.harborledger.example", *OWN], True),
        ("trust.nhs.uk", ["nhs.uk"], True),
    ],
)
def test_an_unresolved_link_matches_by_its_site(site, domains, match):
    assert link_match(None, site, domains) is match


hosts = st.builds(
    lambda labels, ending: ".".join([*labels, ending]),
    st.lists(st.sampled_from(["a", "b", "www", "blogspot", "ü"]), min_size=1, max_size=3),
    st.sampled_from(["com", "com.my", "example"]),
)


@settings(derandomize=True, database=None, deadline=None)
@given(hosts, st.sampled_from(["", "www.", "a.b."]))
def test_the_quick_test_never_hides_a_match(host, prefix):
    url, domains = f"https://{prefix}{host}/", [plain_domain(host)]
    assert link_match(url, None, domains)
    assert could_match(site_of(url), domains)
    assert not could_match("other.org", domains)


def test_shared_domains_are_doubted():
    shared = ["com.my", "blogspot.com", "medium.com"]
    own = ["harbor.com.my", "harbor.blogspot.com", "harbor.example", "docs.harbor.example"]
    assert [warning.split()[0] for warning in shared_domain_warnings(own + shared)] == shared
