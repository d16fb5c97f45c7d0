"""Draws a round's sample, and scores the second reader against the frozen first codes."""

import hashlib
import json
import math
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import polars as pl

from capture.errors import InputError
from capture.study.coding_records import (
    CodeField,
    DrawnRow,
    GivenCode,
    Round,
    SecondReading,
    Settlement,
)
from citepanel.coding.cited import CitedSite, sites_of, with_first_spellings
from citepanel.coding.codebook import FIELDS, UNCODED
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import CodeKey, Codes, CodingLog, CodingUnit
from citepanel.statistics.agreement import Agreement
from citepanel.tables.figures import first_few

LEAST_AGREEMENT = Fraction(4, 5)
_SAMPLED_SHARE = Fraction(1, 5)
_TRIAL_COLUMNS = ["window", "prompt_id", "engine", "profile", "draw"]

_Pair = tuple[GivenCode, GivenCode]


@dataclass(frozen=True)
class SampleRound:
    """A round as the log holds it: its sample, the second reading and the resolutions."""

    number: int
    drawn: Round
    reading: SecondReading | None
    settlements: list[Settlement]

    @property
    def sites(self) -> dict[str, CitedSite]:
        units = [(row.site, row.page, None) for row in self.drawn.rows]
        schema = dict.fromkeys(("site", "url", "title"), pl.String)
        return sites_of(pl.DataFrame(units, schema, orient="row"))


def rounds_in(log: CodingLog) -> list[SampleRound]:
    """Returns the rounds, oldest first. If two machines scored a round, the first score counts."""
    readings = {reading.mark: reading for reading in reversed(log.of_kind(SecondReading))}
    rounds = {drawn.mark: drawn for drawn in log.of_kind(Round)}
    settlements = log.of_kind(Settlement)
    return [
        SampleRound(
            number,
            drawn,
            readings.get(mark),
            [entry for entry in settlements if entry.mark == mark],
        )
        for number, (mark, drawn) in enumerate(rounds.items(), 1)
    ]


def draw_round(coded: CodedStudy, seed: int | None) -> Round:
    """Draws a fifth of the citations, and freezes their first codes.

    A link of unknown site has its code by rule and nothing to read, so it is never drawn.
    """
    population = with_first_spellings(coded.whole, coded.rows).drop_nulls("site")
    if population.is_empty():
        raise InputError("No citation has a known site, so there is nothing to sample.")
    if seed is None:
        seed = 1 + max((earlier.seed for earlier in coded.log.of_kind(Round)), default=0)
    # A row is ordered by its address as cited, so that a seed always draws the same rows.
    identities = coded.rows.drop_nulls("site").select(*_TRIAL_COLUMNS, "site", "url", "key").rows()
    spelt = zip(identities, population.select(*_TRIAL_COLUMNS, "site", "url").rows(), strict=True)
    rows = [row for _, row in sorted(spelt, key=lambda pair: _draw_order(seed, pair[0]))]
    names = [*_TRIAL_COLUMNS, "site", "page"]
    chosen = rows[: math.ceil(len(rows) * _SAMPLED_SHARE)]
    drawn = [DrawnRow.model_validate(dict(zip(names, row, strict=True))) for row in chosen]
    units = list(dict.fromkeys((row.site, row.page) for row in drawn))
    if any(coded.codes.of(*unit, "source_type").code is None for unit in units):
        # All are named, since naming only those drawn would show the first coder the sample.
        lacking = set(population.filter(source_type=UNCODED)["site"])
        raise InputError(
            "There are no first codes to freeze for some of the sample. Give these sites a source "
            f"type first: {first_few([site for site in coded.sites if site in lacking], 10)}. "
            "See `citepanel code draft` and `citepanel code sheet --todo`."
        )
    return Round(
        logged_at=coded.log.next_moment(),
        mark=f"round-{secrets.token_hex(4)}",
        seed=seed,
        windows=coded.sample.windows(),
        population=len(rows),
        codebook_sha256=coded.codebook.sha256,
        rows=drawn,
        first=given_codes(coded.codes, units),
    )


def _draw_order(seed: int, row: tuple[object, ...]) -> bytes:
    """Returns a row's sort key: a hash, which is the same on any machine and in any Python."""
    return hashlib.sha256(json.dumps([seed, *row]).encode()).digest()


def given_codes(codes: Codes, units: Iterable[CodingUnit]) -> list[GivenCode]:
    """Returns the codes of these sites and pages, in the form in which a round stores them."""
    return [
        GivenCode(
            site=site,
            page=page,
            field=field,
            code=found.code,
            of_page=found.of_page,
            like_site=found.code == codes.of(site, None, field).code,
            decided=found.decided,
        )
        for site, page in units
        for field in FIELDS
        if (found := codes.of(site, page, field)).code
    ]


@dataclass(frozen=True, slots=True)
class Score:
    """The agreement of the two readers on one field, by row and by distinct coded unit."""

    field: CodeField
    rows: Agreement
    units: Agreement
    not_compared: int
    """The number of rows that either reader left uncoded."""
    drafts: int
    """The number of compared rows whose first code was a draft."""

    def is_low(self, agreement: Agreement) -> bool:
        return self.field == "source_type" and agreement.agreed < LEAST_AGREEMENT * agreement.total


@dataclass(frozen=True, slots=True)
class Disagreement:
    first: str
    second: str
    rows: int


def score(round_: SampleRound, field: CodeField, rows: Sequence[DrawnRow] | None = None) -> Score:
    """Scores one field, over the given rows or else the whole sample."""
    rows = round_.drawn.rows if rows is None else rows
    pairs = _pairs(round_, field, rows)
    # A site is one unit, but for the pages that the first reader set apart from it. If the second
    # reader gave a unit's pages several codes, each of them counts.
    units = {
        (first.site, None if first.like_site else first.page, str(first.code), str(second.code))
        for first, second in pairs
    }
    return Score(
        field,
        Agreement(Counter((str(first.code), str(second.code)) for first, second in pairs)),
        Agreement(Counter(unit[2:] for unit in units)),
        len(rows) - len(pairs),
        sum(not first.decided for first, _ in pairs),
    )


def _pairs(round_: SampleRound, field: CodeField, rows: Sequence[DrawnRow]) -> list[_Pair]:
    """Returns both readers' codes for each row that both have coded."""
    first, second = (
        {(code.site, code.page): code for code in given if code.field == field}
        for given in (round_.drawn.first, round_.reading.second if round_.reading else ())
    )
    units = ((row.site, row.page) for row in rows)
    return [(first[unit], second[unit]) for unit in units if unit in first and unit in second]


def disagreements(round_: SampleRound) -> dict[CodeKey, Disagreement]:
    """Returns the disagreements, each about a site if both coded the site, or else a page."""
    found: dict[CodeKey, Disagreement] = {}
    for field in FIELDS:
        for first, second in _pairs(round_, field, round_.drawn.rows):
            if first.code != second.code:
                key = first.site, first.page if first.of_page or second.of_page else None, field
                rows = found[key].rows + 1 if key in found else 1
                found[key] = Disagreement(str(first.code), str(second.code), rows)
    return dict(sorted(found.items(), key=lambda item: (item[0][0], item[0][1] or "")))


def unsettled(round_: SampleRound) -> list[CodeKey]:
    """Returns the disagreements that have no resolution yet."""
    settled = {(entry.site, entry.page, entry.field) for entry in round_.settlements}
    return [key for key in disagreements(round_) if key not in settled]
