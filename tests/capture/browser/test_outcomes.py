"""Real Chromium against the replay server: every outcome, and the failures around them."""

import asyncio
import gzip
from collections import Counter

import pytest

from capture.browser.visit import TabError
from capture.replay.scenes import (
    AnswerParagraph,
    Captcha,
    Declined,
    HangUp,
    NoBlock,
    StreamedAnswer,
    Verbatim,
    redirect,
)
from capture.study.folder import Study
from citepanel import Outcome, extract_page
from tests.samples import ANSWER, capture_scenes, card, overview_page, results_page

pytestmark = pytest.mark.browser


def verbatim(page, status=200):
    return Verbatim(page.encode(), status)


ENABLE_JS = '<noscript><a href="/httpservice/retry/enablejs">here</a></noscript>'
ANSWERED = overview_page("An answer.", card("https://a.example/"))
SCENES = {
    "answer": (ANSWER, "rendered"),
    "no links": (StreamedAnswer((AnswerParagraph("An answer with no source."),)), "zero-link"),
    "no block": (NoBlock(), "absent"),
    "a ticking page with no block": (
        verbatim(
            results_page('<p id="t"></p><script>setInterval(() => t.append("x"), 50)</script>')
        ),
        "absent",
    ),
    "declined": (Declined(), "declined"),
    "captcha": (Captcha(), "walled"),
    "429 with no body": (Verbatim(b"", 429), "walled"),
    "enable JavaScript": (verbatim(f"<body>{ENABLE_JS}</body>"), "walled"),
    "another query": (redirect("/search?q=answer"), "error"),
    "cut": (StreamedAnswer(ANSWER.claims, breaks_after=1), "incomplete"),
    "503": (verbatim(ANSWERED, 503), "error"),
    "hang-up": (HangUp(), "error"),
    "new layout": (verbatim(results_page("<h2>AI Overview</h2><p>Words.</p>")), "unrecognised"),
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return tmp_path_factory.mktemp("study")


@pytest.fixture(scope="module")
def captured(study):
    return capture_scenes(study, {name: scene for name, (scene, _) in SCENES.items()})


@pytest.mark.parametrize("name", SCENES)
def test_outcome(captured, name):
    row = captured[0][name]
    assert row.outcome == SCENES[name][1], row.reason


def test_all_eight_outcomes_occur(captured):
    assert {row.outcome for row in captured[0].values()} == set(Outcome)


def test_a_wall_keeps_its_address_status_and_page(captured):
    row = captured[0]["captcha"]
    assert ("/sorry/" in row.final_url, row.http_status) == (True, 429)
    assert "/search?q=captcha&gl=my&hl=en" in row.requested_url
    assert row.page_sha256


def test_a_failed_page_is_not_reloaded_during_the_pause(tmp_path):
    _, server = capture_scenes(tmp_path, {"hang-up": HangUp(), "next": ANSWER}, pause=4)
    # Chromium's network layer may itself repeat a request that met a bare hang-up, at once.
    assert Counter(search.query for search in server.searches)["hang-up"] <= 3


def test_the_picture_holds_the_whole_of_a_tall_answer_that_was_scrolled(tmp_path, page):
    body = (
        '<div style="height: 2000px">Top</div><div style="height: 200px; background: #00f"></div>'
    )
    markup = overview_page(body, card("https://a.example/")) + "<script>scrollTo(0, 900)</script>"
    row = capture_scenes(tmp_path, {"tall": verbatim(markup)})[0]["tall"]
    jpeg = Study(tmp_path).evidence.screenshot_path(row.screenshot_sha256).read_bytes()
    pixel_at = """async ([bytes, y]) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return [...canvas.getImageData(200, y, 1, 1).data].map(value => value > 128);
    }"""
    blue = [page.evaluate(pixel_at, [list(jpeg), y]) == [0, 0, 1, 1] for y in (1950, 2100)]
    assert blue == [False, True]


def test_the_evidence_gives_the_same_reading_offline(captured, study):
    row, evidence = captured[0]["answer"], Study(study).evidence
    saved = evidence.page_path(row.page_sha256).read_bytes()
    again = extract_page(saved)
    assert (again.text, again.citations) == (row.text, row.citations)
    assert b"<!--TgQPHd" in gzip.decompress(saved)
    assert b"const playback" in gzip.decompress(saved)
    assert evidence.screenshot_path(row.screenshot_sha256).read_bytes().startswith(b"\xff\xd8\xff")


async def hang(*_):
    await asyncio.Event().wait()


async def fail(*_):
    raise TabError("Unable to capture screenshot")


@pytest.mark.parametrize(("picture", "reason"), [(hang, "timed out"), (fail, "Unable to capture")])
def test_a_failed_screenshot_costs_neither_the_row_nor_the_run(
    tmp_path, monkeypatch, picture, reason
):
    monkeypatch.setattr("capture.browser.tab.DrivenTab.picture", picture)
    monkeypatch.setattr("capture.browser.visit._SCREENSHOT_SECONDS", 0.3)
    rows, _ = capture_scenes(tmp_path, {"one": ANSWER, "two": ANSWER})
    assert [(row.outcome, row.screenshot_sha256) for row in rows.values()] == [
        ("rendered", None)
    ] * 2
    assert reason in rows["one"].screenshot_error


def test_a_page_in_an_endless_loop_is_an_error_and_the_run_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr("capture.browser.visit._GRACE", 3)
    scenes = {"loop": verbatim("<script>for (;;);</script>"), "next": ANSWER}
    rows, _ = capture_scenes(tmp_path, scenes, timeout=4)
    assert [row.outcome for row in rows.values()] == ["error", "rendered"]


def test_the_page_gets_the_profiles_conditions(tmp_path):
    profile = (
        'gl = "sg"\nlocale = "ms-SG"\ntimezone = "Asia/Singapore"\nparams = { uule = "w+A=" }\n'
    )
    profile += "viewport = { width = 1000, height = 700 }\npause = 0"
    shown = "navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, innerWidth"
    page = overview_page(f"<script>document.write([{shown}])</script>", card("https://a.example/"))
    rows, server = capture_scenes(tmp_path, {"q": verbatim(page)}, profile)
    assert rows["q"].text == "ms-SG,Asia/Singapore,1000"
    assert server.searches[0].parameters == {"q": "q", "gl": "sg", "hl": "en", "uule": "w+A="}
