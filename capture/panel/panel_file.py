"""Reading a panel file into prompts.

What cannot be read gives an error that names the line and the remedy. What can be read, but is
probably not what the user meant, is kept as written and gives a warning.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from pathlib import Path

from capture.errors import InputError, listed
from capture.files.access import read_limited
from capture.panel.prompts import LABEL_COLUMNS, Panel, Prompt, derived_id, wording_key
from capture.tables.headings import ExpectedColumns, plain_heading
from capture.tables.reader import errors_about, read_table
from capture.tables.table import ERROR_VALUES, InputTable

_MAX_BYTES = 50_000_000
MAX_PROMPTS = 100_000
_MAX_PROMPT_LENGTH = 8192
"""The most characters that AI Mode's own input box takes."""

_PROMPT_HEADINGS = (
    *("prompt", "prompts", "prompttext", "query", "queries"),
    *("question", "questions", "keyword", "keywords", "text"),
)
_RETIRED_HEADINGS = ("retired", "isretired", "retiredon", "retiredat", "retireddate", "dateretired")
_EXPECTED = ExpectedColumns(
    {"prompt": _PROMPT_HEADINGS},
    {"id": ("id", "promptid", "queryid", "questionid"), "retired": _RETIRED_HEADINGS}
    | {name: (name,) for name in ("status", *LABEL_COLUMNS)},
    headerless=True,
    sheet_names=("panel", "prompts"),
    max_rows=MAX_PROMPTS,
)
_LABELS = {name.lower(): name for name in LABEL_COLUMNS}
_BOOLEANS = {"TRUE": "true", "True": "true", "FALSE": "false", "False": "false"}
_FORBIDDEN_CHARACTERS = {
    "a control character": re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"),
    "half of an emoji or letter": re.compile(r"[\ud800-\udfff]"),
}

_LIST_MARKER = re.compile(r"([-*\u2022]|#+|//|\d{1,3}[.)])\s|```")
# This is UTF-8 read as Windows-1252, as Excel reads a CSV file that has no byte-order mark.
_GARBLED = re.compile(r"\xc3[\xa1-\xbf]|\xe2\u20ac|\ufffd")
_TOTALS = ("total", "totals", "total:", "grand total")

# People mark a prompt as retired with a word, a tick or a date.
_TICKS = "\u2713\u2714\u2611\u2612\u2705\u221a\U0001f5f8\U0001f5f9"
_YES = frozenset({"yes", "y", "true", "1", "1.0", "x", "retired", *_TICKS})
_NO = frozenset({"", "no", "n", "false", "0", "0.0", "\u2610"})
_EMOJI_STYLE = "\ufe0f"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_YEAR = r"(\d\d|\d{4})"
# Only that it is a date matters, so the order of day and month need not be settled.
_DATE = re.compile(
    rf"""( \d{{4}}[-/.]\d\d?([-/.]\d\d?)?
         | \d\d?[-/.]\d\d?[-/.]{_YEAR}
         | {_DAY}[-\ ]{_MONTH}(,?[-\ ]{_YEAR})?
         | {_MONTH}[-\ ]({_DAY},?\ )?{_YEAR}
         ) ([t\ ]\d\d?:\d\d.*)?""",
    re.VERBOSE,
)
_RETIRED_STATUS = re.compile(r"retired\b(?!\?)", re.IGNORECASE)


def read_panel(path: Path, frozen_ids: Container[str] = ()) -> Panel:
    """Read a panel file.

    A prompt whose id is in `frozen_ids` is kept even if it repeats another.
    """
    return parse_panel(read_limited(path, "panel", _MAX_BYTES), path, frozen_ids)


def parse_panel(data: bytes, path: Path, frozen_ids: Container[str] = ()) -> Panel:
    """Read a panel from the bytes of the file at `path`, as `read_panel` does."""
    with errors_about(path, "panel"):
        table, warnings = read_table(data, path, _EXPECTED)
        reader = _PromptReader(table)
        prompts = reader.prompts(frozen_ids)
    if not prompts:
        raise InputError(
            f"The panel {path} is empty: it has no prompts. "
            'Give it a first line that says "prompt", then one prompt a line.'
        )
    notes = (*table.notes, *reader.notes(), *_likely_mistakes(prompts, table.unit))
    warnings += [f"In {path}, {note}." for note in notes]
    return Panel(tuple(prompt for _, prompt in prompts), tuple(warnings))


class _PromptReader:
    """Turns a table's rows into prompts, and notes the rows that the user should check."""

    def __init__(self, table: InputTable) -> None:
        self._table, names = table, table.names
        _check_cells(names, "the header")
        counts = Counter(_EXPECTED.heading_key(name) for name in names if name)
        if twice := next((name for name, count in counts.items() if count > 1), None):
            raise InputError(f"two columns are headed {twice}. Rename one")
        positions = _EXPECTED.positions_in(names)
        self._text_at, self._id_at = positions["prompt"], positions.get("id")
        self._status_at = positions.get("status")
        self._retired_at = [
            at for at, name in enumerate(names) if plain_heading(name) in _RETIRED_HEADINGS
        ]
        special = {self._text_at, self._id_at, *self._retired_at}
        # A well-known column gets one spelling, so that windows agree.
        self._other_columns = [
            (at, _LABELS.get(plain_heading(name), name))
            for at, name in enumerate(names)
            if name and at not in special
        ]
        self._unnamed_at = [at for at, name in enumerate(names) if not name]
        self._rows_by_note: defaultdict[str, list[int]] = defaultdict(list)

    def prompts(self, frozen_ids: Container[str]) -> list[tuple[int, Prompt]]:
        """Return each prompt with its row's number. Repeats that have no id become one prompt."""
        groups: defaultdict[object, list[tuple[int, Prompt]]] = defaultdict(list)
        for count, (number, cells) in enumerate(self._table.rows()):
            if prompt := self._prompt(number, cells):
                has_id = self._id_at is not None and cells[self._id_at]
                key = count if has_id else (wording_key(prompt.text), prompt.retired)
                groups[key].append((number, prompt))
                _EXPECTED.check_row_count(len(groups))
        kept: list[tuple[int, Prompt]] = []
        for group in groups.values():
            frozen = {row[1].id: row for row in reversed(group) if row[1].id in frozen_ids}
            chosen = list(frozen.values()) or group[:1]
            kept += chosen
            if repeats := [row[0] for row in group if row not in chosen]:
                self._rows_by_note["that repeat a prompt, in any capitals, were left out"] += (
                    repeats
                )
        kept.sort(key=lambda row: row[0])
        self._check_ids(kept)
        return kept

    def notes(self) -> list[str]:
        units, names = self._table.units, self._table.names
        notes = [
            f"{units} {what}: {listed(sorted(numbers))}"
            for what, numbers in self._rows_by_note.items()
        ]
        candidates = [name for name in names if plain_heading(name) in _PROMPT_HEADINGS]
        if len(candidates) > 1:
            chosen = names[self._text_at]
            notes.insert(
                0, f"of the columns {', '.join(candidates)}, {chosen} is taken as the prompt"
            )
        return notes

    def _prompt(self, number: int, cells: list[str]) -> Prompt | None:
        where, text = f"{self._table.unit} {number}", cells[self._text_at]
        _check_cells(cells, where)
        if not text or ("---" in text and re.fullmatch(r":?-{3,}:?", text)):
            self._rows_by_note["with no prompt were skipped"].append(number)
            return None
        given_id = "" if self._id_at is None else cells[self._id_at]
        if not ERROR_VALUES.isdisjoint(cells):
            for what, cell in (("prompt", text), ("id", given_id)):
                if cell in ERROR_VALUES:
                    raise InputError(
                        f"the {what} in {where} is the spreadsheet error {cell}. "
                        "Mend the formula, or type the text with an apostrophe before it"
                    )
            self._rows_by_note["hold a spreadsheet error such as #N/A, kept as text"].append(number)
        if self._unnamed_at and any(cells[at] for at in self._unnamed_at):
            self._rows_by_note["have cells with no heading, which were left out"].append(number)
        # Rows are grouped by these cells, so an accent or a boolean must have one spelling.
        columns = {
            name: _BOOLEANS.get(cell) or unicodedata.normalize("NFC", cell)
            for at, name in self._other_columns
            if (cell := cells[at])
        }
        return Prompt(given_id or derived_id(text), text, columns, self._is_retired(where, cells))

    def _is_retired(self, where: str, cells: list[str]) -> bool:
        status = "" if self._status_at is None else cells[self._status_at]
        retired = bool(_RETIRED_STATUS.match(status))
        for at in self._retired_at:
            answer = _cell_says_retired(cells[at])
            if answer is None:
                raise InputError(
                    f'{where} has "{cells[at][:80]}" under {self._table.names[at]}. '
                    "Write yes or a date to retire the prompt, and no or nothing to keep asking it"
                )
            retired |= answer
        return retired

    def _check_ids(self, prompts: list[tuple[int, Prompt]]) -> None:
        numbers: dict[str, int] = {}
        for number, prompt in prompts:
            if (first := numbers.get(prompt.id.casefold())) is not None:
                is_derived = prompt.id == derived_id(prompt.text)
                raise InputError(
                    f"{self._table.units} {first} and {number} have a duplicate "
                    f"{'prompt and no id' if is_derived else f'id {prompt.id}'}. "
                    "Remove one, or give each its own id"
                )
            numbers[prompt.id.casefold()] = number


def _check_cells(cells: list[str], where: str) -> None:
    whole = "".join(cells)
    if len(whole) > _MAX_PROMPT_LENGTH and max(map(len, cells)) > _MAX_PROMPT_LENGTH:
        raise InputError(f"{where} has a cell of over {_MAX_PROMPT_LENGTH:,} letters. Shorten it")
    if not whole.isprintable():
        for fault, pattern in _FORBIDDEN_CHARACTERS.items():
            if pattern.search(whole):
                raise InputError(f"{where} holds {fault}. Type it again")


def _cell_says_retired(cell: str) -> bool | None:
    """Return whether a cell of the retired column says yes, or None if it is unclear."""
    answer = cell.lower().rstrip(_EMOJI_STYLE)
    if answer in _NO:
        return False
    return True if answer in _YES or _DATE.fullmatch(answer) else None


def _likely_mistakes(prompts: list[tuple[int, Prompt]], unit: str) -> Iterator[str]:
    """Yield a warning for each kind of prompt or label that is probably a mistake."""
    texts = {number: prompt.text for number, prompt in prompts}
    last = max(texts)
    rows_by_mistake = {
        "starts with a bullet, a number or a comment mark": [
            number for number, text in texts.items() if _LIST_MARKER.match(text)
        ],
        "has garbled letters": [
            number for number, text in texts.items() if not text.isascii() and _GARBLED.search(text)
        ],
        "holds a line break": [number for number, text in texts.items() if "\n" in text],
        "looks like a row of totals": [last] if texts[last].lower() in _TOTALS else [],
    }
    for mistake, numbers in rows_by_mistake.items():
        if numbers:
            yield f"a prompt {mistake}, and is asked as it stands: {unit} {listed(numbers)}"
    for name in LABEL_COLUMNS:
        yield from _label_variants(name, {prompt.columns.get(name, "") for _, prompt in prompts})


def _label_variants(name: str, labels: set[str]) -> Iterator[str]:
    """Yield a warning if a column's labels differ only in capitals, spacing or a full stop."""
    alike = defaultdict(list)
    for label in sorted(labels - {""}):
        plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
        alike[plain].append(f'"{label}"')
    if groups := [" and ".join(group) for group in alike.values() if len(group) > 1]:
        yield f"under {name}, {listed(groups)} count as different. Retype any that are the same"
