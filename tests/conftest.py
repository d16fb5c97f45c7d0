"""The fixtures that all tests share, and the `browser` and `model` markers.

A test gets a marker from the fixtures that it uses, or names the marker itself. A test without the
marker can neither start a browser nor find a model, so it cannot slow down the quick run.
"""

import gc
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from datetime import datetime, timedelta
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import certifi
import pytest
from hypothesis import settings

from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.machine import browsers_for, has_display
from capture.profile import Profile
from capture.vendors.services import services
from tests.in_process import run_in_process

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["HF_HUB_OFFLINE"] = "1"  # Tests download nothing. The client reads it when imported.
# Without byte code, each process that a test starts would compile citepanel again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# By default the collector would walk thousands of tests and modules again and again.
gc.set_threshold(50_000)

SHARED = Path(__file__).parents[2] / "shared"
MARKER_OF_FIXTURE = {"playwright": "browser", "display": "browser", "models": "model"}
NEEDS_BROWSER_MARKER = "a-test-that-starts-a-browser-needs-pytest.mark.browser"
NEEDS_MODEL_MARKER = "a-test-that-loads-a-model-needs-the-models-fixture"


def is_slow(test):
    return any(map(test.get_closest_marker, MARKER_OF_FIXTURE.values()))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests, and puts the slow files first so that the workers finish together."""
    for test in items:
        for fixture in MARKER_OF_FIXTURE.keys() & test.fixturenames:
            test.add_marker(MARKER_OF_FIXTURE[fixture])
    slow_files = {test.path for test in items if is_slow(test)}
    items.sort(key=lambda test: test.path not in slow_files)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Hides the browser and the models from a test that lacks their markers.

    As a hook it also covers fixtures that outlive a test. The environment carries it into any
    process that the test starts, and the error there quotes the path, which gives the remedy.
    """
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("browser"):
            patch.setenv("PLAYWRIGHT_NODEJS_PATH", NEEDS_BROWSER_MARKER)
        if not item.get_closest_marker("model") and find_spec("huggingface_hub"):
            patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", NEEDS_MODEL_MARKER)
            patch.setenv("HF_HUB_CACHE", NEEDS_MODEL_MARKER)
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Keeps the developer's own profiles and keys from the fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CITEPANEL_HOME", str(tmp_path_factory.mktemp("home")))
        for service in services().values():
            for name in (*service.key_names, service.server_name):
                patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_certificate_authority(tmp_path_factory):
    """Each HTTP client would spend longer loading all authorities than on its loopback requests."""
    first = re.search("(?s)-----BEGIN.*?END CERTIFICATE-----", certifi.contents())[0]
    path = tmp_path_factory.mktemp("certificates") / "authority.pem"
    path.write_text(first, "ascii")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(path))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("user") / "home"
    monkeypatch.setenv("CITEPANEL_HOME", str(folder))
    return folder


@pytest.fixture
def clock(monkeypatch):
    """A function that puts the time forward by the hours or days that it is given."""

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
    """The folder of real saved pages, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the real saved pages are not beside this checkout, in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """The path of the installed `citepanel` command."""
    return shutil.which("citepanel", path=sysconfig.get_path("scripts"))


@pytest.fixture
def cli(request, program, tmp_path):
    """Runs a command in an empty folder. A value of None in `env` unsets that variable.

    The command runs in this process, for speed, unless `own_process` says otherwise. By default the
    installed program runs it in a browser or model test, and where `env` has a setting that Python
    reads only as it starts.
    """
    run_installed = partial(subprocess.run, capture_output=True, timeout=400)

    def run(*arguments, env=None, text=True, cwd=tmp_path, own_process=None):
        env = env or {}
        if own_process is None:
            is_read_at_start = any(name.startswith(("PYTHON", "TZ")) for name in env)
            own_process = is_read_at_start or is_slow(request.node)
        done = (run_installed if own_process else run_in_process)(
            [program, *map(str, arguments)],
            cwd=cwd,
            env={name: value for name, value in (os.environ | env).items() if value is not None},
            encoding="utf-8" if text else None,
        )
        assert "Traceback" not in str(done.stderr)
        assert NEEDS_BROWSER_MARKER not in f"{done.stdout}{done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def display():
    """The environment in which a browser can open a window."""
    if sys.platform == "linux" and shutil.which("Xvfb"):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x1100x24", "-nolisten", "tcp"]
        # Xvfb would restart each time its last client left, and turn away a starting browser.
        command.append("-noreset")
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
