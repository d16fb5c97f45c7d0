"""`citepanel analyse`."""

import typer

from citepanel.cli.analyse import brand, names, overlap, sources, stats

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Analyse changes, pages, ranks, names and sources.",
)
for command in (
    brand.changes,
    brand.pages,
    brand.ranks,
    names.names,
    sources.sources,
    sources.types,
    overlap.overlap,
    stats.stats,
):
    app.command()(command)
