"""A cell's text, made the same whichever program saved it."""

import re
import unicodedata

from capture.errors import InputError
from capture.panel.limits import MAX_PROMPT_LENGTH

ERROR_VALUES = frozenset(
    {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
    | {"#ERROR!", "#NV", "#BEZUG!", "#WERT!", "#NOM?", "#VALEUR!", "#N/D", "#¿NOMBRE?", "#¡REF!"}
)
"""What a spreadsheet shows for a failed formula, and so writes to CSV."""

_BOOLEANS = {"TRUE": "true", "True": "true", "FALSE": "false", "False": "false"}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_HALF_LETTER = re.compile(r"[\ud800-\udfff]")
_PADDING = re.compile(r"^[\s\u200b]+|(?<![\s\u200b])[\s\u200b]+$")
_LINE_END = re.compile(r"\r+\n?")


def cleaned(cells: list[str], unit: str, number: int) -> list[str]:
    whole = "".join(cells)
    if len(whole) > MAX_PROMPT_LENGTH and max(map(len, map(str.strip, cells))) > MAX_PROMPT_LENGTH:
        raise InputError(
            f"{unit} {number} has a cell of over {MAX_PROMPT_LENGTH:,} letters. Cut it"
        )
    # Nearly every row is printable throughout, and so needs none of the slower patterns.
    if whole.isprintable():
        return list(map(str.strip, cells))
    cells = list(map(clean, cells))
    if any(map(_CONTROL.search, cells)):
        raise InputError(f"{unit} {number} holds a control character. Type it again")
    if _HALF_LETTER.search(whole):
        raise InputError(f"{unit} {number} holds half of an emoji or letter. Type it again")
    return cells


def clean(cell: str) -> str:
    cell = cell.replace("\ufeff", "").replace("\xa0", " ")
    return _PADDING.sub("", _LINE_END.sub("\n", cell))


def label(cell: str) -> str:
    """Rows are grouped by these cells, so an accent or a boolean must have one spelling."""
    return _BOOLEANS.get(cell) or unicodedata.normalize("NFC", cell)
