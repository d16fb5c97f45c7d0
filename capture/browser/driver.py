"""Playwright's driver process, and a browser that it drives."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from playwright.async_api import BrowserContext, Playwright, async_playwright

CLOSE_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Browser:
    context: BrowserContext
    version: str
    headless: bool
    sandboxed: bool | None = None
    program: Path | None = None
    """The executable that was started, or None for a browser that the user had running."""

    @property
    def attached(self) -> bool:
        return self.program is None


@asynccontextmanager
async def driver() -> AsyncIterator[Playwright]:
    """Runs Playwright's driver.

    If it will not stop, it is killed with any browser that it started, to free the profile.
    """
    asyncio.get_running_loop().set_exception_handler(_report_unless_unawaited)
    others = set(psutil.Process().children())
    playwright = await async_playwright().start()
    own = set(psutil.Process().children()) - others
    try:
        yield playwright
    finally:
        try:
            await asyncio.wait_for(playwright.stop(), CLOSE_SECONDS)
        except Exception:
            for process in own:
                _kill_tree(process)


def first_line(error: Exception) -> str:
    """Returns an error's message without the call name, address and log that Playwright adds."""
    line = str(error).strip().partition("\n")[0]
    return line.partition(": ")[2].partition(" at http")[0] or line or type(error).__name__


def _report_unless_unawaited(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Reports the loop's errors, except for Playwright's own calls that a dead driver fails."""
    if context["message"] != "Future exception was never retrieved":
        loop.default_exception_handler(context)


def _kill_tree(root: psutil.Process) -> None:
    with suppress(psutil.Error):
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()
