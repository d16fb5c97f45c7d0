"""Two windows of a study, paired trial by trial on each engine."""

import math
from collections.abc import Callable

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.ledger import Doubts
from capture.study.rows import Row
from capture.study.timeline import read_timeline
from citepanel.drift.comparing import Drift
from citepanel.drift.sides import Side, Twin
from citepanel.reading import window_rows
from extractors.outcomes import SURFACES, Engine

SAMPLE = 100


def drifts(
    study: Study, windows: tuple[str, str], engine: Engine | None, warn: Callable[[str], None]
) -> list[Drift]:
    for warning in read_timeline(study).warnings:
        warn(warning)
    first, second = (study.chosen_windows(name)[0] for name in windows)
    if first == second:
        raise InputError(f"Both windows are {first}. Name two, as in `rule drift W1 W2`.")
    doubts = Doubts()
    rows = {name: window_rows(study, [name], doubts) for name in (first, second)}
    for warning in doubts.warnings():
        warn(warning)
    found = []
    for one in [engine] if engine else SURFACES:
        earlier, later = (_side(name, own, one) for name, own in rows.items())
        if earlier.rows and later.rows:
            found.append(drift := Drift(one, (earlier, later)))
            _look_at_pages(drift, study, warn)
        elif earlier.rows or later.rows:
            warn(f"{second if earlier.rows else first} has no whole page on {one} to compare.")
    if not found:
        raise InputError(
            f"{first} and {second} have no engine with whole pages in both. See `citepanel status`."
        )
    return found


def _side(window: str, rows: list[Row], engine: Engine) -> Side:
    own = (row for row in rows if row.counted and row.engine is engine and row.page_sha256)
    pages = (row for row in own if row.page_type == "html")
    whole = (row for row in pages if row.is_misread or not row.outcome.may_be_retried)
    return Side(window, {(row.prompt_id, row.profile, row.draw): row for row in whole})


def _look_at_pages(drift: Drift, study: Study, warn: Callable[[str], None]) -> None:
    odd = [twin for side in drift.sides for twin in drift.fallen(side)]
    odd += [twin for side in drift.sides for twin, row in side.rows.items() if row.is_misread]
    for side in drift.sides:
        side.look_at_pages(study.evidence, _some(list(drift.shared or side.rows)) | _some(odd))
    if missing := sum(side.missing for side in drift.sides):
        warn(f"{missing:,} of the pages are missing or damaged. Run `citepanel study check`.")
    if not drift.shared:
        warn(f"No prompt has a page on {drift.engine} in both windows, with the same profile.")


def _some(trials: list[Twin]) -> set[Twin]:
    return set(trials[:: math.ceil(len(trials) / SAMPLE) or 1])
