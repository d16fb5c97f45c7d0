"""What can befall a running `citepanel run`, with real Chromium."""

import json
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace

import psutil
import pytest

from benchmarks.kills import survive
from capture.replay.scenes import HangUp, Verbatim
from capture.replay.server import ReplayServer
from citepanel import read_rows
from tests.samples import ANSWER, check_faults, posix_only, write_panel

pytestmark = pytest.mark.browser

PROMPTS = ["one", "two", "three"]
HANGING = replace(ANSWER, breaks_after=1, breaks_by="hang")


@pytest.fixture
def server():
    with ReplayServer(lambda _: ANSWER) as server:
        yield server


@pytest.fixture
def command(server, tmp_path):
    options = ["--base-url", server.url, "--pause", "0", "--headless", "--engine", "aio"]
    return ["run", "W1", "--panel", write_panel(tmp_path, PROMPTS), *options]


@pytest.fixture
def loading_two(program, command, server, tmp_path):
    """Gives the process while its second trial loads this scene."""

    @contextmanager
    def loading_two(scene, *options):
        loading = threading.Event()
        server.choose_scene = lambda s: (loading.set() or scene) if s.query == "two" else ANSWER
        with subprocess.Popen(
            [program, *command, *options],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                assert loading.wait(90)
                server.choose_scene = lambda _: ANSWER
                yield process
                process.messages = process.communicate(timeout=150)[1]
            finally:
                process.kill()
        assert "Traceback" not in process.messages, process.messages

    return loading_two


def outcomes(study):
    return [row.outcome for row in read_rows(study)]


def test_kills_at_random_moments_lose_nothing(tmp_path):
    result = survive(tmp_path, kills=6, seed=4)
    assert (result.faults, result.rows_lost, result.kills.total()) == ([], 0, 6)


@posix_only
def test_ctrl_c_keeps_the_page_in_hand(loading_two, cli, command, server, tmp_path):
    with loading_two(replace(ANSWER, stalls=(1,))) as process:
        os.killpg(process.pid, signal.SIGINT)
    assert (process.returncode, outcomes(tmp_path)) == (1, ["rendered"] * 2)
    assert "citepanel run W1" in process.messages
    assert cli(*command).returncode == 0
    assert [search.query for search in server.searches] == PROMPTS


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_page_that_cannot_be_waited_for_is_a_lost_load(loading_two, cli, command, tmp_path, name):
    with loading_two(HANGING) as process:
        os.killpg(process.pid, getattr(signal, name))
    assert (process.returncode, outcomes(tmp_path)) == (1, ["rendered"])
    assert json.loads(cli("status", "--json").stdout)["lost_loads"] == 1
    assert "not recorded" in cli(*command).stderr
    assert [row.lost_loads for row in read_rows(tmp_path)] == [0, 1, 0]


@posix_only
@pytest.mark.parametrize(
    ("depth", "mishap"), [(2, "kill"), (2, "terminate"), (2, "suspend"), (1, "kill")]
)
def test_a_browser_or_its_driver_that_goes_is_started_again(loading_two, tmp_path, depth, mishap):
    with loading_two(HANGING, "--timeout", "8") as process:
        victim = psutil.Process(process.pid)
        for _ in range(depth):
            (victim,) = victim.children()
        getattr(victim, mishap)()
    assert process.returncode == 0, process.messages
    assert outcomes(tmp_path)[::2] == ["rendered"] * 2
    assert read_rows(tmp_path)[1].outcome.may_be_retried
    assert "started again" in process.messages
    assert "never retrieved" not in process.messages
    assert not victim.is_running() or victim.status() == psutil.STATUS_ZOMBIE


def test_a_second_process_is_told_who_has_the_window_or_profile(loading_two, cli, command, server):
    with loading_two(HANGING, "--timeout", "120") as process:
        window = cli(*command, "--profile", "us")
        profile = cli("run", "W2", *command[2:])
        status = cli("status")
        process.kill()
    holder = f"another citepanel command (process {process.pid} on "
    assert (window.returncode, f"W1 is in use by {holder}" in window.stderr) == (2, True)
    assert (profile.returncode, f"malaysia is in use by {holder}" in profile.stderr) == (2, True)
    assert holder in status.stdout
    assert len(server.searches) == 2
    assert cli(*command).returncode == 0


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on file sizes")
def test_a_disk_that_fills_up_stops_the_run_resumably(loading_two, cli, command, tmp_path):
    with loading_two(ANSWER) as process:
        (ledger,) = tmp_path.glob("ledgers/W1/*.jsonl")
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (ledger.stat().st_size + 99,) * 2)
    assert (process.returncode, outcomes(tmp_path)) == (1, ["rendered"])
    assert "Make room" in process.messages
    assert cli(*command).returncode == 0
    assert (outcomes(tmp_path), check_faults(tmp_path)) == (["rendered"] * 3, [])


@pytest.mark.parametrize("scene", [HangUp(), Verbatim(b"<p>Down</p>", 503)])
def test_an_outage_does_not_use_up_the_panel(cli, command, server, tmp_path, scene):
    (tmp_path / "study.toml").write_text("max_failures = 2")
    server.choose_scene = lambda _: scene
    done = cli(*command)
    assert (done.returncode, outcomes(tmp_path)) == (1, ["error"] * 2)
    server.choose_scene = lambda _: ANSWER
    assert cli(*done.stderr.splitlines()[-1].split()[1:]).returncode == 0
    assert outcomes(tmp_path) == ["rendered"] * 3
