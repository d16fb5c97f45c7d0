"""Finds an installed browser, or else installs Playwright's download or the system's package."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from capture.browser.driver import Browser
from capture.browser.launch import working_browser
from capture.browser.machine import is_root
from capture.errors import InputError
from capture.profile import Profile

Command = list[str]

_PLAYWRIGHT = [sys.executable, "-m", "playwright"]
_LINUX_PACKAGES: dict[str, list[Command]] = {
    "apt-get": [["apt-get", "update"], ["apt-get", "install", "-y", "chromium"]],
    "dnf": [["dnf", "install", "-y", "chromium"]],
    "zypper": [["zypper", "--non-interactive", "install", "chromium"]],
    "pacman": [["pacman", "-S", "--noconfirm", "chromium"]],
}
_USER_PACKAGES: dict[str, list[Command]] = {
    "brew": [["brew", "install", "--cask", "google-chrome"]],
    "winget": [["winget", "install", "--exact", "--id", "Google.Chrome", "--scope", "user"]],
}


def install_browser(profile: Profile, say: Callable[[str], None]) -> Browser:
    """Returns a working browser, or raises `InputError` with the command to run by hand."""
    try:
        return working_browser(profile)
    except InputError as error:
        if profile.browser_path or profile.channel in ("chrome", "msedge"):
            raise InputError(
                f"The profile names its own browser ({profile.browser_path or profile.channel}), "
                "which is missing or does not start. Install it, or take it out of the profile."
            ) from error
    for announcement, commands in _installers():
        say(announcement)
        if all(map(_succeeds, commands)):
            with suppress(InputError):
                return working_browser(profile)
    raise InputError(f"No browser could be installed. {_manual_instructions()}")


def _installers() -> Iterator[tuple[str, list[Command]]]:
    """Yields each way to install a browser, best first: what to announce, and what to run."""
    yield (
        "No working browser is installed. Downloading Playwright's Chromium.",
        [[*_PLAYWRIGHT, "install", "chromium", "--no-shell"]],
    )
    commands = _system_commands()
    if sys.platform == "linux" and not is_root():
        if not (commands and _succeeds(["sudo", "-n", "true"], quietly=True)):
            return
        commands = [["sudo", "-n", *command] for command in commands]
    if commands:
        yield f"That gave no working browser. Now running: {_shell_line(commands)}", commands


def _system_commands() -> list[Command]:
    if sys.platform == "linux" and _is_ubuntu():
        # Ubuntu's own Chromium is a snap, so the libraries for Playwright's are installed instead.
        return [[*_PLAYWRIGHT, "install-deps", "chromium"]]
    managers = _LINUX_PACKAGES if sys.platform == "linux" else _USER_PACKAGES
    return next((commands for name, commands in managers.items() if shutil.which(name)), [])


def _manual_instructions() -> str:
    prefix = ["sudo"] if sys.platform == "linux" and not is_root() else []
    commands = [[*prefix, *command] for command in _system_commands()]
    download = "install Google Chrome from https://www.google.com/chrome/"
    if not commands:
        return f"Please {download} and try again."
    return f"Run this, or {download}, and try again:\n  {_shell_line(commands)}"


def _is_ubuntu() -> bool:
    with suppress(OSError):
        return platform.freedesktop_os_release().get("ID") == "ubuntu"
    return False


def _shell_line(commands: list[Command]) -> str:
    return " && ".join(map(subprocess.list2cmdline, commands))


def _succeeds(command: Command, *, quietly: bool = False) -> bool:
    output = subprocess.DEVNULL if quietly else 2  # An installer's chatter is not data.
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    except OSError:
        return False
    return done.returncode == 0
