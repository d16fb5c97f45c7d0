"""The header and rows of a CSV or TSV file."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from capture.errors import InputError
from capture.panel.delimited import numbered_rows
from capture.panel.headings import TITLE_ROWS
from capture.panel.tables import Line
from capture.sheets.columns import Header, Request

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'\A"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;\t|]|$)', re.MULTILINE)


def from_text(text: str, request: Request, *, headerless: bool) -> tuple[Header, Iterator[Line]]:
    declared = _DECLARED.match(text)
    if declared:
        text = text[declared.end() :]
    tops = {each: _top(text, each) for each in (declared[1] if declared else _SEPARATORS)}
    # On a tie below, the separator that parts the most lines is the first and so is chosen.
    order = sorted(tops, key=lambda each: -sum(len(cells) > 1 for _, cells in tops[each]))
    headers = {each: found for each in order if (found := request.header_in(tops[each]))}
    separator = max(headers, key=lambda each: request.rank(headers[each]), default=order[0])
    top = tops[separator]
    if not top:
        raise InputError("there is nothing to read: it is empty. Check that it was saved")
    header = headers.get(separator)
    if headerless and (header is None or _is_a_value(header, top, request)):
        header = request.by_position()
    else:
        header = header or Header(*max(top, key=lambda line: len(line[1])), {})
        request.check(header)
    # In a lone column, a comma on some lines is part of the cell.
    below = [cells for number, cells in top if number > header.number]
    if len(header.cells) == 1 and 2 * sum(len(cells) > 1 for cells in below) <= len(below):
        separator = _NO_SEPARATOR
    return header, _rows(text, header.number, separator)


def _is_a_value(header: Header, top: list[Line], request: Request) -> bool:
    """A cell far down may happen to be the word for one heading among several."""
    return not request.is_met(header) and header.number != top[0][0] and len(header.places) < 2


def _top(text: str, separator: str) -> list[Line]:
    """Each line is read alone, since a title may hold a stray quote."""
    numbered = enumerate(io.StringIO(text[:1_000_000]), 1)
    filled = ((number, line) for number, line in numbered if line.strip(_SEPARATORS + ' "\n\xa0'))
    top = []
    for number, line in islice(filled, TITLE_ROWS):
        with suppress(csv.Error):
            top.append(
                (number, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            )
    return top


def _rows(text: str, skip: int, separator: str) -> Iterator[Line]:
    """Hands leave spaces after a closing quote, which the strict reader refuses."""
    try:
        if '" ' in text:
            deque(_strict_rows(text, skip, separator), maxlen=0)
    except InputError:
        text = _SPACE_AFTER_QUOTE.sub('"', text)
    return _strict_rows(text, skip, separator)


def _strict_rows(text: str, skip: int, separator: str) -> Iterator[Line]:
    lines = islice(io.StringIO(text), skip, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    return numbered_rows(reader, skip)
