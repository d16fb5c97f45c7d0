"""Which rule counts in each window, and whether figures that stand side by side share one."""

from collections import defaultdict
from collections.abc import Iterable

from capture.study.records import Header
from extractors.finding import Stamp
from extractors.outcomes import Engine
from extractors.rules import NOTED

_SHOWN = 4

ReadBy = tuple[str, str, Stamp | None]
"""A window, an engine, and the rule behind one or more of their rows."""


def rule_headers(headers: Iterable[Header]) -> dict[tuple[str, Engine], Header]:
    """The header that names each window's rule: its last selection's, or else its last run's."""
    in_order = sorted(headers, key=lambda header: (header.rereads, header.created_at))
    return {(header.window, engine): header for header in in_order for engine in header.rules}


def unlike_rules(readings: Iterable[ReadBy]) -> list[str]:
    """A warning for each engine whose rows were read by more than one rule."""
    windows: defaultdict[str, dict[Stamp, list[str]]] = defaultdict(dict)
    noted: defaultdict[str, list[str]] = defaultdict(list)
    for window, engine, stamp in dict.fromkeys(readings):
        if stamp == NOTED.stamp:
            noted[engine].append(window)
        elif stamp:
            windows[engine].setdefault(stamp, []).append(window)
    mixed = [
        f"Rows of {engine} in {_some(names)} were imported from a table, and others were read "
        "from saved evidence. Their figures may differ for that reason alone."
        for engine, names in noted.items()
        if engine in windows
    ]
    return mixed + [
        f"The rows of {engine} were read by different rules: "
        f"{'; '.join(f'{stamp} in {_some(names)}' for stamp, names in of_rule.items())}. "
        "Their figures may differ for that reason alone. "
        "Give them one rule with `citepanel reextract --rule NAME`."
        for engine, of_rule in windows.items()
        if len(of_rule) > 1
    ]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
