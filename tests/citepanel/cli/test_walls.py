"""A wall in a headed browser, with a person at the terminal or without."""

import os
import select
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from capture.replay.scenes import Verbatim, redirect
from capture.replay.server import ReplayServer
from citepanel import read_rows
from tests.samples import ANSWER, CAPTCHA, posix_only, write_panel

pytestmark = posix_only
# The page stands in for the person: it acts when the test lets it.
PERSON = "<script>setInterval(async () => (await fetch('/person')).ok && (%s), 300)</script>"
WALLS = {
    "captcha": (redirect("/sorry/x"), "location = '/after'"),
    "bare 429": (Verbatim((PERSON % "location = '/after'").encode(), 429), ""),
    "cleared in place": (Verbatim((CAPTCHA + PERSON % "document.forms[0]?.remove()").encode()), ""),
}


@contextmanager
def at_terminal(command, folder, display):
    """Gives the process, and a function that reads the terminal until some text shows."""
    screen, terminal = os.openpty()
    environment = {k: v for k, v in (os.environ | display).items() if v is not None}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    shown = bytearray()

    def read_until(text):
        deadline = time.monotonic() + 90
        with suppress(OSError):
            while text not in shown and time.monotonic() < deadline:
                if select.select([screen], [], [], 1)[0]:
                    shown.extend(os.read(screen, 65536))
        assert text in shown, shown.decode()

    with subprocess.Popen(command, cwd=folder, env=environment, **streams) as process:
        os.close(terminal)
        try:
            yield process, read_until
        finally:
            process.kill()
            os.close(screen)


@pytest.fixture
def server():
    with ReplayServer(lambda _: ANSWER) as server:
        server.pages["/after"] = Verbatim(b"<p>Thank you.</p>")
        yield server


@pytest.fixture
def command(program, server, tmp_path):
    options = ["--base-url", server.url, "--pause", "0", "--engine", "aio"]
    return [program, "run", "W1", "--panel", write_panel(tmp_path, ["one", "two"]), *options]


def put_up(server, name):
    wall, action = WALLS[name]
    server.pages["/sorry/x"] = Verbatim((CAPTCHA + PERSON % action).encode(), 429)
    server.choose_scene = lambda _: wall


@pytest.mark.parametrize("name", WALLS)
def test_the_run_waits_for_the_person_and_goes_on(command, server, display, tmp_path, name):
    put_up(server, name)
    with at_terminal(command, tmp_path, display) as (process, read_until):
        read_until(b"\a")
        read_until(b"Clear it in the browser")
        time.sleep(3)
        assert (len(server.searches), [r.outcome for r in read_rows(tmp_path)]) == (1, ["walled"])
        server.choose_scene, server.pages["/person"] = lambda _: ANSWER, Verbatim(b"yes")
        read_until(b"is finished")
        assert process.wait(60) == 0
    wall, retry, other = read_rows(tmp_path, all_attempts=True)
    assert (retry.retry_of, retry.outcome, other.outcome) == (wall.attempt_id, *["rendered"] * 2)


@pytest.mark.parametrize("option", ["--unattended", "--headless"])
def test_with_nobody_to_clear_it_the_run_stops(command, server, display, tmp_path, option):
    put_up(server, "captcha")
    with at_terminal([*command, option], tmp_path, display) as (process, read_until):
        read_until(b"--retry")
        assert (process.wait(60), len(server.searches)) == (1, 1)


def test_each_captcha_that_is_solved_gives_a_result(command, server, display, tmp_path):
    def wall_every_new_search(search):
        if "solved" in search.parameters:
            return ANSWER
        solve = "location = location.href + '&solved=1'"
        return Verbatim(f"{CAPTCHA}<script>setTimeout(() => {solve}, 4000)</script>".encode(), 429)

    server.choose_scene = wall_every_new_search
    with at_terminal(command, tmp_path, display) as (process, read_until):
        read_until(b"--assist --retry")
        read_until(b"Walls keep coming.")
        read_until(b"is finished")
        assert process.wait(60) == 0
    rows = read_rows(tmp_path, all_attempts=True)
    assert [row.outcome for row in rows] == ["walled", "rendered"] * 2
    assert (rows[-1].text, rows[-1].lost_loads, len(server.searches)) == (ANSWER.text, 0, 4)
