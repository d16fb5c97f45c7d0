"""The plan of a window that is to hold what was found: its engines, its draws and its panel."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from capture.errors import InputError
from capture.importing.items import Item, Kind
from capture.importing.lookup import NoTrialError
from capture.importing.matching import Matcher
from capture.importing.panel import imported_panel
from capture.names import engine_named
from capture.study.folder import Study, check_can_hold_study
from capture.study.settings import MAX_DRAWS
from capture.window.plan import Plan, make_plan
from capture.window.request import Brought, Request


def plan_for(request: Request, items: list[Item], named: str | None) -> Plan:
    """Pages alone are planned as a run would be, since a run may ask the rest."""
    if items and all(item.kind is Kind.PAGE for item in items):
        return make_plan(request)
    study, chosen = Study(request.study), list(map(engine_named, request.engines))
    check_can_hold_study(study.folder)
    items = [item for item in items if item.engine in chosen or not chosen] or items
    engines = sorted({item.engine for item in items}, key=lambda engine: engine.order)
    engines = [engine for engine in engines if engine in chosen or not chosen]
    panel = None if request.panel else imported_panel(study, items, named)
    request = replace(request, engines=(), brought=Brought(dict.fromkeys(engines, 1), panel))
    matcher, repeats = Matcher(make_plan(request), named), Counter[tuple[str, str]]()
    for item in {(item.sha256, item.path): item for item in items}.values():
        with suppress(NoTrialError):
            repeats[item.engine, matcher.prompt_for(item)] += 1
    draws = {
        engine: max(counts)
        for engine in engines
        if (counts := [count for (own, _), count in repeats.items() if own == engine])
    }
    if max(draws.values(), default=0) > MAX_DRAWS:
        raise InputError(f"A prompt has more than {MAX_DRAWS:,} answers. Split them into windows.")
    return make_plan(replace(request, brought=Brought(dict.fromkeys(engines, 1) | draws, panel)))
