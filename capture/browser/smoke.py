"""Whether a browser really starts, tried on a throwaway data folder."""

import asyncio
import tempfile
from pathlib import Path

from capture.browser.driver import Browser
from capture.browser.launch import launched
from capture.profile import Profile


def working_browser(profile: Profile, *, headless: bool = True) -> Browser:
    """The browser that `run` would use, closed again. Raises `InputError` if there is none."""

    async def start(folder: Path) -> Browser:
        async with launched(profile, folder, headless=headless, loopback_only=True) as browser:
            return browser

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return asyncio.run(start(Path(folder)))
