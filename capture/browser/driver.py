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
    """None for the user's own browser, which was running already."""

    @property
    def attached(self) -> bool:
        return self.program is None


@asynccontextmanager
async def driver() -> AsyncIterator[Playwright]:
    """If it will not end, it is killed with any browser that it started, to free the profile."""
    asyncio.get_running_loop().set_exception_handler(_unless_stray)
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
    """Playwright adds the name of its own call, the address and a call log."""
    line = str(error).strip().partition("\n")[0]
    return line.partition(": ")[2].partition(" at http")[0] or line or type(error).__name__


def _unless_stray(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A dead driver fails the calls that Playwright had made on its own, which nothing awaits."""
    if context["message"] != "Future exception was never retrieved":
        loop.default_exception_handler(context)


def _kill_tree(root: psutil.Process) -> None:
    with suppress(psutil.Error):
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()
