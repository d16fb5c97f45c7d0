"""Opening a profile for a person to sign in, or to answer a consent page or a captcha."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from capture.base_url import is_loopback
from capture.browser.cookies import SessionCookies
from capture.browser.data_folder import held
from capture.browser.launch import LOOPBACK_ONLY
from capture.browser.machine import NO_DISPLAY, has_display
from capture.browser.smoke import working_browser
from capture.errors import InputError
from capture.profile import Profile

# The first two are Playwright's too, so that cookies are encrypted with the key that `run` has.
_ARGUMENTS = [
    "--password-store=basic",
    "--use-mock-keychain",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-mode",
]


def log_in(profile: Profile, folder: Path, base_url: str, say: Callable[[str], None]) -> None:
    """Returns when the person quits the browser.

    Playwright takes no part, since Google refuses a sign-in from a browser that a program drives.
    """
    if not has_display():
        raise InputError(f"{NO_DISPLAY} Signing in needs one: run this from a desktop.")
    with held(folder):
        browser = working_browser(profile)
        command = [str(browser.program), f"--user-data-dir={folder}", *_ARGUMENTS]
        command += [] if browser.sandboxed else ["--no-sandbox"]
        command += LOOPBACK_ONLY if is_loopback(base_url) else []
        command.append(f"{base_url}/?{urlencode({'gl': profile.gl, 'hl': profile.hl})}")
        say("Sign in, or answer what Google asks. Then quit the browser to keep the result.")
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if done.returncode:
            raise InputError(
                f"The browser ended with status {done.returncode}. Run `citepanel browser doctor`."
            )
        # They belong to the session before, whose account may since have signed out.
        SessionCookies(folder).forget()
