"""Figures written for people: a rate always comes with its denominator and its interval."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from capture.errors import listed

Value = str | int | float | bool | None
"""What one cell of a spreadsheet can hold."""
TableLine = Mapping[str, Any]
"""One line of a table, by column name."""
Formatter = Callable[[TableLine], str]
"""A function that writes the text of one cell from the whole of its line."""

NOTHING = "n/a"
_NAMES_LISTED = 4


@dataclass(frozen=True, slots=True)
class ColumnFormatter:
    """A formatter that says which column it shows, so that its cell opens that column's trace."""

    column: str
    text: Formatter

    def __call__(self, line: TableLine) -> str:
        return self.text(line)


def percent(share: float | None) -> str:
    """Writes a share as a whole percentage, which is 0% or 100% only if it is exactly so."""
    if share is None:
        return NOTHING
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def points(change: float | None) -> str:
    """Writes a change in a share as percentage points, with its sign."""
    return NOTHING if change is None else f"{100 * change:+z.1f}"


def decimal(number: float | None) -> str:
    """Writes a number to two decimals, or to more where it would otherwise look like zero."""
    if number is None:
        return NOTHING
    if 0 < number < 0.0001:
        return "<0.0001"
    return f"{number:.2g}" if 0 < abs(number) < 0.005 else f"{number:,.2f}"


def amount(number: float | None) -> str:
    """Writes a weight, with decimals only if it has any."""
    return f"{number:,.0f}" if number is not None and number % 1 == 0 else decimal(number)


def p_value_text(p: float | None) -> str:
    """Writes a p-value to three decimals."""
    return NOTHING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def first_few(names: list[str], limit: int = _NAMES_LISTED) -> str:
    """Lists the first few names, and says how many more there are."""
    return listed(names, limit)


def counted(number: int, noun: str) -> str:
    """Writes a count with its noun: "1 trial" or "1,200 trials"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def span(first: object, last: object) -> str:
    """Writes a range, or a single value if its ends are the same."""
    return str(first) if first == last else f"{first} to {last}"


def value_text(value: object) -> str:
    """Writes any value of a table in the usual way for its type."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return decimal(value)
    return first_few(value) if isinstance(value, list) else NOTHING if value is None else str(value)


def interval_text(low: float | None, high: float | None, write: Callable[[float], str]) -> str:
    """Writes an interval in brackets."""
    return "(no interval)" if low is None or high is None else f"({write(low)} to {write(high)})"


def estimate(
    column: str, write: Callable[[float], str], stem: str | None = None
) -> ColumnFormatter:
    """Shows `column` with the interval that is in the columns `STEM_low` and `STEM_high`."""
    low, high = (f"{stem or column}_{end}" for end in ("low", "high"))

    def text(line: TableLine) -> str:
        if line[column] is None:
            return NOTHING
        return f"{write(line[column])} {interval_text(line[low], line[high], write)}"

    return ColumnFormatter(column, text)


def most_column(rate_column: str) -> str:
    """Names the column for the most that a weighted rate could be, which its counts cannot give.

    A line has this column exactly when that rate is weighted.
    """
    return f"{rate_column}_most"


def rate(
    hits: str, trials: str, stem: str | None = None, most: str | None = None
) -> ColumnFormatter:
    """Shows the column `STEM_rate` as "3/4 = 75% (30% to 95%)". Each argument names a column.

    Where `most` exceeds `hits`, the count and the percentage are ranges. A weighted rate is not the
    quotient of its counts, and reads "3/4, weighted 62% (21% to 93%)".
    """
    stem = stem or hits
    column = f"{stem}_rate"

    def text(line: TableLine) -> str:
        least, whole = line[hits], line[trials]
        if least is None or not whole:
            return NOTHING
        top = max(line[most], least) if most else least
        counts = f"{span(f'{least:,}', f'{top:,}')}/{whole:,}"
        if most_column(column) not in line:
            ends = (least, top) if top > least else (least,)
            figure = f"{counts} = {' to '.join(percent(end / whole) for end in ends)}"
        elif line[column] is None:
            return f"{counts}, no weight"
        else:
            shares = span(percent(line[column]), percent(line[most_column(column)]))
            figure = f"{counts}, weighted {shares}"
        return f"{figure} {interval_text(line[f'{stem}_low'], line[f'{stem}_high'], percent)}"

    return ColumnFormatter(column, text)


def fraction(hits: str, trials: str, most: str | None = None) -> ColumnFormatter:
    """Shows the column `hits` as "3/4", or as "2 to 3/4" where the column `most` exceeds it."""

    def text(line: TableLine) -> str:
        if line[hits] is None:
            return NOTHING
        return f"{span(value_text(line[hits]), value_text(line[most or hits]))}/{line[trials]:,}"

    return ColumnFormatter(hits, text)


known_pages = ColumnFormatter(
    "pages", lambda line: f"{line['pages']:,}" if line["pages"] else "not known"
)
"""A site's distinct pages. A cited site has a page, so 0 means that no link gave an address."""
