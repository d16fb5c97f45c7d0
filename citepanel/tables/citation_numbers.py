"""The number that a citation is shown with, and the order in which citations are listed.

The number is the page's first position in the engine's own list of sources. A page that is not in
that list has no number, and comes after those that are, in reading order.
"""

from collections.abc import Iterable
from math import inf
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from extractors.citations import Citation


def number_of(citation: "Citation") -> int | None:
    return min(citation.positions, default=None)


def in_list_order(citations: Iterable["Citation"]) -> list["Citation"]:
    return sorted(citations, key=lambda citation: number_of(citation) or inf)


def by_position(citations: "pl.DataFrame") -> "pl.DataFrame":
    """Gives that order to each trial's citations in a sample, where `position` is the number."""
    return citations.sort("trial", "position", nulls_last=True, maintain_order=True)


def numbered_line(citation: "Citation") -> str:
    """Writes a citation for the terminal, with a dash if it has no number."""
    number = number_of(citation)
    return f"{f'{number}.' if number else '-':>4} {citation.placement:6} {citation.shown}"
