"""T11: every scored round, and the confusion of codes in each."""

from collections.abc import Iterator, Sequence
from itertools import product

from capture.study.coding_records import CodeField, DrawnRow
from citepanel.analysis.conditions import JOINER
from citepanel.analysis.panel_columns import BLANK
from citepanel.coding.reliability.rounds import LEAST_AGREEMENT, Score, Standing, rounds_in, score
from citepanel.coding.tables import layouts
from citepanel.coding.tables.rounding import percent_of, rounded, share, two_places
from citepanel.coding.tables.scope import Scope
from citepanel.coding.tables.table import Listing, Pivot, Table
from citepanel.tables.figures import Cell, Line

_FIGURES: dict[str, str | Cell] = {
    "rows agreed": share("rows_agreed", "rows"),
    "kappa of rows": two_places("rows_kappa"),
    "units agreed": share("units_agreed", "units"),
    "kappa of units": two_places("units_kappa"),
    "rows not compared": "not_compared",
}


def agreement(scope: Scope, fields: Sequence[CodeField]) -> list[Table]:
    rounds = rounds_in(scope.coded.log)
    scores = [
        (key | {"field": field}, score(standing, field, rows))
        for standing in rounds
        if standing.reading
        for key, rows in _parts(scope, standing)
        for field in fields
    ]
    lines: list[Line] = [key | _figures(found) for key, found in scores]
    cells: list[Line] = [key | cell for key, found in scores for cell in _confusion(found)]
    notes = [note for standing in rounds for note in round_notes(standing)]
    if lines:
        notes.append(
            "Codes belong to sites, so rows overstate the sample. A unit is a site, or a page "
            "that the first coder set apart from its site."
        )
    if any(line["rows_kappa"] is None for line in lines):
        notes.append("Kappa is undefined where both readers used only one code, or coded nothing.")
    matrix = Pivot("first", ["second"], _rows_and_units)
    key = ["Down: the first code. Across: the second reader's. Rows, with units in brackets."]
    whole = scope.coded.whole
    return [
        Table(
            layouts.T11,
            lines,
            Listing(["round", "field"], _FIGURES),
            whole,
            notes or ["No sample has been drawn."],
        ),
        Table(layouts.T11B, cells, matrix, whole, key if cells else [], ["round", "field"]),
    ]


def _parts(scope: Scope, standing: Standing) -> Iterator[tuple[dict[str, object], list[DrawnRow]]]:
    rows, parts = standing.drawn.rows, dict[str | None, list[DrawnRow]]()
    for row in rows:
        split = scope.splits.get(row.prompt_id, BLANK) if scope.split_name else None
        parts.setdefault(split, []).append(row)
    pooled = {
        "window": JOINER.join(standing.drawn.windows),
        "engine": JOINER.join(sorted({row.engine for row in rows})),
        "profile": JOINER.join(sorted({row.profile for row in rows})),
    }
    for split in sorted(parts, key=str):
        yield {**pooled, "split": split, "round": standing.number}, parts[split]


def _confusion(found: Score) -> Iterator[dict[str, object]]:
    """Square, so that agreement lies on the diagonal."""
    codes = sorted({code for pair in found.rows.confusion for code in pair})
    for pair in product(codes, codes):
        counts = {"rows": found.rows.confusion[pair], "units": found.units.confusion[pair]}
        yield {"first": pair[0], "second": pair[1], **counts}


def _rows_and_units(line: Line) -> str:
    return f"{line['rows']:,} ({line['units']:,})" if line["rows"] else "0"


def _figures(found: Score) -> dict[str, object]:
    figures: dict[str, object] = {"not_compared": found.not_compared, "drafts": found.drafts}
    for name, one in (("rows", found.rows), ("units", found.units)):
        figures |= {
            name: one.total,
            f"{name}_agreed": one.agreed,
            f"{name}_percent": percent_of(one.agreed, one.total),
            f"{name}_kappa": rounded(one.kappa, 2),
        }
    return figures


def round_notes(standing: Standing) -> list[str]:
    drawn, name = standing.drawn, f"Round {standing.number}"
    notes = [
        f"{name} drew {len(drawn.rows):,} of {drawn.population:,} rows of "
        f"{', '.join(drawn.windows)} on {drawn.logged_at:%Y-%m-%d}, with seed {drawn.seed}."
    ]
    if standing.reading is None:
        return [f"{notes[0]} It is not scored."]
    found = score(standing, "source_type")
    if found.drafts:
        notes.append(
            f"{name}: the first source type was a machine's draft in {found.drafts:,} rows."
        )
    return notes + low_agreement(standing)


def low_agreement(standing: Standing) -> list[str]:
    found = score(standing, "source_type")
    low = [
        name for name, one in (("rows", found.rows), ("units", found.units)) if found.is_low(one)
    ]
    flag = (
        f"Round {standing.number}: agreement on source type is under {float(LEAST_AGREEMENT):.0%} "
        f"over {' and over '.join(low)}."
    )
    return [flag] if low else []
