"""Finding and installing a browser, with the system's answers supplied by the test."""

import sys

import pytest

from capture.browser import install, machine
from capture.profile import Profile
from citepanel import InputError

PROFILE = Profile(gl="my")


def test_on_windows_an_installed_browser_comes_before_playwrights(tmp_path, monkeypatch):
    edge, downloaded = tmp_path / "Microsoft/Edge/Application/msedge.exe", tmp_path / "chrome.exe"
    edge.parent.mkdir(parents=True)
    edge.touch()
    downloaded.touch()
    for name in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(sys, "platform", "win32")
    assert machine.browsers_for(PROFILE, str(downloaded)) == [edge, downloaded]
    with pytest.raises(InputError, match="chrome, was not found"):
        machine.browsers_for(Profile(gl="my", channel="chrome"), str(downloaded))


@pytest.fixture
def debian(monkeypatch):
    """Gives a function that installs on a Debian on which only the named commands work."""
    events = []

    def attempt(*working, root=False):
        def succeeds(command, quietly=False):
            events.append(" ".join(command))
            return any(word in command for word in working)

        def working_browser(profile):
            if not any(
                "chromium" in e and any(w in e.split() for w in working)
                for e in events
                if e[:4] != "say:"
            ):
                raise InputError("none")
            return "a browser"

        monkeypatch.setattr(sys, "platform", "linux")
        monkeypatch.setattr(install, "_succeeds", succeeds)
        monkeypatch.setattr(install, "working_browser", working_browser)
        monkeypatch.setattr(install, "is_root", lambda: root)
        monkeypatch.setattr(install, "_is_ubuntu", lambda: False)
        monkeypatch.setattr(install.shutil, "which", lambda name: name == "apt-get")
        install.install_browser(PROFILE, lambda message: events.append(f"say: {message}"))

    return attempt, events


def test_playwrights_download_comes_before_the_package_manager(debian):
    attempt, events = debian
    attempt("playwright", "apt-get", root=True)
    assert events[-1].endswith("playwright install chromium --no-shell")


def test_the_package_manager_is_announced_before_it_runs(debian):
    attempt, events = debian
    attempt("true", "apt-get")
    announcement, *commands = events[-3:]
    assert commands == ["sudo -n apt-get update", "sudo -n apt-get install -y chromium"]
    assert announcement.endswith(" && ".join(commands))


def test_where_a_password_is_needed_the_exact_command_is_given(debian):
    attempt, events = debian
    with pytest.raises(InputError, match="sudo apt-get update && sudo apt-get install -y chromium"):
        attempt("apt-get")
    assert not any("apt-get" in event for event in events)
