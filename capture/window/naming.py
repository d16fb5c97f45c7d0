"""Which window a request means."""

from collections.abc import Callable, Iterable

from capture.errors import InputError
from capture.names import safe_name
from capture.study.folder import Study
from capture.study.openings import Opening
from capture.study.records import now
from capture.study.settings import Settings


def checked_name(name: str, study: Study) -> str:
    name = safe_name(name, "window", "W1 or 2027-01-04")
    for other in study.windows():
        if other != name and other.casefold() == name.casefold():
            raise InputError(
                f"The study has a window {other}, and on Windows and macOS {name} would be the "
                f"same folder. Use {other} to go on with it, or choose another name."
            )
    return name


def next_window(
    opened: Iterable[Opening],
    settings: Settings,
    has_work: Callable[[Opening], bool],
    *,
    late: bool,
) -> tuple[str, list[str]]:
    """The latest window with time and work left, or else today's date; and any warning.

    One that ran out of time is passed over, or a single bad week would stop a schedule for good.
    """
    warnings = []
    for age, opening in enumerate(reversed(list(opened))):
        in_time = now() <= opening.closes_at(settings)
        if (in_time or age == 0) and has_work(opening):
            if in_time or late:
                return opening.window, []
            warnings.append(
                f"Window {opening.window} ran out of time with trials still to ask. "
                "To ask them all the same, name it and add --late."
            )
    return now().date().isoformat(), warnings
