"""A page reads the same however it was saved."""

import gzip
import plistlib
import re
from email.message import EmailMessage

import pytest
from bs4 import BeautifulSoup

from citepanel import extract_page
from extractors.page import parse_page
from extractors.saved_files import MAX_BYTES, decode
from tests.extractors.fixture_folders import NAMES, expected_of, page_of, read_fixture
from tests.samples import card, overview_page, reply

FRENCH = "Le café coûte 3 €."
WALL = "https://www.google.com/sorry/index"


def page(text=FRENCH, charset="utf-8", lang="en"):
    body = overview_page(text, card("https://a.example/")).replace('"en"', f'"{lang}"')
    return body.replace("<body>", f'<head><meta charset="{charset}"></head><body>')


def mhtml(data, url="https://www.google.com/search?q=a", encoding="quoted-printable", **options):
    message = EmailMessage()
    message["From"] = "<Saved by Blink>"
    message.add_related(b"p {}", "text", "css")
    message.add_related(
        data, "text", "html", cte=encoding, headers=[f"Content-Location: {url}"], **options
    )
    message.add_related(b"<p>A frame</p>", "text", "html")
    return message.as_bytes()


def web_archive(data, url="https://www.google.com/search?q=a"):
    resource = {"WebResourceData": data, "WebResourceURL": url}
    return plistlib.dumps({"WebMainResource": resource}, fmt=plistlib.FMT_BINARY)


def in_two_gzip_members(data):
    return gzip.compress(data[:100]) + gzip.compress(data[100:])


FORMS = {
    "gzip": gzip.compress,
    "gzip twice": lambda data: gzip.compress(gzip.compress(data)),
    "gzip in two members": in_two_gzip_members,
    "MHTML": mhtml,
    "MHTML in base64": lambda data: mhtml(data, encoding="base64"),
    "MHTML after a byte-order mark": lambda data: b"\xef\xbb\xbf\r\n" + mhtml(data),
    "gzipped MHTML": lambda data: gzip.compress(mhtml(data)),
    "web archive": web_archive,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "no end tags": lambda data: data.replace(b"</body>\n</html>", b""),
    "a comment after the end": lambda data: data + b"<!-- cached -->",
    "upper-case end": lambda data: data.replace(b"</html>", b"</HTML>"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["aimc-2026-10", "classic", "wrongly-declared-encoding", "absent"])
def test_a_page_reads_the_same_in_any_form(form, name):
    assert extract_page(FORMS[form](page_of(name))) == read_fixture(name)


@pytest.mark.parametrize("name", [name for name in NAMES if not re.search("cut|encoding", name)])
def test_a_re_indented_page_differs_only_in_spaces(name):
    def squeezed(reading):
        return reading.outcome, "".join(reading.text.split()), reading.citations, reading.places

    soup = BeautifulSoup(page_of(name), "lxml")
    reading = extract_page(soup.prettify().encode(), engine=expected_of(name)["engine"])
    assert squeezed(reading) == squeezed(read_fixture(name))


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"],
)
@pytest.mark.parametrize("declared", ["utf-8", "iso-8859-1", "shift_jis", "no-such-encoding"])
def test_accents_survive_whatever_the_page_declares(encoding, declared):
    assert extract_page(page(charset=declared).encode(encoding)).text == FRENCH


def test_a_stray_zero_byte_does_not_make_text_utf_16():
    stray = "Our café is open.\0\nIt serves tea and cakes."
    assert decode(stray.encode()) == (stray, "utf-8")


def test_an_archives_own_declaration_counts():
    text = "Śnieg sięga źródeł."
    archive = mhtml(page(text).encode("iso-8859-2"), params={"charset": "iso-8859-2"})
    assert extract_page(archive).text == text


@pytest.mark.parametrize("text", ["é \ufffd\ufffd", "é \x1b$B!!", "a \x1b(Ib"])
def test_sound_utf8_is_taken_as_it_is(text):
    assert extract_page(page(text).encode()).text == text


def test_a_fragment_with_no_language_is_read_as_western():
    assert extract_page(reply(FRENCH, card("/goto?url=T")).encode("cp1252")).text == FRENCH


def test_a_character_may_straddle_any_boundary():
    text = "潮" * 40_000
    assert extract_page(page(text).encode()).text == text


@pytest.mark.parametrize(
    "data",
    [
        mhtml(b"<p>Wait</p>", WALL),
        web_archive(b"<p>Wait</p>", WALL),
        f"<html><!--\n Page saved with SingleFile \n url: {WALL} \n--><p>Wait</p>".encode(),
    ],
    ids=["MHTML", "web archive", "SingleFile"],
)
def test_the_address_that_a_save_notes_is_used(data):
    assert extract_page(data).outcome == "walled"


UNREADABLE = {
    "the file is empty": [b"", b" \n", gzip.compress(b"")],
    "the file holds no markup": [b"<!-- only a comment"],
    "this is a PDF; save the page as HTML instead": [b"%PDF-1.7"],
    "this is a picture; save the page as HTML instead": [b"\x89PNG\r\n", b"\xff\xd8\xff\xe0"],
    "this is a ZIP archive or an Office file; give the HTML page itself": [b"PK\x03\x04"],
    "the gzip file is cut off": [gzip.compress(page().encode())[:-20]],
    "the gzip file is damaged": [b"\x1f\x8b not gzip", gzip.compress(b"a")[:10] + b"\xff" * 20],
    "the MHTML archive holds no HTML page": [b"MIME-Version: 1.0\n\nPlain text"],
    "the web archive is damaged, or holds no page": [b"bplist00", web_archive(7)],
    "the page is nested too deeply to be read whole": [b"<div>" * 5000 + page().encode()],
}


@pytest.mark.parametrize("reason", UNREADABLE)
def test_what_is_not_a_readable_page_says_why(reason):
    for data in UNREADABLE[reason]:
        reading = extract_page(data)
        assert (reading.outcome, reading.reason, reading.rule) == ("unrecognised", reason, None)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_holds_after_decompression(pack, monkeypatch):
    data = page().encode()
    monkeypatch.setattr("extractors.saved_files.MAX_BYTES", len(data))
    assert extract_page(pack(data)).outcome == "rendered"
    assert "limit of 50 MB" in extract_page(pack(data + b" ")).reason


def test_a_gzip_bomb_is_not_unpacked_to_its_end():
    # Reading on would meet the damage, and give another reason.
    bomb = gzip.compress(b" " * 1_000_000) * (MAX_BYTES // 1_000_000 + 5) + b"damage"
    assert "limit of 50 MB" in extract_page(bomb).reason


def test_nesting_past_the_parsers_usual_limit_is_read():
    deep = "<div>" * 1500 + FRENCH + "</div>" * 1500
    assert extract_page(page(deep).encode()).text == FRENCH


def test_a_stray_byte_is_found_at_either_end_of_a_long_page():
    long = page("a" * 70_000 + " é").encode("cp1252")
    assert extract_page(long).text.endswith(" é")
    assert parse_page("é".encode("cp1252")).source == "é".encode()


def test_only_the_top_of_a_file_says_what_it_is():
    noted = f"<!-- saved from url=(0034){WALL} -->"
    assert parse_page(f"{' ' * 2000}{noted}<p>".encode()).url is None
    assert (
        parse_page(f"<!-- saved from url=(0034)/{'é' * 2000} --><p>".encode()).url[-1] == "\ufffd"
    )
    assert extract_page(f"{' ' * 5000}\nMIME-Version: 1\n{page()}".encode()).outcome == "rendered"
