"""`citepanel extract`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli.output import counted, inert, one_line, write_data

if TYPE_CHECKING:
    from extractors.extraction import Extraction


def extract(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Saved pages, plain or gzipped.")
    ],
    engine: Annotated[
        str | None, typer.Option(metavar="E", help="aio or ai-mode. Default: found from the page.")
    ] = None,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the engine's current rule.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Read saved Google pages, with no browser and no study."""
    from citepanel.export.json_lines import json_line
    from citepanel.reading import chosen_rule, extract_file

    chosen = chosen_rule(engine, rule)
    status = 0
    for name in files:
        found, extraction = extract_file(Path(name), chosen)
        if as_json:
            write_data(
                json_line({"source": name, "engine": found, **extraction.model_dump(mode="json")})
            )
        else:
            _describe(name, extraction)
        if not Path(name).is_file():
            status = 2
    raise typer.Exit(status)


def _describe(name: str, extraction: "Extraction") -> None:
    detail = extraction.reason or counted(len(extraction.citations), "citation")
    rule = f" by {extraction.rule}" if extraction.rule else ""
    print(one_line(f"{name}: {extraction.outcome}{rule} ({detail})"))
    if extraction.text:
        print(f"\n{inert(extraction.text)}\n")
    for number, citation in enumerate(extraction.citations, 1):
        address = citation.url or f"{citation.site or 'unknown site'} (behind a redirect)"
        print(one_line(f"{number:3}. {citation.placement:6} {address}  {citation.title or ''}"))
