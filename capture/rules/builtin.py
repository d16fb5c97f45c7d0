"""The rules that come with citepanel: those in `extractors/rules`, and any that a lane brings."""

from capture.api.lanes import services
from extractors.finding import Rule
from extractors.outcomes import Engine
from extractors.rules import DEFAULT_RULES, NOTED, RULES


def builtin_rules() -> dict[str, Rule]:
    return RULES | {service.rule.name: service.rule for service in services().values()}


def default_rule(engine: Engine) -> Rule:
    """An engine that has no lane has only answers that were imported from a table."""
    service = services().get(engine)
    return service.rule if service else DEFAULT_RULES.get(engine, NOTED)
