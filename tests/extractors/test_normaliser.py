import pytest

from extractors.addresses import is_source
from extractors.normaliser import clean_url, site_of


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
    ],
)
def test_site(host, site):
    assert site_of(f"https://{host}/page") == site


@pytest.mark.parametrize(
    ("href", "cited"),
    [
        ("https://support.google.com/mail/answer/1", True),
        ("https://www.google.com/search/howsearchworks/", True),
        ("/goto?url=CAES", True),
        ("https://www.google.com/search?q=eggs", False),
        ("https://www.google.com/searchviewer/10?svid=1", False),
        ("https://www.googleadservices.com/pagead/aclk", False),
        ("undefined", False),
    ],
)
def test_what_can_be_a_source(href, cited):
    assert is_source(href) == cited
