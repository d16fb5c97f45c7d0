"""A panel file to its prompts, or to an error that names the line and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from capture.errors import InputError
from capture.files import read_limited
from capture.panel import formats
from capture.panel.doubts import doubts
from capture.panel.limits import MAX_BYTES
from capture.panel.prompts import Panel
from capture.panel.rows import prompts_of
from capture.panel.tables import Table


def read_panel(path: Path) -> Panel:
    table, guess = _table(read_limited(path, "panel", MAX_BYTES), path)
    with _naming(path):
        prompts, notes = prompts_of(table)
    if not prompts:
        raise InputError(
            f"The panel {path} is empty: it has no prompts. "
            'Give it a first line that says "prompt", then one prompt a line.'
        )
    warnings = [guess] if guess else []
    warnings += [
        f"In {path}, {note}." for note in (*table.notes, *notes, *doubts(prompts, table.unit))
    ]
    return Panel(tuple(prompts.values()), tuple(warnings))


def _table(data: bytes, path: Path) -> tuple[Table, str | None]:
    ending = path.suffix.lower()
    with _naming(path):
        formats.check_kind(data, ending)
        if formats.is_workbook(data):
            from capture.panel.workbooks import from_workbook  # openpyxl is slow to import.

            return from_workbook(data), None
    text, guess = formats.text_of(data, path)
    with _naming(path):
        return formats.from_text(text, ending), guess


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the panel {path}, {error}.") from None
