"""Starts Chromium on a profile's data folder, under the profile's conditions."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Error, Playwright, ViewportSize

from capture.browser.data_folder import in_use_error
from capture.browser.driver import CLOSE_SECONDS, Browser, driver, first_line
from capture.browser.machine import NO_DISPLAY, browsers_for, has_display, is_root
from capture.errors import InputError
from capture.profile import Profile

_LAUNCH_SECONDS = 60
_BUSY = re.compile(r"ProcessSingleton|existing browser session|already in use|exitCode=21\b")
_NO_SANDBOX = re.compile(r"sandboxing failed|No usable sandbox|SUID sandbox|new namespace", re.I)
_NO_SCREEN = re.compile(r"Missing X server|XServer running|platform failed to initialize")
_HEADLESS_REMEDY = "Add --headless to run without one, or run from a desktop or under xvfb-run."

# Chromium would otherwise reload its own network-error page: one trial, several loads.
_ARGUMENTS = ["--disable-auto-reload"]
_QUIET = ["--disable-background-networking", "--no-proxy-server"]
_NO_HOST = "--host-resolver-rules=MAP * ~NOTFOUND"
LOOPBACK_ONLY = [*_QUIET, f"{_NO_HOST}, EXCLUDE localhost, EXCLUDE 127.*, EXCLUDE ::1"]
# `--test-type` spares the user a bar that warns of the other flags.
_FOR_VIEWING = [*_QUIET, _NO_HOST, "--test-type", "--start-maximized", "--window-size=1440,1000"]


@asynccontextmanager
async def launched(
    profile: Profile,
    folder: Path,
    *,
    headless: bool,
    loopback_only: bool = False,
    viewing: bool = False,
) -> AsyncIterator[Browser]:
    """Runs a browser on the data in `folder`.

    With `viewing`, it can reach no host at all, and its page follows its window's size.
    """
    if not headless and not has_display():
        raise InputError(f"{NO_DISPLAY} {_HEADLESS_REMEDY}")
    arguments = _ARGUMENTS + (_FOR_VIEWING if viewing else LOOPBACK_ONLY if loopback_only else [])
    async with driver() as playwright:
        browser = await _first_that_starts(
            playwright, profile, folder, headless, arguments, fixed_size=not viewing
        )
        try:
            yield browser
        finally:
            with suppress(Exception):  # It may have crashed, or taken the driver with it.
                await asyncio.wait_for(browser.context.close(), CLOSE_SECONDS)


def working_browser(profile: Profile, *, headless: bool = True) -> Browser:
    """Starts the browser that `run` would use, on a throwaway folder, and closes it again.

    Raises `InputError` if no browser starts.
    """

    async def start(folder: Path) -> Browser:
        async with launched(profile, folder, headless=headless, loopback_only=True) as browser:
            return browser

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return asyncio.run(start(Path(folder)))


async def _first_that_starts(
    playwright: Playwright,
    profile: Profile,
    folder: Path,
    headless: bool,
    arguments: list[str],
    *,
    fixed_size: bool,
) -> Browser:
    size = ViewportSize(width=profile.viewport.width, height=profile.viewport.height)
    failures = []
    for program in browsers_for(profile, playwright.chromium.executable_path):
        for sandboxed in [False] if is_root() else [True, False]:
            try:
                context = await playwright.chromium.launch_persistent_context(
                    folder,
                    executable_path=program,
                    headless=headless,
                    chromium_sandbox=sandboxed,
                    args=arguments,
                    locale=profile.locale or profile.hl,
                    timezone_id=profile.timezone,
                    viewport=size if fixed_size else None,
                    no_viewport=None if fixed_size else True,
                    accept_downloads=False,
                    # The run needs time to finish its page and close, or cookies are lost.
                    handle_sigint=False,
                    handle_sigterm=False,
                    handle_sighup=False,
                    timeout=_LAUNCH_SECONDS * 1000,
                )
                return Browser(context, await _version(context), headless, sandboxed, program)
            except Error as error:
                if _BUSY.search(error.message):
                    raise in_use_error(folder, "an open browser") from None
                if _NO_SCREEN.search(error.message):
                    raise InputError(f"{NO_DISPLAY} {_HEADLESS_REMEDY}") from None
                if not (sandboxed and _NO_SANDBOX.search(error.message)):
                    failures.append(f"{program} ({_cause(error)})")
                    break
    raise InputError(
        f"No browser would start: {'; '.join(failures)}. Run `citepanel browser install`."
    )


async def _version(context: BrowserContext) -> str:
    page = context.pages[0] if context.pages else await context.new_page()
    session = await context.new_cdp_session(page)
    product = (await session.send("Browser.getVersion"))["product"]
    await session.detach()
    return str(product)


def _cause(error: Error) -> str:
    missing = re.search(r"error while loading shared libraries: [^:]+", error.message)
    return missing[0] if missing else first_line(error)
