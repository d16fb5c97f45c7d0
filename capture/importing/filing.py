"""Filing saved pages as trials, through the same ledger and rules as a run."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from capture.errors import InputError
from capture.importing.matching import Matcher, NoTrialError
from capture.importing.pages import SavedPage, examine, files_in, saved_bytes
from capture.study.deviations import deviation, log_deviations
from capture.study.records import Ending, Header, Load, Trial, minute, now, trial_name
from capture.study.rows import Row
from capture.study.standing import read_standing
from capture.window.conditions import departures, market_mismatches, same_code
from capture.window.holding import window_held
from capture.window.lane import Capture
from capture.window.plan import Plan, make_plan
from capture.window.recorder import Recorder
from capture.window.request import Request
from extractors.addresses import parameter
from extractors.saved.unpacking import UnreadableError


@dataclass(frozen=True, slots=True)
class Filing:
    """What becomes of one file. With neither a trial nor a refusal, it is in the window already."""

    path: Path
    page: SavedPage | None = None
    trial: Trial | None = None
    row: Row | None = None
    refusal: str | None = None


@dataclass(frozen=True, slots=True)
class Import:
    request: Request
    paths: list[Path]
    prompt_id: str | None = None
    saved_at: datetime | None = None
    """In place of the files' own dates."""


def import_pages(order: Import, warn: Callable[[str], None], *, dry_run: bool) -> Iterator[Filing]:
    plan = make_plan(order.request)
    if order.saved_at and order.saved_at > now():
        raise InputError("--saved-at is in the future. Give the time when the pages were saved.")
    examined = [_examined(path, order.saved_at) for path in files_in(order.paths)]
    # By time, so that a prompt's draws are numbered in the order in which they were made.
    examined.sort(key=lambda one: one.page.saved_at.timestamp() if one.page else 0)
    filings = _matched(examined, plan, order)
    for warning in plan.warnings:
        warn(warning)
    if dry_run or not any(filing.trial for filing in filings):
        yield from filings
        return
    with window_held(plan.study, plan.window):
        if (fresh := plan.refreshed()) is not plan:
            plan, filings = fresh, _matched(examined, fresh, order)
        dated = None if plan.opening else order.saved_at
        header = plan.header(loads=False).model_copy(update={"dated": dated})
        yield from _filed(filings, plan, header, warn)


def _examined(path: Path, saved_at: datetime | None) -> Filing:
    try:
        return Filing(path, examine(path, saved_at))
    except (UnreadableError, InputError) as error:
        return Filing(path, refusal=str(error).rstrip("."))


def _matched(examined: list[Filing], plan: Plan, order: Import) -> list[Filing]:
    matcher, closes_at = Matcher(plan, order.prompt_id), plan.closes_at(order.saved_at or now())
    filed = _windows_by_page(plan, [one.page for one in examined if one.page])

    def matched(filing: Filing, page: SavedPage) -> Filing:
        if window := filed.get(page.sha256):
            elsewhere = f"the same page is filed under {window}, and is one sample, not two"
            return filing if window == plan.window else replace(filing, refusal=elsewhere)
        if page.saved_at > closes_at and not plan.request.late:
            late = f"it is dated {minute(page.saved_at)}, after {plan.window} closed"
            return replace(filing, refusal=f"{late}; add --late, or give --saved-at")
        if market := _other_market(page, plan):
            return replace(filing, refusal=f"it asks for {market}; choose a --profile that does")
        try:
            filing = replace(filing, trial=matcher.trial_for(page))
        except NoTrialError as error:
            return replace(filing, refusal=str(error))
        filed[page.sha256] = plan.window
        return filing

    return [matched(filing, filing.page) if filing.page else filing for filing in examined]


def _other_market(page: SavedPage, plan: Plan) -> str | None:
    for name, own in (("gl", plan.profile.gl), ("hl", plan.profile.hl)):
        if (asked := parameter(page.url, name)) and not same_code(asked, own):
            return f"{name}={asked}"
    return None


def _windows_by_page(plan: Plan, pages: list[SavedPage]) -> dict[str, str]:
    study = plan.study
    if not any(study.evidence.page_path(page.sha256).exists() for page in pages):
        return {}
    return {
        attempt.page_sha256: window
        for window in study.windows()
        for tries in read_standing(study, window).tries.values()
        for attempt in tries
        if attempt.page_sha256
    }


def _filed(
    filings: list[Filing], plan: Plan, header: Header, warn: Callable[[str], None]
) -> Iterator[Filing]:
    warnings = [entry.text for entry in departures(plan, header)]
    with closing(Recorder(plan, header)) as recorder:
        # As far before the opening as a late trial is after it.
        earliest = recorder.closes_at - timedelta(hours=2 * plan.settings.window_hours)
        for filing in filings:
            page, trial = filing.page, filing.trial
            if page is None or trial is None:
                yield filing
                continue
            if page.saved_at < earliest:
                dated = f"is dated {minute(page.saved_at)}, well before the window opened"
                warnings.append(text := f"The page imported for {trial_name(trial.key)} {dated}.")
                log_deviations(plan.study, [deviation(plan.window, "import", text)])
            load = Load(
                ending=Ending.FINISHED, requested_url=page.url, final_url=page.url, imported=True
            )
            start = recorder.begin(trial, page.saved_at)
            row = recorder.finish(start, Capture(load, saved_bytes(page.path)))
            warnings += market_mismatches(row)
            yield replace(filing, row=row)
    for warning in dict.fromkeys(warnings):
        warn(warning)
