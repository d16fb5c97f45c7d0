"""A panel file to its prompts, or to an error that names the line and the remedy."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from pathlib import Path

from capture.errors import InputError, listed
from capture.files.access import read_limited
from capture.panel.prompts import LABEL_COLUMNS, Panel, Prompt, derived_id, wording_key
from capture.tables.headings import Layout, plain_heading
from capture.tables.reader import naming, read_table
from capture.tables.table import ERROR_VALUES, Table

# JOINED: What is read as written, but is probably not what the user meant.

_MARKER = re.compile(r"([-*\u2022]|#+|//|\d{1,3}[.)])\s|```")
# UTF-8 that was opened as Windows-1252, as Excel does with a CSV file that has no byte-order mark.
_GARBLED = re.compile(r"\xc3[\xa1-\xbf]|\xe2\u20ac|\ufffd")
_TOTALS = ("total", "totals", "total:", "grand total")


def doubts(prompts: list[tuple[int, Prompt]], unit: str) -> Iterator[str]:
    texts = {number: prompt.text for number, prompt in prompts}
    last = max(texts)
    found = {
        "starts with a bullet, a number or a comment mark": [
            number for number, text in texts.items() if _MARKER.match(text)
        ],
        "has garbled letters": [
            number for number, text in texts.items() if not text.isascii() and _GARBLED.search(text)
        ],
        "holds a line break": [number for number, text in texts.items() if "\n" in text],
        "looks like a row of totals": [last] if texts[last].lower() in _TOTALS else [],
    }
    for what, numbers in found.items():
        if numbers:
            yield f"a prompt {what}, and is asked as it stands: {unit} {listed(numbers)}"
    for name in LABEL_COLUMNS:
        yield from _spellings(name, {prompt.columns.get(name, "") for _, prompt in prompts})


def _spellings(name: str, labels: set[str]) -> Iterator[str]:
    alike = defaultdict(list)
    for label in sorted(labels - {""}):
        plain = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
        alike[plain].append(f'"{label}"')
    if groups := [" and ".join(group) for group in alike.values() if len(group) > 1]:
        yield f"under {name}, {listed(groups)} count as different. If they are one, retype it"


# JOINED: The ways in which people mark a prompt as retired.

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
_STATUS = re.compile(r"retired\b(?!\?)", re.IGNORECASE)


def mark_says_retired(cell: str) -> bool | None:
    """For a cell of the retired column. None if it says neither yes nor no."""
    mark = cell.lower().rstrip(_EMOJI_STYLE)
    if mark in _NO:
        return False
    return True if mark in _YES or _DATE.fullmatch(mark) else None


def status_says_retired(cell: str) -> bool:
    return bool(_STATUS.match(cell))


MAX_BYTES = 50_000_000
MAX_PROMPTS = 100_000
MAX_PROMPT_LENGTH = 8192
"""The most that AI Mode's own input box takes."""

_PROMPTS = (
    *("prompt", "prompts", "prompttext", "query", "queries"),
    *("question", "questions", "keyword", "keywords", "text"),
)
_RETIRED = ("retired", "isretired", "retiredon", "retiredat", "retireddate", "dateretired")
_LAYOUT = Layout(
    {"prompt": _PROMPTS},
    {"id": ("id", "promptid", "queryid", "questionid"), "retired": _RETIRED}
    | {name: (name,) for name in ("status", *LABEL_COLUMNS)},
    headerless=True,
    sheet_names=("panel", "prompts"),
    max_rows=MAX_PROMPTS,
)
_LABELS = {name.lower(): name for name in LABEL_COLUMNS}
_BOOLEANS = {"TRUE": "true", "True": "true", "FALSE": "false", "False": "false"}
_FAULTS = {
    "a control character": re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"),
    "half of an emoji or letter": re.compile(r"[\ud800-\udfff]"),
}


def read_panel(path: Path, frozen_ids: Container[str] = ()) -> Panel:
    """A prompt whose id is among `frozen_ids` is kept even if it repeats another."""
    return parse_panel(read_limited(path, "panel", MAX_BYTES), path, frozen_ids)


def parse_panel(data: bytes, path: Path, frozen_ids: Container[str] = ()) -> Panel:
    with naming(path, "panel"):
        table, warnings = read_table(data, path, _LAYOUT)
        reader = _PromptReader(table)
        prompts = reader.prompts(frozen_ids)
    if not prompts:
        raise InputError(
            f"The panel {path} is empty: it has no prompts. "
            'Give it a first line that says "prompt", then one prompt a line.'
        )
    notes = (*table.notes, *reader.notes(), *doubts(prompts, table.unit))
    warnings += [f"In {path}, {note}." for note in notes]
    return Panel(tuple(prompt for _, prompt in prompts), tuple(warnings))


class _PromptReader:
    def __init__(self, table: Table) -> None:
        self._table, names = table, table.names
        _check_cells(names, "the header")
        counts = Counter(_LAYOUT.identity(name) for name in names if name)
        if twice := next((name for name, count in counts.items() if count > 1), None):
            raise InputError(f"two columns are headed {twice}. Rename one")
        places = _LAYOUT.places(names)
        self._text_at, self._id_at = places["prompt"], places.get("id")
        self._status_at = places.get("status")
        self._retired_at = [at for at, name in enumerate(names) if plain_heading(name) in _RETIRED]
        own = {self._text_at, self._id_at, *self._retired_at}
        # A well-known column gets one spelling, so that windows agree.
        self._others = [
            (at, _LABELS.get(plain_heading(name), name))
            for at, name in enumerate(names)
            if name and at not in own
        ]
        self._unnamed = [at for at, name in enumerate(names) if not name]
        self._noted: defaultdict[str, list[int]] = defaultdict(list)

    def prompts(self, frozen_ids: Container[str]) -> list[tuple[int, Prompt]]:
        """Each prompt with its number in the file. Repeats that have no id become one."""
        groups: defaultdict[object, list[tuple[int, Prompt]]] = defaultdict(list)
        for count, (number, cells) in enumerate(self._table.rows()):
            if prompt := self._prompt(number, cells):
                has_id = self._id_at is not None and cells[self._id_at]
                key = count if has_id else (wording_key(prompt.text), prompt.retired)
                groups[key].append((number, prompt))
                _LAYOUT.check_row_count(len(groups))
        kept: list[tuple[int, Prompt]] = []
        for group in groups.values():
            frozen = {row[1].id: row for row in reversed(group) if row[1].id in frozen_ids}
            chosen = list(frozen.values()) or group[:1]
            kept += chosen
            if repeats := [row[0] for row in group if row not in chosen]:
                self._noted["that repeat a prompt, in any capitals, were left out"] += repeats
        kept.sort(key=lambda row: row[0])
        self._check_ids(kept)
        return kept

    def notes(self) -> list[str]:
        units, names = self._table.units, self._table.names
        notes = [f"{units} {what}: {listed(sorted(found))}" for what, found in self._noted.items()]
        rivals = [name for name in names if plain_heading(name) in _PROMPTS]
        if len(rivals) > 1:
            chosen = names[self._text_at]
            notes.insert(0, f"of the columns {', '.join(rivals)}, {chosen} is what is asked")
        return notes

    def _prompt(self, number: int, cells: list[str]) -> Prompt | None:
        where, text = f"{self._table.unit} {number}", cells[self._text_at]
        _check_cells(cells, where)
        if not text or ("---" in text and re.fullmatch(r":?-{3,}:?", text)):
            self._noted["with no prompt were skipped"].append(number)
            return None
        given_id = "" if self._id_at is None else cells[self._id_at]
        if not ERROR_VALUES.isdisjoint(cells):
            for what, cell in (("prompt", text), ("id", given_id)):
                if cell in ERROR_VALUES:
                    raise InputError(
                        f"the {what} in {where} is the spreadsheet error {cell}. "
                        "Mend the formula, or type the text with an apostrophe before it"
                    )
            self._noted["hold a spreadsheet error such as #N/A, kept as text"].append(number)
        if self._unnamed and any(cells[at] for at in self._unnamed):
            self._noted["have cells with no heading, which were left out"].append(number)
        # Rows are grouped by these cells, so an accent or a boolean must have one spelling.
        columns = {
            name: _BOOLEANS.get(cell) or unicodedata.normalize("NFC", cell)
            for at, name in self._others
            if (cell := cells[at])
        }
        return Prompt(given_id or derived_id(text), text, columns, self._is_retired(where, cells))

    def _is_retired(self, where: str, cells: list[str]) -> bool:
        retired = self._status_at is not None and status_says_retired(cells[self._status_at])
        for at in self._retired_at:
            mark = mark_says_retired(cells[at])
            if mark is None:
                raise InputError(
                    f'{where} has "{cells[at][:80]}" under {self._table.names[at]}. '
                    "Write yes or a date to retire the prompt, and no or nothing to keep asking it"
                )
            retired |= mark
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
    if len(whole) > MAX_PROMPT_LENGTH and max(map(len, cells)) > MAX_PROMPT_LENGTH:
        raise InputError(f"{where} has a cell of over {MAX_PROMPT_LENGTH:,} letters. Cut it")
    if not whole.isprintable():
        for fault, pattern in _FAULTS.items():
            if pattern.search(whole):
                raise InputError(f"{where} holds {fault}. Type it again")
