"""Turns the user's request into the trials still to do. It checks all, and writes nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache, partial
from pathlib import Path

from capture.api.config import ApiConfig
from capture.api.keys import find_access
from capture.errors import InputError
from capture.files.toml import validated
from capture.panel.prompts import Panel, Prompt
from capture.profile import Profile, checked_base_url
from capture.rules.builtin import default_rule
from capture.rules.lookup import rules_by_engine
from capture.rules.trusted import runnable_rule
from capture.study.calls import Calls
from capture.study.folder import Study, check_can_hold_study
from capture.study.openings import Opening, TrialList, openings
from capture.study.panels import Panels, read_panels
from capture.study.records import Header, Trial, TrialKey, minute, now
from capture.study.rows import Row, WindowRows, read_window
from capture.study.rule_comparison import rule_headers
from capture.study.rule_copies import how_to_run
from capture.study.settings import Settings
from capture.study.timeline import Timeline, study_dates, timeline_of
from capture.vendors.service import ApiSettings, Service
from capture.vendors.services import services
from capture.version import VERSION
from capture.window.budget import Budget
from capture.window.request import Request
from capture.window.trial_lists import engines_for, has_work, lists_for, panel_of_lists, wanted
from capture.window.window_choice import checked_name, implied_profile, next_window
from extractors.addresses import is_loopback
from extractors.finding import Rule
from extractors.outcomes import Engine
from extractors.rules import NOTED


@dataclass(frozen=True)
class Plan:
    """Everything that a run or an import needs to know before it writes to a window."""

    request: Request
    window: str
    study: Study
    settings: Settings
    """The study's settings, with the request's choices laid over them."""
    profile_name: str
    profile: Profile
    base_url: str
    panels: Panels
    headers: list[Header]
    """The headers of the study's runs and imports, oldest first."""
    timeline: Timeline
    rules_in_use: dict[tuple[str, Engine], Header]
    rules: dict[Engine, Rule]
    apis: dict[Engine, ApiConfig]
    opening: Opening | None
    """How the window opened, or None if this run is to open it."""
    lists: dict[Engine, TrialList]
    """The lists of trials that this run covers, whether they are fixed already or not."""
    joined: WindowRows
    """The rows that the window had when it was planned."""
    sizes: dict[Path, int]
    """The sizes of the window's ledgers before they were read."""
    warnings: list[str]
    _last_read: dict[frozenset[tuple[Path, int]], WindowRows] = field(default_factory=dict)
    """The window as `current_rows` last read it, under the sizes that its ledgers had then."""

    @property
    def panel_sha256(self) -> str:
        return panel_of_lists(self.request, self.panels, self.opening)

    @property
    def panel(self) -> Panel:
        """The window's panel, which the file may since have added to."""
        return self.panels.by_hash[self.panel_sha256]

    @cached_property
    def prompts(self) -> dict[Engine, dict[str, Prompt]]:
        return {
            engine: {
                prompt.id: prompt for prompt in self.panels.by_hash[listed.panel_sha256].prompts
            }
            for engine, listed in self.lists.items()
        }

    @cached_property
    def to_do(self) -> list[TrialKey]:
        """The trials to ask. Retries come last, so a few bad prompts cannot hold the others up."""
        listed = (key for trials in self.lists.values() for key in trials)
        keys = wanted(listed, self.joined, self.request, self.settings)
        if unworded := self.panels.unworded():
            keys = (key for key in keys if key[1] not in unworded)
        places = {prompt.id: place for place, prompt in enumerate(self.panel.prompts)}
        # A prompt's engines are asked back to back, so that both see the same state of the web.
        return sorted(
            keys, key=lambda key: (key in self.joined.trials, key[4], places.get(key[1], 0))
        )

    @cached_property
    def in_browser(self) -> list[TrialKey]:
        return [key for key in self.to_do if key[2].is_surface]

    @cached_property
    def calls_to_make(self) -> Counter[Engine]:
        counts = Counter(key[2] for key in self.to_do)
        return Counter({engine: counts[engine] for engine in self.apis if counts[engine]})

    @cached_property
    def budget(self) -> Budget:
        return Budget(Calls(self.study), self.apis, self.settings.cost_cap)

    def trial_after(self, row: Row) -> Trial:
        following = {"attempt": row.attempt + 1, "retry_of": row.attempt_id}
        return self.trial(row.key).model_copy(update=following)

    def trial(self, key: TrialKey) -> Trial:
        window, prompt_id, engine, profile, draw = key
        last = self.joined.trials[key][-1] if key in self.joined.trials else None
        return Trial(
            window=window,
            prompt_id=prompt_id,
            prompt=self.prompts[engine][prompt_id].text,
            engine=engine,
            profile=profile,
            draw=draw,
            attempt=last.attempt + 1 if last else 1,
            retry_of=last.attempt_id if last else None,
        )

    def header(self, *, loads: bool = True) -> Header:
        fixed = self.opening.of_profile(self.profile_name) if self.opening else {}
        new = {engine: own for engine, own in self.lists.items() if own != fixed.get(engine)}
        browses = loads and any(engine.is_surface for engine in self.lists)
        return Header(
            tool_version=VERSION,
            created_at=now(),
            window=self.window,
            panel_sha256=self.panel_sha256,
            profile=self.profile_name,
            profile_values=self.profile.model_dump(mode="json", exclude={"browser_path"}),
            base_url=self.base_url if browses else None,
            apis={engine: config.use for engine, config in self.apis.items() if loads},
            attached=browses and self.request.attach is not None,
            assisted=browses and self.request.assist,
            headless=browses and self.request.headless,
            window_hours=self.settings.window_hours,
            opens=[listed.part for listed in new.values()],
            extends=not new.keys().isdisjoint(fixed),
        ).with_rules(self.rules)

    def closes_at(self, opening_at: datetime) -> datetime:
        """Returns when the window closes. If it is not open yet, it opens at `opening_at`."""
        if self.opening:
            return self.opening.closes_at(self.settings)
        return opening_at + timedelta(hours=self.settings.window_hours)

    def lateness(self) -> str | None:
        """Returns why the trials may not be asked now, or None if they may."""
        if self.request.late or not (self.opening and self.to_do) or now() <= self.closes_at(now()):
            return None
        return (
            f"Window {self.window} opened on {minute(self.opening.opened_at)}, and its time ran "
            f"out on {minute(self.closes_at(now()))}. Answers change from day to day: add --late "
            "to go on with it, which marks the new rows as late, or open another window."
        )

    def refreshed(self) -> "Plan":
        """Plans again if another command has written to the window since this plan was made."""
        if self._is_current():
            return self
        plan = make_plan(replace(self.request, window=self.window, profile=self.profile_name))
        return replace(plan, request=self.request)

    def current_rows(self) -> WindowRows:
        """Returns the window as it is now, which is read again only if its ledgers have grown."""
        sizes = _sizes(self.study, self.window)
        if sizes == self.sizes:
            return self.joined
        if (key := frozenset(sizes.items())) not in self._last_read:
            self._last_read.clear()
            self._last_read[key] = read_window(self.study, self.window)
        return self._last_read[key]

    def _is_current(self) -> bool:
        return self.sizes == _sizes(self.study, self.window)


def make_plan(request: Request) -> Plan:
    study = Study(request.study)
    check_can_hold_study(study.folder)
    settings = _settings(request, study)
    base_url = checked_base_url(request.base_url)
    _check_browser_options(request)
    sizes = {window: _sizes(study, window) for window in study.windows()}
    every = study.headers()
    headers, in_use = [header for header in every if not header.rereads], rule_headers(every)
    timeline = timeline_of(study_dates(study), settings.window_order)
    unordered, rows_of = openings(headers), lru_cache(1)(partial(read_window, study))
    opened = {window: unordered[window] for window in timeline.in_order(unordered)}
    name, _ = _profile(request, study, settings.profile)
    warnings: list[str] = []
    if (window := request.window) is None:
        window, warnings = next_window(
            (opening for opening in opened.values() if opening.of_profile(name)),
            timeline,
            settings,
            lambda opening: has_work(
                opening, name, headers, rows_of(opening.window), request, settings
            ),
            late=request.late,
        )
    opening = opened.get(window := checked_name(window, study))
    if request.profile is None:
        name, hints = implied_profile(name, window, opened, may_join=request.window is None)
        warnings += hints
    name, profile = _profile(request, study, name)
    timing = _given(pause=request.pause, timeout=request.timeout)
    profile = validated(Profile, profile.model_dump() | timing, "the options")
    made = request.imported.panel if request.imported else None
    panels = read_panels(study, request.panel, headers, opening, made)
    engines = engines_for(request, settings, opening, name, headers)
    was_run = any(header.asks for header in headers if header.window == window)
    lists, notes = lists_for(request, settings, window, name, panels, opening, engines, was_run)
    asked = (
        [] if request.imported else [services()[engine] for engine in lists if engine in services()]
    )
    rules, unrun = _rules_for(study, window, lists, rules_by_engine(request.rules), in_use)
    notes += unrun + rows_of(window).flaws.warnings()
    return Plan(
        request=request,
        window=window,
        study=study,
        settings=settings,
        profile_name=name,
        profile=profile,
        base_url=base_url,
        panels=panels,
        headers=headers,
        timeline=timeline,
        rules_in_use=in_use,
        rules=rules,
        apis={api.engine: _api_config(api, request, settings, headers) for api in asked},
        opening=opening,
        lists=lists,
        joined=rows_of(window),
        sizes=sizes.get(window, {}),
        warnings=list(dict.fromkeys([*warnings, *panels.warnings, *notes])),
    )


def _rules_for(
    study: Study,
    window: str,
    engines: Iterable[Engine],
    named: Mapping[Engine, Rule],
    in_use: Mapping[tuple[str, Engine], Header],
) -> tuple[dict[Engine, Rule], list[str]]:
    """Returns each engine's rule, and warnings: the named rule, the window's, or the default."""
    rules, warnings = {}, []
    for engine in engines:
        header = in_use.get((window, engine))
        stamp = header.stamp(engine) if header else None
        rule = named.get(engine) or (runnable_rule(stamp) if stamp else None)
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


def _api_config(
    service: Service, request: Request, settings: Settings, headers: Iterable[Header]
) -> ApiConfig:
    """Lays the request's options over the study's settings, and those over the service's own.

    A study whose settings name no model keeps the one that it last asked.
    """
    engine = service.engine
    own = settings.api.get(engine, ApiSettings())
    access = request.access.get(engine) or find_access(service, request.study)
    before = [header.apis[engine].model for header in headers if engine in header.apis]
    pause = next(pause for pause in (request.pause, own.pause, service.pause) if pause is not None)
    return ApiConfig(
        service=service,
        access=access,
        model=own.model or (before[-1] if before else service.model),
        prices=service.prices.with_settings(own),
        # Only a stand-in on this machine may be asked faster.
        pause=pause if is_loopback(access.server) else max(pause, service.pause),
        timeout=request.timeout or own.timeout,
        follows_links=engine is Engine.GEMINI and settings.follow_gemini_links and settings.resolve,
    )


def _profile(request: Request, study: Study, name: str) -> tuple[str, Profile]:
    made = request.imported and request.imported.profile
    return (name, made) if made else study.profile(name)


def _check_browser_options(request: Request) -> None:
    if request.trace and request.attach is not None:
        raise InputError("A trace would record your other tabs too. Leave out --trace or --attach.")
    for_a_driven_browser = {
        "--headless": request.headless,
        "--attach": request.attach is not None,
        "--trace": request.trace,
        "--unattended": not request.attended,
    }
    for option, is_given in for_a_driven_browser.items():
        if request.assist and is_given:
            raise InputError(f"With --assist you search in your own browser. Leave out {option}.")


def _sizes(study: Study, window: str) -> dict[Path, int]:
    return {path: path.stat().st_size for path in study.window_ledgers(window) if path.exists()}


def _settings(request: Request, study: Study) -> Settings:
    choices = _given(
        profile=request.profile,
        engines=list(request.engines) or None,
        draws=request.draws,
        resolve=request.resolve,
    )
    return validated(Settings, study.settings().model_dump() | choices, "the options")


def _given(**choices: object) -> dict[str, object]:
    return {name: value for name, value in choices.items() if value is not None}
