"""The trials behind each figure of the report."""

import base64
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from citepanel.analysis.conditions import JOINER
from citepanel.analysis.sample import ANSWERED, GROUP, SEARCHED
from citepanel.report.findings import Findings
from citepanel.tables.figures import Line

_EVERY = pl.lit(True)


@dataclass(frozen=True)
class Behind:
    """A figure's denominator, and which of those trials it counts."""

    lines: pl.DataFrame
    hit: pl.Expr | None = None
    maybe: pl.Expr | None = None


class Tracer:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._trials = findings.sample.trials.select(
            "trial", *GROUP, "prompt_id", "status", "outcome"
        )
        self._known = {name: findings.sample.values(name) for name in GROUP}
        self._sets: dict[tuple[int, bytes], int] = {}
        self._figures: list[dict[str, object]] = []

    def link(self, label: str, behind: Behind) -> int:
        """The figure's number, by which the page finds its trials."""
        parts = {"all": _EVERY, "hit": behind.hit, "maybe": behind.maybe}
        sets = {
            name: self._set(behind.lines.filter(chosen)["trial"])
            for name, chosen in parts.items()
            if chosen is not None
        }
        self._figures.append({"label": label, **sets})
        return len(self._figures) - 1

    def data(self) -> dict[str, object]:
        """A set is its first trial's number, and a bit for each trial from there."""
        sets = [[first, base64.b64encode(bits).decode()] for first, bits in self._sets]
        return {"figures": self._figures, "sets": sets}

    def _set(self, trials: pl.Series) -> int:
        numbers = trials.to_numpy()
        first = int(numbers.min()) if numbers.size else 0
        bits = np.bincount(numbers - first).astype(bool)
        return self._sets.setdefault((first, np.packbits(bits).tobytes()), len(self._sets))

    def _scoped(self, frame: pl.DataFrame, line: Line) -> pl.DataFrame:
        for name, known in self._known.items():
            padded = f"{JOINER}{line[name]}{JOINER}"
            pooled = [one for one in known if f"{JOINER}{one}{JOINER}" in padded]
            frame = frame.filter(
                pl.col(name).is_in([line[name]] if line[name] in known else pooled)
            )
        return frame.filter(prompt_id=line["prompt_id"]) if "prompt_id" in line else frame

    def trials(self, line: Line, *conditions: pl.Expr) -> Behind:
        return Behind(self._scoped(self._trials, line).filter(_EVERY, *conditions))

    def measure(self, line: Line, *, of_answers: bool = False) -> Behind:
        lines = self._scoped(self._findings.measures, line).filter(measure=line["measure"])
        return Behind(
            lines.filter(ANSWERED if of_answers else _EVERY), pl.col("hit"), pl.col("maybe")
        )

    def paired(self, line: Line) -> Behind:
        """`measure`, on the prompts that all of the line's windows have."""
        lines = self.measure(line).lines
        everywhere = pl.col("window").n_unique().over("prompt_id") == lines["window"].n_unique()
        return Behind(lines.filter(everywhere), pl.col("hit"), pl.col("maybe"))

    def _marks(self, line: Line) -> pl.DataFrame:
        assert self._findings.marks
        lines = self._scoped(self._findings.marks.lines, line).filter(SEARCHED)
        return lines.filter(branded=line["branded"]) if "branded" in line else lines

    def brand(self, line: Line, hit: pl.Expr, maybe: pl.Expr | None = None) -> Behind:
        return Behind(self._marks(line).filter(brand=line["brand"]), hit, maybe)

    def named(self, line: Line, hit: pl.Expr, maybe: pl.Expr | None = None) -> Behind:
        return Behind(self._marks(line).filter("text_known", brand=line["brand"]), hit, maybe)

    def named_first(self, line: Line) -> Behind:
        return Behind(self.voice(line).lines.filter(brand=line["brand"]), pl.col("rank") == 1)

    def voice(self, line: Line) -> Behind:
        voices = self._marks(line).filter("mentioned", ~pl.col("branded"))
        return Behind(voices, pl.col("brand") == line["brand"])

    def rivals(self, line: Line, *, only_cited: bool = False) -> Behind:
        found = pl.col("cited") if only_cited else pl.col("cited") | pl.col("mentioned")
        return Behind(self._marks(line).filter(ANSWERED), found & ~pl.col("own"))

    def citing(self, line: Line, chosen: pl.Expr, *, of_answers: bool = False) -> Behind:
        lines = self.trials(line, ANSWERED if of_answers else SEARCHED).lines
        return Behind(lines, self._has_link(chosen))

    def site(self, line: Line, *, of_answers: bool = False) -> Behind:
        own = pl.col("site") == line["site"]
        maybe = self._findings.sample.is_open_ended & ~self._has_link(own)
        return replace(self.citing(line, own, of_answers=of_answers), maybe=maybe)

    def _has_link(self, chosen: pl.Expr) -> pl.Expr:
        trials = self._findings.sample.citations.filter(chosen)["trial"]
        return pl.col("trial").is_in(trials.implode())

    def compared(self, line: Line) -> Behind:
        same = {name: line[name] for name in (*GROUP, "a", "b", "level")}
        ids = self._findings.compared.frame.filter(**same)["attempt_ids"].str.split(" ").explode()
        return Behind(
            self._findings.sample.trials.filter(pl.col("attempt_id").is_in(ids.implode()))
        )
