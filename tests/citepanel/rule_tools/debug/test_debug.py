"""What `debug` says of a page, and which page it takes. The overlay has its own tests."""

import pytest

from capture.replay.server import ReplayServer
from capture.study.folder import Study
from citepanel import InputError, builtin_rule, extract_page
from citepanel.rule_tools.debug.explanation import explain
from citepanel.rule_tools.debug.targets import is_query
from citepanel.rule_tools.named_page import AttemptFilter, saved_source
from tests.citepanel.rule_tools.examples import HALF_READ, NEW_LAYOUT, write_rule
from tests.extractors.fixture_folders import NAMES, page_of, read_fixture
from tests.samples import (
    ABSENT,
    ANSWER,
    CAPTCHA,
    FAILED,
    RENDERED,
    first_run,
    record_pages,
    write_panel,
)

NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None}


def explained(name):
    return explain(page_of(name), None, builtin_rule(read_fixture(name).rule))


def test_an_explanation_is_of_the_very_reading_that_counts():
    for name in NAMES:
        explanation = explained(name)
        assert explanation.reading == read_fixture(name), name
        if explanation.reading.outcome.status == "completed":
            assert [link.href for link in explanation.links if link.fate == "unread"] == [], name


@pytest.mark.parametrize(
    ("name", "decision"),
    [
        ("ads-inside-the-answer", ("rejected", "an ad")),
        ("image-credits", ("rejected", "a picture's credit")),
        ("places-with-websites", ("rejected", "a Maps place's website")),
        ("places-only", ("rejected", "a Maps place")),
        ("aimc-2026-10", ("rejected", "a copy of the source list")),
        ("aimc-2026-10", ("outside", "an ordinary result")),
        ("aimc-2026-10", ("citation", "citation 4")),
        ("aimc-2026-10", ("citation", "a citation with no position in the list")),
        ("classic-html-only-save", ("citation", "citation 3")),
        ("overview-beside-people-also-ask", ("outside", 'in "People also ask" or the like')),
        ("aimc-sources-in-unknown-place", ("unread", "looks like a source, but was not read")),
    ],
)
def test_each_link_has_its_reason(name, decision):
    assert decision in [(link.fate, link.reason) for link in explained(name).links]


@pytest.mark.parametrize(
    "text", ["page.html", "My Page.MHTML", "W9/p0", "saved/page", r"C:\My pages\tides", "./a b"]
)
def test_a_mistyped_name_is_never_sent_as_a_query(text, study):
    assert not is_query(text, Study(study))
    with pytest.raises(InputError):
        saved_source(text, AttemptFilter(study))


@pytest.mark.parametrize("text", ["tides", "what is tcp/ip", "is example.com safe?", "x" * 5000])
def test_a_query(text, study):
    assert is_query(text, Study(study))


def test_half_of_a_trials_name_is_no_query(study):
    first_run(study, [RENDERED])
    for text in ("w1", "P0"):
        with pytest.raises(InputError, match="add --query"):
            is_query(text, Study(study))


def test_which_attempt_a_trial_means(study):
    panel = write_panel(study.parent, ["Tides-a", "p1"])
    record_pages(study, [RENDERED, FAILED, NEW_LAYOUT, CAPTCHA], panel=panel, draws=2)
    record_pages(study, [FAILED, ABSENT], retry=True)

    def page(text, **choice):
        return saved_source(text, AttemptFilter(study, **choice)).data.decode()

    assert page("w1\\tides-A") == NEW_LAYOUT
    assert page("W1/Tides-a", draw=1) == RENDERED
    assert (page("W1/p1"), page("W1/p1", draw=2, attempt=1)) == (ABSENT, CAPTCHA)
    for text, choice, message in [
        ("W1/Tides-b", {}, "Did you mean Tides-a"),
        ("W1/p1", {"draw": 1}, "has no page"),
        ("W1/p1", {"engine": "ai-mode"}, "No attempt fits"),
    ]:
        with pytest.raises(InputError, match=message):
            page(text, **choice)


def test_the_terminal_has_the_rules_side_by_side_and_the_unread_link(study, cli):
    first_run(study, [HALF_READ.replace("b.example/", "b.example/\x1b[2J")])
    done = cli("debug", "W1/p0", "--study", study, "--headless")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[0] == "aio-v3 aio-w2 v1 v2"
    assert lines[2] == "outcome rendered unrecognised unrecognised unrecognised"
    assert "1. An English AI heading: not found" in lines
    assert "It read 1 of 2 links: not https://b.example/\\x1b[2J" in lines
    assert "\x1b" not in done.stdout
    assert len(done.stdout.splitlines()[0]) < 80


def test_a_rule_that_raises_is_explained_by_its_line(tmp_path, cli):
    (tmp_path / "page.html").write_text(RENDERED, "utf-8")
    write_rule(tmp_path, 'page.trail.note("Begun"); page.root.find("nothing").text')
    done = cli("debug", "page.html", "--rule", "my_rule.py", "--headless")
    assert "1. Begun\n  => unrecognised: the rule failed: line 3 raised Attribute" in done.stdout


@pytest.mark.browser
def test_a_query_is_asked_once_and_pictured_with_no_display(tmp_path, cli):
    options = ["--engine", "ai-mode", "--screenshot", "out/a.JPG", "--save", "page.html"]
    with ReplayServer(lambda _: ANSWER) as server:
        done = cli("debug", "two tides", "--base-url", server.url, *options, env=NO_DISPLAY)
    assert (done.returncode, [search.query for search in server.searches]) == (0, ["two tides"])
    assert "Citations by ai-mode-v2:" in done.stdout
    assert (tmp_path / "out/a.JPG").read_bytes().startswith(b"\xff\xd8\xff")
    assert extract_page((tmp_path / "page.html").read_bytes()).text == ANSWER.text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "page.html"]


def test_bad_input_costs_no_load(tmp_path, cli):
    (tmp_path / "empty.html").touch()
    with ReplayServer(lambda _: ANSWER) as server:
        for words, message in [
            (["tides", "--screenshot", "a.pdf"], "in .png or .jpg"),
            (["tides", "--rule", "none.py"], "does not exist"),
            (["tides", "--save", "empty.html"], "exists already"),
            ([" "], "Give a query"),
            (["empty.html"], "the file is empty"),
        ]:
            done = cli("debug", *words, "--base-url", server.url, "--headless")
            assert (done.returncode, message in done.stderr) == (2, True)
    assert server.searches == []
