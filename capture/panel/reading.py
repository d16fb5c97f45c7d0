"""A panel file to its prompts, or to an error that names the line and the remedy."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container
from pathlib import Path

from capture.errors import InputError, listed
from capture.files import read_limited
from capture.panel.doubts import doubts
from capture.panel.prompts import LABEL_COLUMNS, Panel, Prompt, derived_id, wording_key
from capture.panel.retiring import mark_says_retired, status_says_retired
from capture.tables.headings import Layout, plain_heading
from capture.tables.reading import naming, read_table
from capture.tables.table import ERROR_VALUES, Table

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
