"""What this machine offers: its browsers, its display, and whether the sandbox can run."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError
from capture.profile import Channel, Profile

_LINUX_COMMANDS: dict[Channel, tuple[str, ...]] = {
    "chrome": ("google-chrome-stable", "google-chrome"),
    "msedge": ("microsoft-edge-stable", "microsoft-edge"),
    "chromium": ("chromium", "chromium-browser"),
}
_WINDOWS_PATHS: dict[Channel, str] = {
    "chrome": "Google/Chrome/Application/chrome.exe",
    "msedge": "Microsoft/Edge/Application/msedge.exe",
    "chromium": "Chromium/Application/chrome.exe",
}
_MAC_APPS: dict[Channel, str] = {
    "chrome": "Google Chrome",
    "msedge": "Microsoft Edge",
    "chromium": "Chromium",
}
NO_DISPLAY = "There is no display for the browser's window."


def browsers_for(profile: Profile, downloaded: str) -> list[Path]:
    """Returns the programs to try, best first. `downloaded` is the path of Playwright's own."""
    if profile.browser_path:
        path = Path(shutil.which(profile.browser_path) or profile.browser_path).expanduser()
        if not path.is_file():
            raise InputError(
                f"There is no browser at {path}. Correct browser_path in the profile, "
                "or take it out and run `citepanel browser install`."
            )
        return [path]
    channels = [profile.channel] if profile.channel else list(_LINUX_COMMANDS)
    paths = [path for channel in channels for path in _installed(channel)]
    if "chromium" in channels:
        paths.append(Path(downloaded))
    found = list(dict.fromkeys(path for path in paths if path.is_file()))
    if not found:
        wanted = (
            f"The profile's browser, {profile.channel}, was not"
            if profile.channel
            else "No browser (Chrome, Edge or Chromium) was"
        )
        raise InputError(f"{wanted} found. Run `citepanel browser install`.")
    return found


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def is_root() -> bool:
    """Whether this process runs as root, for whom Chromium will not start its sandbox."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _installed(channel: Channel) -> list[Path]:
    if sys.platform == "win32":
        roots = map(os.environ.get, ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"))
        return [Path(root, _WINDOWS_PATHS[channel]) for root in roots if root]
    if sys.platform == "darwin":
        program = f"Applications/{_MAC_APPS[channel]}.app/Contents/MacOS/{_MAC_APPS[channel]}"
        return [Path("/", program), Path.home() / program]
    paths = [Path(path) for path in map(shutil.which, _LINUX_COMMANDS[channel]) if path]
    return [path for path in paths if not _is_snap(path)]


def _is_snap(path: Path) -> bool:
    """Whether the program is a snap, or Ubuntu's wrapper script for one.

    A snap may not open a data folder under ~/.local.
    """
    with suppress(OSError), path.open("rb") as file:
        return path.resolve().name == "snap" or b"/snap/bin/" in file.read(4096)
    return False
