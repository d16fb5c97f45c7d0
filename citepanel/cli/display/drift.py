"""What `rule drift` shows."""

from collections.abc import Iterator
from pathlib import Path

from citepanel.cli.display.tables import print_table
from citepanel.cli.output import debug_command, one_line
from citepanel.rule_tools.drift.comparison import Drift
from citepanel.rule_tools.drift.window_pages import FIGURES, SHARES, WindowPages
from extractors.outcomes import Outcome

_WITH_A_BLOCK = (Outcome.RENDERED, Outcome.ZERO_LINK, Outcome.UNRECOGNISED, Outcome.INCOMPLETE)
_SELECTORS_SHOWN = 15


def print_drift(drift: Drift, study: Path) -> None:
    first, second = drift.sides
    columns = [dict(_cells(drift, side)) for side in drift.sides]
    lines = [[name, *(column[name] for column in columns)] for name in columns[0]]
    anchor_shares = [side.anchors(*_WITH_A_BLOCK) for side in drift.sides]
    for name in dict.fromkeys([*anchor_shares[0], *anchor_shares[1]]):
        shares = [f"{anchors.get(name, 0):.0%}" for anchors in anchor_shares]
        if shares[0] != shares[1]:
            lines.append([f"answers with the anchor {name}", *shares])
    print_table([drift.engine, first.window, second.window], lines)
    print()
    for side in drift.sides:
        selectors = drift.own_markup(side)
        more = (
            f" and {len(selectors) - _SELECTORS_SHOWN:,} more"
            if selectors[_SELECTORS_SHOWN:]
            else ""
        )
        listed = " ".join(selectors[:_SELECTORS_SHOWN]) or "none"
        print(one_line(f"Markup only in {side.window}: {listed}{more}"))
    if reasons := drift.reasons_to_suspect_rule():
        print(f"A change in the figures of {drift.engine} may come from the rule:")
        for reason in reasons:
            print(one_line(f"- {reason}"))
        if row := drift.row_to_debug():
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
            "mismatches": len(side.mismatched),
            **dict(zip(("signs_read", "signs_seen"), side.signs(), strict=True)),
            **side.figures(drift.shared),
            "anchors": side.anchors(*_WITH_A_BLOCK),
            "own_markup": drift.own_markup(side),
        }
        for side in drift.sides
    ]
    return {
        "engine": drift.engine,
        "shared": len(drift.shared),
        "windows": windows,
        "doubts": drift.reasons_to_suspect_rule(),
    }


def _rules(side: WindowPages) -> list[str]:
    return list(dict.fromkeys(str(row.stamp) for row in side.rows.values() if row.stamp))


def _revisions(side: WindowPages) -> list[int]:
    return sorted({row.stamp.revision for row in side.rows.values() if row.stamp})


def _cells(drift: Drift, side: WindowPages) -> Iterator[tuple[str, str]]:
    yield "rule", ", ".join(_rules(side))
    yield "revision", ", ".join(map(str, _revisions(side)))
    yield "pages", f"{len(side.rows):,}"
    for outcome in (Outcome.UNRECOGNISED, Outcome.INCOMPLETE):
        yield outcome, f"{len(side.having(outcome)):,}"
    yield "with a mismatch", f"{len(side.mismatched):,}"
    yield "signs of sources read", "{:,} of {:,}".format(*side.signs())
    yield "trials with a page in both", f"{len(drift.shared):,}"
    for name, value in side.figures(drift.shared).items():
        form = ".0%" if name in SHARES else ",.1f"
        yield f"  {FIGURES[name]}", "-" if value is None else format(value, form)
