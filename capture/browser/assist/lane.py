"""The lane that waits for a person's key press before each search."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatch

from capture.browser.assist.pairing import MANIFEST, Message, Pairing
from capture.browser.assist.tab import AssistedTab
from capture.browser.visit import visit
from capture.browser.walls import wall_cleared
from capture.errors import InputError
from capture.lane import Capture, Cleared, LaneListener
from capture.profile import GOOGLE, Profile
from capture.study.records import Trial
from capture.study.rows import Row
from extractors.addresses import split
from extractors.outcomes import Outcome

_ANSWER_SECONDS = 5
_PRESS_LASTS = 3
"""Seconds for which a key press counts. A press that the run reaches later makes no search."""


class AssistedLane:
    """The caller calls `open` first, and `aclose` at the end."""

    visible = True

    def __init__(self, profile: Profile, base_url: str, listener: LaneListener) -> None:
        server = f"{split(base_url).scheme}://{split(base_url).hostname}/"
        if not any(fnmatch(server, allowed) for allowed in MANIFEST["host_permissions"]):
            raise InputError(
                f"The extension may only read {GOOGLE} and http://127.0.0.1. "
                "Leave out --base-url or --assist."
            )
        self._profile, self._base_url = profile, base_url
        self._pairing = Pairing(listener, self._on_event)
        self._tab: AssistedTab | None = None
        self._pressed = asyncio.Event()
        self._pressed_at = 0.0
        self._done = self._total = 0

    @property
    def version(self) -> str:
        return self._pairing.browser_version

    async def open(self) -> None:
        await self._pairing.open()

    async def aclose(self) -> None:
        await self.leave()
        await self._pairing.show(phase="finished" if self._done == self._total > 0 else "stopped")
        await self._pairing.aclose()

    async def prepare(self, trial: Trial, left: int) -> bool:
        self._total = self._done + left
        progress = {"window": trial.window, "done": self._done, "total": self._total}
        await self._pairing.show(prompt=trial.prompt, engine=trial.engine, **progress)
        if self._tab is None:
            await self._pairing.show(phase="ready")
            while not self._is_pressed():
                self._pressed.clear()
                await self._pressed.wait()
        return False

    async def capture(self, trial: Trial, is_stopping: Callable[[], bool]) -> Capture:
        url = self._profile.search_url(self._base_url, trial.prompt, trial.engine)
        self._tab = tab = self._tab or AssistedTab(self._pairing, self._profile.timeout)
        await self._pairing.show(phase="reading")
        result = await visit(tab, url, trial.engine, self._profile, is_stopping)
        signed_in = None
        with suppress(TimeoutError):
            signed_in = await asyncio.wait_for(tab.is_signed_in(), _ANSWER_SECONDS)
        tab.release()
        self._pressed.clear()  # A press that came too early makes no search, now or later.
        browser = {"browser_version": self.version, "headless": False, "signed_in": signed_in}
        return result.capture(url, self._profile, assisted=True, **browser)

    async def show(self, row: Row) -> None:
        self._done += row.outcome is not Outcome.WALLED
        last = row.model_dump(include={"prompt", "engine", "outcome", "status", "reason"})
        await self._pairing.show(done=self._done, last=last | {"citations": len(row.citations)})

    async def wall_cleared(self, url: str) -> Cleared:
        """Waits until the wall is gone, or the person presses the key or closes the tab."""
        await self._pairing.show(phase="walled")
        cleared = self._tab and await wall_cleared(self._tab, url, self._is_pressed)
        return cleared or Cleared.TO_ANOTHER_PAGE

    async def leave(self) -> None:
        tab, self._tab = self._tab, None
        if tab:
            with suppress(TimeoutError):
                await asyncio.wait_for(tab.close(), _ANSWER_SECONDS)

    def _is_pressed(self) -> bool:
        return self._pressed.is_set() and time.monotonic() - self._pressed_at < _PRESS_LASTS

    def _on_event(self, event: Message) -> None:
        if event["event"] == "press":
            self._pressed_at = time.monotonic()
            self._pressed.set()
        elif self._tab:
            self._tab.on_event(event)
