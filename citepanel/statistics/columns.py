"""Reads a column of spreadsheet text as yes or no, as numbers, or as categories."""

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
_STRAY = 0.1
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Column:
    """`values` is NaN where missing. For categories, it holds places in `levels`."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None

    @property
    def is_binary(self) -> bool:
        known = self.values[~np.isnan(self.values)]
        return self.levels is None and bool(((known == 0) | (known == 1)).all())


def read_column(cells: pl.Series) -> Column:
    counts = _spellings(cells)
    keys = {text: key for text in counts if (key := _key(text)) not in _MISSING}
    numbers = {text: _number(key) for text, key in keys.items()}
    words = [text for text, number in numbers.items() if number is None]
    if not words:
        _check_commas(cells.name, list(keys.values()))
        return Column(cells.name, _translated(cells, numbers))

    numerals = [text for text, key in keys.items() if _NUMBER.fullmatch(key)]
    of_numerals, of_words, of_all = (
        sum(map(counts.__getitem__, own)) for own in (numerals, words, keys)
    )
    # A dash for "none" can fill most rows of a column that is numeric all the same.
    is_numeric = of_numerals >= of_words or len(numerals) > len(words)
    # Yes, no and a third answer that is common are categories.
    if is_numeric or of_words < _STRAY * of_all:
        kind = "numbers" if is_numeric else "yes and no"
        raise InputError(
            f"Column '{cells.name}' holds mostly {kind}, but also '{words[0].strip()}'. "
            "Correct that value, or leave the cell blank if it is not known."
        )
    names: dict[str, str] = {}
    for text, key in keys.items():
        names.setdefault(key, text.strip())
    places = {key: float(place) for place, key in enumerate(names)}
    values = _translated(cells, {text: places[key] for text, key in keys.items()})
    return Column(cells.name, values, tuple(names.values()))


def read_binary(cells: pl.Series) -> Column:
    """Reads a column that may hold nothing but yes and no."""
    truths: dict[str, float | None] = {}
    for text in _spellings(cells):
        if (key := _key(text)) in _MISSING:
            continue
        truths[text] = _number(key)
        if truths[text] not in (0, 1):
            raise InputError(
                f"Column '{cells.name}' must be binary, but it holds '{text.strip()}'. "
                "Use 1 and 0, true and false, or yes and no."
            )
    return Column(cells.name, _translated(cells, truths))


def read_labels(cells: pl.Series) -> Column:
    """Numbers the distinct labels of a column, such as prompt ids, in which case matters."""
    places: dict[str, float] = {}
    meanings = {
        text: places.setdefault(text.strip(), float(len(places)))
        for text in _spellings(cells)
        if _key(text) not in _MISSING
    }
    return Column(cells.name, _translated(cells, meanings))


def _spellings(cells: pl.Series) -> dict[str, int]:
    """Each distinct text with its count, the commonest first."""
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


def _translated(cells: pl.Series, meanings: Mapping[str, float | None]) -> Floats:
    if not meanings:
        return np.full(len(cells), np.nan)
    return floats(cells.replace_strict(meanings, default=None, return_dtype=pl.Float64).to_numpy())


# JOINED: Tells which pairs were cited, since only those have a position.

_SENTINELS = (99, 999, 9999)
_POSITIONS = {"position", "pos", "rank", "firstposition"}
_OF_ANY_ENGINE = _POSITIONS | {"first", "best", "mean", "average", "avg", "citation", "source"}
_MOST_STAND_INS = 2


@dataclass(frozen=True)
class Position:
    """A position factor. `flag` is the column that says whether a pair was cited, if any does."""

    column: Column
    flag: Column | None
    uncited: NDArray[np.bool_]
    notes: list[str]


def is_position(name: str) -> bool:
    return bool(_POSITIONS & set(_words(name)))


def is_flag(name: str) -> bool:
    """Whether the column is named for being cited."""
    return _words(name)[-1:] == ["cited"] and "not" not in _words(name)


def is_of_every_pair(position: Position, factors: list[Column]) -> bool:
    """A domain's rank, say, is named like a position, but uncited pairs have one too."""
    some_uncited = any((one.values == 0).any() for one in factors if is_flag(one.name))
    return some_uncited and position.flag is None and not position.uncited.any()


def read_position(cells: pl.DataFrame, name: str, factors: list[str], outcome: str) -> Position:
    flag = _flag(cells, name, factors, outcome)
    text = cells[name]
    if flag is not None:
        # Whatever stands in for the position of an uncited pair, a word included, goes unread.
        text = text.set(pl.Series(flag.values == 0), None)
    column = read_column(text)
    if column.levels is None:
        column = Column(name, np.where(column.values > 0, column.values, np.nan))
    if flag is not None:
        return Position(column, flag, flag.values == 0, [])

    notes = [
        f"'{name}' holds {value}, which was read as a real position. If it stands for "
        "'not cited', leave those cells blank."
        for value in _SENTINELS
        if column.levels is None and value in column.values and value - 1 not in column.values
    ]
    return Position(column, None, np.isnan(column.values), notes)


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _flag(cells: pl.DataFrame, position: str, factors: list[str], outcome: str) -> Column | None:
    """Of the columns named for being cited, the one that the position belongs to."""
    found: list[tuple[tuple[bool, int, int], Column]] = []
    for name in cells.columns:
        if name in (outcome, position) or not is_flag(name):
            continue
        try:
            flag = read_binary(cells[name])
        except InputError:
            continue
        uncited = cells[position].filter(flag.values == 0).fill_null("").unique()
        stand_ins = len(uncited)
        namesake = bool(set(_words(name)[:-1]) & set(_words(position)))
        is_anothers = not namesake and bool(set(_words(position)) - _OF_ANY_ENGINE)
        if is_anothers and uncited.str.contains("[1-9]").sum() > _MOST_STAND_INS:
            continue
        # A column outside the model counts only if it plainly explains a stand-in value.
        if name in factors or stand_ins == 1:
            found.append(((not namesake, stand_ins, -int((flag.values == 0).sum())), flag))
    return min(found, key=lambda each: each[0])[1] if found else None
