import operator
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from capture import cores


def test_work_goes_to_other_processes(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)
    calls = [os.getpid] * cores.MIN_ITEMS
    assert os.getpid() not in set(cores.on_every_core(operator.call, calls))
    assert set(cores.on_every_core(operator.call, calls[1:])) == {os.getpid()}


@pytest.mark.parametrize("failure", [cores.BrokenProcessPool, PermissionError])
def test_what_a_lost_worker_leaves_is_done_on_one_core(monkeypatch, failure):
    class Failing(ThreadPoolExecutor):
        def __init__(self, workers, initializer):
            super().__init__(workers)

        def submit(self, work, item):
            if item == 13:
                raise failure
            return super().submit(work, item)

    monkeypatch.setattr(cores, "usable_cores", lambda: 2)
    monkeypatch.setattr(cores, "ProcessPoolExecutor", Failing)
    assert list(cores.on_every_core(str, iter(range(20)))) == list(map(str, range(20)))
