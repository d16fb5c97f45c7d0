"""Drawing a round's sample, and what the log holds of each round."""

import hashlib
import json
import math
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import polars as pl

from capture.errors import InputError
from capture.study.coding_records import DrawnRow, GivenCode, Round, SecondReading, Settlement
from citepanel.coding.cited import CitedSite, sites_of, spelt_alike
from citepanel.coding.codebook import FIELDS, UNCODED
from citepanel.coding.coded import Coded
from citepanel.coding.codes import Codes, Unit
from citepanel.coding.log import Log
from citepanel.results.figures import some

SAMPLED = Fraction(1, 5)
_NAMING = ["window", "prompt_id", "engine", "profile", "draw"]


@dataclass(frozen=True)
class Standing:
    number: int
    drawn: Round
    reading: SecondReading | None
    settlements: list[Settlement]

    @property
    def sites(self) -> dict[str, CitedSite]:
        units = [(row.site, row.page, None) for row in self.drawn.rows]
        schema = dict.fromkeys(("site", "url", "title"), pl.String)
        return sites_of(pl.DataFrame(units, schema, orient="row"))


def rounds_in(log: Log) -> list[Standing]:
    """Oldest first. A round's first reading stands, should two machines each have scored it."""
    readings = {one.mark: one for one in reversed(log.of_kind(SecondReading))}
    drawn = {one.mark: one for one in log.of_kind(Round)}
    settlements = log.of_kind(Settlement)
    return [
        Standing(number, one, readings.get(mark), [s for s in settlements if s.mark == mark])
        for number, (mark, one) in enumerate(drawn.items(), 1)
    ]


def draw_round(coded: Coded, seed: int | None) -> Round:
    """A link of unknown site has its code by rule and nothing to read, so it is never drawn."""
    population = spelt_alike(coded.whole, coded.rows).drop_nulls("site")
    if population.is_empty():
        raise InputError("No citation has a known site, so there is nothing to sample.")
    if seed is None:
        seed = 1 + max((one.seed for one in coded.log.of_kind(Round)), default=0)
    # A row's lot is of its own address, so that a seed always draws the same rows.
    lots = coded.rows.drop_nulls("site").select(*_NAMING, "site", "url", "key").rows()
    spelt = zip(lots, population.select(*_NAMING, "site", "url").rows(), strict=True)
    rows = [row for _, row in sorted(spelt, key=lambda pair: _lot(seed, pair[0]))]
    names = [*_NAMING, "site", "page"]
    chosen = rows[: math.ceil(len(rows) * SAMPLED)]
    drawn = [DrawnRow.model_validate(dict(zip(names, row, strict=True))) for row in chosen]
    units = list(dict.fromkeys((row.site, row.page) for row in drawn))
    if any(coded.codes.of(*unit, "source_type").code is None for unit in units):
        # All are named, since naming only those drawn would show the first coder the sample.
        lacking = set(population.filter(source_type=UNCODED)["site"])
        raise InputError(
            "There are no first codes to freeze for some of the sample. Give these sites a source "
            f"type first: {some([site for site in coded.sites if site in lacking], 10)}. "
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


def _lot(seed: int, row: tuple[object, ...]) -> bytes:
    """A hash gives the same order on any machine and in any version of Python."""
    return hashlib.sha256(json.dumps([seed, *row]).encode()).digest()


def given_codes(codes: Codes, units: Iterable[Unit]) -> list[GivenCode]:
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
