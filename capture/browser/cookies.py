"""Session cookies, which Chromium forgets when it closes, and whether an account is signed in."""

import json
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

from playwright.async_api import BrowserContext, Error

from capture.browser.view import ACCOUNT_COOKIES
from capture.files.access import write_atomically

_NO_EXPIRY = -1
_IDENTITY = itemgetter("name", "domain", "path")


class SessionCookies:
    """Keeps a profile's session cookies in its data folder from one run to the next."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "session-cookies.json"
        self._saved = b"[]"

    async def restore(self, context: BrowserContext) -> None:
        # A damaged file costs only cookies that a restart would have lost anyway.
        with suppress(OSError, ValueError, KeyError, TypeError, Error):
            self._saved = self._path.read_bytes()
            present = set(map(_IDENTITY, await context.cookies()))
            await context.add_cookies(
                [cookie for cookie in json.loads(self._saved) if _IDENTITY(cookie) not in present]
            )

    async def save(self, context: BrowserContext) -> None:
        cookies = [cookie for cookie in await context.cookies() if cookie["expires"] == _NO_EXPIRY]
        if (data := json.dumps(cookies).encode()) != self._saved:
            write_atomically(self._path, data, mode=0o600)
            self._saved = data

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)


async def is_signed_in(context: BrowserContext, url: str) -> bool:
    return any(cookie["name"] in ACCOUNT_COOKIES for cookie in await context.cookies(url))
