"""The change in the brand's figures, in words."""

from itertools import groupby

from citepanel.analysis.changes.pairs import SIDES
from citepanel.analysis.inference.pairing import change_range
from citepanel.analysis.sample import SERIES, Sample
from citepanel.tables.figures import TableLine, counted, span
from citepanel.tables.table import Table

_NOUNS = {"cited": "citations", "mentioned": "mentions"}


def change_findings(sample: Sample, turnover: Table, brand: str) -> list[str]:
    """Says for each engine and profile how the brand's figures moved, and if chance could do it."""
    findings = []
    for (engine, profile), own in groupby(turnover.lines, lambda line: [*map(line.get, SERIES)]):
        lines = list(own)
        where = f" on {engine}" * bool(engine) + f" ({profile})" * bool(profile)
        opening = f"From {lines[0]['from_window']} to {lines[0]['to_window']}{where}"
        if lines := [line for line in lines if line["compared"]]:
            figures = ", and ".join(map(_figure, lines))
            after = _weighted(sample, lines) + _verdict(lines)
            findings.append(f"{opening}, {brand} was {figures}.{after}")
        else:
            findings.append(f"{opening}, no prompt can be compared.")
    return findings


def _figure(line: TableLine) -> str:
    before, after = (span(f"{line[side]:,}", f"{line[f'{side}_most']:,}") for side in SIDES)
    if line["after"] > line["before_most"]:
        then = f"up from {before}"
    elif line["after_most"] < line["before"]:
        then = f"down from {before}"
    else:
        is_same = line["before"] == line["before_most"] == line["after"] == line["after_most"]
        then = "as before" if is_same else f"against {before}"
    searches = counted(line["after_searches"], "search")
    return f"{line['measure']} in {after} of {searches}, {then}"


def _weighted(sample: Sample, lines: list[TableLine]) -> str:
    moves = [
        f"{_NOUNS[line['measure']]} moved {change_range(line)} points"
        for line in lines
        if sample.weighted_by and line["change"] is not None
    ]
    return f" Weighted by {sample.weighted_by}, {' and '.join(moves)}." * bool(moves)


def _verdict(lines: list[TableLine]) -> str:
    if clear := [line for line in lines if line["beyond_noise"]]:
        # The counts are of as many draws in each window, and the test is of every draw.
        if all((line["after"] - line["before"]) * line["change"] > 0 for line in clear):
            nouns = " and ".join(_NOUNS[line["measure"]] for line in clear)
            return f" The change in {nouns} is more than chance."
        moves = (
            f"{_NOUNS[line['measure']]} {'rose' if line['change'] > 0 else 'fell'}"
            for line in clear
        )
        return f" In the test, which uses every draw, {' and '.join(moves)} by more than chance."
    if any(line["change_least"] != line["change_most"] for line in lines):
        return " No change is certain, but some searches are undetermined."
    moved = [line for line in lines if line["change"] or line["before"] != line["after"]]
    if any(line["beyond_noise"] is None for line in moved):
        return " There is too little to test that against chance."
    return " Chance could explain that." * bool(moved)
