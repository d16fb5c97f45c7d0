"""Making T1 to T11 from a study's coded citations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from capture.errors import InputError
from citepanel.analysis.conditions import result_of
from citepanel.analysis.sample import Sample
from citepanel.analysis.selection import one_of
from citepanel.coding.anonymity.allowed_sites import AllowList, allow_list
from citepanel.coding.codebook import PUBLISHER_FIELDS
from citepanel.coding.coded import CodedStudy
from citepanel.coding.tables import shares, sites, specs, trials
from citepanel.coding.tables.agreement import agreement
from citepanel.coding.tables.display import displays
from citepanel.coding.tables.scope import TableScope, scope_of
from citepanel.tables.display import DisplayTable
from citepanel.tables.figures import TableLine, first_few
from citepanel.tables.table import Table


@dataclass(frozen=True)
class PaperTables:
    """The tables for a paper, with the trials that they are made from."""

    scope: TableScope
    tables: list[Table]
    lookalikes: Sequence[str] = ()
    """The sites that T6 lacks only because each holds a withheld name."""

    def displays(self, table: Table, engine_name: Callable[[str], str] = str) -> list[DisplayTable]:
        """Lays out one of the tables for people, in one or more parts."""
        several_profiles = self.scope.every.trials["profile"].n_unique() > 1
        prefixes = {"split": self.scope.split_name, "arm": "arm", "round": "round"}

        def label(line: TableLine, column: str) -> str:
            if column == "engine":
                return engine_name(line["engine"]) + f" ({line['profile']})" * several_profiles
            return f"{prefixes[column]} {line[column]}" if column in prefixes else str(line[column])

        return list(displays(table, label))

    def warnings(self) -> list[str]:
        """Gives the warnings about the coding, after those that any result on its trials has."""
        return result_of(self.scope.coded.sample, [], warnings=self.coding_warnings()).warnings

    def coding_warnings(self) -> list[str]:
        warnings = [*self.scope.warnings, *self.scope.coded.warnings()]
        if self.lookalikes:
            warnings.append(
                f"T6 leaves out {first_few(list(self.lookalikes))}, since each holds a withheld "
                "name. If that is by chance, add the name to ordinary_words in study.toml."
            )
        return warnings


def make_tables(
    coded: CodedStudy,
    by: str | None = None,
    pair: tuple[str, str] | None = None,
    allowed: AllowList | None = None,
) -> PaperTables:
    """Makes every table. `by` is a panel column to split them by, and `pair` is T7's windows."""
    scope, allowed = scope_of(coded, by), allowed or allow_list(coded)
    main, side, left_out = scope.main, scope.exploratory, scope.exploratory_notes()
    if_none = ["No engine or arm is exploratory here."] if side.trials.is_empty() else []
    tables = [
        trials.by_status(specs.T1, scope.every),
        trials.searches(scope),
        shares.by_engine(scope, specs.T3, main, "source_type", notes=left_out),
        shares.by_engine(scope, specs.T4, main, "group", notes=left_out),
        shares.by_engine(scope, specs.T5, main, "country", notes=left_out),
        sites.platforms(scope, allowed),
        sites.stability(scope, _compared_windows(coded.sample, pair)),
        shares.page_types(scope),
        sites.concentration(scope),
        trials.by_status(specs.T10A, side, "arm", notes=if_none),
        shares.by_engine(scope, specs.T10B, side, "source_type", "arm", notes=if_none),
        shares.by_engine(scope, specs.T10C, side, "group", "arm", notes=if_none),
        shares.by_intent(scope),
        *agreement(scope, PUBLISHER_FIELDS),
    ]
    return PaperTables(
        scope, tables, [f"{site} ({name})" for site, name in allowed.lookalikes.items()]
    )


def _compared_windows(sample: Sample, named: tuple[str, str] | None) -> tuple[str, str] | None:
    """Gives the named windows, or else the last two if their order is certain."""
    windows = sample.windows()
    if named is None:
        return (windows[-2], windows[-1]) if len(windows) > 1 and sample.may_show_change else None
    first, second = (one_of(windows, name, "window") for name in named)
    if first == second:
        raise InputError(f"--pair names {first} twice. Give two windows.")
    return first, second
