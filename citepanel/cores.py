"""Work spread over every core, with its results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

# On Windows and macOS, starting a worker takes as long as reading this many pages.
MIN_ITEMS = 8
_MAX_WORKERS = 61  # Windows can wait on no more.
_AHEAD = 4

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def on_every_core(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`map`, by worker processes when there are enough items. `work` must be picklable."""
    workers = min(usable_cores(), len(items), _MAX_WORKERS)
    if workers < 2 or len(items) < MIN_ITEMS:
        yield from map(work, items)
        return
    done = 0
    try:
        for result in _by_workers(work, items, workers):
            done += 1
            yield result
    except (BrokenProcessPool, NotImplementedError, OSError):
        # A worker was killed, or this system lets none start. One core still gets there.
        yield from map(work, items[done:])


def _by_workers(work: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    """Only a few items are ahead of the reader, so a slow pipe does not fill the memory."""
    with ProcessPoolExecutor(workers, initializer=_serve_parent) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _AHEAD * workers:
                yield waiting.popleft().result()
        for future in waiting:
            yield future.result()


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
