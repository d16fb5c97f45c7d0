"""Every rule, by name. A released rule never changes: a correction is a new rule."""

from extractors.rules import ai_mode_v2, aio_v3

DEFAULT_RULES = {rule.engine: rule for rule in (aio_v3.RULE, ai_mode_v2.RULE)}
RULES = {rule.name: rule for rule in DEFAULT_RULES.values()}
