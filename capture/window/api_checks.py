"""What can be known of a run's APIs without a call: SDKs, keys, and what the user should weigh."""

from collections.abc import Iterator

from capture.api.keys import keys_in, no_key
from capture.api.terms import Terms
from capture.errors import InputError
from capture.window.budget import dollars
from capture.window.plan import Plan


def obstacles(plan: Plan) -> Iterator[str]:
    for engine in plan.calls_to_make:
        terms = plan.apis[engine]
        if not terms.service.is_installed():
            yield (
                f"The lane for {engine} needs the api extra. In citepanel's folder, run: "
                'pip install ".[api]" (or uv tool install ".[api]").'
            )
        elif not terms.access.key:
            yield no_key(terms.service)


def check_ready(plan: Plan) -> None:
    if found := list(obstacles(plan)):
        others = len(plan.lists) > len(found)
        raise InputError("\n".join(found) + " Or name the other engines with --engine." * others)


def expected_cost(plan: Plan) -> float:
    plan.budget.calls.refresh()
    return sum(plan.budget.each(engine) * calls for engine, calls in plan.calls_to_make.items())


def api_warnings(plan: Plan) -> list[str]:
    if not plan.calls_to_make:
        return []
    warnings = [text for one in plan.calls_to_make for text in _of_lane(plan, plan.apis[one])]
    if path := keys_in(plan.study.folder):
        warnings.append(f"{path} is inside the study. Take it out before you share the folder.")
    cap = plan.settings.cost_cap
    if cap is not None and plan.budget.spent() + expected_cost(plan) > cap:
        warnings.append(f"The study may reach its cap of {dollars(cap)} before the window's end.")
    return warnings


def _of_lane(plan: Plan, terms: Terms) -> Iterator[str]:
    service = terms.service
    before = [one.apis[service.engine] for one in plan.headers if service.engine in one.apis]
    newly_follows = terms.follows_links and not any(use.follows_links for use in before)
    if service.notice and (newly_follows or not before):
        yield service.notice
    if terms.model != service.model and terms.prices == service.prices:
        yield (
            f"The prices of {service.engine} are those of {service.model}, but its model is "
            f"{terms.model}. Set that model's prices in study.toml, or the costs will be wrong."
        )
