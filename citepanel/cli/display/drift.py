"""What `rule drift` shows."""

from collections.abc import Iterator
from pathlib import Path

from citepanel.cli.display.tables import print_table
from citepanel.cli.output import debug_command, one_line
from citepanel.rule_tools.drift.comparison import Drift
from citepanel.rule_tools.drift.window_pages import FIGURES, SHARES, Side
from extractors.outcomes import Outcome

_WITH_A_BLOCK = (Outcome.RENDERED, Outcome.ZERO_LINK, Outcome.UNRECOGNISED, Outcome.INCOMPLETE)
_MARKS_SHOWN = 15


def print_drift(drift: Drift, study: Path) -> None:
    first, second = drift.sides
    columns = [dict(_cells(drift, side)) for side in drift.sides]
    lines = [[name, *(column[name] for column in columns)] for name in columns[0]]
    met = [side.anchors(*_WITH_A_BLOCK) for side in drift.sides]
    for name in dict.fromkeys([*met[0], *met[1]]):
        shares = [f"{one.get(name, 0):.0%}" for one in met]
        if shares[0] != shares[1]:
            lines.append([f"answers with the anchor {name}", *shares])
    print_table([drift.engine, first.window, second.window], lines)
    print()
    for side in drift.sides:
        marks = drift.own_marks(side)
        more = f" and {len(marks) - _MARKS_SHOWN:,} more" if marks[_MARKS_SHOWN:] else ""
        listed = " ".join(marks[:_MARKS_SHOWN]) or "none"
        print(one_line(f"Markup only in {side.window}: {listed}{more}"))
    if doubts := drift.doubts():
        print(f"A change in the figures of {drift.engine} may come from the rule:")
        for doubt in doubts:
            print(one_line(f"- {doubt}"))
        if row := drift.worth_a_look():
            print(one_line(f"To see why: {debug_command(row.key, study)}"))
    else:
        print(f"Nothing suggests that a change in the figures of {drift.engine} is the rule's.")
    print()


def drift_fields(drift: Drift) -> dict[str, object]:
    windows = [
        {
            "window": side.window,
            "rules": _rules(side),
            "rule_revisions": _revisions(side),
            "pages": len(side.rows),
            "unrecognised": len(side.having(Outcome.UNRECOGNISED)),
            "incomplete": len(side.having(Outcome.INCOMPLETE)),
            "mismatches": len(side.short),
            **dict(zip(("signs_read", "signs_seen"), side.signs(), strict=True)),
            **side.figures(drift.shared),
            "anchors": side.anchors(*_WITH_A_BLOCK),
            "own_markup": drift.own_marks(side),
        }
        for side in drift.sides
    ]
    return {
        "engine": drift.engine,
        "shared": len(drift.shared),
        "windows": windows,
        "doubts": drift.doubts(),
    }


def _rules(side: Side) -> list[str]:
    return list(dict.fromkeys(str(row.stamp) for row in side.rows.values() if row.stamp))


def _revisions(side: Side) -> list[int]:
    return sorted({row.stamp.revision for row in side.rows.values() if row.stamp})


def _cells(drift: Drift, side: Side) -> Iterator[tuple[str, str]]:
    yield "rule", ", ".join(_rules(side))
    yield "revision", ", ".join(map(str, _revisions(side)))
    yield "pages", f"{len(side.rows):,}"
    for outcome in (Outcome.UNRECOGNISED, Outcome.INCOMPLETE):
        yield outcome, f"{len(side.having(outcome)):,}"
    yield "with a mismatch", f"{len(side.short):,}"
    yield "signs of sources read", "{:,} of {:,}".format(*side.signs())
    yield "trials with a page in both", f"{len(drift.shared):,}"
    for name, value in side.figures(drift.shared).items():
        form = ".0%" if name in SHARES else ",.1f"
        yield f"  {FIGURES[name]}", "-" if value is None else format(value, form)
