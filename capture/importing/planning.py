"""The plan of a window that is to hold what was found: its engines, its draws and its panel."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace

from capture.errors import InputError
from capture.importing.batches import Batch
from capture.importing.items import Item, Kind
from capture.importing.lookup import NoTrialError
from capture.importing.matching import Matcher
from capture.importing.panel import imported_panel
from capture.importing.repeats import Repeats
from capture.names import engine_named
from capture.study.counting import may_be_retried
from capture.study.folder import Study, check_can_hold_study
from capture.study.settings import MAX_DRAWS
from capture.window.plan import Plan, make_plan
from capture.window.request import Brought
from extractors.outcomes import Engine


def plan_for(batch: Batch, items: list[Item], named: str | None) -> Plan:
    """Pages alone are planned as a run would be, since a run may ask the rest."""
    request = batch.request
    if all(item.kind is Kind.PAGE for item in items):
        return make_plan(request)
    study, chosen = Study(request.study), list(map(engine_named, request.engines))
    check_can_hold_study(study.folder)
    own = [item for item in items if item.engine in chosen or not chosen]
    engines = sorted({item.engine for item in own}, key=lambda engine: engine.order)
    panel = None if request.panel else imported_panel(study, own or items, named)
    brought = Brought(dict.fromkeys(engines, 1), panel, batch.new_profile, bool(batch.period))
    request = replace(request, engines=(), brought=brought)
    draws = _draws(make_plan(request), own, named)
    if max(draws.values(), default=0) > MAX_DRAWS:
        raise InputError(f"A prompt has more than {MAX_DRAWS:,} answers. Split them into windows.")
    return make_plan(replace(request, brought=replace(brought, draws=draws)))


def _draws(plan: Plan, items: list[Item], named: str | None) -> dict[Engine, int]:
    """As many as `Matcher` will fill for any one prompt."""
    matcher, repeats = Matcher(plan, named), Repeats(plan, items)
    held = Counter(
        (key[2], key[1])
        for key, tries in plan.standing.tries.items()
        if key[3] == plan.profile_name and not may_be_retried(tries, plan.settings.max_attempts)
    )
    of_prompt: defaultdict[tuple[Engine, str], dict[object, Item]] = defaultdict(dict)
    for number, item in enumerate(items):
        with suppress(NoTrialError):
            own = of_prompt[item.engine, matcher.prompt_for(item)]
            if not repeats.is_filed(item, matcher):
                own.setdefault(number if item.may_recur else item.sha256, item)
    draws = dict.fromkeys(plan.lists, 1)
    for (engine, prompt_id), own in of_prompt.items():
        count = held[engine, prompt_id]
        tries: list[Item] = []
        for item in own.values():
            count += not tries
            tries.append(item)
            if not may_be_retried(tries, plan.settings.max_attempts):
                tries = []
        draws[engine] = max(draws[engine], count, *(item.draw or 0 for item in own.values()))
    return draws
