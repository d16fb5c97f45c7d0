"""The Markdown writer. Text from pages and from users stays text, and never becomes markup."""

import re
from collections.abc import Iterable

from citepanel.tables.display import DisplayTable

_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$!]")


def escaped(text: str) -> str:
    """Escapes Markdown and HTML, and puts the text on one line."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return _MARKUP.sub(r"\\\g<0>", printable)


def markdown_table(table: DisplayTable) -> str:
    """Writes a table's header and rows. The caller places its title and notes."""
    rule = ["---" if name in table.text_columns else "---:" for name in table.header]
    lines = [map(escaped, table.header), rule, *(map(escaped, row) for row in table.texts)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_file(paragraphs: Iterable[str]) -> bytes:
    return ("\n\n".join(paragraphs) + "\n").encode(errors="replace")
