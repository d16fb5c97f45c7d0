"""Pausing the garbage collector while a great many lasting objects are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pauses Python's search for cycles, which takes longer than making records that hold none."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This moves the new objects to the oldest generation without searching them.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
