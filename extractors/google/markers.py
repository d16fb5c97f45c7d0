"""Which cards stand behind each marker of the classic layout.

A script gives each marker's source ids, as `[marker id, [id, ...]]`, and the ids of the whole
source list in its order, as `[[id, ...], [...]]`. The cards themselves carry no id.
"""

import re

from extractors.google.cards import Card
from extractors.google.scripts import scripts_with

MARKER = re.compile(rb'":\s*\[\s*"([\w-]+)",\s*\[([\d,\s]*)\]')
WHOLE_LIST = re.compile(rb'":\s*\[\s*\[([\d,\s]+)\],\s*\[')
_ID = re.compile(rb"\d+")


def cards_of_markers(source: bytes, markers: list[str], cards: list[Card]) -> dict[str, list[Card]]:
    """Empty unless the script is there, and its list is as long as the page's."""
    for script in scripts_with(source, f'"{markers[0]}",'.encode()) if markers else ():
        found = ((name.decode(), _ID.findall(ids)) for name, ids in MARKER.findall(script))
        ids_of = {name: ids for name, ids in found if name in markers}
        for listed in map(_ID.findall, WHOLE_LIST.findall(script)):
            if len(listed) == len(cards) and all(map(set(listed).issuperset, ids_of.values())):
                return {name: [cards[listed.index(x)] for x in ids] for name, ids in ids_of.items()}
    return {}
