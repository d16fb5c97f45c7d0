"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

HERE = Path()

StudyOption = Annotated[
    Path,
    typer.Option(
        "--study", metavar="DIR", show_default=False, help="The study's folder. Default: this one."
    ),
]
ProfileOption = Annotated[
    str | None,
    typer.Option(
        "--profile",
        metavar="NAME",
        help="The market: malaysia, us, uk or your own. Default: the study's, or malaysia.",
    ),
]
BaseUrlOption = Annotated[
    str | None,
    typer.Option("--base-url", metavar="URL", help="Ask this address, not https://www.google.com."),
]
HeadlessOption = Annotated[
    bool, typer.Option("--headless", help="Run the browser without a window.")
]
