"""bootstrap.py with the real pip, on a small project of its own, and with no network."""

import os
import shutil
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import bootstrap

# It builds a wheel with only a name, the packages that it needs, and a `citepanel` command.
BACKEND = """
import pathlib, zipfile

def build_editable(folder, *_, **__):
    needs = pathlib.Path("needs.txt").read_text()
    with zipfile.ZipFile(f"{folder}/small-1-py3-none-any.whl", "w") as wheel:
        for name, text in {
            "METADATA": f"Metadata-Version: 2.1\\nName: small\\nVersion: 1\\n{needs}",
            "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n",
            "entry_points.txt": "[console_scripts]\\ncitepanel = platform:python_version\\n",
            "RECORD": "",
        }.items():
            wheel.writestr(f"small-1.dist-info/{name}", text)
    return "small-1-py3-none-any.whl"
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture
def project(tmp_path_factory):
    """A project with nothing installed. The tests share its .venv, which takes seconds to make."""
    folder = tmp_path_factory.getbasetemp() / "my project"
    folder.mkdir(exist_ok=True)
    for stamp in folder.glob(".venv/installed*.txt"):
        stamp.unlink()
    shutil.copy(bootstrap.__file__, folder)
    (folder / "pyproject.toml").write_text(PROJECT)
    (folder / "backend.py").write_text(BACKEND)
    (folder / "needs.txt").write_text("Requires-Dist: compiled\n")
    return folder


def start(project, *arguments, typed="", **settings):
    own = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    return subprocess.run(
        [sys.executable, project / "bootstrap.py", *arguments],
        env=own | {"PIP_CONFIG_FILE": os.devnull} | settings,
        input=typed,
        capture_output=True,
        text=True,
    )


def test_bootstrap_explains_itself(project):
    done = start(project)
    assert done.returncode == 2
    assert "bootstrap.py demo" in done.stderr


def test_a_package_with_no_wheel_is_named_and_not_built(project, tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "pyproject.toml").write_text(PROJECT)
    (source / "backend.py").write_text(f"open({str(tmp_path / 'built')!r}, 'w')")
    with tarfile.open(tmp_path / "compiled-1.tar.gz", "w:gz") as archive:
        archive.add(source, "compiled-1")
    done = start(project, "demo", PIP_NO_INDEX="1", PIP_FIND_LINKS=tmp_path.as_uri())
    assert not (tmp_path / "built").exists()
    assert done.returncode == 1
    assert "The package compiled has no wheel" in done.stderr
    assert "network" not in done.stderr.splitlines()[-1]


def test_a_registry_that_cannot_be_reached_is_not_called_a_missing_wheel(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        done = start(project, "demo", PIP_INDEX_URL=address, PIP_RETRIES="1", no_proxy="*")
    assert done.returncode == 1
    assert "Check the network" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("errors", "cause"),
    [
        ("ERROR: No matching distribution found for setuptools>=77", "Check the network"),
        ("ERROR: ResolutionImpossible: for help visit", "has no wheel"),
        ("ERROR: [Errno 28] No space left on device", "in the lines above"),
    ],
)
def test_other_failures_get_their_own_cause(errors, cause):
    assert cause in bootstrap.why_not_installed(errors)


@pytest.mark.skipif(os.name == "nt", reason="the lines typed are for sh")
def test_the_shell_has_the_command_in_any_folder(project):
    (project / "needs.txt").write_text("")
    typed = "cd / && command -v citepanel\n"
    done = start(project, "shell", typed=typed, PIP_NO_INDEX="1", SHELL="/bin/sh")
    assert Path(done.stdout.strip()) == project.resolve() / ".venv/bin/citepanel"


@pytest.fixture
def commands(monkeypatch):
    """The commands that bootstrap.py would run, each without its program."""
    commands = []

    def record(program, *words, cwd=None):
        commands.append(" ".join(map(str, words)))
        return 0

    monkeypatch.setattr(bootstrap, "install", lambda extras: None)
    monkeypatch.setattr(bootstrap, "run", record)
    monkeypatch.setenv("REQUIRE_MODELS", "")
    return commands


def test_the_usual_tests_download_no_model(commands):
    assert bootstrap.main(["test", "-x"]) == 0
    browser, tests = commands
    assert (browser, tests.endswith(" -x"), "not model" in tests) == (
        "browser install",
        True,
        False,
    )
    assert not os.environ["REQUIRE_MODELS"]


def test_the_quick_tests_need_no_browser(commands):
    assert bootstrap.main(["test", "--quick"]) == 0
    (tests,) = commands
    assert tests.endswith("-m not browser and not model")


def test_the_models_are_downloaded_and_required_on_request(commands):
    assert bootstrap.main(["test", "--models"]) == 0
    _, download, tests = commands
    assert (download.startswith("verify pairs"), "--models" in tests) == (True, False)
    assert os.environ["REQUIRE_MODELS"]


def test_a_failed_download_of_the_models_fails_the_run(commands, monkeypatch):
    monkeypatch.setattr(bootstrap, "run", lambda *words, cwd=None: int("pairs" in words))
    assert bootstrap.main(["test", "--models"]) == 1


def test_quick_and_models_together_are_refused(commands):
    assert (bootstrap.main(["test", "--quick", "--models"]), commands) == (2, [])
