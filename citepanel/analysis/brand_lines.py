"""A line for each trial and tracked brand, for tools that sum and average a column.

Each flag is 1 or 0, or empty where it is not known, so a sum is `audit`'s count and an average
leaves out what was not seen.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from capture.errors import InputError
from capture.panel.panel_file import read_panel
from capture.study.brands import Brand
from capture.study.folder import Study, window_of_folder
from capture.study.rows import ledgers_by_window
from capture.study.subpanels import column_key
from capture.study.timeline import read_timeline
from citepanel.analysis.brands import brand_links, brand_warnings, match_brands
from citepanel.analysis.conditions import condition_warnings
from citepanel.analysis.loading import load_sample
from citepanel.analysis.panel_columns import BLANK, PanelColumn, panel_column
from citepanel.analysis.sample import CITATIONS, PLACES, SEARCHED, TRIALS, Sample
from citepanel.tables.figures import Value, counted
from citepanel.tables.rows import LongTable
from citepanel.tables.table import CONDITIONS, TableSpec

BRAND_LINES = TableSpec(
    "trial_brands",
    "Each trial with each tracked brand, followed by the panel's columns. A flag is 1 or 0, and "
    "empty if the trial failed or the value is not known.",
    {
        "date": "The day of the answer where it was captured, such as `2027-01-04`",
        "window": "The window's name",
        "prompt_id": "The prompt's id",
        "prompt": "The prompt's text",
        "market": CONDITIONS["market"],
        "language": CONDITIONS["language"],
        "profile": "The profile's name",
        "engine": "The engine that was asked",
        "draw": "Which asking of this prompt in the window, from 1",
        "status": "Which denominators the trial is in: `completed`, `no-answer` or `error`",
        "outcome": "How the trial ended, such as `rendered` or `absent`",
        "brand": "The brand's name",
        "own": "1 for the user's own brand, and 0 for a competitor",
        "mentioned": "Whether the answer names the brand. It is empty if the text is not known",
        "cited": (
            "Whether the answer cites one of the brand's domains. It is empty if the brand has "
            "none, or if `undetermined` is 1"
        ),
        "undetermined": (
            "Whether the answer may cite the brand unseen, through an unresolved link or an "
            "unread source"
        ),
        "listed": "Whether the answer lists a Maps place with the brand's name or domain",
        "best_position": (
            "The brand's best position in the answer's source list. It is empty if the brand has "
            "none, or if an unresolved link may hide a better one"
        ),
        "ranks": (
            "Whether one of the brand's domains is among the ordinary results, cited or not. It "
            "is empty if no list was read, or if an unresolved link may hide the brand"
        ),
        "organic_rank": (
            "The brand's best rank among those results. It is empty unless `ranks` is 1, or if "
            "an unresolved link may hide a better one"
        ),
        "ranked_against": (
            "The attempt whose ordinary results these are: this one, or for AI Mode the results "
            "page of the same prompt, window and profile"
        ),
        "attempt_id": "The id of the attempt, as in `citepanel rows`",
        "rule": CONDITIONS["rule"],
        "rule_revision": CONDITIONS["rule_revision"],
    },
    of_trials=False,
)
_TRIAL_BRAND = ["trial", "brand"]


class BrandLines(LongTable):
    """The lines of these windows. They are read one at a time, and no answer or link is kept."""

    def __init__(
        self, study: Study, windows: list[str], brands: list[Brand], prompt_id: str | None = None
    ) -> None:
        super().__init__(BRAND_LINES.name, BRAND_LINES.columns)
        self._windows: list[tuple[pl.DataFrame, pl.DataFrame]] = []
        """Each window's trials, and apart from them the few cells that differ between brands."""
        asked = Sample(TRIALS.to_frame(), CITATIONS.to_frame(), PLACES.to_frame(), study=study)
        warnings = brand_warnings(brands)
        for sample in _window_samples(study, windows):
            trials = sample.trials.with_columns(text=pl.lit(None, pl.String))
            chosen = trials if prompt_id is None else trials.filter(prompt_id=prompt_id)
            self._windows.append((_trial_cells(chosen, trials), _brand_cells(sample, brands)))
            every = pl.concat([asked.trials, trials])
            asked = replace(asked, trials=every, columns=asked.columns | sample.columns)
            warnings += sample.warnings
            del sample  # Otherwise it would be held while the next window is read.
        self._panel = _panel_columns(study, asked)
        for column in self._panel:
            self.add_panel_heading(column.name)
            warnings += column.warnings
        warnings += [*condition_warnings(asked), *self._undetermined_warnings()]
        self.warnings = list(dict.fromkeys(warnings))
        self.trial_count = sum(trials.height for trials, _ in self._windows)

    def lines(self) -> Iterator[Sequence[Value]]:
        cells = [
            column.of_trial.replace(BLANK, None).alias(str(at))
            for at, column in enumerate(self._panel)
        ]
        for frame in self._joined():
            yield from frame.select(*BRAND_LINES.columns, *cells).iter_rows()

    def _joined(self) -> Iterator[pl.DataFrame]:
        for trials, brands in self._windows:
            yield trials.join(brands, on="trial", maintain_order="left_right")

    def _undetermined_warnings(self) -> list[str]:
        count = sum(int(frame["undetermined"].sum()) for frame in self._joined())
        warning = (
            f"In {counted(count, 'line')}, `cited` is empty because an unresolved link or an "
            "unread source may hide the brand. An average leaves them out, and `citepanel audit` "
            "gives the range."
        )
        return [warning] if count else []


def _window_samples(study: Study, windows: list[str]) -> Iterator[Sample]:
    """Loads a window at a time, the earliest first. A copied folder counts only once."""
    timeline = read_timeline(study)
    ledgers = ledgers_by_window(path for name in windows for path in study.window_ledgers(name))
    for name in timeline.in_order(sorted(ledgers)):
        folders = dict.fromkeys(window_of_folder(path.parent) for path in ledgers[name])
        yield load_sample(study, list(folders), timeline).in_windows([name])


def _trial_cells(chosen: pl.DataFrame, every: pl.DataFrame) -> pl.DataFrame:
    pages = every.select(results_trial="trial", ranked_against="attempt_id")
    dated = chosen.with_columns(date=pl.col("started_at").str.head(10))
    return dated.join(pages, on="results_trial", how="left", maintain_order="left")


def _brand_cells(sample: Sample, brands: list[Brand]) -> pl.DataFrame:
    lists = sample.trials.select("trial", "results_trial")
    results = lists.join(sample.every_result, on="results_trial")
    positions = _best(sample.citations, brands, "position").select(*_TRIAL_BRAND, position="best")
    lines = match_brands(sample, brands).lines
    for part in (positions, _best(results, brands, "rank")):
        lines = lines.join(part, on=_TRIAL_BRAND, how="left", maintain_order="left")
    has_name, has_domain = pl.col("has_name"), pl.col("has_domain")
    has_list = pl.col("trial").is_in(lists.drop_nulls()["trial"].implode())
    found = pl.col("found")

    def flag(value: pl.Expr, *known: pl.Expr) -> pl.Expr:
        return pl.when(SEARCHED, *known).then(value).cast(pl.Int8)

    return lines.select(
        *_TRIAL_BRAND,
        pl.col("own").cast(pl.Int8),
        flag(pl.col("mentioned"), has_name, pl.col("text_known"), ~pl.col("may_mention")),
        flag(pl.col("cited"), has_domain, ~pl.col("undetermined")),
        flag(pl.col("undetermined"), has_domain),
        flag(pl.col("listed")),
        best_position="position",
        # `found` is false where the only links that may be the brand's hide too much to tell.
        ranks=flag(found.is_not_null(), has_domain, has_list, found.fill_null(True)),
        organic_rank="best",
    )


def _best(links: pl.DataFrame, brands: list[Brand], place: str) -> pl.DataFrame:
    """Gives each brand's lowest `place` in each trial, unless a hidden link has a lower one."""
    match, lowest = pl.col("match"), pl.col(place).min()
    own_lowest = pl.col(place).filter(match).min()
    return (
        brand_links(links, brands)
        .group_by(_TRIAL_BRAND)
        .agg(best=pl.when(own_lowest == lowest).then(own_lowest), found=match.any())
    )


def _panel_columns(study: Study, asked: Sample) -> list[PanelColumn]:
    """Returns the panel's columns as the analyses have them, so with those added since a window."""
    headings = [heading for cells in asked.columns.values() for heading in cells]
    with suppress(InputError):
        panel = read_panel(study.folder / study.settings().panel, asked.columns)
        headings += [heading for prompt in panel.prompts for heading in prompt.columns]
    columns = []
    for heading in {column_key(heading): heading for heading in dict.fromkeys(headings)}.values():
        with suppress(InputError):  # It may be filled only for prompts that have not been asked.
            columns.append(panel_column(asked, heading))
    return columns
