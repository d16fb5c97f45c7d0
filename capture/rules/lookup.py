"""Finding the rule or the engine that a user names."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from capture.errors import InputError
from capture.files.safe_names import normalised_name
from capture.rules.builtin import builtin_rules
from capture.rules.rule_files import load_rule
from capture.rules.trusted import trusted_rules
from capture.vendors.services import askable_engines
from extractors.finding import Rule
from extractors.outcomes import Engine

_PATH = re.compile(r"[/\\]|\.py(\.txt)?$", re.IGNORECASE)


def named_rule(text: str) -> Rule:
    """Return the rule for a `--rule`: a built-in name, a file, or a version that ran before."""
    if rule := builtin_rules().get(normalised_name(text)):
        return rule
    if _PATH.search(text.strip()):
        return load_rule(Path(text.strip()).expanduser())
    name, _, hash_prefix = normalised_name(text).partition("@")
    # Never by the bare name: that would run an old copy of a file that has been edited since.
    same_name = [rule for rule in trusted_rules() if normalised_name(rule.name) == name]
    matching = [
        rule for rule in same_name if hash_prefix and str(rule.sha256).startswith(hash_prefix)
    ]
    if len(matching) == 1:
        return matching[0]
    if same_name:
        stamps = ", ".join(str(rule.stamp) for rule in same_name)
        raise InputError(f"Name the file of the rule {name}, or a version that has run: {stamps}.")
    if hash_prefix:
        raise InputError(
            f"The rule {text} has not run on this machine. The study has its file as "
            f"rules/{hash_prefix}*.py. That is a program: if you trust it, give its path."
        )
    names = ", ".join(builtin_rules())
    raise InputError(f"There is no rule called {text}. Choose from {names}, or name a .py file.")


def rules_by_engine(texts: Iterable[str]) -> dict[Engine, Rule]:
    rules: dict[Engine, Rule] = {}
    for rule in map(named_rule, texts):
        if (first := rules.setdefault(rule.engine, rule)).stamp != rule.stamp:
            both = f"{first.stamp} and {rule.stamp} both read {rule.engine}"
            raise InputError(f"The rules {both}. Give one --rule for each engine.")
    return rules


def builtin_rule(name: str) -> Rule:
    """Return a rule that comes with citepanel, for a user's own to fall back on."""
    if rule := builtin_rules().get(normalised_name(name)):
        return rule
    raise InputError(
        f"There is no built-in rule called {name}. Choose from {', '.join(builtin_rules())}."
    )


def named_engine(text: str, among: Sequence[Engine] = ()) -> Engine:
    """Return the named engine. It must be in `among`, or by default be one that can be asked."""
    if (name := normalised_name(text)) not in (among := among or askable_engines()):
        fault = (
            f"{name} has no pages"
            if name in askable_engines()
            else f"There is no engine called {text}"
        )
        raise InputError(f"{fault}. Choose from {', '.join(among)}.")
    return Engine(name)
