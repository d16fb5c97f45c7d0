"""`citepanel verify readiness`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli.options import HERE
from citepanel.cli.output import one_line
from citepanel.cli.results import delivery

if TYPE_CHECKING:
    from citepanel.results.layouts import Filled


def readiness(
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="An address, or an HTML, Markdown or PDF file.")
    ],
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Where the file will be, for its robots.txt."),
    ] = None,
    robots: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A robots.txt to use in place of the site's."),
    ] = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: o.Format = None,
    table: o.TableName = None,
    out: o.Out = None,
) -> None:
    """Check that a page can be quoted, and crawled."""
    from citepanel.verification.readiness.draft import load_draft
    from citepanel.verification.readiness.result import readiness_result

    hand_over = delivery(HERE, (as_json, as_csv, form), table, out, o.TOP, Path(page), robots)
    draft = load_draft(page, url, robots)
    result = readiness_result(draft)
    if hand_over.form is o.Form.TABLE and not table:
        _print_statements(result.tables[0])
    hand_over.make(result)
    if result.headline["flagged"] is None or (draft.robots and draft.robots.failure):
        raise typer.Exit(1)


def _print_statements(table: "Filled") -> None:
    lines = table.frame.to_dicts()
    for (section, text), own in groupby(lines, lambda one: (one["section"], one["statement"])):
        print(one_line(f"[{section}] {text}" if section else text))
        for line in own:
            print(one_line(f"    {line['fault']} ({line['words']}). {line['remedy']}"))
        print()
