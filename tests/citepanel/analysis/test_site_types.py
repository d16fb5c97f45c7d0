"""Sites are typed by the user's file, the bundled list or their suffix, and never by a guess."""

import csv
from importlib.resources import files

import pytest

from capture.errors import InputError
from citepanel.analysis.site_types.classifier import (
    TYPE_OF_KIND,
    TYPES,
    UNCLASSIFIED,
    Classifier,
    bundled_kinds,
)
from citepanel.analysis.site_types.site_lists import read_user_types
from extractors.normaliser import site_of


@pytest.fixture
def own(tmp_path):
    def read(text):
        (tmp_path / "types.csv").write_text(text, "utf-8")
        return read_user_types(tmp_path / "types.csv")

    return read


@pytest.mark.parametrize(
    ("sites", "expected"),
    [
        ("clutch.co listing.my homecare.co.uk tripadvisor.com.my kaodim.com", "directory-review"),
        ("cqc.org.uk gov.uk moh.gov.my nhs.uk x.nhs.uk cdc.gov who.int europa.eu", "public-body"),
        ("mhlw.go.jp sante.gouv.fr gob.mx army.mil mit.edu ox.ac.uk um.edu.my", "public-body"),
        ("reddit.com facebook.com", "forum"),
        ("bbc.co.uk thestar.com.my academia.edu", "publisher"),
        ("youtube.com youtu.be", "video"),
        ("tripadvisor.xyz notgov.uk gov.com go.com edu.io point.com mygov.my", UNCLASSIFIED),
        ("news.example x.blogspot.com forum.org", UNCLASSIFIED),
    ],
)
def test_known_sites_have_their_type(sites, expected):
    types = {site: Classifier().type_of(site).type for site in sites.split()}
    assert types == dict.fromkeys(sites.split(), expected)


def test_the_bases_are_tried_in_order():
    sites = ["reddit.com", "yelp.com", "cdc.gov", "a.example"]
    classifier = Classifier({"reddit.com": "community"}, iter(sites))
    assert [
        (site_type.type, site_type.basis)
        for site_type in map(classifier.type_of, [*sites, "b.example"])
    ] == [
        ("community", "your file"),
        ("directory-review", "bundled list"),
        ("public-body", "suffix"),
        ("business", "tracked brand or Maps place"),
        (UNCLASSIFIED, ""),
    ]


def test_the_bundled_list_holds_each_site_once_with_a_known_kind():
    text = files("citepanel.analysis.site_types").joinpath("sites.csv").read_text("utf-8")
    listed = sum(1 + len(row["also"].split()) for row in csv.DictReader(text.splitlines()))
    assert listed == len(bundled_kinds())
    assert [site for site in bundled_kinds() if site_of(f"https://{site}") != site] == []
    assert {TYPE_OF_KIND[kind] for kind in bundled_kinds().values()} == set(TYPES)


def test_types_are_read_in_any_spelling(own):
    read = own(
        "Website,Category\na.example,Directory or review\nb.example,Regulator\n"
        "c.example,PUBLIC_BODY\nd.example,Trade Press\ne.example,trade-press\n"
        "f.example,\ng.example,Unclassified\nWWW.A.example,review sites\n(unknown),\n"
    )
    assert read.warnings == []
    assert read.types == {
        "a.example": "directory-review",
        **dict.fromkeys(["b.example", "c.example"], "public-body"),
        **dict.fromkeys(["d.example", "e.example"], "trade press"),
    }


def test_a_widened_site_and_a_near_miss_are_warned_of(own):
    read = own("forum.a.example,forum\nb.example,buisness\n")
    assert read.types == {"a.example": "forum", "b.example": "buisness"}
    assert "forum.a.example as a.example" in read.warnings[0]
    assert "(business?)" in read.warnings[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("site,type\na.example,forum\nx.a.example,video\n", 'line 2 and "video" on line 3'),
        ("site,type\na.example,#N/A\n", "line 2 has the failed formula"),
        ("site,type\nHarbor,forum\n", "line 2: 'Harbor' has no ending"),
        ("a.example,12\nb.example,7\n", "line 1 has the number 12"),
    ],
)
def test_a_doubtful_types_file_is_refused(own, text, cause):
    with pytest.raises(InputError, match=cause):
        own(text)
