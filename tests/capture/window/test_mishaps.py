"""Crashes, full disks, failures in a row and sleep, with saved pages in place of a browser."""

import asyncio
import errno
import os
import shutil
import time
from collections import Counter
from itertools import count, cycle, repeat
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capture.study.folder import Study
from capture.study.records import Ending
from capture.study.status import study_status
from capture.study.window_lock import window_held
from capture.window.listener import Listener
from capture.window.run import _read_saved_pages
from capture.window.stopping import Cause
from citepanel import InputError, read_rows
from tests.in_process import invoked
from tests.samples import (
    ABSENT,
    CAPTCHA,
    FAILED,
    RENDERED,
    PagesLane,
    check_faults,
    first_run,
    ledger_of,
    logged_deviations,
    plan_for,
    record_pages,
    run_without_loads,
    to_do,
    write_panel,
    write_settings,
)

UNKNOWN_PAGE = f"<title>p - Google Search</title><main>{'Words in new markup. ' * 9}</main>"
CUT = (Ending.CUT, RENDERED)


def run_again(study, **options):
    _read_saved_pages(plan_for(study, **options), Listener())
    record_pages(study, repeat(RENDERED), **options)
    return [(row.prompt_id, row.outcome) for row in read_rows(study, all_attempts=True)]


@settings(max_examples=25)
@given(share=st.floats(0, 1), tail=st.sampled_from([b"", b"\0" * 40, b"\xe4\xb8", b"\0\0\n"]))
def test_a_ledger_cut_at_any_byte_goes_on_to_one_row_each(tmp_path_factory, share, tail):
    study = tmp_path_factory.mktemp("cut") / "study"
    first_run(study, [RENDERED] * 2)
    header, _, rest = (ledger := ledger_of(study)).read_bytes().partition(b"\n")
    ledger.write_bytes(header + b"\n" + rest[: int(share * len(rest))] + tail)
    ledger.with_suffix(".receipt").unlink()
    assert run_again(study) == [("p0", "rendered"), ("p1", "rendered")]
    assert check_faults(study) == []


def test_a_disk_that_fails_at_any_write_loses_no_row(tmp_path, monkeypatch):
    real_sync, panel = os.fsync, write_panel(tmp_path, ["p0", "p1"])
    for last_write in count():
        study, writes, recorded = tmp_path / str(last_write), count(), []

        def sync(descriptor, writes=writes, last_write=last_write):
            if next(writes) >= last_write:
                raise OSError(errno.ENOSPC, "No space left on device")

        listener = Listener()
        listener.recorded = recorded.append
        monkeypatch.setattr(os, "fsync", sync)
        try:
            record_pages(study, [RENDERED, ABSENT], listener=listener, panel=panel)
            break
        except OSError as error:
            assert str(study) in error.filename
        monkeypatch.setattr(os, "fsync", real_sync)
        assert [prompt for prompt, _ in run_again(study, panel=panel)] == ["p0", "p1"]
        assert {row.attempt_id for row in recorded} <= {row.attempt_id for row in read_rows(study)}
        assert check_faults(study) == []
    assert last_write > 10


def test_nothing_is_loaded_that_the_disk_could_not_keep(study, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2_000_000))
    summary = run_without_loads(study, panel=write_panel(tmp_path, ["p0"]))
    assert (summary.stop.cause, summary.finished) == (Cause.DISK, False)
    assert "2 MB free" in summary.stop.reason
    assert not study.exists()


def test_a_load_that_was_never_recorded_is_shown(study):
    class Dying(PagesLane):
        async def capture(self, trial, is_stopping):
            raise MemoryError

    for _ in range(2):
        with pytest.raises(MemoryError):
            first_run(study, [RENDERED] * 2, lane=Dying([]))
    assert study_status(Study(study))[0].total("lost_loads") == 2
    with window_held(Study(study), "W1"):
        assert study_status(Study(study))[0].total("lost_loads") == 1
    record_pages(study, repeat(RENDERED))
    assert [(row.attempt, row.lost_loads) for row in read_rows(study)] == [(1, 2), (1, 0)]
    assert {topic for topic, _ in logged_deviations(study)} == {"lost-load"}


def test_failures_in_a_row_wait_ever_longer_and_then_stop(study):
    waits = []
    stop = first_run(study, [RENDERED, *[FAILED, CUT] * 5], waits=waits, pause=20)
    assert (stop.cause, waits) == (Cause.FAILURES, [20, 20, 40, 80, 160])
    assert to_do(study) == ["p6", "p7", "p8", "p9", "p10"]
    assert to_do(study, retry=True)[4:7] == ["p10", "p1", "p2"]


def test_results_and_unread_layouts_break_a_run_of_failures(study):
    new_layout = UNKNOWN_PAGE.replace("</main>", '<a href="https://a.example/">Source</a></main>')
    assert first_run(study, [*[FAILED] * 4, ABSENT, *[FAILED] * 4, *[new_layout] * 6]) is None


@pytest.mark.parametrize("page", ["<p>Web access is blocked.</p>", UNKNOWN_PAGE])
def test_pages_with_no_results_and_no_source_do_not_use_up_the_panel(study, page):
    assert first_run(study, [page] * 7).cause is Cause.FAILURES
    assert to_do(study) == ["p5", "p6"]


def test_an_engine_that_fails_on_its_own_prompts_does_not_stop_the_other(study):
    write_settings(study, '[subpanels.aio]\nwithout.id = "p6"\n[subpanels.ai-mode]\nonly.id = "p6"')
    stop = first_run(study, [*[FAILED] * 5, RENDERED, None], engines=[])
    assert (stop.cause, read_rows(study)[-1].engine) == (Cause.FAILURES, "ai-mode")
    assert to_do(study, engines=[]) == ["p5"]


def test_an_engine_that_keeps_failing_is_left_and_the_other_goes_on(study, tmp_path):
    class HalfDown(PagesLane):
        async def capture(self, trial, is_stopping):
            self.pages = iter([RENDERED if trial.engine == "aio" else FAILED])
            return await super().capture(trial, is_stopping)

    panel = write_panel(tmp_path, list("abcdefgh"))
    stop = record_pages(study, [], lane=HalfDown([]), panel=panel, engines=[])
    assert (stop.cause, "on ai-mode" in stop.reason) == (Cause.FAILURES, True)
    assert Counter(row.engine for row in read_rows(study)) == {"aio": 8, "ai-mode": 5}


def test_a_browser_that_will_not_start_again_uses_up_no_trial(study):
    class Gone(PagesLane):
        async def prepare(self, trial, left):
            raise InputError("No browser would start.")

    assert first_run(study, [RENDERED], lane=Gone([])).cause is Cause.BROWSER
    assert (to_do(study), plan_for(study).joined.lost_loads) == (["p0"], {})


def test_a_trial_that_the_machine_slept_through_is_an_error(study, monkeypatch):
    times = iter([0, 3600, 3601, 3602])
    clock = SimpleNamespace(time=lambda: next(times, time.time()))
    monkeypatch.setattr("capture.window.browser_runner.time", clock)
    assert first_run(study, [ABSENT, ABSENT]) is None
    slept, awake = read_rows(study)
    assert (slept.outcome, "slept" in slept.reason, awake.outcome) == ("error", True, "absent")


def test_a_cleared_wall_is_retried_and_uses_up_no_attempt(study):
    lane, waits = PagesLane([CAPTCHA] * 4 + [RENDERED, CAPTCHA, RENDERED]), []
    assert first_run(study, [RENDERED] * 2, lane=lane, attended=True, waits=waits) is None
    rows = read_rows(study, all_attempts=True)
    assert [(row.prompt_id, row.attempt, row.outcome) for row in rows] == [
        *(("p0", attempt, "walled") for attempt in (1, 2, 3, 4)),
        ("p0", 5, "rendered"),
        ("p1", 1, "walled"),
        ("p1", 2, "rendered"),
    ]
    assert [row.retry_of for row in rows[:3]] == [None, rows[0].attempt_id, rows[1].attempt_id]
    # The page that a wall gives way to is the retry, so the only pause is between the prompts.
    assert (len(waits), {row.lost_loads for row in rows}) == (1, {0})


def test_a_wall_that_keeps_returning_stops_the_run_and_may_be_retried(study):
    stop = first_run(study, [RENDERED], lane=PagesLane(cycle([CAPTCHA])), attended=True)
    assert (stop.cause, "5 times in a row" in stop.reason) == (Cause.WALL, True)
    assert to_do(study, retry=True) == ["p0"]


def test_a_wall_that_nobody_clears_stops_the_run(study):
    class Ignored(PagesLane):
        async def wall_cleared(self, url):
            await asyncio.Event().wait()

    write_settings(study, "wall_minutes = 0.001")
    stop = first_run(study, [RENDERED] * 2, lane=Ignored([CAPTCHA]), attended=True)
    assert (stop.cause, to_do(study)) == (Cause.WALL, ["p1"])


def test_a_damaged_window_does_not_hold_up_the_next(study):
    first_run(study, [RENDERED])
    ledger_of(study).write_bytes(b"junk\n" * 4)
    with pytest.raises(InputError, match="damaged"):
        to_do(study)
    record_pages(study, [RENDERED], "W2")
    assert len(read_rows(study, "W2")) == 1


PAGES = st.sampled_from([RENDERED, ABSENT, CAPTCHA, FAILED, CUT, "<p>odd</p>"])


@settings(max_examples=15)
@given(pages=st.lists(PAGES, min_size=1, max_size=8))
def test_the_quick_reading_of_a_window_agrees_with_its_rows(tmp_path_factory, pages):
    study, pages = tmp_path_factory.mktemp("agree") / "study", cycle(pages)
    for _ in range(4):
        record_pages(study, pages, panel=write_panel(study.parent, list("abc")), retry=True)
    (tally,) = study_status(Study(study))[0].tallies
    assert tally.outcomes == Counter(row.outcome for row in read_rows(study))
    assert tally.trials == 3


def test_a_ledger_that_has_gone_is_warned_of_before_its_trials_are_asked_again(study):
    first_run(study, [RENDERED])
    ledger_of(study).unlink()
    assert "is missing" in plan_for(study).warnings[0]
    assert "is missing from W1" in invoked("status", "--study", study).stderr
    record_pages(study, [RENDERED])
    assert [topic for topic, _ in logged_deviations(study)] == ["ledger"]


def test_a_damaged_deviations_log_does_not_hold_up_a_window(study):
    first_run(study, [RENDERED])
    record_pages(study, [RENDERED], "W2", pause=1)
    next(study.glob("deviations/*.jsonl")).write_bytes(b"junk\n" * 2)
    record_pages(study, [RENDERED], "W3", pause=2)
    assert len(read_rows(study)) == 3
