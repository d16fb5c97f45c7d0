"""The rules that come with citepanel: those in `extractors/rules`, and any that a lane brings."""

from capture.vendors.services import services
from extractors.finding import Rule, Stamp
from extractors.outcomes import Engine
from extractors.rules import DEFAULT_RULES, NOTED, RULES


def builtin_rules() -> dict[str, Rule]:
    return RULES | {service.rule.name: service.rule for service in services().values()}


def default_rule(engine: Engine) -> Rule:
    """Return an engine's default rule. One with no rule of its own has only answers from tables."""
    service = services().get(engine)
    return service.rule if service else DEFAULT_RULES.get(engine, NOTED)


def current_revision(stamp: Stamp, engine: Engine) -> int | None:
    """Return the revision of a stamp's rule in this citepanel, or None if it has no such rule.

    A user's file runs the code that the built-in rules share, and so is corrected along with its
    engine's default rule. The file is not run to find this out.
    """
    rule = default_rule(engine) if stamp.sha256 else builtin_rules().get(stamp.name)
    return rule.revision if rule else None
