"""The `citepanel extract` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli.options import EngineOption, JsonOption
from citepanel.cli.output import one_line, say, terminal_safe, warn, write_data
from citepanel.tables.citation_numbers import in_list_order, numbered_line
from citepanel.tables.figures import counted

if TYPE_CHECKING:
    from extractors.extraction import Extraction


def extract(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Files of HTML, MHTML or an API's JSON, plain or gzip."
        ),
    ],
    engine: EngineOption = None,
    rule: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A rule from `rule list`, or your own .py file."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Read saved pages or API responses, with no study."""
    from citepanel.rule_tools.extract import chosen_rule, extract_files
    from citepanel.tables.json_lines import json_line

    status = 0
    for read in extract_files(files, chosen_rule(engine, rule)):
        if as_json:
            fields = read.extraction.model_dump(mode="json")
            write_data(json_line({"source": read.source, "engine": read.engine, **fields}))
        elif not read.refusal:
            _describe(read.source, read.extraction)
        if read.warning:
            warn(one_line(read.warning))
        if read.extraction.mismatch:
            warn(one_line(f"In {read.source}, {read.extraction.mismatch}."))
        if read.refusal:
            say(f"Error: {read.refusal}")
            status = 2
    raise typer.Exit(status)


def _describe(name: str, extraction: "Extraction") -> None:
    detail = extraction.reason or counted(len(extraction.citations), "citation")
    rule = f" by {extraction.stamp}" if extraction.stamp else ""
    print(one_line(f"{name}: {extraction.outcome}{rule} ({detail})"))
    if extraction.text:
        print(f"\n{terminal_safe(extraction.text)}\n")
    for citation in in_list_order(extraction.citations):
        print(one_line(f"{numbered_line(citation)}  {citation.title or ''}"))
    for place in extraction.places:
        print(one_line(f"     place  {place.name or 'with no name'}  {place.website or ''}"))
    uncited = {"consulted": extraction.consulted, "in text": extraction.in_text}
    for kind, entries in (uncited | {"retrieved": extraction.retrieved}).items():
        for entry in entries:
            print(one_line(f"     {kind}  {entry}"))
    for query in extraction.queries:
        print(one_line(f"     query  {query}"))
    for ad in extraction.ads:
        print(one_line(f"     ad     {ad.url or 'behind a redirect'}  {ad.title or ''}"))
