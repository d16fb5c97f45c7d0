"""From the user's request to the trials still to do. Checks everything, and writes nothing."""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from capture.errors import InputError
from capture.names import safe_name
from capture.panel.prompts import Panel
from capture.panel.reading import read_panel
from capture.profile import GOOGLE, Profile
from capture.study.folder import Study, check_can_hold_study
from capture.study.freezing import check_only_adds
from capture.study.records import Trial
from capture.study.rows import Row, by_trial, rows_from
from capture.study.settings import Settings
from capture.toml_files import checked
from capture.window.conditions import changed_conditions
from extractors.addresses import is_web, split

MAX_TRIALS = 1_000_000


@dataclass(frozen=True, slots=True)
class Request:
    """What `citepanel run` was asked for. None leaves a choice to the study or the profile."""

    window: str
    study: Path = Path()
    panel: Path | None = None
    profile: str | None = None
    engines: Sequence[str] = ()
    draws: int | None = None
    base_url: str = GOOGLE
    headless: bool = False
    pause: float | None = None
    timeout: float | None = None
    retry: bool = False
    home: Path | None = None
    """Where Chromium's data is kept, in place of the user's own folder."""


@dataclass(frozen=True, slots=True)
class Plan:
    window: str
    study: Study
    settings: Settings
    """The study's settings, with the request's choices laid over them."""
    panel: Panel
    panel_path: Path
    profile_name: str
    profile: Profile
    base_url: str
    rows: list[Row]
    """Every attempt that this profile has made in the window."""
    trials: list[Trial]
    warnings: list[str]


def make_plan(request: Request) -> Plan:
    study = Study(request.study)
    check_can_hold_study(study.folder)
    window = _window_name(request.window, study)
    settings = _settings(request, study)
    name, profile = study.profile(settings.profile)
    timing = _given(pause=request.pause, timeout=request.timeout)
    profile = checked(Profile, profile.model_dump() | timing, "the options")
    base_url = checked_base_url(request.base_url)
    panel_path = request.panel or _remembered_panel(study, settings)
    panel = read_panel(panel_path)
    check_only_adds(study, panel)
    records = list(study.records())
    rows = [row for row in rows_from(records) if (row.window, row.profile) == (window, name)]
    return Plan(
        window=window,
        study=study,
        settings=settings,
        panel=panel,
        panel_path=panel_path,
        profile_name=name,
        profile=profile,
        base_url=base_url,
        rows=rows,
        trials=_to_do(window, name, panel, settings, rows, retry=request.retry),
        warnings=[*panel.warnings, *changed_conditions(records, name, profile, base_url)],
    )


def may_be_retried(tries: list[Row], settings: Settings) -> bool:
    return len(tries) < settings.max_attempts and all(row.outcome.may_be_retried for row in tries)


def checked_base_url(url: str) -> str:
    parts = split(url)
    if not is_web(url) or parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError(f"--base-url must be a plain http or https address, such as {GOOGLE}.")
    return url.strip().rstrip("/")


def is_loopback(url: str) -> bool:
    host = split(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _to_do(
    window: str, profile: str, panel: Panel, settings: Settings, rows: list[Row], *, retry: bool
) -> list[Trial]:
    engines = list(dict.fromkeys(settings.engines))
    if len(panel.prompts) * len(engines) * settings.draws > MAX_TRIALS:
        raise InputError(f"That is more than {MAX_TRIALS:,} trials. Use fewer prompts or draws.")
    recorded = by_trial(rows)
    trials = []
    # A prompt's engines are asked back to back, so that both see the same state of the web.
    for draw, prompt, engine in product(range(1, settings.draws + 1), panel.prompts, engines):
        tries = recorded.get((window, prompt.id, engine, profile, draw), [])
        if not tries or (retry and may_be_retried(tries, settings)):
            trials.append(
                Trial(
                    window=window,
                    prompt_id=prompt.id,
                    prompt=prompt.text,
                    engine=engine,
                    profile=profile,
                    draw=draw,
                    attempt=len(tries) + 1,
                    retry_of=tries[-1].attempt_id if tries else None,
                )
            )
    return trials


def _window_name(name: str, study: Study) -> str:
    name = safe_name(name, "window", "W1 or 2027-01-04")
    for other in study.windows():
        if other != name and other.casefold() == name.casefold():
            raise InputError(
                f"The study has a window {other}, and on Windows and macOS {name} would be the "
                f"same folder. Use {other} to go on with it, or choose another name."
            )
    return name


def _settings(request: Request, study: Study) -> Settings:
    choices = _given(
        profile=request.profile, engines=list(request.engines) or None, draws=request.draws
    )
    return checked(Settings, study.settings().model_dump() | choices, "the options")


def _remembered_panel(study: Study, settings: Settings) -> Path:
    path = study.folder / settings.panel
    if not study.exists() and not path.exists():
        raise InputError(
            f"There is no study or panel in {study.folder.absolute()}. Name the prompts with "
            "--panel FILE or the study with --study DIR, or start one with `citepanel init`."
        )
    return path


def _given(**choices: object) -> dict[str, object]:
    return {name: value for name, value in choices.items() if value is not None}
