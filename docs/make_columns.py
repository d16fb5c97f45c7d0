"""Writes columns.md from the code. `python -m docs.make_reference` runs it."""

import pkgutil
from importlib import import_module

from citepanel.tables.columns import CONDITIONS, SCOPE, Layout, interval_columns

COMMANDS = {
    "citepanel.analysis.conditions": "Every command",
    "citepanel.analysis.sources.tables": "analyse sources",
    "citepanel.analysis.audit": "audit",
    "citepanel.analysis.sources.type_shares": "analyse types",
    "citepanel.analysis.overlap": "analyse overlap",
    "citepanel.analysis.inference": "analyse stats",
    "citepanel.coding.tables.layouts": "code tables",
    "citepanel.verification.claims.tables": "verify claims",
    "citepanel.verification.repairs.tables": "verify repairs",
    "citepanel.verification.readiness.result": "verify readiness",
    "citepanel.crawlers.tables": "verify crawlers",
    "citepanel.report.listings": "report, beside tables of the commands above",
}


def layouts_in(name):
    module = import_module(name)
    parts = pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}.")
    modules = [module, *(import_module(part.name) for part in parts)]
    return [one for own in modules for one in vars(own).values() if isinstance(one, Layout)]


def described(columns):
    """A rate's limits share its line."""
    lines = []
    for name, meaning in columns.items():
        if meaning in interval_columns("").values():
            lines[-1][0] += f", `{name}`"
        else:
            lines.append([f"`{name}`", meaning])
    return lines


def columns(table):
    parts = [
        "# Columns",
        "The tables of `audit`, `analyse`, `code`, `verify` and `report`, generated from the code "
        "by `python -m docs.make_reference`. Rates run from 0 to 1 and percents to 100. `_low` and "
        "`_high` are the ends of a 95% interval, and what is not known is empty. "
        "Every table starts with the first three of these columns and ends with the other four.",
        table(["Column", "Meaning"], described(SCOPE | CONDITIONS)),
    ]
    listed, shapes = set(), {}
    for name, command in COMMANDS.items():
        parts.append(f"## {command}")
        for layout in layouts_in(name):
            if id(layout) in listed:
                continue
            listed.add(id(layout))
            same = shapes.setdefault(tuple(layout.own_columns), layout.name)
            own = table(["Column", "Meaning"], described(layout.own_columns))
            alone = "" if layout.of_trials else " It has only its own columns."
            parts += [f"### {layout.name}", layout.meaning + alone]
            parts.append(own if same == layout.name else f"Its columns are those of `{same}`.")
    return "\n\n".join(parts) + "\n"
