"""The protocol's columns of a prompt: from the panel, or else from the parts of its id."""

import re

from capture.errors import InputError
from capture.study.subpanels import column_key
from citepanel.analysis.panel_columns import BLANK, PanelColumn, panel_column
from citepanel.coding.coded import CodedStudy


def prompt_column(coded: CodedStudy, name: str, *, needed: bool = False) -> PanelColumn:
    """Returns a column of the prompts. One that the study lacks is blank, unless it is `needed`."""
    ids, pattern = coded.sample.values("prompt_id"), re.compile(coded.codebook.prompt_id)
    part = next(
        (group for group in pattern.groupindex if column_key(group) == column_key(name)), ""
    )
    matches = {key: pattern.fullmatch(key) for key in ids} if part else {}
    of_ids = {key: match[part] for key, match in matches.items() if match and match[part]}
    try:
        column = panel_column(coded.sample, name)
    except InputError:
        if needed and not of_ids:
            raise
        column = PanelColumn(part or name, dict.fromkeys(ids, BLANK))
    spellings = {cell.casefold(): cell for cell in column.cells.values()}
    lacking = {
        key: spellings.get(cell.casefold(), cell)
        for key, cell in of_ids.items()
        if column.cells[key] == BLANK
    }
    return PanelColumn(column.name, column.cells | lacking, column.warnings)
