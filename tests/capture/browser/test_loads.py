"""Real Chromium: no failed load is a result, and the whole load that is like it is no failure."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.loads import KINDS, NEED_A_PAUSE, LoadKinds, serving
from capture.window.stopping import Cause
from citepanel import read_rows
from tests.samples import ANSWER, QUICK_PROFILE, capture_from, run_window

pytestmark = pytest.mark.browser

WAYS_TO_FAIL = {
    "failed script": 6,
    "proxy notice": 4,
    "short stream": 2,
    "failed show all": 4,
    "limit notice": 3,
    "new markup": 3,
    "ad and location": 3,
}


def loads_of(kinds):
    twins = [(kind, 0, False) for kind in kinds]
    failed = [(kind, seed, True) for kind in kinds for seed in range(WAYS_TO_FAIL.get(kind, 1))]
    names = {
        f"{kind} {seed} {'failed' if fails else 'whole'}": (kind, seed, fails)
        for kind, seed, fails in failed + twins
    }
    return {
        name: KINDS[kind](LoadKinds(name, seed, fails=fails))
        for name, (kind, seed, fails) in names.items()
    }


def misread(folder, loads, profile):
    folder.mkdir()
    (folder / "study.toml").write_text("max_failures = 99", "utf-8")
    rows = capture_from(folder, serving(loads), loads, profile, home=folder.with_suffix(".home"))
    assert rows.keys() == loads.keys()
    return {
        name: (row.outcome, row.reason, row.text)
        for name, row in rows.items()
        if not loads[name].matches(row)
    }


def test_failed_loads_and_their_whole_twins(study):
    loads = loads_of([kind for kind in KINDS if kind not in NEED_A_PAUSE])
    assert misread(study, loads, QUICK_PROFILE) == {}


def test_a_paced_run_watches_through_its_pause_on_the_last_trial_too(tmp_path):
    def misread_of(kind):
        return misread(tmp_path / kind, loads_of([kind]), 'gl = "my"\npause = 10')

    # The runs spend their time idle, so they run side by side.
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(misread_of, NEED_A_PAUSE)) == [{}] * len(NEED_A_PAUSE)


@pytest.mark.parametrize("kind", ["block page", "limit notice"])
def test_a_page_that_is_no_search_stops_the_run_and_retry_finishes_it(study, kind):
    study.mkdir()
    (study / "study.toml").write_text("max_failures = 2", "utf-8")
    loads = {prompt: KINDS[kind](LoadKinds(prompt, 1, fails=True)) for prompt in "abc"}
    with serving(loads) as server:
        summary = run_window(study, server, loads, QUICK_PROFILE)
        assert [stop.cause for stop in summary.stops] == [Cause.FAILURES]
        assert [row.outcome for row in read_rows(study)] == ["error"] * 2
        server.choose_scene = lambda _: ANSWER
        run_window(study, server, loads, QUICK_PROFILE, retry=True)
    assert [row.outcome for row in read_rows(study)] == ["rendered"] * 3
