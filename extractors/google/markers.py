"""Which cards stand behind each marker of the classic layout.

A script gives each marker's source ids, as `[marker id, [id, ...]]`, and the ids of the whole
source list in its order, as `[[id, ...], [...]]`. The cards themselves carry no id.
"""

import re

from extractors.google.cards import Card
from extractors.google.scripts import script_around
from extractors.page import Page

_MARKER = re.compile(rb'":\s*\[\s*"([\w-]+)",\s*\[([\d,\s]*)\]')
_WHOLE_LIST = re.compile(rb'":\s*\[\s*\[([\d,\s]+)\],\s*\[')
_ID = re.compile(rb"\d+")


def cards_of_markers(page: Page, markers: list[str], cards: list[Card]) -> dict[str, list[Card]]:
    """Empty unless the script is there, and its list is as long as the page's."""
    span = markers and script_around(page.source, f'"{markers[0]}",'.encode())
    if not span:
        return {}
    found = {m[1].decode(): _ID.findall(m[2]) for m in _MARKER.finditer(page.source, *span)}
    ids_of = {marker: found.get(marker, []) for marker in markers}
    cited = {source for ids in ids_of.values() for source in ids}
    for match in _WHOLE_LIST.finditer(page.source, *span):
        listed = _ID.findall(match[1])
        if len(listed) == len(cards) and cited <= set(listed):
            card_of = dict(zip(listed, cards, strict=True))
            return {marker: [card_of[source] for source in ids] for marker, ids in ids_of.items()}
    return {}
