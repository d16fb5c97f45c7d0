import os
import shutil
import subprocess
import sys
import sysconfig
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import settings

from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.machine import browsers_for, has_display
from capture.profile import Profile
from capture.vendors.services import services

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["HF_HUB_OFFLINE"] = "1"  # Tests download nothing. The client reads it when imported.

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Fixtures that outlive a test must not reach the developer's own profiles or keys either."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CITEPANEL_HOME", str(tmp_path_factory.mktemp("home")))
        for service in services().values():
            for name in (*service.key_names, service.server_name):
                patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("user") / "home"
    monkeypatch.setenv("CITEPANEL_HOME", str(folder))
    return folder


@pytest.fixture
def clock(monkeypatch):
    """Call it with hours or days to put the time forward."""

    class Clock(datetime):
        ahead = timedelta()

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.ahead

    monkeypatch.setattr("capture.study.records.datetime", Clock)
    return lambda **span: setattr(Clock, "ahead", Clock.ahead + timedelta(**span))


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real saved pages are not beside this checkout, in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    return shutil.which("citepanel", path=sysconfig.get_path("scripts"))


@pytest.fixture
def cli(program, tmp_path):
    """Runs the installed command in an empty folder. A value of None in `env` unsets it."""

    def run(*arguments, env=None, text=True, cwd=tmp_path):
        environment = {k: v for k, v in (os.environ | (env or {})).items() if v is not None}
        done = subprocess.run(
            [program, *map(str, arguments)],
            cwd=cwd,
            env=environment,
            capture_output=True,
            encoding="utf-8" if text else None,
            timeout=400,
        )
        assert "Traceback" not in str(done.stderr)
        return done

    return run


@pytest.fixture(scope="session")
def display():
    """The environment in which a browser can open a window."""
    if sys.platform == "linux" and shutil.which("Xvfb"):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x1100x24", "-nolisten", "tcp"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
            yield {"DISPLAY": f":{int(xvfb.stdout.readline())}", "WAYLAND_DISPLAY": None}
            xvfb.terminate()
    elif has_display():
        yield {}
    else:
        pytest.skip("there is no display, and Xvfb is not installed")


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, playwright):
    program = browsers_for(Profile(gl="my"), playwright.chromium.executable_path)[0]
    return browser_type_launch_args | {"executable_path": program, "args": LOOPBACK_ONLY}
