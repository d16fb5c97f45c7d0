"""Each market as it stands: the latest usable window of each of its engines."""

from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

import polars as pl

from citepanel.analysis.sample import Sample
from citepanel.report.coverage import Coverage
from citepanel.tables.table import Table


@dataclass(frozen=True)
class Market:
    number: int
    profile: str
    name: str
    windows: dict[str, str]
    """The latest usable window of each engine that has one.

    If none has, the latest windows with any search stand in, and the market gets no headline.
    """
    current: Sample
    """The trials of the newest of those windows. Only these are ever added up."""
    coverages: list[Coverage]

    @cached_property
    def window(self) -> str:
        return self.current.windows()[0]

    @cached_property
    def engines(self) -> list[str]:
        """The engines of the current window."""
        return self.current.values("engine")

    @property
    def has_headline(self) -> bool:
        return any(part.is_usable for part in self.coverages)

    def latest(self, table: Table) -> Table:
        """Keeps a table's lines for each engine's latest usable window."""
        window = pl.col("engine").replace_strict(self.windows, default=None, return_dtype=pl.String)
        return table.where(pl.col("window") == window, profile=self.profile)

    def now(self, table: Table) -> Table:
        """Keeps a table's lines for the current window."""
        return self.latest(table).where(window=self.window)

    def of_engines(self, table: Table) -> Table:
        """Keeps a table's lines for the current window's engines, whatever their window."""
        return table.where(pl.col("engine").is_in(self.engines), profile=self.profile)

    def since_current(self, sample: Sample) -> Sample:
        """Keeps the market's trials from the current window on, cut short or not."""
        windows = dropwhile(lambda window: window not in self.current.windows(), sample.windows())
        return sample.in_windows(list(windows)).where(profile=self.profile)

    def anchor(self, name: str) -> str:
        return f"{name}-{self.number}"

    def usable_windows(self, engine: str) -> list[str]:
        return [part.window for part in self.coverages if part.engine == engine and part.is_usable]


def markets_of(sample: Sample, covered: list[Coverage], names: dict[str, str]) -> list[Market]:
    markets = []
    for number, (profile, name) in enumerate(names.items(), 1):
        own = [part for part in covered if part.profile == profile]
        used = [part for part in own if part.is_usable] or [part for part in own if part.done]
        windows = {part.engine: part.window for part in used}
        newest = [window for window in sample.windows() if window in windows.values()][-1:]
        engines = [engine for engine, window in windows.items() if window in newest]
        current = sample.in_windows(newest).where(pl.col("engine").is_in(engines), profile=profile)
        markets.append(Market(number, profile, name, windows, current, own))
    return markets
