"""Attaches to a browser that the user has running. Only citepanel's own tabs are touched."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import CDPSession, Dialog, Error, Page

from capture.browser.driver import Browser, driver, first_line
from capture.errors import InputError
from capture.profile import Profile
from extractors.addresses import split

_CONNECT_SECONDS = 20
_SCHEMES = ("http", "https", "ws", "wss")
_ADDRESS = re.compile(r" ?\w+://\S+")
"""An address in an error message, which is removed because it may hold a token."""


@asynccontextmanager
async def attached(address: str) -> AsyncIterator[Browser]:
    """Connects to the browser at `address`. On leaving, the browser stays open."""
    url = _endpoint(address)
    async with driver() as playwright:
        try:
            # Playwright's defaults would force the light theme on every tab.
            browser = await playwright.chromium.connect_over_cdp(
                url, no_defaults=True, timeout=_CONNECT_SECONDS * 1000
            )
            context = browser.contexts[0]  # A new one would have none of the user's cookies.
            # With no listener, Playwright would dismiss the dialogs of the user's tabs.
            context.on("dialog", lambda _: None)
            about = await (await browser.new_browser_cdp_session()).send("Browser.getVersion")
        except Error as error:
            raise InputError(
                f"No browser answers at {split(url).netloc.rpartition('@')[2]} "
                f"({_ADDRESS.sub('', first_line(error))}). "
                "Start Chrome with --remote-debugging-port=9222 and a "
                "--user-data-dir of its own, since it refuses this on its default data folder. "
                "If it is running so, close any tab that hangs or shows a dialog."
            ) from None
        yield Browser(context, about["product"], headless="Headless" in about["userAgent"])


async def set_conditions(page: Page, session: CDPSession, profile: Profile) -> None:
    """Gives one tab the locale, time zone and size that a launched browser has from the start."""
    locale = profile.locale or profile.hl
    page.on("dialog", _dismiss)
    await session.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
    await session.send("Emulation.setLocaleOverride", {"locale": locale})
    # An empty user agent leaves the real one, with its client hints.
    language = {"userAgent": "", "acceptLanguage": locale}
    await session.send("Emulation.setUserAgentOverride", language)
    if profile.timezone:
        await session.send("Emulation.setTimezoneOverride", {"timezoneId": profile.timezone})
    await resize(session, profile.viewport.width, profile.viewport.height)


async def resize(session: CDPSession, width: int, height: int) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    await session.send("Emulation.setDeviceMetricsOverride", metrics)


def _endpoint(address: str) -> str:
    address = address.strip()
    address = f"127.0.0.1:{address}" if address.isdecimal() else address
    parts = split(url := address if "://" in address else f"http://{address}")
    if parts.scheme not in _SCHEMES or not parts.hostname:
        raise InputError("--attach must be a browser's address, such as http://127.0.0.1:9222.")
    return url


async def _dismiss(dialog: Dialog) -> None:
    with suppress(Error):
        await dialog.dismiss()
