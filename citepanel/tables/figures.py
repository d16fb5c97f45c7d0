"""How a figure is written for people: always with its denominator and its interval."""

from collections.abc import Callable, Mapping
from typing import Any

from capture.errors import listed

Line = Mapping[str, Any]
Cell = Callable[[Line], str]

NOTHING = "n/a"
_LISTED = 4


def percent(share: float | None) -> str:
    """Never rounded to all or none, unless it is."""
    if share is None:
        return NOTHING
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def points(change: float | None) -> str:
    return NOTHING if change is None else f"{100 * change:+z.1f}"


def decimal(number: float | None) -> str:
    if number is None:
        return NOTHING
    if 0 < number < 0.0001:
        return "<0.0001"
    return f"{number:.2g}" if 0 < abs(number) < 0.005 else f"{number:,.2f}"


def known_pages(line: Line) -> str:
    """A site that is cited has a page, so none means that no link gave its address."""
    return f"{line['pages']:,}" if line["pages"] else "not known"


def chance(p: float | None) -> str:
    return NOTHING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def some(names: list[str], limit: int = _LISTED) -> str:
    return listed(names, limit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(first: object, last: object) -> str:
    return str(first) if first == last else f"{first} to {last}"


def plain(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return decimal(value)
    return some(value) if isinstance(value, list) else NOTHING if value is None else str(value)


def limits(low: float | None, high: float | None, form: Callable[[float], str]) -> str:
    return "(no interval)" if low is None or high is None else f"({form(low)} to {form(high)})"


def estimate(name: str, form: Callable[[float], str], stem: str | None = None) -> Cell:
    """Of the columns `name`, `stem_low` and `stem_high`."""
    low, high = (f"{stem or name}_{end}" for end in ("low", "high"))

    def cell(line: Line) -> str:
        if line[name] is None:
            return NOTHING
        return f"{form(line[name])} {limits(line[low], line[high], form)}"

    return cell


def rate(hits: str, trials: str, stem: str | None = None, most: str | None = None) -> Cell:
    """Of the columns `stem_rate`, `stem_low` and `stem_high`. `most` makes it a range."""
    stem = stem or hits

    def cell(line: Line) -> str:
        least, whole = line[hits], line[trials]
        if least is None or not whole:
            return NOTHING
        figure = f"{least:,}/{whole:,} = {percent(least / whole)}"
        if most and (top := line[most]) > least:
            shares = f"{percent(least / whole)} to {percent(top / whole)}"
            figure = f"{least:,} to {top:,}/{whole:,} = {shares}"
        return f"{figure} {limits(line[f'{stem}_low'], line[f'{stem}_high'], percent)}"

    return cell


def fraction(hits: str, trials: str, most: str | None = None) -> Cell:
    """`most` makes it a range."""

    def cell(line: Line) -> str:
        if line[hits] is None:
            return NOTHING
        return f"{span(plain(line[hits]), plain(line[most or hits]))}/{line[trials]:,}"

    return cell
