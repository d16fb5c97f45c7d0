"""`citepanel verify`."""

import typer

from citepanel.cli.verify_claims import claims, pairs
from citepanel.cli.verify_crawlers import crawlers
from citepanel.cli.verify_readiness import readiness
from citepanel.cli.verify_repairs import repairs

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Check answers against the pages that they cite.",
)
for command in (claims, pairs, repairs, readiness, crawlers):
    app.command()(command)
