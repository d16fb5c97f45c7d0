"""The second reader against the frozen first codes, by row and by distinct coded unit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from capture.study.coding_records import CodeField, DrawnRow, GivenCode
from citepanel.coding.codebook import FIELDS
from citepanel.coding.codes import Key
from citepanel.coding.reliability.rounds import Standing
from citepanel.statistics.agreement import Agreement

LEAST_AGREEMENT = Fraction(4, 5)

_Pair = tuple[GivenCode, GivenCode]


@dataclass(frozen=True, slots=True)
class Score:
    field: CodeField
    rows: Agreement
    units: Agreement
    not_compared: int
    """Rows that either reader left uncoded."""
    drafts: int
    """Compared rows whose first code was a draft."""

    def is_low(self, agreement: Agreement) -> bool:
        return self.field == "source_type" and agreement.agreed < LEAST_AGREEMENT * agreement.total


@dataclass(frozen=True, slots=True)
class Disagreement:
    first: str
    second: str
    rows: int


def score(standing: Standing, field: CodeField, rows: Sequence[DrawnRow] | None = None) -> Score:
    rows = standing.drawn.rows if rows is None else rows
    pairs = _pairs(standing, field, rows)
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


def _pairs(standing: Standing, field: CodeField, rows: Sequence[DrawnRow]) -> list[_Pair]:
    first, second = (
        {(one.site, one.page): one for one in given if one.field == field}
        for given in (standing.drawn.first, standing.reading.second if standing.reading else ())
    )
    units = ((row.site, row.page) for row in rows)
    return [(first[unit], second[unit]) for unit in units if unit in first and unit in second]


def disagreements(standing: Standing) -> dict[Key, Disagreement]:
    """Each is about a whole site if both readers coded the site, and else about a page."""
    found: dict[Key, Disagreement] = {}
    for field in FIELDS:
        for first, second in _pairs(standing, field, standing.drawn.rows):
            if first.code != second.code:
                key = first.site, first.page if first.of_page or second.of_page else None, field
                rows = found[key].rows + 1 if key in found else 1
                found[key] = Disagreement(str(first.code), str(second.code), rows)
    return dict(sorted(found.items(), key=lambda item: (item[0][0], item[0][1] or "")))


def unsettled(standing: Standing) -> list[Key]:
    settled = {(one.site, one.page, one.field) for one in standing.settlements}
    return [key for key in disagreements(standing) if key not in settled]
