"""What every format is read into: named columns and numbered rows of text."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from capture.errors import InputError
from capture.panel.headings import PROMPT_COLUMNS

_LISTED = 10

Line = tuple[int, list[str]]
"""A row's number in the file, and its cells."""


@dataclass(frozen=True, slots=True)
class Table:
    names: list[str]
    lines: Iterable[Line]
    unit: str = "line"
    """What the user's own program calls the thing that is numbered."""
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    """What the user should check. It is complete once `lines` has been read."""


def no_header() -> InputError:
    return InputError(
        f"no column is headed {', '.join(PROMPT_COLUMNS)}. "
        'Add a header row, with "prompt" above the prompts'
    )


def damaged_workbook() -> InputError:
    return InputError("the workbook is damaged. Open it in Excel, and save it again as .xlsx")


def headerless_note(first: str) -> str:
    return (
        f'there is no header, so "{first[:80]}" is taken as the first prompt. '
        'To be sure, put "prompt" above the prompts'
    )


def title_note(heading: str) -> str:
    return f'what stands above the heading "{heading}" is taken as a title, and is not asked'


def listed(items: Iterable[object]) -> str:
    every = list(items)
    more = f" and {len(every) - _LISTED:,} more" if len(every) > _LISTED else ""
    return ", ".join(map(str, every[:_LISTED])) + more
