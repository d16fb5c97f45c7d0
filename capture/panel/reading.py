"""A panel file to its prompts, or to an error that names the line and the remedy."""

import re
from pathlib import Path

from capture.encodings import decode
from capture.errors import InputError
from capture.files import read_limited
from capture.panel import tables
from capture.panel.headings import PROMPT_COLUMNS, id_column, plain, prompt_column, retired_column
from capture.panel.prompts import Panel, Prompt, derived_id

MAX_BYTES = 50_000_000
MAX_PROMPTS = 100_000
MAX_PROMPT_LENGTH = 8192
"""The most that AI Mode's own input box takes."""

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_PADDING = re.compile(r"^[\s\u200b]+|[\s\u200b]+$")


def read_panel(path: Path) -> Panel:
    data = read_limited(path, "panel", MAX_BYTES)
    if data.startswith(_WORKBOOKS):
        raise InputError(f'The panel {path} is a workbook. In Excel, save it as "CSV UTF-8".')
    text, guess = decode(data, path)
    try:
        table = _table(text, path)
        prompts, skipped = _prompts(table)
    except InputError as error:
        raise InputError(f"In the panel {path}, {error}.") from None
    if not prompts:
        raise InputError(
            f"The panel {path} is empty: it has no prompts. "
            'Give it a first line that says "prompt", then one prompt a line.'
        )
    warnings = [guess] if guess else []
    rivals = [name for name in table.names if prompt_column([name]) is not None]
    if len(rivals) > 1:
        chosen = rivals[prompt_column(rivals) or 0]
        warnings.append(f"Of the columns {', '.join(rivals)} in {path}, {chosen} is what is asked.")
    if skipped:
        lines = ", ".join(map(str, skipped[:10]))
        warnings.append(f"In {path}, lines with no prompt were skipped: {lines}.")
    return Panel(tuple(prompts), tuple(warnings))


def _table(text: str, path: Path) -> tables.Table:
    suffix = path.suffix.lower()
    if not text.strip():
        return tables.from_lines("")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return tables.from_json(text)
    may_be_a_list = suffix not in (".csv", ".tsv")
    if table := tables.from_delimited(text, may_be_a_list=may_be_a_list):
        return table
    if may_be_a_list:
        return tables.from_lines(text)
    raise InputError(
        f"no column is headed {', '.join(PROMPT_COLUMNS)}. Add a header row, "
        "or, for one prompt a line with no header, name the file .txt"
    )


def _prompts(table: tables.Table) -> tuple[list[Prompt], list[int]]:
    _check_names(table.names)
    text_at, id_at = prompt_column(table.names), id_column(table.names)
    retired_at = retired_column(table.names)
    header = [name.lower() for name in table.names]
    prompts: list[Prompt] = []
    skipped = []
    lines_by_id: dict[str, int] = {}
    for number, raw_cells in table.lines:
        cells = [_PADDING.sub("", cell).replace("\xa0", " ") for cell in raw_cells]
        if not any(cells) or (len(header) > 1 and [cell.lower() for cell in cells] == header):
            continue
        _check_cells(cells, table.names, number)
        filled = {index: cell for index, cell in enumerate(cells) if cell}
        if text_at not in filled:
            skipped.append(number)
            continue
        text = filled.pop(text_at)
        given_id = filled.pop(id_at, None) if id_at is not None else None
        retired = retired_at is not None and filled.pop(retired_at, "").lower() in ("true", "yes")
        columns = {table.names[index]: cell for index, cell in filled.items() if table.names[index]}
        prompts.append(Prompt(given_id or derived_id(text), text, columns, retired))
        first = lines_by_id.setdefault(prompts[-1].id.casefold(), number)
        if first != number:
            twice = f"duplicate id {given_id}" if given_id else "duplicate prompt and no id"
            raise InputError(
                f"lines {first} and {number} have a {twice}. Remove one, or give each its own id"
            )
        if len(prompts) > MAX_PROMPTS:
            raise InputError(f"there are more than {MAX_PROMPTS:,} prompts. Split the study")
    return prompts, skipped


def _check_names(names: list[str]) -> None:
    found = [plain(name) for name in names if name]
    if twice := next((name for name in found if found.count(name) > 1), None):
        raise InputError(f"two columns are headed {twice}. Rename one")


def _check_cells(cells: list[str], names: list[str], number: int) -> None:
    last_named = max(index for index, name in enumerate(names) if name)
    if any(cells[last_named + 1 :]):
        raise InputError(
            f"line {number} has more cells than the header has names. "
            "Put quotes around a prompt that holds the separator, or name the extra column"
        )
    if any(_CONTROL.search(cell) for cell in cells):
        raise InputError(f"line {number} holds a control character. Type that line again")
    if any(len(cell) > MAX_PROMPT_LENGTH for cell in cells):
        raise InputError(f"line {number} has a cell of over {MAX_PROMPT_LENGTH:,} letters. Cut it")
