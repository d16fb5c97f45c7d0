"""Real Chromium against the replay server: what is saved, however the answer arrives."""

from dataclasses import replace

import pytest

from benchmarks.streams import seeded_answer, stream_load
from capture.replay.scenes import AnswerSource
from tests.samples import ANSWER, capture_scenes

pytestmark = pytest.mark.browser

LATE = (AnswerSource("https://late.example/1", "Late"),)
WHOLE = {
    "plain": ANSWER,
    "late block": replace(ANSWER, block_delay=1),
    "stall of five seconds": replace(ANSWER, stalls=(0, 5)),
    "renamed stream that stalls": replace(
        ANSWER, address="/r", stalls=(0, 3.5), background="silent"
    ),
    "encoded and renamed": replace(ANSWER, address="/r", stalls=(0, 3.5), scrambled=True),
    "no-store reader": replace(ANSWER, no_store=True, stalls=(0.1, 0.1)),
    "no-store reader on a busy page": replace(
        ANSWER,
        no_store=True,
        stalls=(1.5, 0.1),
        backdrop="<script>performance.setResourceTimingBufferSize(0)</script>",
    ),
    "cards first, then a stall": replace(ANSWER, early_cards=True, stalls=(0, 3), address="/r"),
    "xhr": replace(ANSWER, reader="xhr", stalls=(0.1, 0.1)),
    "links after the footer": replace(ANSWER, gap=1.5, early_footer=True),
    "heartbeat": replace(ANSWER, background="heartbeat", address="/r"),
    "slow show all": replace(ANSWER, behind_show_all=LATE, stalls=(0, 0, 0, 0, 1.5)),
}
# A page never sees the chunks that arrive in the same instant as the cut.
UNHURRIED = replace(ANSWER, stalls=(0, 0, 1))
BROKEN = {
    "cut": replace(UNHURRIED, breaks_after=2),
    "cut before any word": replace(ANSWER, breaks_after=0),
    "cut, renamed and no-store": replace(UNHURRIED, breaks_after=2, address="/r", no_store=True),
    "cut in the second request": replace(ANSWER, gap=0.3, early_footer=True, breaks_after=3),
    "cut behind show all": replace(ANSWER, behind_show_all=LATE, breaks_after=4),
    "given up, looking whole": replace(ANSWER, breaks_after=1, breaks_by="abort", early_cards=True),
    "given up by the page": replace(ANSWER, breaks_after=1, breaks_by="abort", no_store=True),
}
SEEDED = {f"seed {seed}": seeded_answer(seed, longest_stall=1) for seed in range(6)}


@pytest.fixture(scope="module")
def captured(tmp_path_factory):
    return capture_scenes(tmp_path_factory.mktemp("study"), WHOLE | BROKEN)


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_stream_gives_exactly_its_text_and_links(captured, name):
    row, answer = captured[0][name], WHOLE[name]
    assert (row.outcome, row.text) == ("rendered", answer.text)
    assert [citation.url for citation in row.citations] == [s.url for s in answer.sources]


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_stream_is_incomplete_and_what_came_is_kept(captured, name):
    row, answer = captured[0][name], BROKEN[name]
    assert (row.outcome, row.ending) == ("incomplete", "cut")
    assert row.text == "\n\n".join(claim.text for claim in answer.claims[: answer.breaks_after])


def test_collapsed_parts_are_expanded(captured):
    assert captured[0]["slow show all"].expanded == ["show-more", "show-all"]


def test_a_request_left_open_is_recorded(captured):
    assert captured[0]["heartbeat"].open_requests == ["/poll"]


def test_each_trial_is_one_search(captured):
    assert [search.query for search in captured[1].searches] == [*WHOLE, *BROKEN]


def test_seeded_streams_in_ai_mode(tmp_path):
    rows, _ = capture_scenes(tmp_path, SEEDED, engines=["ai-mode"])
    loads = {name: stream_load(answer) for name, answer in SEEDED.items()}
    assert [name for name, load in loads.items() if not load.matches(rows[name])] == []


def test_at_the_time_limit_what_is_there_is_saved_as_incomplete(tmp_path):
    hung = replace(ANSWER, breaks_after=1, breaks_by="hang")
    row = capture_scenes(tmp_path, {"hung": hung}, timeout=3)[0]["hung"]
    assert (row.outcome, row.ending, row.text) == ("incomplete", "timed-out", ANSWER.claims[0].text)
    assert row.screenshot_sha256
