"""Noticing that the machine slept, after which a page's stillness proves nothing."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from capture.study.records import Ending, Trial
from capture.window.lane import Capture, Lane

_TICK = 0.5
LONGEST_GAP = 10.0
"""Seconds between ticks. A busy machine stays well under it."""


async def capture_awake(lane: Lane, trial: Trial, is_stopping: Callable[[], bool]) -> Capture:
    # By the wall clock, since on Linux and macOS the monotonic one sleeps too.
    last, longest = time.time(), 0.0

    def tick() -> None:
        nonlocal last, longest
        now = time.time()
        last, longest = now, max(longest, now - last)

    async def keep_ticking() -> None:
        while True:
            await asyncio.sleep(_TICK)
            tick()

    ticking = asyncio.create_task(keep_ticking())
    try:
        capture = await lane.capture(trial, is_stopping)
    finally:
        ticking.cancel()
    tick()
    if longest < LONGEST_GAP or capture.load.ending is Ending.REFUSED:
        return capture
    reason = f"the machine slept or stood still for {longest:.0f} s during the load"
    load = capture.load.model_copy(update={"ending": Ending.FAILED, "ending_reason": reason})
    return replace(capture, load=load, idle=0)
