import pytest
import tldextract

from extractors.addresses import LinkKind, is_help_link, link_kind
from extractors.citations import Passage
from extractors.normaliser import clean_url, site_of
from tests.extractors.small_pages import answer


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("https://www.youtube.com/watch?v=Ab_1-x&t=42s", "https://www.youtube.com/watch?v=Ab_1-x"),
        ("https://forum.example/view?t=42", "https://forum.example/view?t=42"),
        ("https://a.example/p?utm_source=g&id=7&srsltid=x#:~:text=y", "https://a.example/p?id=7"),
        ("https://a.example/p?q=a%20b+c&empty=", "https://a.example/p?q=a%20b+c&empty="),
        ("HTTPS://A.Example:443", "https://a.example/"),
        ("https://a.example/#/route:~:text=y", "https://a.example/#/route"),
        ("/url?q=https%3A%2F%2Fa.example%2F%3Fid%3D7&sa=U", "https://a.example/?id=7"),
        ("https://www.google.com.my/url?url=https://a.example/", "https://a.example/"),
        (
            "https://a.example/url?q=https://b.example/",
            "https://a.example/url?q=https://b.example/",
        ),
        ("https://a.example:8080/p?&&t=1", "https://a.example:8080/p?t=1"),
        ("http://[2001:DB8::1]:80/", "http://[2001:db8::1]/"),
        ("https://a.example/?utm_id=a=b&ved=1", "https://a.example/?ved=1"),
        ("https://a.example/?gclid=a=b#section", "https://a.example/"),
        ("https://a.example/#!x:~:y:~:z", "https://a.example/#!x"),
        ("https://support.google.com/a?ved=1&hl=ms", "https://support.google.com/a?hl=ms"),
        (" https://a.example/ ", "https://a.example/"),
        ("//a.example/p", "https://a.example/p"),
        ("/url?q=/url%3Fq%3Dhttps://a.example/", "https://a.example/"),
        ("https://a.example:port/", None),
        ("/goto?url=CAES", None),
        ("javascript:alert(1)", None),
        ("https://[broken/", None),
    ],
)
def test_clean_url(raw, clean):
    assert clean_url(raw) == clean


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("www.shop.example.com.my", "example.com.my"),
        ("one.blogspot.com", "one.blogspot.com"),
        ("www.nhs.uk", "nhs.uk"),
        ("www.gov.uk", "gov.uk"),
        ("www.essex.gov.uk", "essex.gov.uk"),
        ("docs.harbor.example", "harbor.example"),
        ("Bücher.de.", "xn--bcher-kva.de"),
        ("192.0.2.7", "192.0.2.7"),
        ("www.example", "www.example"),
        ("WWW.BOX.", "www.box"),
        ("a.b.c.d.example", "d.example"),
        ("é" * 70 + ".com", "é" * 70 + ".com"),
    ],
)
def test_site(host, site):
    assert site_of(f"https://{host}/page") == site


KINDS = {
    LinkKind.SOURCE: [
        "https://support.google.com/mail/answer/1",
        "https://www.google.com/search/howsearchworks/",
        "https://www.google.com/",
        "https://a.example/search?q=a&ibp=oshop",
        "http://a.example/?cid=1",
        "https://www.google.com/about?cid=1",
        "/goto?url=CAES",
    ],
    LinkKind.AD: ["https://www.googleadservices.com/x", "https://doubleclick.net/", "/aclk?sa=l"],
    LinkKind.PLACE: [
        "https://www.google.com/searchviewer/10?svid=1",
        "https://maps.google.com/?cid=1",
        "/url?q=/maps%3Fcid%3D1",
    ],
    LinkKind.DIRECTIONS: ["https://www.google.com.my/maps/dir//x"],
    LinkKind.PRODUCT: ["/search?ibp=oshop", "/shopping/product/1"],
    LinkKind.NAVIGATION: [
        "https://www.google.com/search?q=eggs",
        "https://www.google.com?hl=en",
        "https://www.google.com/?hl=en",
        "https://www.google.com/maps?q=a",
        "https://www.google.com/url?q=",
        "https:///no-host",
        "undefined",
    ],
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_address(kind):
    assert {href: link_kind(href) for href in KINDS[kind]} == dict.fromkeys(KINDS[kind], kind)


@pytest.mark.parametrize(
    ("href", "is_help"),
    [
        ("https://support.google.com/legal/answer/1", True),
        ("https://support.google.com/websearch/?p=aimode", True),
        ("https://support.google.com/websearch?hl=en", False),
        ("https://support.google.com/mail?p=1", False),
        ("https://a.example/legal", False),
    ],
)
def test_help_links(href, is_help):
    assert is_help_link(href) is is_help


def test_a_reading_names_its_normaliser():
    assert answer("").normaliser == f"url-v2+tldextract-{tldextract.__version__}"


def test_a_passage_follows_its_citations_to_their_new_keys():
    passage = Passage(text="Words.", citations=["a", "b", "c"])
    assert passage.rekeyed({"a": "c"}) == Passage(text="Words.", citations=["c", "b"])
