"""Work spread over every core, with its results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import chain, islice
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


def on_every_core(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Works as `map`, in several processes if there are enough items. `work` must pickle."""
    rest = iter(items)
    undone = deque(islice(rest, max(usable_cores(), MIN_ITEMS)))
    workers = min(usable_cores(), len(undone), _MAX_WORKERS)
    if workers > 1 and len(undone) >= MIN_ITEMS:
        # A worker may be killed, or this system may let none start. One core still gets there.
        with suppress(BrokenProcessPool, NotImplementedError, OSError):
            yield from _by_workers(work, undone, rest, workers)
    yield from map(work, chain(undone, rest))


def _by_workers(
    work: Callable[[T], R], undone: deque[T], rest: Iterator[T], workers: int
) -> Iterator[R]:
    """Keeps only a few items ahead of the reader, so a slow pipe does not fill the memory."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, initializer=_serve_parent)
    try:
        waiting = deque(pool.submit(work, item) for item in undone)
        while waiting:
            for item in islice(rest, max(_AHEAD * workers - len(waiting), 0) + 1):
                undone.append(item)
                waiting.append(pool.submit(work, item))
            result = waiting.popleft().result()
            undone.popleft()
            yield result
    finally:
        # After Ctrl-C, a worker may be in a user's rule that never returns.
        for worker in set(multiprocessing.active_children()) - others if undone else ():
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """Makes a worker leave Ctrl-C to its parent, and end when the parent does."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
