"""The append-only digest of each finished rule's output on every fixture, or pinned body.

`python -m tests.extractors.digests [RULE...]` adds the lines of new fixtures, and finishes the
rules named. Nothing rewrites a line.
"""

import hashlib
import json
import sys
from dataclasses import astuple

from extractors.page import json_page, parse_page
from extractors.rules import RULES
from tests.api.bodies import PINNED, as_bytes
from tests.extractors.fixture_folders import FOLDER, NAMES, page_of

PATH = FOLDER / "digests.txt"


def digest(rule, name):
    """Of what the rule itself gives: `url` and `site` come later, from the normaliser."""
    page = as_bytes(PINNED[rule][name]) if rule in PINNED else page_of(name)
    found = RULES[rule].read(json_page(page) if rule in PINNED else parse_page(page))
    links = [
        (link.raw_url, link.placement, link.title, link.position, link.destination, link.origin)
        for link in dict.fromkeys(found.links)
    ]
    ads = [(ad.raw_url, ad.title, ad.destination) for ad in found.ads]
    passages = [(passage.text, passage.raw_urls) for passage in found.passages]
    places = [(place.name, place.maps_url, place.website) for place in found.places]
    parts = [found.outcome, found.reason, found.text, links, passages, places, ads]
    output = json.dumps([*parts, astuple(found.call)] if found.call else parts)
    return " ".join(hashlib.sha256(data).hexdigest()[:16] for data in (page, output.encode()))


def recorded():
    """Each line is a rule, a fixture, the hash of its page and the hash of the output."""
    return [tuple(line.split(" ", 2)) for line in PATH.read_text("utf-8").splitlines()]


def missing(also=()):
    done = {(rule, name) for rule, name, _ in recorded()}
    finished = sorted({rule for rule, _ in done}.union(also))
    pairs = ((rule, name) for rule in finished for name in PINNED.get(rule, NAMES))
    return [pair for pair in pairs if pair not in done]


if __name__ == "__main__":
    lines = [f"{rule} {name} {digest(rule, name)}\n" for rule, name in missing(sys.argv[1:])]
    with PATH.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)
    print(f"Added {len(lines)} lines to {PATH.name}.")
