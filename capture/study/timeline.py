"""The date of each window and their order, and whether a change may be reported across them."""

import difflib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, auto
from functools import cached_property
from itertools import product
from pathlib import Path

from capture.errors import InputError, listed
from capture.study.folder import Study
from capture.study.ledger import header_of, records_of_kind
from capture.study.records import Attempt, Header, Reading
from capture.study.register import Losses, losses
from capture.study.settings import Settings
from capture.study.window_names import Span, WindowName, read_name
from extractors.rules import NOTED

# A window is often named for the first or the last day of its week.
_SLACK = timedelta(days=7)
_MONTHS_OVER_NEW_YEAR = 3
_YEARS_BACK = 3
_SHOWN = 3


class DateBasis(Enum):
    """What a window's date rests on, from the surest to the least sure."""

    ANSWERS = auto()
    NAME = auto()
    FILES = auto()
    ARRIVAL = auto()
    """Nothing dates the window, so it stands where it was imported or comes in its file."""


@dataclass(frozen=True, slots=True)
class WindowDate:
    """A window with its date, and what that date rests on."""

    window: str
    at: datetime
    basis: DateBasis
    arrived_at: datetime
    name: WindowName

    @property
    def day(self) -> date | None:
        return None if self.basis is DateBasis.ARRIVAL else self.at.date()

    @property
    def is_misnamed(self) -> bool:
        """Whether the window is named as a date that its answers contradict."""
        near = (first - _SLACK <= self.at.date() <= last + _SLACK for first, last in self.spans)
        return self.basis is DateBasis.ANSWERS and not any(near)

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.name.spans or ((self.at.date(), self.at.date()),)

    def __str__(self) -> str:
        sources = {
            DateBasis.ANSWERS: f"answers of {self.day}",
            DateBasis.NAME: f"named for {self.day}",
            DateBasis.FILES: f"files of {self.day}",
            DateBasis.ARRIVAL: "undated, so placed as it came in",
        }
        return f"{self.window} ({sources[self.basis]})"


def dated(window: str, at: datetime, basis: DateBasis, arrived_at: datetime) -> WindowDate:
    return _with_named_date(WindowDate(window, at, basis, arrived_at, read_name(window)))


def _with_named_date(own: WindowDate) -> WindowDate:
    """Gives a window the date that it is named as, unless its answers state their own."""
    if own.basis is DateBasis.ANSWERS or own.name.span is None:
        return own
    return replace(own, at=_start_of(own.name.span[0]), basis=DateBasis.NAME)


def _spelt_alike(dates: Sequence[WindowDate]) -> Iterator[WindowDate]:
    """Reads unclear names as the clear ones are spelt: beside 20-02-2026, 03-02 is February."""
    ways = {own.name.is_day_first for own in dates} - {None}
    for own in dates:
        if len(ways) == 1 and len(own.name.spans) == 2:
            name = replace(own.name, spans=(own.name.spans[False in ways],))
            own = _with_named_date(replace(own, name=name))
        yield own


@dataclass(frozen=True)
class Timeline:
    """A study's windows in their order, with any reason to doubt that order."""

    windows: dict[str, WindowDate] = field(default_factory=dict)
    """Each window's date under its name, earliest first."""
    objections: tuple[str, ...] = ()
    """Each reason why no change may be reported, with its remedy."""
    cautions: tuple[str, ...] = ()
    """Warnings that leave the order certain."""
    notes: tuple[str, ...] = ()
    losses: Losses = field(default_factory=Losses)

    @property
    def warnings(self) -> list[str]:
        return [*self.objections, *self.cautions]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {window: place for place, window in enumerate(self.windows)}

    def place(self, window: str) -> int:
        """Returns a window's place in time. One whose headers are all damaged comes last."""
        return self._places.get(window, len(self._places))

    def in_order(self, windows: Iterable[str]) -> list[str]:
        return sorted(windows, key=self.place)

    def answer_time(self, window: str, started_at: datetime, *, imported: bool) -> datetime:
        """Returns when an answer was given. A date in its window's name goes before a file's."""
        own = self.windows.get(window)
        if not (imported and own and own.basis is DateBasis.NAME):
            return started_at
        first, last = own.spans[0]
        return started_at if first <= started_at.date() <= last else own.at

    def check_certain(self) -> None:
        """Refuses to go on if the order is in doubt, as a command that reports only change must."""
        if self.objections:
            raise InputError(" ".join(self.objections))


def read_timeline(study: Study) -> Timeline:
    try:
        settings, unread = study.settings(), []
    except InputError as error:  # The rows of a study can be read whatever its settings.
        settings, unread = Settings(), [str(error)]
    timeline = timeline_of(study_dates(study), settings.window_order)
    lost = losses(study, settings.removed_windows)
    known = [*timeline.windows, *study.windows(), *lost.windows, *lost.removed]
    misspelt = _misspellings("window_order", settings.window_order, known)
    removed = [f"Left out on purpose, by removed_windows in study.toml: {', '.join(lost.removed)}."]
    return replace(
        timeline,
        objections=(*unread, *misspelt, *timeline.objections, *lost.objections()),
        cautions=(
            *timeline.cautions,
            *_misspellings("removed_windows", settings.removed_windows, known),
        ),
        notes=(*timeline.notes, *removed * bool(lost.removed)),
        losses=lost,
    )


def study_dates(study: Study) -> list[WindowDate]:
    """Dates each window by the surest and earliest of the ledgers that opened it."""
    found: defaultdict[str, list[tuple[bool, WindowDate]]] = defaultdict(list)
    for path in (path for window in study.windows() for path in study.window_ledgers(window)):
        if (header := header_of(path)) and not header.rereads:
            found[header.window].append((not header.opens, date_of_ledger(header, path)))
    return [
        min(own, key=lambda pair: (pair[0], pair[1].basis.value, pair[1].at))[1]
        for own in found.values()
    ]


def date_of_ledger(header: Header, path: Path | None = None) -> WindowDate:
    """Dates one ledger. Without its `path`, the dates of imported files are not looked for."""
    window, arrived_at = header.window, header.created_at
    if header.asks or header.dated:
        return dated(window, header.opened_at, DateBasis.ANSWERS, arrived_at)
    saved_at = _saved_at(path) if path and not read_name(window).span else None
    if saved_at is None:
        return dated(window, arrived_at, DateBasis.ARRIVAL, arrived_at)
    # Copying gives files new times in any order, so only their day is believed.
    is_fresh = saved_at.date() >= arrived_at.date()
    at = arrived_at if is_fresh else _start_of(saved_at.date())
    return dated(window, at, DateBasis.FILES, arrived_at)


def _saved_at(path: Path) -> datetime | None:
    """Returns the median time of an import's answers, unless they are of an undated table.

    The answers of such a table all have one time, which is only that of its last edit.
    """
    times = [attempt.started_at for attempt in records_of_kind(path, Attempt)]
    is_table = (reading.rule == NOTED.name for reading in records_of_kind(path, Reading))
    if not times or (len(set(times)) == 1 and any(is_table)):
        return None
    return middle(times)


def middle(times: Sequence[datetime]) -> datetime:
    return sorted(times)[(len(times) - 1) // 2]


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def timeline_of(dates: Sequence[WindowDate], stated: Sequence[str] = ()) -> Timeline:
    """Orders the windows. `stated` is the user's own order for some, and goes before dates."""
    by_date = sorted(
        _spelt_alike(dates), key=lambda own: (own.at, own.name.numbers, own.arrived_at)
    )
    spelt = {own.window.casefold(): own for own in by_date}
    settled = [spelt[name] for name in map(str.casefold, stated) if name in spelt]
    order = _rearranged(by_date, settled)
    unsettled = [own for own in order if own not in settled]
    misnamed = [str(own) for own in unsettled if own.is_misnamed]
    unplaced = [own.window for own in unsettled if not (own.day or own.name.stem or own.name.spans)]
    caution = (
        "These windows are named for another date than their answers have: "
        f"{listed(misnamed, _SHOWN)}. The answers' dates count."
    )
    note = (
        f"Nothing dates {listed(unplaced, _SHOWN)}, so the windows are taken in the order in "
        f"which they came in: {', '.join(own.window for own in order)}. Set window_order in "
        "study.toml if that is wrong."
    )
    return Timeline(
        {own.window: own for own in order},
        tuple(_disagreement(order, settled) or _overtaken(order, settled)),
        (caution,) * bool(misnamed),
        (note,) * bool(unplaced and len(order) > 1),
    )


def _rearranged(order: list[WindowDate], some: list[WindowDate]) -> list[WindowDate]:
    """Returns `order` with the places of `some` filled in the order that `some` has."""
    waiting, members = iter(some), set(some)
    return [next(waiting) if own in members else own for own in order]


def _disagreement(order: list[WindowDate], settled: list[WindowDate]) -> list[str]:
    """Sorts each series by its names, and reports it if any window has to move."""
    series: list[tuple[set[WindowDate], Callable[[WindowDate, WindowDate], bool]]] = [
        ({own for own in order if own.name.stem == stem}, _is_numbered_later)
        for stem in dict.fromkeys(own.name.stem for own in order if own.name.stem is not None)
    ]
    series.append(({own for own in order if own.name.spans}, _is_named_later))
    series.append((set(order), _is_misnamed_later))
    by_names, swaps, stated = order, [], set(settled)
    for members, is_later in series:
        own = [window for window in by_names if window in members]
        for end in range(1, len(own)):
            for at in range(end, 0, -1):
                first, second = own[at - 1 : at + 1]
                if {first, second} <= stated or not is_later(first, second):
                    break
                swaps.append((first, second))
                own[at - 1 : at + 1] = second, first
        by_names = _rearranged(by_names, own)
    if not swaps:
        return []
    involved = stated.union(*swaps)
    names, dates = (
        _setting([own.window for own in each if own in involved]) for each in (by_names, order)
    )
    return [
        f"The windows' names and dates disagree: {swaps[0][0]} comes before {swaps[0][1]}. No "
        "change is reported until you say which is right. At the top of study.toml, write "
        f"{names} if the names are, or {dates} if the dates are. Until then, {order[-1].window} "
        "is shown as the latest window."
    ]


def _overtaken(order: list[WindowDate], settled: list[WindowDate]) -> list[str]:
    """Reports an undated window that stands after older answers which came in later."""
    for place, own in enumerate(order):
        for other in order[:place] if own.basis is DateBasis.ARRIVAL else ():
            is_counted = own.name.stem is not None and own.name.stem == other.name.stem
            is_later = other.day and other.arrived_at > own.arrived_at
            if is_later and not (is_counted or {own, other} <= {*settled}):
                return [
                    f"Nothing says whether {own} comes before {other}. No change is reported "
                    f"until you list the windows, earliest first, at the top of study.toml: "
                    f"{_setting([each.window for each in order])} is how they are shown now."
                ]
    return []


def _is_numbered_later(first: WindowDate, second: WindowDate) -> bool:
    if first.name.month and second.name.month:
        # Excel writes February 2026 as Feb-26. Dated answers show whether that is a year.
        if all(map(_may_end_in_year, (first, second))):
            return first.name.numbers[::-1] > second.name.numbers[::-1]
        is_next_year = first.day and second.day and first.day.year < second.day.year
        ahead = second.name.month + 12 - first.name.month
        is_stated = first.basis is second.basis is DateBasis.ANSWERS
        if is_next_year or (ahead <= _MONTHS_OVER_NEW_YEAR and not is_stated):
            return False
    return first.name.numbers > second.name.numbers


def _may_end_in_year(own: WindowDate) -> bool:
    year = 2000 + own.name.numbers[-1] if len(own.name.numbers) == 2 else 0
    if own.basis is DateBasis.ANSWERS:
        return year == own.at.year
    return own.arrived_at.year - _YEARS_BACK <= year <= own.arrived_at.year


def _is_named_later(first: WindowDate, second: WindowDate) -> bool:
    """Compares named dates. If day and month are unclear, only dated windows are excused."""
    pairs = (
        zip(first.spans, second.spans, strict=True)
        if len(first.spans) == len(second.spans)
        else product(first.spans, second.spans)
    )
    later = [own[0] > other[1] for own, other in pairs]
    is_dated = {first.basis, second.basis} <= {DateBasis.ANSWERS, DateBasis.NAME}
    return all(later) if is_dated else any(later)


def _is_misnamed_later(first: WindowDate, second: WindowDate) -> bool:
    return (first.is_misnamed or second.is_misnamed) and _is_named_later(first, second)


def _misspellings(setting: str, names: Sequence[str], known: list[str]) -> list[str]:
    found = []
    for name in names:
        if name.casefold() not in map(str.casefold, known):
            close = difflib.get_close_matches(name, known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "Correct it, or take it out."
            found.append(f"In study.toml, {setting} has {name}, which is no window. {remedy}")
    return found


def _setting(windows: list[str]) -> str:
    return f"window_order = {json.dumps(windows, ensure_ascii=False)}"
