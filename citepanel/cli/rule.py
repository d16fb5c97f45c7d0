"""`citepanel rule`."""

import shutil
import textwrap

import typer

from citepanel.cli.options import JsonOption
from citepanel.cli.output import write_data

app = typer.Typer(
    help="See the rules that read saved pages.", no_args_is_help=True, rich_markup_mode=None
)
_MAX_WIDTH = 100


@app.command("list")
def list_rules(
    as_json: JsonOption = False,
) -> None:
    """Show every rule, with the markup that it reads."""
    from citepanel.export.json_lines import json_line
    from extractors.rules import DEFAULT_RULES, RULES

    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    for rule in RULES.values():
        default = DEFAULT_RULES[rule.engine] is rule
        if as_json:
            fields = {"name": rule.name, "engine": rule.engine, "default": default}
            write_data(json_line(fields | {"markup": rule.markup, "known_fault": rule.known_fault}))
            continue
        print(f"{rule.name}  ({rule.engine}{', default' if default else ''})")
        for line in filter(None, (rule.markup, rule.known_fault and f"Fault: {rule.known_fault}")):
            print(textwrap.fill(line, width, initial_indent="    ", subsequent_indent="    "))
