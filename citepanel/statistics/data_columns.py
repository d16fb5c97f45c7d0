"""Reading a regression's columns from spreadsheet text, as yes or no, numbers or categories.

A row is a pair of a prompt and a site. A column of positions needs more care, since only a pair
that was cited has a position.
"""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from capture.errors import InputError
from citepanel.statistics.units import Floats, floats

_MISSING = frozenset({"", "na", "n/a", "#n/a", "#nv", "nan", "null"})
# What spreadsheets write for true and false, by language.
_BOOLEANS = (
    ("true", "false"),
    ("yes", "no"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("verdadeiro", "falso"),
    ("vero", "falso"),
    ("waar", "onwaar"),
    ("sant", "falskt"),
    ("sand", "falsk"),
    ("sann", "usann"),
    ("tosi", "epätosi"),
    ("prawda", "fałsz"),
    ("pravda", "nepravda"),
    ("igaz", "hamis"),
    ("doğru", "yanliş"),
    ("истина", "ложь"),
)
_TRUTH = {word: float(word == pair[0]) for pair in _BOOLEANS for word in pair}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_RARE_SHARE = 0.1
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

_SENTINELS = (99, 999, 9999)
_POSITION_WORDS = {"position", "pos", "rank", "firstposition"}
_GENERIC_POSITION_WORDS = _POSITION_WORDS | {
    "first",
    "best",
    "mean",
    "average",
    "avg",
    "citation",
    "source",
}
_MOST_STAND_INS = 2


@dataclass(frozen=True)
class DataColumn:
    """A column as numbers, with NaN where a value is missing.

    In a column of categories, each value is an index into `levels`.
    """

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None

    @property
    def is_binary(self) -> bool:
        known = self.values[~np.isnan(self.values)]
        return self.levels is None and bool(((known == 0) | (known == 1)).all())


@dataclass(frozen=True)
class PositionFactor:
    """A factor that gives the position at which a pair was cited."""

    column: DataColumn
    flag: DataColumn | None
    """The column that says whether each pair was cited, if the table has one."""
    uncited: NDArray[np.bool_]
    notes: list[str]


def read_column(cells: pl.Series) -> DataColumn:
    """Read a column as numbers, with yes as 1 and no as 0, or else as categories."""
    counts = _text_counts(cells)
    keys = {text: key for text in counts if (key := _key(text)) not in _MISSING}
    numbers = {text: _number(key) for text, key in keys.items()}
    words = [text for text, number in numbers.items() if number is None]
    if not words:
        _check_commas(cells.name, list(keys.values()))
        return DataColumn(cells.name, _to_numbers(cells, numbers))

    numerals = [text for text, key in keys.items() if _NUMBER.fullmatch(key)]
    numeral_rows, word_rows, filled_rows = (
        sum(map(counts.__getitem__, texts)) for texts in (numerals, words, keys)
    )
    # A dash for "none" can fill most rows of a column that is numeric all the same.
    is_numeric = numeral_rows >= word_rows or len(numerals) > len(words)
    # Yes, no and a third answer that is common are categories.
    if is_numeric or word_rows < _RARE_SHARE * filled_rows:
        kind = "numbers" if is_numeric else "yes and no"
        raise InputError(
            f"Column '{cells.name}' holds mostly {kind}, but also '{words[0].strip()}'. "
            "Correct that value, or leave the cell blank if it is not known."
        )
    names: dict[str, str] = {}
    for text, key in keys.items():
        names.setdefault(key, text.strip())
    level_numbers = {key: float(number) for number, key in enumerate(names)}
    values = _to_numbers(cells, {text: level_numbers[key] for text, key in keys.items()})
    return DataColumn(cells.name, values, tuple(names.values()))


def read_binary(cells: pl.Series) -> DataColumn:
    """Read a column that may hold nothing but yes and no."""
    truths: dict[str, float | None] = {}
    for text in _text_counts(cells):
        if (key := _key(text)) in _MISSING:
            continue
        truths[text] = _number(key)
        if truths[text] not in (0, 1):
            raise InputError(
                f"Column '{cells.name}' must be binary, but it holds '{text.strip()}'. "
                "Use 1 and 0, true and false, or yes and no."
            )
    return DataColumn(cells.name, _to_numbers(cells, truths))


def read_labels(cells: pl.Series) -> DataColumn:
    """Number the distinct labels of a column, such as prompt ids, in which case matters."""
    level_numbers: dict[str, float] = {}
    numbers_by_text = {
        text: level_numbers.setdefault(text.strip(), float(len(level_numbers)))
        for text in _text_counts(cells)
        if _key(text) not in _MISSING
    }
    return DataColumn(cells.name, _to_numbers(cells, numbers_by_text))


def read_position(
    cells: pl.DataFrame, name: str, factors: list[str], outcome: str
) -> PositionFactor:
    """Read a column of positions, and work out which of its pairs were not cited."""
    flag = _cited_flag_for(cells, name, factors, outcome)
    text = cells[name]
    if flag is not None:
        # Whatever stands in for the position of an uncited pair, a word included, goes unread.
        text = text.set(pl.Series(flag.values == 0), None)
    column = read_column(text)
    if column.levels is None:
        column = DataColumn(name, np.where(column.values > 0, column.values, np.nan))
    if flag is not None:
        return PositionFactor(column, flag, flag.values == 0, [])

    notes = [
        f"'{name}' holds {value}, which was read as a real position. If it stands for "
        "'not cited', leave those cells blank."
        for value in _SENTINELS
        if column.levels is None and value in column.values and value - 1 not in column.values
    ]
    return PositionFactor(column, None, np.isnan(column.values), notes)


def is_position(name: str) -> bool:
    return bool(_POSITION_WORDS & set(_words(name)))


def is_cited_flag(name: str) -> bool:
    """Return whether a column's name says that it marks the cited pairs."""
    return _words(name)[-1:] == ["cited"] and "not" not in _words(name)


def applies_to_every_pair(position: PositionFactor, factors: list[DataColumn]) -> bool:
    """Return whether uncited pairs have this position too, as they have a domain's rank."""
    some_uncited = any(
        (factor.values == 0).any() for factor in factors if is_cited_flag(factor.name)
    )
    return some_uncited and position.flag is None and not position.uncited.any()


def _text_counts(cells: pl.Series) -> dict[str, int]:
    """Return each distinct text with its count, the commonest first."""
    counts = cells.alias("text").drop_nulls().value_counts()
    return dict(counts.sort("count", "text", descending=[True, False]).iter_rows())


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold().replace("\N{MINUS SIGN}", "-")


def _number(key: str) -> float | None:
    if not _NUMBER.fullmatch(key):
        return _TRUTH.get(key)
    number = float(key.replace(",", "."))
    return number if math.isfinite(number) else None


def _check_commas(name: str, keys: list[str]) -> None:
    commas = [key for key in keys if "," in key]
    unclear = [key for key in commas if _MAYBE_THOUSANDS.fullmatch(key)]
    if unclear and (unclear == commas or any("." in key for key in keys)):
        raise InputError(
            f"In column '{name}', the comma in '{unclear[0]}' could mark decimals or thousands. "
            "Write the numbers with a decimal point and without separators."
        )


def _to_numbers(cells: pl.Series, numbers_by_text: Mapping[str, float | None]) -> Floats:
    if not numbers_by_text:
        return np.full(len(cells), np.nan)
    return floats(
        cells.replace_strict(numbers_by_text, default=None, return_dtype=pl.Float64).to_numpy()
    )


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _cited_flag_for(
    cells: pl.DataFrame, position: str, factors: list[str], outcome: str
) -> DataColumn | None:
    """Return the column that marks the cited pairs to which this position belongs, if any does."""
    candidates: list[tuple[tuple[bool, int, int], DataColumn]] = []
    for name in cells.columns:
        if name in (outcome, position) or not is_cited_flag(name):
            continue
        try:
            flag = read_binary(cells[name])
        except InputError:
            continue
        uncited = cells[position].filter(flag.values == 0).fill_null("").unique()
        stand_ins = len(uncited)
        shares_a_word = bool(set(_words(name)[:-1]) & set(_words(position)))
        is_for_another_engine = not shares_a_word and bool(
            set(_words(position)) - _GENERIC_POSITION_WORDS
        )
        if is_for_another_engine and uncited.str.contains("[1-9]").sum() > _MOST_STAND_INS:
            continue
        # A column outside the model counts only if it plainly explains a stand-in value.
        if name in factors or stand_ins == 1:
            candidates.append(
                ((not shares_a_word, stand_ins, -int((flag.values == 0).sum())), flag)
            )
    return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None
