"""The rule that reads each engine's pages in a run."""

from collections.abc import Iterable, Mapping

from capture.errors import InputError
from capture.rules.builtin import default_rule
from capture.rules.kept import how_to_run, runnable
from capture.study.folder import Study
from capture.study.records import Header
from extractors.finding import Rule
from extractors.outcomes import Engine
from extractors.rules import NOTED


def rules_for(
    study: Study,
    window: str,
    engines: Iterable[Engine],
    named: Mapping[Engine, Rule],
    in_use: Mapping[tuple[str, Engine], Header],
) -> tuple[dict[Engine, Rule], list[str]]:
    """The one named, or else the window's own, or else the default. With warnings."""
    rules, warnings = {}, []
    for engine in engines:
        header = in_use.get((window, engine))
        stamp = header.stamp(engine) if header else None
        rule = named.get(engine) or (runnable(stamp) if stamp else None)
        if stamp and rule is None:
            warnings.append(
                f"{window} is read by {stamp}, which has not been run on this machine, so new "
                f"pages are read by {default_rule(engine).name}. {how_to_run(stamp, study)}"
            )
        # Every rule hands a table's answers on to `NOTED`, which itself reads no response.
        rules[engine] = rule if rule and rule is not NOTED else default_rule(engine)
    for engine in named.keys() - rules.keys():
        raise InputError(
            f"The rule {named[engine].name} reads {engine}, which this run does not ask. "
            f"Leave out that --rule, or add --engine {engine}."
        )
    return rules, warnings
