"""A file that would fill the memory is refused, in any form, before it is parsed."""

import gzip
import json
import plistlib

import pytest

from citepanel import InputError, builtin_rule, extract_page
from citepanel.rule_tools.debug.explanation import routes_in
from citepanel.rule_tools.debug.overlay import DebugSession
from citepanel.rule_tools.extract import extract_files
from citepanel.rule_tools.fixtures.adding import make_fixture
from citepanel.rule_tools.named_page import SavedSource
from extractors import limits
from extractors.limits import check_json, check_markup
from extractors.page import TOO_DEEP, json_page, parse_page
from extractors.saved_files import (
    ARCHIVE_TOO_LARGE,
    MAX_ARCHIVE_LINES,
    MAX_ARCHIVE_PARTS,
    UnreadableError,
)
from tests.extractors.fixture_folders import page_of
from tests.extractors.test_saved_forms import mhtml, web_archive
from tests.samples import card, overview_page

DOCUMENT = b"<html><body>"


def element_with(attributes, separator=" "):
    return f"<i {separator.join(f'a{number}' for number in range(attributes))}></i>".encode()


def with_scripts(strings):
    """Return an answer that has an empty slot, s0, and scripts that fill the slots s0, s1..."""
    slots = '<div id="s0"></div>'
    escaped = (markup.replace("<", r"\x3c") for markup in strings)
    calls = "".join(f"jsl.dh('s{number}','{markup}');" for number, markup in enumerate(escaped))
    page = overview_page(f"Tides follow the moon.{slots}", card("https://a.example/"))
    return page.replace("</body>", f"<script>{calls}</script></body>").encode()


def chained(markup, times):
    return with_scripts(f'{markup}<div id="s{number + 1}"></div>' for number in range(times))


def refusal(data, **options):
    reading = extract_page(data, **options)
    assert (reading.outcome, reading.citations) == ("unrecognised", [])
    return reading.reason


AT_THE_LIMIT = {
    "elements": (lambda: b"<br>" * 199_998, b"<br>", limits.TOO_MANY_ELEMENTS),
    "comments": (lambda: b"<!-- -->a" * 199_998, b"<!-- -->", limits.TOO_MANY_ELEMENTS),
    "bogus comments": (lambda: b"</1>" * 199_998, b"<?a>", limits.TOO_MANY_ELEMENTS),
    "attributes": (lambda: element_with(100) * 5000, b"<i a>", limits.TOO_MANY_ATTRIBUTES),
    "after slashes": (lambda: element_with(100, "/") * 5000, b"<i a>", limits.TOO_MANY_ATTRIBUTES),
    "after quotes": (lambda: element_with(100, '=""') * 5000, b"<i a>", limits.TOO_MANY_ATTRIBUTES),
    "one element": (lambda: element_with(10_000)[:-5], b" z>", limits.TOO_MANY_ATTRIBUTES),
    "words": (lambda: b"a " * 4_999_996, b" ", limits.TOO_MANY_SYMBOLS),
    "no-break spaces": (lambda: "\xa0".encode() * 4_999_996, b",", limits.TOO_MANY_SYMBOLS),
}


@pytest.mark.parametrize("kind", AT_THE_LIMIT)
def test_markup_at_a_limit_passes_and_one_more_does_not(kind):
    make, more, reason = AT_THE_LIMIT[kind]
    markup = DOCUMENT + make()
    check_markup(markup + b">" * (kind == "one element"))
    with pytest.raises(UnreadableError) as raised:
        check_markup(markup + more)
    assert str(raised.value) == reason


def test_what_only_looks_like_markup_is_not_counted():
    script = "<script>" + "a < b / c = d " * 300_000 + "</script>"
    picture = f'<img src="data:image/png;base64,{("A" * 63 + "/") * 100_000}">'
    page = page_of("aimc-2026-10")
    padded = page.replace(b"</body>", f"{script}{picture}</body>".encode())
    assert padded != page
    assert extract_page(padded) == extract_page(page)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, mhtml, web_archive])
@pytest.mark.parametrize("name", ["absent", "aimc-2026-10"])
def test_a_page_with_too_many_elements_is_refused_without_a_tree(name, pack, monkeypatch):
    monkeypatch.delattr("extractors.page.parse_html")
    data = page_of(name).replace(b"</body>", b"<br>" * 200_000 + b"</body>")
    assert refusal(pack(data)) == (
        "the page has more than the limit of 200,000 elements; "
        'save the page of one search again, as "HTML only"'
    )


@pytest.mark.parametrize("rule", [None, "v2"])
def test_the_markup_in_all_of_a_pages_scripts_shares_the_limit(rule):
    assert refusal(chained("<br>" * 70_000, 3), rule=rule) == limits.TOO_MANY_ELEMENTS


def test_scripts_within_the_limit_are_read():
    assert extract_page(chained("Twice a day.", 3)).text.count("Twice a day.") == 3


def test_scripts_cannot_nest_deeper_than_a_page_can():
    assert refusal(chained("<div>" * 1500, 3)) == TOO_DEEP


def test_json_over_its_limit_is_refused_and_never_decoded():
    at_the_limit = json.dumps({"a": [0] * 499_994}, separators=(",", ":")).encode()
    check_json(at_the_limit)
    assert len(json_page(at_the_limit).json["a"]) == 499_994
    over = at_the_limit + b" "
    assert json_page(over).json is None
    assert refusal(over) == refusal(over, rule="openai-v1") == limits.JSON_TOO_LARGE


@pytest.mark.parametrize(
    "padding",
    [b"\n" * MAX_ARCHIVE_LINES, b"\r" * MAX_ARCHIVE_LINES, b"\n--" * MAX_ARCHIVE_PARTS],
    ids=["lines", "old line ends", "parts"],
)
def test_an_mhtml_archive_with_too_many_lines_or_parts_is_refused(padding):
    assert refusal(mhtml(page_of("absent")) + padding) == ARCHIVE_TOO_LARGE


def test_an_mhtml_archive_nested_without_end_is_refused():
    assert "nested too deeply" in refusal(b"Content-Type: message/rfc822\n\n" * 5000)


def test_a_web_archive_with_too_many_objects_is_refused():
    archive = plistlib.dumps(list(range(MAX_ARCHIVE_PARTS)), fmt=plistlib.FMT_BINARY)
    assert refusal(archive) == ARCHIVE_TOO_LARGE


def test_a_web_archive_whose_objects_overlap_is_damaged():
    page = {"WebResourceData": page_of("absent").ljust(20_000), "WebResourceURL": ""}
    archive = plistlib.dumps({"WebMainResource": page, "z": b"z"}, fmt=plistlib.FMT_BINARY)
    assert extract_page(archive).outcome == "absent"
    # The table of offsets ends with the page's, the address's and that of the last object.
    overlapping = archive[:-34] + archive[-38:-36] + archive[-32:]
    assert refusal(overlapping) == "the web archive is damaged, or holds no page"


def test_extract_reports_a_file_over_a_limit_as_an_error(tmp_path):
    (path := tmp_path / "big.html").write_bytes(b"<br>" * 200_001)
    (read,) = extract_files([str(path)], builtin_rule("aio-v3"))
    assert read.refusal == f"In {path}, {limits.TOO_MANY_ELEMENTS}."


@pytest.mark.parametrize("where", ["page", "scripts", "scripts that no rule reads"])
def test_no_fixture_is_made_of_a_page_over_a_limit(where):
    data = {
        "page": b"<br>" * 200_001,
        "scripts": chained("<br>" * 70_000, 3),
        "scripts that no rule reads": with_scripts(["a", *["<br>" * 70_000] * 3]),
    }[where]
    with pytest.raises(InputError, match=r"No fixture can be made from big: .* 200,000 elements"):
        make_fixture(SavedSource("big", data))


def test_debug_refuses_a_page_over_a_limit():
    for data in (b"<br>" * 200_001, chained("<br>" * 70_000, 3)):
        with pytest.raises(InputError, match=r"No rule can read big: .* 200,000 elements"):
            DebugSession(SavedSource("big", data), (), None, print, print).read()


@pytest.mark.parametrize("markup", [b"<br>" * 50_000, b"a" * 2_000_000], ids=["elements", "text"])
def test_debug_and_fixtures_have_lower_limits_than_a_rule(markup):
    source = SavedSource("big", page_of("absent").replace(b"</body>", markup + b"</body>"))
    assert extract_page(source.data).outcome == "absent"
    with pytest.raises(InputError, match="50,000 elements or 2,000,000 characters"):
        make_fixture(source)
    with pytest.raises(InputError, match="50,000 elements or 2,000,000 characters"):
        DebugSession(source, (), None, print, print).read()


def test_debug_tells_the_elements_of_a_deep_page_apart():
    markup = b"<div><p></p><p></p>" * 1000
    first, second = (list(routes_in(parse_page(markup).root).values()) for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first) > 3000
