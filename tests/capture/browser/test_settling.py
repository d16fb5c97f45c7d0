"""The judgement of when a page is finished, on a clock of the test's own."""

from dataclasses import replace

import pytest

from capture.browser.settling import Settling
from capture.browser.traffic import ABORTED, BLOCKED_BY_CLIENT, Exchange, Traffic
from capture.browser.view import PageView
from capture.browser.visit import is_same_search
from capture.profile import Profile
from extractors.outcomes import Engine

RESULTS = PageView(loaded=True, results=True)
TEXT_ONLY = PageView(loaded=True, block=True, answered=True, words="+The words of the answer")
WHOLE = replace(TEXT_ONLY, footer=True, cards=True)
START = 100


def stream(**state):
    usual = {"carries_answer": True, "ended": True, "first_data": START, "latest": START}
    return Exchange("http://127.0.0.1/async/folsrch", START - 1, **usual | state)


def other(began=START - 1, **state):
    return Exchange("http://127.0.0.1/other", began, **state)


def settle(view, *exchanges, pause=0):
    """Returns how the load ends, and after how many seconds."""
    traffic = Traffic()
    traffic.exchanges = dict(enumerate(exchanges))
    settling = Settling(traffic, Profile(gl="my", pause=pause), START)
    settling.observe(view, START)
    for tenths in range(450):
        if verdict := settling.verdict(START + tenths / 10 + 1e-6):
            return verdict.ending, tenths / 10
    return settling.last_verdict(START + 45).ending, 45


CASES = {
    "whole": ((WHOLE, stream()), ("finished", 0.7)),
    "whole, beside an open request": ((WHOLE, stream(), other(size=9)), ("finished", 6)),
    "no sources, and a request followed": (
        (TEXT_ONLY, stream(), other(START + 0.1)),
        ("finished", 45),
    ),
    "no sources yet": ((replace(WHOLE, cards=False), stream()), ("finished", 6)),
    "no footer yet": ((replace(WHOLE, footer=False), stream()), ("finished", 6)),
    "stream still open": ((WHOLE, stream(ended=False)), ("timed-out", 45)),
    "document not yet parsed": ((replace(WHOLE, parsed=False), stream()), ("timed-out", 45)),
    "loading state": ((replace(WHOLE, loading=True), stream()), ("timed-out", 45)),
    "empty placeholder": (
        (PageView(loaded=True, block=True, placeholder=True),),
        ("timed-out", 45),
    ),
    "an open request is the only suspect": ((TEXT_ONLY, other(size=9)), ("timed-out", 45)),
    "known by its words": (
        (WHOLE, stream(), other(body=bytearray(rb'"The words of the \u0061nswer"'))),
        ("timed-out", 45),
    ),
    "cut": ((WHOLE, stream(error="net::ERR_CONNECTION_RESET")), ("cut", 0.7)),
    "given up by the page": ((WHOLE, stream(error=ABORTED)), ("cut", 0.7)),
    "the only suspect was given up": (
        (replace(TEXT_ONLY, footer=True), other(ended=True, error=ABORTED, size=9)),
        ("cut", 0.7),
    ),
    "a request that followed it broke": (
        (WHOLE, stream(), other(START + 0.1, ended=True, status=503)),
        ("cut", 0.7),
    ),
    "another site's request broke": (
        (RESULTS, other(ended=True, error="net::ERR_FAILED", same_origin=False)),
        ("finished", 3),
    ),
    "stream refused": ((RESULTS, stream(status=429)), ("refused", 0.7)),
    "an unknown request refused": ((RESULTS, other(ended=True, status=429)), ("refused", 0.7)),
    "stream failed": ((RESULTS, stream(status=500)), ("failed", 0.7)),
    "no block": ((RESULTS,), ("finished", 3)),
    "a page that is neither results nor an answer": ((PageView(loaded=True),), ("finished", 6)),
    "a script failed": ((RESULTS, other(is_script=True, ended=True, status=404)), ("cut", 0.7)),
    "another host's script failed": (
        (RESULTS, other(is_script=True, ended=True, status=503, same_origin=False)),
        ("cut", 0.7),
    ),
    "the network blocks another host's script": (
        (RESULTS, other(is_script=True, ended=True, error="NAME_NOT_RESOLVED", same_origin=False)),
        ("finished", 3),
    ),
    "a script never arrives": ((RESULTS, other(is_script=True)), ("timed-out", 45)),
    "a service is not offered": ((RESULTS, other(ended=True, status=404)), ("finished", 3)),
    "it is not offered, and the placeholder is gone": (
        (replace(RESULTS, withdrawn=True), other(ended=True, status=404)),
        ("cut", 0.7),
    ),
    "a response with no content": (
        (RESULTS, other(is_script=True, ended=True, status=204, error=ABORTED)),
        ("finished", 3),
    ),
    "the stream's words were never shown": (
        (RESULTS, stream(body=bytearray("<p>访问被拒绝</p>".encode()))),
        ("cut", 3),
    ),
    "the stream's words are in the hidden placeholder": (
        (replace(RESULTS, words="+Not available"), stream(body=bytearray(b"<p>Not available</p>"))),
        ("finished", 3),
    ),
    "a request was turned down": ((RESULTS, other(ended=True, status=400)), ("cut", 0.7)),
    "another host hung up on a script": (
        (RESULTS, other(is_script=True, ended=True, error="ERR_EMPTY_RESPONSE", same_origin=False)),
        ("cut", 0.7),
    ),
    "the rest of the answer got an error": ((TEXT_ONLY, stream(status=400)), ("cut", 0.7)),
    "an ad blocker stopped a request": (
        (RESULTS, other(ended=True, error=BLOCKED_BY_CLIENT)),
        ("finished", 3),
    ),
    "it stopped one, and the placeholder is gone": (
        (replace(RESULTS, withdrawn=True), other(ended=True, error=BLOCKED_BY_CLIENT)),
        ("cut", 0.7),
    ),
    "out of sight": ((replace(WHOLE, out_of_sight=True), stream()), ("timed-out", 45)),
    "an unseen body beside an answer that came with the page": (
        (WHOLE, other(size=1, is_opaque=True)),
        ("finished", 6),
    ),
    "no block, after an unseen page": ((RESULTS, stream(is_opaque=True, is_html=True)), ("cut", 3)),
    "no block, after unseen data": ((RESULTS, stream(is_opaque=True)), ("finished", 3)),
    "no block, still loading": ((PageView(),), ("timed-out", 45)),
    "no block, answer requested": ((RESULTS, stream(ended=False)), ("timed-out", 45)),
    "no block, unknown request open": ((RESULTS, other()), ("finished", 6)),
}


@pytest.mark.parametrize("name", CASES)
def test_ending_and_wait(name):
    state, expected = CASES[name]
    assert settle(*state) == expected


@pytest.mark.parametrize("view", [WHOLE, TEXT_ONLY, RESULTS])
@pytest.mark.parametrize(("pause", "watched"), [(20, 20), (600, 45)])
def test_a_paced_run_spends_its_pause_watching(view, pause, watched):
    assert settle(view, stream(), pause=pause) == ("finished", watched)


@pytest.mark.parametrize(
    ("beside", "is_finished"),
    [
        ([], False),
        ([stream()], True),
        ([other(size=1, ended=True, latest=START + 4.9)], True),
        ([other(size=1, ended=True, latest=START)], False),
    ],
)
def test_later_words_may_be_those_of_a_body_that_cannot_be_seen(beside, is_finished):
    traffic = Traffic()
    traffic.exchanges = dict(enumerate([other(size=1, is_opaque=True), *beside]))
    settling = Settling(traffic, Profile(gl="my"), START)
    settling.observe(RESULTS, START)
    settling.observe(WHOLE, START + 5)
    assert (settling.verdict(START + 40) is not None) == is_finished


def test_a_page_that_was_seen_to_be_still_may_go_out_of_sight():
    settling = Settling(Traffic(), Profile(gl="my"), START)
    settling.observe(RESULTS, START)
    settling.observe(replace(RESULTS, out_of_sight=True), START + 4)
    assert settling.verdict(START + 20).ending == "finished"


@pytest.mark.parametrize(
    ("address", "is_same"),
    [
        ("?q=A+tent&hl=en&gl=my&udm=50&sei=1", True),
        ("?q=a+tent&udm=50", False),
        ("?q=a+tent&gl=my&hl=en", False),
        ("?q=a+tarp&gl=my&hl=en&udm=50", False),
    ],
)
def test_the_same_search_has_the_same_market_and_surface(address, is_same):
    asked = Profile(gl="my").search_url("http://127.0.0.1", "a tent", Engine.AI_MODE)
    assert is_same_search(asked, f"http://127.0.0.1/search{address}") == is_same


def test_a_run_that_is_asked_to_stop_watches_no_longer_than_its_patience():
    settling = Settling(Traffic(), Profile(gl="my"), START)
    settling.observe(RESULTS, START)
    settling.hurry()
    assert (settling.verdict(START + 5.9), settling.verdict(START + 6).ending) == (None, "finished")


@pytest.mark.parametrize(
    ("view", "limit", "ending"),
    [(TEXT_ONLY, 2, "finished"), (TEXT_ONLY, 0.3, "timed-out"), (RESULTS, 2, "timed-out")],
)
def test_a_short_time_limit_cuts_patience_but_not_the_least_wait(view, limit, ending):
    _, settling = watching(view)
    assert settling.last_verdict(START + limit).ending == ending


@pytest.mark.parametrize("view", [WHOLE, TEXT_ONLY, RESULTS])
def test_a_failed_request_costs_every_kind_of_result_alike(view):
    assert settle(view, stream(), other(ended=True, status=503))[0] == "cut"


def watching(view):
    traffic = Traffic()
    settling = Settling(traffic, Profile(gl="my", pause=0), START)
    settling.observe(view, START)
    return traffic, settling


def test_the_time_limit_does_not_finish_an_answer_whose_rest_was_just_asked_for():
    traffic, settling = watching(TEXT_ONLY)
    traffic.exchanges = {0: stream(), 1: other(START + 0.1)}
    assert settling.last_verdict(START + 3).ending == "timed-out"


def test_a_placeholder_withdrawn_after_giving_up_is_not_an_absence():
    traffic, settling = watching(PageView(loaded=True, block=True, placeholder=True))
    traffic.exchanges = {0: other(ended=True, error=ABORTED)}
    settling.observe(RESULTS, START + 1)
    assert settling.verdict(START + 9).ending == "cut"


def test_show_all_is_waited_for_up_to_the_time_limit():
    traffic, settling = watching(replace(WHOLE, controls=["show-all"]))
    assert [settling.take_control(START), settling.take_control(START)] == ["show-all", None]
    traffic.exchanges = {0: stream(), 1: other(START + 0.1)}
    assert settling.verdict(START + 40) is None
    assert settling.last_verdict(START + 45).ending == "timed-out"


def test_show_all_is_pressed_again_once_a_late_script_has_arrived():
    traffic, settling = watching(replace(WHOLE, controls=["show-all"]))
    settling.take_control(START)
    traffic.exchanges = {0: other(is_script=True, ended=True, latest=START + 3)}
    assert [settling.take_control(START + 3.2), settling.take_control(START + 4)] == [
        "show-all",
        None,
    ]
    assert settling.pressed == ["show-all"]
