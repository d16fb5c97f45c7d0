"""What this machine has: browsers, a display, and room for Chromium's sandbox."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError
from capture.profile import Channel, Profile

_COMMANDS: dict[Channel, tuple[str, ...]] = {
    "chrome": ("google-chrome-stable", "google-chrome"),
    "msedge": ("microsoft-edge-stable", "microsoft-edge"),
    "chromium": ("chromium", "chromium-browser"),
}
_WINDOWS: dict[Channel, str] = {
    "chrome": "Google/Chrome/Application/chrome.exe",
    "msedge": "Microsoft/Edge/Application/msedge.exe",
    "chromium": "Chromium/Application/chrome.exe",
}
_MAC: dict[Channel, str] = {
    "chrome": "Google Chrome",
    "msedge": "Microsoft Edge",
    "chromium": "Chromium",
}
NO_DISPLAY = "There is no display for the browser's window."


def browsers_for(profile: Profile, downloaded: str) -> list[Path]:
    """The programs to try, best first. `downloaded` is where Playwright keeps its own."""
    if profile.browser_path:
        path = Path(shutil.which(profile.browser_path) or profile.browser_path).expanduser()
        if not path.is_file():
            raise InputError(
                f"There is no browser at {path}. Correct browser_path in the profile, "
                "or take it out and run `citepanel browser install`."
            )
        return [path]
    channels = [profile.channel] if profile.channel else list(_COMMANDS)
    paths = [path for channel in channels for path in _installed(channel)]
    if "chromium" in channels:
        paths.append(Path(downloaded))
    found = list(dict.fromkeys(path for path in paths if path.is_file()))
    if not found:
        wanted = (
            f"The profile's browser, {profile.channel}, was not"
            if profile.channel
            else ("No browser (Chrome, Edge or Chromium) was")
        )
        raise InputError(f"{wanted} found. Run `citepanel browser install`.")
    return found


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def is_root() -> bool:
    """Chromium will not start with its sandbox as root."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _installed(channel: Channel) -> list[Path]:
    if sys.platform == "win32":
        roots = map(os.environ.get, ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"))
        return [Path(root, _WINDOWS[channel]) for root in roots if root]
    if sys.platform == "darwin":
        program = f"Applications/{_MAC[channel]}.app/Contents/MacOS/{_MAC[channel]}"
        return [Path("/", program), Path.home() / program]
    paths = [Path(path) for path in map(shutil.which, _COMMANDS[channel]) if path]
    return [path for path in paths if not _is_snap(path)]


def _is_snap(path: Path) -> bool:
    """A snap may not open a data folder under ~/.local. Ubuntu's wrapper script leads to one."""
    with suppress(OSError), path.open("rb") as file:
        return path.resolve().name == "snap" or b"/snap/bin/" in file.read(4096)
    return False
