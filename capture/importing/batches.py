"""What was found, sorted by window and market, so that several never pass for draws of one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from capture.errors import InputError, listed
from capture.importing.dates import Period, spans_windows
from capture.importing.items import Found, Item, Kind
from capture.importing.markets import Market, profile_for
from capture.profile import Profile
from capture.study.folder import Study
from capture.study.records import now
from capture.study.settings import Settings
from capture.study.window_names import start_of_named_day
from capture.window.request import Request
from capture.window.window_choice import checked_name

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Batch:
    """The items of one window and one profile, in order of time."""

    request: Request
    new_profile: Profile | None
    found: list[Found]
    opens_at: datetime | None
    """When a new window counts as opened, or None if that is now."""
    period: Period | None


def batches_of(
    found: list[Found],
    request: Request,
    period: Period | None,
    saved_at: datetime | None,
    warn: Warn,
) -> tuple[list[Batch], list[Found]]:
    """The batches, oldest first, and everything that is left out of them."""
    study = Study(request.study)
    if request.window is not None:
        found = _of_window(found, request.window, warn)
    if request.profile is not None:
        found = _of_profile(found, *study.profile(request.profile), warn)
    windows: defaultdict[str, list[Found]] = defaultdict(list)
    left_out = []
    states_windows = period is None and any(entry.window for entry in found)
    period = None if states_windows or request.window is not None else period or Period.DAY
    if period:
        names = period.windows_of([_draw(entry, saved_at) for entry in found])
    else:
        names = [entry.window if request.window is None else request.window for entry in found]
    for entry, window in zip(found, names, strict=True):
        if entry.item and (window or request.window is not None):
            windows[checked_name(window, study) if window not in windows else window].append(entry)
        else:
            lack = f"it has no {'date' if period else 'window'}; give it one, or name the WINDOW"
            left_out.append(Found(entry.place, refusal=entry.refusal or lack))
    batches, hours = [], hours_of(study.settings(), period) if windows else 0
    for window, entries in windows.items():
        entries, opens_at = _dated(
            entries, replace(request, window=window), hours, saved_at, period
        )
        for (name, made), own in _by_profile(entries, request, study):
            named = replace(request, window=window, profile=name)
            batches.append(Batch(named, made, own, opens_at, period))
    return sorted(batches, key=lambda batch: batch.opens_at or now()), left_out


def hours_of(settings: Settings, period: Period | None) -> float:
    """A window that stands for a week lasts a week, so that none of its answers is late."""
    return max(settings.window_hours, period.hours if period else 0)


def _draw(entry: Found, saved_at: datetime | None) -> tuple[Hashable, datetime | None]:
    """What the entry is an answer to, and its time if that is known."""
    if (item := entry.item) is None:
        return None, None
    time = saved_at or (item.saved_at if item.is_dated or item.kind is Kind.PAGE else None)
    return (item.engine, (item.query or str(item.prompt_id)).casefold(), entry.market), time


def _of_window(found: list[Found], window: str, warn: Warn) -> list[Found]:
    stated = {entry.window.casefold(): entry.window for entry in found if entry.window}
    if len(stated) < 2:
        return found
    if window.casefold() not in stated:
        raise InputError(
            f"These answers are of more than one window: {listed(stated.values())}. "
            "Name one of them as the WINDOW, or leave the WINDOW out to import them all."
        )
    kept = [entry for entry in found if entry.window.casefold() == window.casefold()]
    return _kept(kept, found, f"window {window}", warn)


def _of_profile(found: list[Found], name: str, profile: Profile, warn: Warn) -> list[Found]:
    """The market that has the profile's name, or else the only one that it could stand for."""
    stated = list(dict.fromkeys(entry.market for entry in found if any(entry.market)))
    fitting = [market for market in stated if market.fits(profile)]
    if len(stated) > 1:
        named = [market for market in stated if market.name == name]
        fitting = named or [market for market in fitting if market.country or market.language]
    if stated and len({market.name for market in fitting}) != 1:
        raise InputError(
            f"The profile {name} is not the market of {'one' if fitting else 'any'} of these "
            f"answers{' alone' if fitting else ''}. They are of: "
            f"{listed(market.name for market in stated)}. Leave out --profile, and each "
            "market gets a profile of its own."
        )
    kept = [entry for entry in found if entry.market in (*fitting, Market())]
    return _kept(kept, found, f"profile {name}", warn)


def _kept(kept: list[Found], found: list[Found], what: str, warn: Warn) -> list[Found]:
    if others := len(found) - len(kept):
        warn(f"Answers that are not of the {what} are passed over: {others:,}.")
    return kept


def _by_profile(
    found: list[Found], request: Request, study: Study
) -> Iterable[tuple[tuple[str | None, Profile | None], list[Found]]]:
    if request.profile is not None:
        return [((request.profile, None), found)]
    markets = dict.fromkeys(entry.market for entry in found)
    profiles = {market: profile_for(market, study) for market in markets}
    by_name: defaultdict[str | None, list[Found]] = defaultdict(list)
    for entry in found:
        by_name[profiles[entry.market][0]].append(entry)
    made = dict(profiles.values())
    return [((name, made[name]), own) for name, own in by_name.items()]


def _dated(
    found: list[Found],
    request: Request,
    hours: float,
    saved_at: datetime | None,
    period: Period | None,
) -> tuple[list[Found], datetime | None]:
    """Each with its time, and when their window opens. The last time makes none of them late."""
    items = [entry.item for entry in found if entry.item]
    stated = sorted(item.saved_at for item in items if item.is_dated)
    draws = [
        (_draw(entry, None)[0], item.saved_at)
        for entry, item in zip(found, items, strict=True)
        # A file that names an answer's window has said where it belongs.
        if item.is_dated and (item.query or item.prompt_id) and not entry.window
    ]
    is_spread = not period and spans_windows(draws, hours)
    if is_spread and not request.late:
        raise InputError(
            f"These answers are dated {stated[0].date()} to {stated[-1].date()}, and a window "
            f"lasts {hours:g} hours. Put --by day or --by week in place of {request.window} to get "
            "a window for each, or add --late to count them all as draws of this one."
        )
    known = stated[0 if is_spread else -1] if stated else start_of_named_day(str(request.window))
    known = known and min(now(), known)

    def timed(item: Item) -> Item:
        keeps_own = item.is_dated or item.kind is Kind.PAGE
        return replace(item, saved_at=saved_at or (not keeps_own and known) or item.saved_at)

    # By time, so that a prompt's draws are numbered in the order in which they were made.
    pairs = sorted(zip(map(timed, items), found, strict=True), key=lambda pair: pair[0].saved_at)
    if any(item.kind is Kind.PAGE for item in items):
        known = min(now(), pairs[-1][0].saved_at) if period else None
    return [replace(entry, item=item) for item, entry in pairs], saved_at or known
