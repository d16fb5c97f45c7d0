"""A table's rows as prompts, whichever format the table came from."""

import re
from collections import Counter, defaultdict

from capture.errors import InputError
from capture.panel import headings
from capture.panel.cells import ERROR_VALUES, cleaned, label
from capture.panel.limits import check_column_count, check_prompt_count
from capture.panel.prompts import Prompt, derived_id
from capture.panel.retiring import mark_says_retired, status_says_retired
from capture.panel.tables import Table, listed

_RULE = re.compile(r":?-{3,}:?")
"""What stands under the header of a Markdown table."""


def prompts_of(table: Table) -> tuple[dict[int, Prompt], list[str]]:
    """The prompts by their number in the file, and what the user should check."""
    reader = _RowReader(table)
    prompts: dict[int, Prompt] = {}
    numbers_by_id: dict[str, int] = {}
    for number, cells in table.lines:
        if prompt := reader.prompt(number, cells):
            first = numbers_by_id.setdefault(prompt.id.casefold(), number)
            if first != number:
                raise _duplicate(prompt, f"{reader.units} {first} and {number}")
            prompts[number] = prompt
            check_prompt_count(len(prompts))
    return prompts, reader.notes()


def _duplicate(prompt: Prompt, places: str) -> InputError:
    what = "prompt and no id" if prompt.id == derived_id(prompt.text) else f"id {prompt.id}"
    return InputError(f"{places} have a duplicate {what}. Remove one, or give each its own id")


class _RowReader:
    def __init__(self, table: Table) -> None:
        check_column_count(len(table.names))
        names = _names(table)
        self.units = "entries" if table.unit == "entry" else f"{table.unit}s"
        self._unit = table.unit
        self._names = names
        self._header = [name.lower() for name in names] if table.has_header else None
        self._text_at = headings.prompt_column(names) or 0
        self._heading = names[self._text_at].lower()
        self._id_at = headings.id_column(names)
        self._status_at = headings.status_column(names)
        self._retired_at = headings.retired_columns(names)
        own = {self._text_at, self._id_at, *self._retired_at}
        self._others = [
            (at, headings.canonical(name))
            for at, name in enumerate(names)
            if name and at not in own
        ]
        self._unnamed = [at for at, name in enumerate(names) if not name]
        self._named_width = max(at for at, name in enumerate(names) if name) + 1
        self._noted: defaultdict[str, list[int]] = defaultdict(list)

    def prompt(self, number: int, cells: list[str]) -> Prompt | None:
        cells = cleaned(cells, self._unit, number)
        if not any(cells):
            return None
        if len(cells) != len(self._names):
            cells = self._fitted(number, cells)
        text = cells[self._text_at]
        if not text or ("---" in text and _RULE.fullmatch(text)):
            self._noted["with no prompt were skipped"].append(number)
            return None
        if text.lower() == self._heading and list(map(str.lower, cells)) == self._header:
            self._noted["that repeat the header were skipped"].append(number)
            return None
        given_id = "" if self._id_at is None else cells[self._id_at]
        if not ERROR_VALUES.isdisjoint(cells):
            self._check_errors(number, text, given_id)
        if self._unnamed and any(cells[at] for at in self._unnamed):
            self._noted["have cells with no heading, which were left out"].append(number)
        columns = {name: label(cells[at]) for at, name in self._others if cells[at]}
        return Prompt(given_id or derived_id(text), text, columns, self._is_retired(number, cells))

    def notes(self) -> list[str]:
        notes = [f"{self.units} {what}: {listed(found)}" for what, found in self._noted.items()]
        rivals = [name for name in self._names if headings.prompt_column([name]) is not None]
        if len(rivals) > 1:
            chosen = self._names[self._text_at]
            notes.insert(0, f"of the columns {', '.join(rivals)}, {chosen} is what is asked")
        return notes

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        if any(cells[self._named_width :]):
            raise InputError(
                f"{self._unit} {number} has more cells than the header has names. "
                "Put quotes around a prompt that holds the separator, or name the extra column"
            )
        width = len(self._names)
        return cells[:width] + [""] * (width - len(cells))

    def _check_errors(self, number: int, text: str, given_id: str) -> None:
        for what, cell in (("prompt", text), ("id", given_id)):
            if cell in ERROR_VALUES:
                raise InputError(
                    f"the {what} in {self._unit} {number} is the spreadsheet error {cell}. "
                    "Mend the formula, or type the text with an apostrophe before it"
                )
        self._noted["hold a spreadsheet error such as #N/A, kept as text"].append(number)

    def _is_retired(self, number: int, cells: list[str]) -> bool:
        retired = self._status_at is not None and status_says_retired(cells[self._status_at])
        for at in self._retired_at:
            mark = mark_says_retired(cells[at])
            if mark is None:
                raise InputError(
                    f'{self._unit} {number} has "{cells[at][:80]}" under {self._names[at]}. '
                    "Write yes or a date to retire the prompt, and no or nothing to keep asking it"
                )
            retired |= mark
        return retired


def _names(table: Table) -> list[str]:
    try:
        names = cleaned(table.names, table.unit, 0)
    except InputError:
        raise InputError("a heading is too long or holds a control character. Retype it") from None
    counts = Counter(headings.identity(name) for name in names if name)
    if twice := next((name for name, count in counts.items() if count > 1), None):
        raise InputError(f"two columns are headed {twice}. Rename one")
    return names
