"""Tables for the terminal."""

from collections.abc import Container, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from capture.study.status import Tally
from citepanel.cli.output import one_line
from extractors.outcomes import Outcome

_ANY_WIDTH = 10_000


def print_table(
    header: Sequence[str],
    lines: Iterable[Sequence[object]],
    *,
    labels: int = 1,
    words: Container[str] = (),
) -> None:
    """Prints a table with no cell cut. The first `labels` columns and `words` are set left."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(
            one_line(name), justify="left" if index < labels or name in words else "right"
        )
    for line in lines:
        table.add_row(*(one_line(str(cell)) for cell in line))
    Console(markup=False, highlight=False, emoji=False, width=_ANY_WIDTH).print(table)


def print_outcomes(tallies: Sequence[Tally]) -> None:
    lines = [
        [outcome, outcome.status, *(tally.outcomes[outcome] for tally in tallies)]
        for outcome in Outcome
    ]
    lines.append(["trials", "", *(tally.outcomes.total() for tally in tallies)])
    names = (f"{tally.window} {tally.engine}" for tally in tallies)
    print_table(["outcome", "status", *names], lines, labels=2)
