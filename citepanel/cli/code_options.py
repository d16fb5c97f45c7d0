"""The options that the commands of `citepanel code` share."""

from pathlib import Path
from typing import Annotated

import typer

Coder = Annotated[
    str | None,
    typer.Option("--coder", metavar="NAME", help="Who decided, for the log. It is not published."),
]
SheetOut = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="FILE", help="An .xlsx or .csv. Default: in the study's sheets/."
    ),
]
Pair = Annotated[
    tuple[str, str] | None,
    typer.Option("--pair", metavar="A B", help="The two windows of T7. Default: the last two."),
]
