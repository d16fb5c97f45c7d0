"""Telling a change in Google's answers from one in its markup."""

import shutil
from pathlib import Path

import pytest

from capture.study.folder import Study
from capture.window.listener import Listener
from citepanel.rule_tools.drift.comparison import drifts
from extractors.saved_files import unpack
from tests.citepanel.rule_tools.examples import HALF_READ, NEW_LAYOUT, json_lines
from tests.extractors.layout_changes import CHANGES
from tests.samples import (
    ABSENT,
    CAPTCHA,
    FAILED,
    RENDERED,
    card,
    first_run,
    overview_page,
    record_pages,
    results_page,
)

A = card("https://a.example/")
THREE = overview_page("An answer.", A + card("https://b.example/") + card("https://c.example/"))
ZERO_LINK = overview_page("An answer.")
SILENTLY_ABSENT = results_page('<x-reply data-kind="reply">An answer.</x-reply>')
SILENTLY_SHORT = overview_page("An answer.", A + '<x-card data-n="2">B</x-card>')
PROMOTION = ("</body>", '<footer id="promo">New</footer></body>')
LOADING = overview_page('An<div style="display:contents" id="slot"></div>').replace("Gd7Hsc", "x")
RESTYLED = THREE.replace("<li>", '<li data-tone="quiet" class="xQ2">')


def reasons(study, first, second):
    first_run(study, first)
    record_pages(study, second, "W2")
    (drift,) = drifts(Study(study), ("W1", "W2"), None, pytest.fail)
    return drift.reasons_to_suspect_rule()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([THREE, ABSENT], [THREE, ABSENT]),
        ([THREE, THREE], [RENDERED, RENDERED]),
        ([THREE, THREE], [ZERO_LINK, ZERO_LINK]),
        ([THREE, THREE], [ABSENT, ABSENT]),
        ([ABSENT, ZERO_LINK], [THREE, THREE]),
        ([THREE, THREE], [RESTYLED, RESTYLED]),
        ([THREE, THREE, THREE], [THREE, FAILED, CAPTCHA]),
        ([THREE, NEW_LAYOUT], [THREE, NEW_LAYOUT]),
        ([THREE] * 3, [page.replace(*PROMOTION) for page in (THREE, ABSENT, ABSENT)]),
        ([THREE] * 20, [LOADING, *[THREE] * 19]),
        ([RENDERED, THREE, THREE], [RENDERED.replace("<li>", '<li data-tone="quiet">'), CAPTCHA]),
    ],
)
def test_changes_that_are_not_the_rules(study, first, second):
    assert reasons(study, first, second) == []


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ([THREE, THREE], [THREE, NEW_LAYOUT], "1 of 2 pages of W2 could not be read"),
        ([NEW_LAYOUT, THREE], [THREE, THREE], "1 of 2 pages of W1 could not be read"),
        ([NEW_LAYOUT], [NEW_LAYOUT], "1 of 1 pages of W1 could not be read"),
        ([RENDERED], [HALF_READ], "1 of 1 pages of W2 have a mismatch"),
        ([THREE], [THREE.replace("h3", "x-title")], "of W2, the ordinary results were not read."),
        ([THREE], [SILENTLY_ABSENT], "markup that W1 lacks: [data-kind], x-reply."),
        ([THREE, THREE, *[ABSENT] * 8], [*[SILENTLY_ABSENT] * 2, *[ABSENT] * 8], "x-reply"),
        (
            [THREE] * 10,
            [*[ZERO_LINK.replace(*PROMOTION)] * 2, *[THREE] * 8],
            "lacks: [id=promo], footer",
        ),
        ([THREE, ABSENT], [LOADING, ABSENT], "1 of 2 pages of W2 loaded whole, but"),
        ([SILENTLY_SHORT], [THREE], "W1 has fewer citations an answer than W2, and markup"),
        ([THREE], [overview_page('An <a href="https://a.example/">answer</a>.')], "anchors: card."),
    ],
)
def test_changes_that_may_be_the_rules(study, first, second, reason):
    assert reason in reasons(study, first, second)[0]


def test_on_real_pages(study, shared):
    pages = [unpack(path.read_bytes()).data for path in sorted(shared.glob("pages/aio-2026-*"))]
    change = CHANGES["chips renamed"]
    first_run(study, same := [page.decode(errors="replace") for page in pages])
    record_pages(study, same[::-1], "W2")
    record_pages(study, [change(page).decode(errors="replace") for page in pages], "W3")
    steady, moved = (drifts(Study(study), ("W1", w), None, pytest.fail)[0] for w in ("W2", "W3"))
    assert steady.reasons_to_suspect_rule() == []
    assert "W3 has fewer inline citations an answer than W1" in moved.reasons_to_suspect_rule()[0]
    assert "[data-icl-uuid-next]" in moved.own_markup(moved.sides[1])


def test_the_command(study, cli):
    first_run(study, [THREE, THREE])
    record_pages(study, [THREE, NEW_LAYOUT], "W2")
    record_pages(study, [RESTYLED, RESTYLED], "W3")

    def drift(*words):
        return cli("rule", "drift", *words, "--study", study)

    moved, steady = drift("W1", "W2"), drift("W1", "W3", "--json")
    assert (moved.returncode, steady.returncode) == (1, 0)
    assert "answers with the anchor card 100% 50%" in " ".join(moved.stdout.split())
    assert "[data-panel] " in moved.stdout.partition("Markup only in W2:")[2]
    assert "citepanel debug W2/p1 --engine aio" in moved.stdout
    later = json_lines(steady)[0]["windows"][1]
    assert (later["own_markup"], later["citations"], later["pages"]) == (["[data-tone]"], 3, 2)
    for words in (["W1", "W1"], ["W1", "W9"], ["W1", "W2", "--engine", "ai-mode"]):
        assert drift(*words).returncode == 2


def test_readings_without_anchors_are_surveyed_from_their_pages(study):
    shutil.copytree(Path(__file__).parents[2] / "studies/format-1/study", study)
    found = drifts(Study(study), ("W1", "W2"), None, lambda _: None)
    rows = [row for drift in found for side in drift.sides for row in side.rows.values()]
    assert rows
    assert all(row.signs_seen for row in rows if row.outcome == "rendered")


def test_a_run_tells_of_the_first_of_each_trouble_and_goes_on(study):
    class Noting(Listener):
        def misread(self, row):
            told.append(row.prompt_id)

    told = []
    pages = [RENDERED, *[NEW_LAYOUT] * 7, HALF_READ, HALF_READ, LOADING, LOADING]
    assert first_run(study, pages, listener=Noting()) is None
    assert told == ["p1", "p8", "p10"]
