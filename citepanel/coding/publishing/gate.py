"""The release gate. It reads the finished files, and trusts nothing about how they were made."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from citepanel.coding.codebook import UNCODED
from citepanel.coding.coded import Coded
from citepanel.coding.publishing.addresses import NO_PATH, UNRESOLVED, WITHHELD, Addresses
from citepanel.coding.publishing.allowing import UNNAMED, AllowList
from citepanel.coding.publishing.leaks import Leaks
from citepanel.results.figures import some
from extractors.addresses import split
from extractors.normaliser import site_of

_MARKDOWN_ESCAPE = re.compile(r"\\(\W|_)")


def open_codes(coded: Coded, allowed: AllowList) -> list[str]:
    """Why the codes are not ready to be published."""
    lacking = {
        "Sites with no source type or no country": coded.standing[UNCODED],
        "Sites whose source type or country is still a draft": coded.standing["draft"],
        "Sites to be named that have a page drafted as a provider's": [
            site for site in coded.sites if site in allowed.suspect
        ],
    }
    return [
        f"{text} ({len(sites):,}): {some(sites, 10)}" for text, sites in lacking.items() if sites
    ]


def inspect(folder: Path, allowed: AllowList, addresses: Addresses, leaks: Leaks) -> list[str]:
    """Each fault, at the first place where its text stands."""
    places: dict[str, str] = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        for place, text in (("its name", name), *_texts(path)):
            places.setdefault(text, f"{name}, {place}")
    faults = [f"{places[text]}: {fault}" for text, fault in leaks.in_texts(places).items()]
    return [*_of_trials(folder / "trials.csv", allowed, addresses), *faults]


def _texts(path: Path) -> Iterator[tuple[str, str]]:
    """As a program would read them, so that no quoting or escape hides a name."""
    text = path.read_bytes().decode("utf-8-sig", "replace")
    if path.suffix == ".csv":
        rows = csv.reader(io.StringIO(text, newline=""))
        yield from ((f"row {at}", cell) for at, row in enumerate(rows, 1) for cell in row)
    elif path.suffix == ".json":
        yield from (("a value", one) for one in _strings(json.loads(text)))
    else:
        for at, line in enumerate(text.splitlines(), 1):
            yield from (
                (f"line {at}", _MARKDOWN_ESCAPE.sub(r"\1", one)) for one in line.split(" | ")
            )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *(one for key, one in value.items() if key != "$schema")]
    if isinstance(value, list):
        for one in value:
            yield from _strings(one)
    elif isinstance(value, str):
        yield value


def _of_trials(path: Path, allowed: AllowList, addresses: Addresses) -> Iterator[str]:
    seen = set()
    with path.open(encoding="utf-8-sig", newline="") as file:
        for at, row in enumerate(csv.DictReader(file), 2):
            cells = row["domainAnon"], row["urlAnon"], row["sourceType"], row["publisherCountry"]
            if any(cells) and cells not in seen:
                seen.add(cells)
                if UNCODED in cells[2:] or not all(cells):
                    yield f"trials.csv, row {at}: a citation that is not coded"
                elif fault := _row_fault(*cells[:3], allowed, addresses):
                    yield f"trials.csv, row {at}: {fault}"


def _row_fault(
    site: str, url: str, source_type: str, allowed: AllowList, addresses: Addresses
) -> str | None:
    codebook = addresses.codebook
    if site in (UNNAMED, UNRESOLVED, *codebook.labels.values()):
        return None if url == site else "an address beside a withheld site"
    if site not in allowed.named or source_type in codebook.labels:
        return f"{site}, which is neither an allowed site nor a shared label"
    if url in (f"https://{site}/{NO_PATH}", WITHHELD):
        return None
    kind = codebook.source_types.get(source_type)
    if not (kind and kind.full_address) or site_of(url) != site:
        return "a whole address, where its path must be withheld"
    if "#" in url or "@" in split(url).netloc:
        return "an address with a fragment or a user's name"
    objection = addresses.objection(url, site)
    return objection and f"a whole address, though {objection}"
