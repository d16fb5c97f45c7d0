"""Writes a window down, in the order that makes a crash at any point harmless."""

import secrets
from pathlib import Path

from capture.study.freezing import freeze
from capture.study.ledger import Ledger
from capture.study.records import Attempt, Header, Reading, Started, Trial, now
from capture.study.rows import Row, join
from capture.study.settings import write_settings
from capture.version import VERSION
from capture.window.lane import Capture
from capture.window.plan import Plan
from extractors.extraction import extract_or_explain
from extractors.rules import DEFAULT_RULES


class Recorder:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._panel_sha256 = plan.panel.sha256()
        self._columns = {prompt.id: prompt.columns for prompt in plan.panel.prompts}
        _remember_choices(plan, freeze(plan.study, plan.panel))
        header = Header(
            tool_version=VERSION,
            created_at=now(),
            window=plan.window,
            panel_sha256=self._panel_sha256,
            profile=plan.profile_name,
            profile_values=plan.profile.model_dump(mode="json"),
        )
        self._ledger = Ledger(plan.study.ledgers / plan.window, header)

    def start(self, trial: Trial) -> Started:
        started = Started(**dict(trial), attempt_id=secrets.token_hex(8), started_at=now())
        self._ledger.append(started)
        return started

    def finish(self, started: Started, capture: Capture) -> Row:
        evidence = self._plan.study.evidence
        page, picture = capture.page, capture.screenshot
        attempt = Attempt(
            **started.model_dump(exclude={"kind"}),
            **dict(capture.load),
            page_sha256=evidence.store_page(page) if page else None,
            screenshot_sha256=evidence.store_screenshot(picture) if picture else None,
            finished_at=now(),
            requested_language=self._plan.profile.hl,
            requested_country=self._plan.profile.gl,
            tool_version=VERSION,
            panel_sha256=self._panel_sha256,
            columns=self._columns[started.prompt_id],
        )
        self._ledger.append(attempt)
        return join(attempt, self.read(attempt, page) if page else None)

    def read(self, attempt: Attempt | Row, page: bytes) -> Reading:
        rule = DEFAULT_RULES[attempt.engine]
        _, extraction = extract_or_explain(page, rule=rule, url=attempt.final_url)
        reading = Reading(**dict(extraction), attempt_id=attempt.attempt_id, read_at=now())
        self._ledger.append(reading)
        return reading

    def close(self) -> None:
        self._ledger.close()


def unread_rows(plan: Plan) -> list[tuple[Row, Path]]:
    """Attempts whose run died between saving the page and reading it."""
    pages = (
        (row, plan.study.evidence.page_path(row.page_sha256))
        for row in plan.rows
        if row.page_sha256 and row.rule is None
    )
    return [(row, path) for row, path in pages if path.is_file()]


def _remember_choices(plan: Plan, frozen: Path) -> None:
    """So that the next window needs neither --panel nor --profile."""
    study = plan.study
    folder, panel = study.folder.resolve(), plan.panel_path.resolve()
    # A file outside the study would not travel with it, but the frozen copy does.
    kept = panel if panel.is_relative_to(folder) else frozen.resolve()
    choices: dict[str, object] = {"panel": kept.relative_to(folder).as_posix()}
    if not study.windows():
        choices["profile"] = plan.profile_name
    saved = study.settings().model_dump()
    changes = {name: value for name, value in choices.items() if saved[name] != value}
    if changes or not study.settings_path.exists():
        write_settings(study.settings_path, changes)
