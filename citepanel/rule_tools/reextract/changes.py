"""How a trial's row differs from one reading to another."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from capture.study.records import TrialKey
from capture.study.rows import Row
from extractors.finding import Stamp
from extractors.outcomes import Outcome, Status

_ORGANIC = "ordinary results"


@dataclass(frozen=True, slots=True)
class RowDigest:
    """What is compared of a row. A whole row is slow to pass between processes."""

    stamp: Stamp | None
    attempt: int
    outcome: Outcome
    reason: str | None
    mismatch: str | None
    links: list[tuple[str | None, str]]
    """The `url` and `raw_url` of each citation that counts."""
    parts: dict[str, bytes]
    """A hash of each other thing that figures are made from."""

    @property
    def has_organic(self) -> bool:
        """Whether the row is in the figures, and its page's ordinary results were read."""
        return _ORGANIC in self.parts


@dataclass(frozen=True, slots=True)
class Change:
    """The difference that a new reading makes to one trial."""

    key: TrialKey
    before: RowDigest
    after: RowDigest
    cited: tuple[int, int]
    """The number of citations before and after."""
    gained: list[str]
    lost: list[str]
    others: list[str]
    """The other parts that differ, such as `text`."""
    unresolved: bool
    """Whether a citation that was gained is a redirect that is yet to be followed."""

    @property
    def is_loss(self) -> bool:
        return self.after.outcome.status is Status.ERROR is not self.before.outcome.status


def digest_of(row: Row) -> RowDigest:
    counts = row.status is Status.COMPLETED
    parts: dict[str, object] = {
        "text": row.text,
        "citation details": [
            (link.site, link.title, link.placement, link.positions) for link in row.citations
        ],
        "passages": [(passage.text, passage.citations) for passage in row.passages],
        "places": [tuple(place) for place in row.places],
        "ads": [tuple(ad) for ad in row.ads],
    }
    parts = parts if counts else {}
    if row.organic is not None and row.status is not Status.ERROR:
        parts[_ORGANIC] = [tuple(result) for result in row.organic]
    hashes = {name: hashlib.sha256(ascii(part).encode()).digest() for name, part in parts.items()}
    links = [(citation.url, citation.raw_url) for citation in row.citations if counts]
    mismatch = row.mismatch if row.has_mismatch else None
    return RowDigest(row.stamp, row.attempt, row.outcome, row.reason, mismatch, links, hashes)


def change_of(
    key: TrialKey, before: RowDigest, after: RowDigest, destinations: Mapping[str, str]
) -> Change | None:
    """Return how a trial changed, if it did. Results read for the first time are no change."""
    others = [name for name, part in after.parts.items() if before.parts.get(name, part) != part]
    if before.has_organic and not after.has_organic and after.outcome.status is not Status.ERROR:
        others.append(_ORGANIC)
    same_end = (before.outcome, before.attempt) == (after.outcome, after.attempt)
    if same_end and before.links == after.links and not others:
        return None
    old, new = (
        {url or destinations.get(raw_url) or raw_url: url for url, raw_url in digest.links}
        for digest in (before, after)
    )
    gained, lost = [key for key in new if key not in old], [key for key in old if key not in new]
    if gained or lost:
        others = [name for name in others if name not in ("citation details", "passages")]
    elif before.links != after.links:
        others = list(dict.fromkeys([*others, "citation details"]))
    opaque = {raw_url for url, raw_url in after.links if url is None}
    unresolved = not opaque.isdisjoint(gained)
    return Change(key, before, after, (len(old), len(new)), gained, lost, others, unresolved)
