"""Every rule, by name: each module here gives one, as `RULE`.

A correction is made in place, and raises the rule's revision. A new name is for a new layout.
"""

from importlib import import_module
from pkgutil import iter_modules

from extractors.finding import Rule

_FOUND: list[Rule] = [
    import_module(f"{__name__}.{module.name}").RULE for module in iter_modules(__path__)
]
_BY_NAME = {rule.name: rule for rule in _FOUND}
_DEFAULTS = ("aio-v3", "ai-mode-v2", "gemini-v1", "openai-v1", "perplexity-v1")
_CURRENT = {name: _BY_NAME[name] for name in _DEFAULTS}
DEFAULT_RULES = {rule.engine: rule for rule in _CURRENT.values()}
NOTED = _BY_NAME["noted-v1"]
"""The rule for answers imported from a table, whichever engine they are filed under."""
RULES = _CURRENT | _BY_NAME
PAGE_RULES = {name: rule for name, rule in RULES.items() if rule.engine.is_surface}
