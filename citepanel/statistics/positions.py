"""Tells which pairs were cited, since only those have a position."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from capture.errors import InputError
from citepanel.statistics.columns import Column, read_binary, read_column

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
