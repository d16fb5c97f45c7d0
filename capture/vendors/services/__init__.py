"""Every API that can be asked: each module here gives one, as `SERVICE`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from capture.vendors.service import Service
from extractors.outcomes import SURFACES, Engine


@cache
def services() -> dict[Engine, Service]:
    found = [import_module(f"{__name__}.{one.name}").SERVICE for one in iter_modules(__path__)]
    return {one.engine: one for one in sorted(found, key=lambda one: one.engine.order)}


def askable() -> list[Engine]:
    return [*SURFACES, *services()]
