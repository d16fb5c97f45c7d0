"""A person at an ordinary Chromium that has the extension: no Playwright, no debugging port."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.view import EXTENSION
from tests.samples import write_panel

PROFILE = 'gl = "my"\ntimezone = "Asia/Kuala_Lumpur"\npause = 0\nabsent_after = 1\npatience = 2\n'
TIME_ZONE = "Europe/Lisbon"
_TITLE = "citepanel - Chromium"


def wait_until(condition, seconds=60, explain=str):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
    return found


class Person:
    def __init__(self, folder, display, size=(1440, 1000)):
        self.presses = 0
        given = os.environ | display | {"TZ": TIME_ZONE}
        self._environment = {name: value for name, value in given.items() if value is not None}
        self._command = [shutil.which("chromium"), f"--user-data-dir={folder}", *LOOPBACK_ONLY]
        self._command += ["--no-first-run", "--no-sandbox", "--test-type", "--password-store=basic"]
        self._command += ["--window-position=0,0", "--window-size={},{}".format(*size)]
        self._command += [f"--load-extension={EXTENSION}"]
        self._processes = []
        self._window = None

    def open(self, address):
        """Opens an address, in a new tab if the browser is running already."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [*self._command, address]
        self._processes.append(
            subprocess.Popen(command, env=self._environment, start_new_session=True, **quiet)
        )

    def pair(self, run):
        self.open(run.address())
        self.sees("Ready")

    def sees(self, title):
        """Waits until the panel's own tab is in front with this heading."""
        found = wait_until(
            lambda: self._xdotool("search", "--name", f"^{title}.*{_TITLE}"),
            explain=lambda: f"the browser's exit status is {self._processes[0].poll()}",
        )
        self._window = found.split()[0]

    def press(self):
        self.presses += 1
        self.key("ctrl+shift+y")

    def key(self, *keys):
        self._xdotool("windowfocus", "--sync", self._window, "key", *keys)

    def click(self, x, y):
        self._xdotool("windowfocus", "--sync", self._window, "mousemove", x, y, "click", 1)

    def go_to(self, address):
        self.key("ctrl+l")
        self._xdotool("type", "--delay", 1, address)
        self.key("Delete", "Return")

    def quit(self):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self._processes = []

    def _xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(command, env=self._environment, capture_output=True, timeout=30)
        return done.stdout.decode()


class Run:
    """The installed command as it runs, with what it has written to stderr so far."""

    def __init__(self, command, folder):
        self.stderr = ""
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=folder, text=True, **streams)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stderr:
            for line in self.process.stderr:
                self.stderr += line

    def until(self, condition, seconds=60):
        return wait_until(condition, seconds, lambda: self.stderr)

    def address(self):
        return self.until(lambda: re.findall(r"http://127\.0\.0\.1:\S+", self.stderr))[-1]

    def rows(self, count, seconds=60):
        """Waits until this run has recorded this many rows."""
        self.until(lambda: len(re.findall(r"^\[.* left\]", self.stderr, re.M)) >= count, seconds)

    def end(self):
        self.until(lambda: self.process.poll() is not None)
        self._reader.join()
        assert "Traceback" not in self.stderr, self.stderr
        return self.process.returncode


def make_study(folder, prompts, profile=PROFILE):
    write_panel(folder, prompts)
    (folder / "profiles").mkdir(exist_ok=True)
    (folder / "profiles/test.toml").write_text(profile, "utf-8")
    settings = 'panel = "panel.json"\nprofile = "test"\nengines = ["aio"]\nmax_failures = 99\n'
    (folder / "study.toml").write_text(settings, "utf-8")


@contextmanager
def running(command, folder):
    run = Run(command, folder)
    try:
        yield run
    finally:
        run.process.kill()
        run.process.wait()
