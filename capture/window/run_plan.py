"""The plan of a whole run: one window, in each of its markets."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from capture.api.config import ApiConfig
from capture.errors import InputError
from capture.study.records import Header, now
from capture.window.budget import Budget
from capture.window.plan import Plan, Planner
from capture.window.request import Request
from extractors.outcomes import Engine


@dataclass(frozen=True)
class RunPlan:
    plans: list[Plan]
    """A plan for each market that the run covers, in the order in which they are asked."""
    left_out: list[Plan]
    """The listed markets that --profile leaves out of a new window. Their trials are only fixed."""

    @property
    def first(self) -> Plan:
        """The first market's plan, whose request, window, panel and settings are those of all."""
        return self.plans[0]

    @property
    def markets(self) -> list[str]:
        return [plan.profile_name for plan in self.plans]

    @property
    def names_markets(self) -> bool:
        """Whether a message must say which market it is about."""
        return len(self.plans) > 1 or len(self.first.settings.profiles) > 1

    @cached_property
    def engines(self) -> list[Engine]:
        return list(dict.fromkeys(engine for plan in self.plans for engine in plan.lists))

    @cached_property
    def apis(self) -> dict[Engine, ApiConfig]:
        return {engine: config for plan in self.plans for engine, config in plan.apis.items()}

    @cached_property
    def budget(self) -> Budget:
        return Budget(self.first.calls, self.apis, self.first.settings.cost_cap)

    @property
    def with_loads(self) -> list[Plan]:
        return [plan for plan in self.plans if plan.in_browser]

    @property
    def trials(self) -> int:
        return sum(len(plan.to_do) for plan in self.plans)

    @property
    def loads(self) -> int:
        return sum(len(plan.in_browser) for plan in self.plans)

    @cached_property
    def calls_to_make(self) -> Counter[Engine]:
        return sum((plan.calls_to_make for plan in self.plans), Counter())

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(text for plan in self.plans for text in plan.warnings))

    def headers(self) -> list[tuple[Plan, Header]]:
        """Returns each market that gets a ledger, with its header. One left out gets no more."""
        asked = [(plan, plan.header()) for plan in self.plans if plan.to_do]
        unasked = ((plan, plan.header(loads=False)) for plan in self.left_out)
        dated = {"dated": now()}  # Without a load, the ledger would be dated as an import is.
        return asked + [(plan, header.model_copy(update=dated)) for plan, header in unasked]

    def lateness(self) -> str | None:
        return next(filter(None, (plan.lateness() for plan in self.plans)), None)

    def refreshed(self) -> "RunPlan":
        """Plans again if another command has written to the window since this plan was made."""
        if self.first.is_current():
            return self
        request = self.first.request
        fresh = plan_run(replace(request, window=self.first.window, profile=",".join(self.markets)))
        return replace(fresh, plans=[replace(plan, request=request) for plan in fresh.plans])


def plan_run(request: Request) -> RunPlan:
    planner = Planner(request)
    run = RunPlan(planner.plans(), planner.left_out())
    if len(run.with_loads) > 1 and (request.assist or request.attach is not None):
        each = " and then with ".join(f"--profile {plan.profile_name}" for plan in run.with_loads)
        raise InputError(
            f"With {'--assist' if request.assist else '--attach'} the searches are made in your "
            "own browser, whose cookies and history would carry one market into the next. Run "
            f"the window with {each}, each in a browser profile of its own."
        )
    return run
