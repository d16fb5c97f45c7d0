"""The APIs that can be asked. Each module here defines one, as `SERVICE`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from capture.vendors.service import Service
from extractors.outcomes import SURFACES, Engine


@cache
def services() -> dict[Engine, Service]:
    found = [
        import_module(f"{__name__}.{module.name}").SERVICE for module in iter_modules(__path__)
    ]
    return {
        service.engine: service
        for service in sorted(found, key=lambda service: service.engine.order)
    }


def askable_engines() -> list[Engine]:
    return [*SURFACES, *services()]
