"""What is read as written, but is probably not what the user meant."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from capture.errors import listed
from capture.panel.prompts import LABEL_COLUMNS, Prompt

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
