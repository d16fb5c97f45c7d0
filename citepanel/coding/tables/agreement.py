"""T11 and T11b: how far the two readers agreed in each scored round, and on which codes."""

from collections.abc import Iterator, Sequence
from itertools import product

from capture.study.coding_records import CodeField, DrawnRow
from citepanel.analysis.conditions import JOINER
from citepanel.analysis.panel_columns import BLANK
from citepanel.coding.reliability.rounds import (
    LEAST_AGREEMENT,
    SampleRound,
    Score,
    rounds_in,
    score,
)
from citepanel.coding.tables import specs
from citepanel.coding.tables.rounding import percent_of, rounded
from citepanel.coding.tables.scope import TableScope, paper_table
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table

_MATRIX_NOTE = (
    "The first code is given down the table, and the second reader's across. Each count is of "
    "rows, with units in brackets."
)


def agreement(scope: TableScope, fields: Sequence[CodeField]) -> list[Table]:
    """Makes T11 and T11b for these fields."""
    rounds = rounds_in(scope.coded.log)
    scores = [
        (key | {"field": field}, score(round_, field, rows))
        for round_ in rounds
        if round_.reading
        for key, rows in _parts(scope, round_)
        for field in fields
    ]
    lines: list[TableLine] = [key | _figures(scored) for key, scored in scores]
    cells: list[TableLine] = [key | cell for key, scored in scores for cell in _confusion(scored)]
    notes = [note for round_ in rounds for note in round_notes(round_)]
    if lines:
        notes.append(
            "Codes belong to sites, so rows overstate the sample. A unit is a site, or a page "
            "that the first coder set apart from its site."
        )
    if any(line["rows_kappa"] is None for line in lines):
        notes.append("Kappa is undefined where both readers used only one code, or coded nothing.")
    whole = scope.coded.whole
    return [
        paper_table(specs.T11, lines, whole, notes or ["No sample has been drawn."]),
        paper_table(specs.T11B, cells, whole, [_MATRIX_NOTE] if cells else []),
    ]


def round_notes(round_: SampleRound) -> list[str]:
    """Says how a round was drawn, and what may weaken its score."""
    drawn, name = round_.drawn, f"Round {round_.number}"
    notes = [
        f"{name} drew {len(drawn.rows):,} of {drawn.population:,} rows of "
        f"{', '.join(drawn.windows)} on {drawn.logged_at:%Y-%m-%d}, with seed {drawn.seed}."
    ]
    if round_.reading is None:
        return [f"{notes[0]} It is not scored."]
    if drafts := score(round_, "source_type").drafts:
        notes.append(f"{name}: the first source type was a machine's draft in {drafts:,} rows.")
    return notes + low_agreement(round_)


def low_agreement(round_: SampleRound) -> list[str]:
    """Gives a warning if a round's agreement on source type is under the required level."""
    scored = score(round_, "source_type")
    bases = {"rows": scored.rows, "units": scored.units}
    low = [name for name, counts in bases.items() if scored.is_low(counts)]
    warning = (
        f"Round {round_.number}: agreement on source type is under {float(LEAST_AGREEMENT):.0%} "
        f"over {' and over '.join(low)}."
    )
    return [warning] if low else []


def _parts(
    scope: TableScope, round_: SampleRound
) -> Iterator[tuple[dict[str, object], list[DrawnRow]]]:
    """Splits a round's rows by the column of `--by`, and gives each part's keys with it."""
    rows, parts = round_.drawn.rows, dict[str | None, list[DrawnRow]]()
    for row in rows:
        split = scope.splits.get(row.prompt_id, BLANK) if scope.split_name else None
        parts.setdefault(split, []).append(row)
    pooled = {
        "window": JOINER.join(round_.drawn.windows),
        "engine": JOINER.join(sorted({row.engine for row in rows})),
        "profile": JOINER.join(sorted({row.profile for row in rows})),
    }
    for split in sorted(parts, key=str):
        yield {**pooled, "split": split, "round": round_.number}, parts[split]


def _confusion(scored: Score) -> Iterator[dict[str, object]]:
    """Yields the cells of a square matrix of codes, in which agreement lies on the diagonal."""
    codes = sorted({code for pair in scored.rows.confusion for code in pair})
    for pair in product(codes, codes):
        counts = {"rows": scored.rows.confusion[pair], "units": scored.units.confusion[pair]}
        yield {"first": pair[0], "second": pair[1], **counts}


def _figures(scored: Score) -> dict[str, object]:
    figures: dict[str, object] = {"not_compared": scored.not_compared, "drafts": scored.drafts}
    for name, counts in (("rows", scored.rows), ("units", scored.units)):
        figures |= {
            name: counts.total,
            f"{name}_agreed": counts.agreed,
            f"{name}_percent": percent_of(counts.agreed, counts.total),
            f"{name}_kappa": rounded(counts.kappa, 2),
        }
    return figures
