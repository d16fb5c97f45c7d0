"""However a withheld name is written into a cited address, it does not get out."""

import base64
import tempfile
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from citepanel.coding.anonymity.withheld_names import WithheldNames
from citepanel.coding.codebook import BUNDLED, read_codebook
from citepanel.coding.publishing.addresses import Addresses, ListedPaths
from extractors.citations import Citation
from tests.citepanel.coding.commands import code, decide, read_rows
from tests.written_studies import WrittenTrial, write_study

CODEBOOK = read_codebook(BUNDLED)
PUBLIC, SHORT = "agency.gov.my", "https://agency.gov.my/[path withheld]"
WORD = st.text("jkqxzv", min_size=3, max_size=6)
LABELS = st.one_of(
    st.lists(WORD, min_size=1, max_size=2).map("-".join),
    WORD.map("{}üñé".format),
    st.text("灯笼工坊设计", min_size=2, max_size=4),
    st.text("фонарь", min_size=4, max_size=6),
)
PLACES = {
    "path": "https://agency.gov.my/firms/{}/details",
    "file": "https://agency.gov.my/a-{}-b.pdf",
    "query": "https://agency.gov.my/find?page=2&firm={}",
    "query name": "https://agency.gov.my/find?{}",
    "subdomain": "https://{}.agency.gov.my/",
    "fragment": "https://agency.gov.my/guide#:~:text={}",
    "route": "https://agency.gov.my/guide#/{}",
    "user": "https://{}@agency.gov.my/guide",
    "password": "https://a:{}@agency.gov.my/guide",
    "backslash": "https://{}\\@agency.gov.my/guide",
    "port": "https://agency.gov.my:{}/guide",
    "bracket": "https://[{}/agency.gov.my",
    "scheme": "{}://agency.gov.my/guide",
    "no scheme": "agency.gov.my {}",
}
DROPPED = ("fragment", "route", "user", "password")


def punycode(label):
    return label.encode("idna").decode()


def every_byte(text):
    return "".join(f"%{byte:02X}" for byte in text.encode())


@st.composite
def disguises(draw, label):
    """The name or its domain, respelt and then wrapped in any layers of percent-encoding."""
    name = draw(st.sampled_from([label, f"{label}.my", punycode(label), f"{punycode(label)}.my"]))
    if not name.startswith("xn--"):
        name = name.replace("-", draw(st.sampled_from(["-", "", "_", " ", "+"])))
        name = unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), name)
    name = "".join(draw(st.sampled_from([char, char.upper()])) for char in name)
    for layer in draw(st.lists(st.sampled_from([quote, every_byte]), max_size=3)):
        name = layer(name)
    return name


def public(site, url, listed=()):
    addresses = Addresses(CODEBOOK, WithheldNames([site]), ListedPaths(listed))
    return addresses.public(PUBLIC, url, "government-association")


@pytest.mark.parametrize("place", PLACES)
@given(data=st.data(), label=LABELS)
def test_no_part_of_an_address_lets_a_name_out(place, data, label):
    url = PLACES[place].format(data.draw(disguises(label)))
    clean = {"https://agency.gov.my/guide"} if place in DROPPED else set()
    assert public(f"{punycode(label)}.my", url) in {SHORT, "[withheld]", *clean}


@given(data=st.data(), label=LABELS)
def test_the_gate_finds_the_same_in_any_text(data, label):
    site = f"{punycode(label)}.my"
    assert WithheldNames([site]).in_text(f"We saw ({data.draw(disguises(label))}) today.") == site


@given(
    label=LABELS, parts=st.lists(st.text("abcdé ", min_size=1, max_size=8), min_size=1, max_size=3)
)
def test_an_innocent_address_is_kept(label, parts):
    """Withholding everything would pass the other tests."""
    url = f"https://www.agency.gov.my/{'/'.join(map(quote, parts))}?page=2"
    assert public(f"{punycode(label)}.my", f"{url}#top") == url


@given(st.text(max_size=40), st.sampled_from(["", "https://", "https://agency.gov.my/"]))
def test_any_text_gives_a_label_or_a_clean_address_on_the_site(text, start):
    url = public("kopi.my", start + text)
    assert url in (SHORT, "[withheld]") or url.startswith("https://agency.gov.my/")
    assert url.isascii() and "#" not in url and unquote(url).isprintable()


@pytest.mark.parametrize(
    "path",
    [
        f"go?to={base64.urlsafe_b64encode(b'https://kopi.my/').decode()}",
        "ｋｏｐｉ",
        "ko%E2%80%8Bpi",
        "K%D3PI",
        "x?a=&%23107;opi",
        "out?to=https%3A%2F%2Fnever-cited.example",
        "Tenders//2026/a",
    ],
)
def test_further_disguises_and_listed_paths_lose_the_path(path):
    assert public("kopi.my", f"https://{PUBLIC}/{path}", [f"www.{PUBLIC}/tenders/2026"]) == SHORT


@pytest.mark.parametrize("path", ["maps/place/Some+Firm", "search?q=some+firm", "amp/s/firm.my"])
def test_a_search_a_map_or_a_hosted_page_is_not_published_whole(path):
    addresses = Addresses(CODEBOOK, WithheldNames([]), ListedPaths([]))
    url = addresses.public("google.com", f"https://www.google.com/{path}", "google-property")
    assert url == "https://google.com/[path withheld]"


@settings(max_examples=8)
@given(data=st.data(), label=LABELS)
def test_a_whole_package_holds_none_of_them(data, label):
    site, name = f"{punycode(label)}.my", data.draw(disguises(label))
    assume(len(name) < 600)
    links = [
        (site, f"https://{site}/"),
        *((PUBLIC, place.format(name)) for place in PLACES.values()),
    ]
    citations = [
        Citation(url=url, raw_url=url, site=own, title=label, placement="panel", positions=[1])
        for own, url in links
    ]
    with tempfile.TemporaryDirectory() as scratch:
        trial = WrittenTrial(
            "a", text=f"Try {label}.", outcome="rendered", reading={"citations": citations}
        )
        study = write_study(Path(scratch), [trial])
        decide(study, f"{site} agency-owned-service MY\n{PUBLIC} government-association MY")
        assert code(study, "publish", "--yes").exit_code == 0
        urls = {row["urlAnon"] for row in read_rows(study / "package/trials.csv")}
        assert urls <= {"[agency]", SHORT, "[withheld]", "https://agency.gov.my/guide"}
        whole = "".join(path.read_text("utf-8") for path in (study / "package").rglob("*.*"))
        assert not [
            secret for secret in (label, site, name) if secret.casefold() in whole.casefold()
        ]
