"""T1 to T11 of a study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from capture.errors import InputError
from citepanel.analysis.conditions import result_of
from citepanel.analysis.sample import PARTLY_READ, Sample
from citepanel.analysis.selection import one_of
from citepanel.coding.codebook import OF_PUBLISHER
from citepanel.coding.coded import Coded
from citepanel.coding.publishing.allowed_sites import AllowList, allow_list
from citepanel.coding.tables import layouts, shares, sites, trials
from citepanel.coding.tables.agreement import agreement
from citepanel.coding.tables.scope import Scope, scope_of
from citepanel.coding.tables.table import Grid, Table
from citepanel.tables.figures import Line, some


@dataclass(frozen=True)
class Tables:
    scope: Scope
    tables: list[Table]
    alike: Sequence[str] = ()
    """Sites that T6 lacks only because each holds a withheld name."""

    def grids(self, table: Table, engine_name: Callable[[str], str] = str) -> list[Grid]:
        several = self.scope.every.trials["profile"].n_unique() > 1

        def name(line: Line, column: str) -> str:
            if column == "engine":
                return engine_name(line["engine"]) + f" ({line['profile']})" * several
            shown = {"split": self.scope.split_name, "arm": "arm", "round": "round"}
            return f"{shown[column]} {line[column]}" if column in shown else str(line[column])

        return list(table.grids(name))

    def warnings(self) -> list[str]:
        return result_of(self.scope.coded.sample, [], warnings=self.own_warnings()).warnings

    def own_warnings(self) -> list[str]:
        """Without those that any result on these trials has."""
        alike = (
            f"T6 leaves out {some(list(self.alike))}, since each holds a withheld name. If that is "
            "by chance, add the name to ordinary_words in study.toml."
        )
        return [*self.scope.warnings, *self.scope.coded.warnings(), *[alike] * bool(self.alike)]


def make_tables(
    coded: Coded,
    by: str | None = None,
    pair: tuple[str, str] | None = None,
    allowed: AllowList | None = None,
) -> Tables:
    scope, allowed = scope_of(coded, by), allowed or allow_list(coded)
    side = scope.exploratory
    of_side = [
        trials.by_status(layouts.T10A, side, "arm"),
        shares.by_engine(scope, layouts.T10B, side, "source_type", "arm"),
        shares.by_engine(scope, layouts.T10C, side, "group", "arm"),
    ]
    for table in of_side if side.trials.is_empty() else ():
        table.notes.append("No engine or arm is exploratory here.")
    of_citations = [
        shares.by_engine(scope, layouts.T3, scope.main, "source_type"),
        shares.by_engine(scope, layouts.T4, scope.main, "group"),
        shares.by_engine(scope, layouts.T5, scope.main, "country"),
        sites.platforms(scope, allowed),
        sites.stability(scope, _pair(coded.sample, pair)),
        shares.page_types(scope),
        sites.concentration(scope),
        *of_side,
        shares.by_intent(scope),
    ]
    for table in of_citations:
        if table.layout is not layouts.T10A:
            table.notes.extend(_partly_read(table))
        if table.layout in (layouts.T6, layouts.T8) and table.sample.values("profile")[1:]:
            table.notes.append(f"Profiles are pooled: {', '.join(table.sample.values('profile'))}.")
    tables = [
        trials.by_status(layouts.T1, scope.every),
        trials.searches(scope),
        *of_citations,
        *agreement(scope, OF_PUBLISHER),
    ]
    return Tables(scope, tables, [f"{site} ({name})" for site, name in allowed.alike.items()])


def _partly_read(table: Table) -> list[str]:
    count = table.sample.where(PARTLY_READ).trials.height
    treated = "are left out" if table.layout is layouts.T7 else "may cite more than is counted"
    return [f"Answers with unread sources, which {treated}: {count:,}."] if count else []


def _pair(sample: Sample, named: tuple[str, str] | None) -> tuple[str, str] | None:
    windows = sample.windows()
    if named is None:
        return (windows[-2], windows[-1]) if len(windows) > 1 and sample.may_show_change else None
    first, second = (one_of(windows, name, "window") for name in named)
    if first == second:
        raise InputError(f"--pair names {first} twice. Give two windows.")
    return first, second
