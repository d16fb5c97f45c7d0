"""Opens a profile so that a person can sign in, or answer a consent page or a captcha."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from capture.browser.cookies import SessionCookies
from capture.browser.data_folder import locked_data_folder
from capture.browser.launch import LOOPBACK_ONLY, working_browser
from capture.browser.machine import NO_DISPLAY, has_display
from capture.errors import InputError
from capture.profile import Profile
from extractors.addresses import is_loopback
from extractors.outcomes import Engine

# The first two are Playwright's too, so that cookies are encrypted with the key that `run` has.
_ARGUMENTS = [
    "--password-store=basic",
    "--use-mock-keychain",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-mode",
    # On Windows, Chrome and Edge would otherwise start again in a process that is not waited for.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    # Edge would sign the profile into the Windows account, and copy that account's history in.
    "--disable-sync",
    "--disable-features=msImplicitSignin,msForceBrowserSignIn",
]
_QUERY = "what time is it"
"""A neutral query. Only a search brings up the wall, and a real prompt would enter the history."""


def log_in(profile: Profile, folder: Path, base_url: str, say: Callable[[str], None]) -> None:
    """Opens the browser on a search, and returns when the person quits it.

    Playwright takes no part, since Google refuses a sign-in from a browser that a program drives.
    """
    if not has_display():
        raise InputError(f"{NO_DISPLAY} Signing in needs one: run this from a desktop.")
    with locked_data_folder(folder):
        browser = working_browser(profile)
        command = [str(browser.program), f"--user-data-dir={folder}", *_ARGUMENTS]
        command += [] if browser.sandboxed else ["--no-sandbox"]
        command += LOOPBACK_ONLY if is_loopback(base_url) else []
        command.append(profile.search_url(base_url, _QUERY, Engine.AIO))
        say(
            "The browser opens on a search. Answer what Google asks until you see results, and "
            "sign in if you like. Then quit the browser to keep the result."
        )
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if done.returncode:
            raise InputError(
                f"The browser ended with status {done.returncode}. Run `citepanel browser doctor`."
            )
        # The saved cookies are the earlier session's, whose account may since have signed out.
        SessionCookies(folder).forget()
