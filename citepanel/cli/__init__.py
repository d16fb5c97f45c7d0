"""The command line, with one module for each command or group of commands.

`options` and `output` hold what they share, and `display` what they print for people. Each command
imports its work when it runs, so that `--help` is quick.
"""

import os
import sys
from typing import Annotated

import typer

from capture.errors import InputError
from capture.version import VERSION
from citepanel.cli import (
    analyse,
    audit,
    browser,
    code,
    debug,
    demo,
    extract,
    fixture,
    init,
    reextract,
    report,
    rows,
    rule,
    run,
    status,
    study,
    verify,
)
from citepanel.cli.output import say, showing_input_warnings, use_utf8

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    init.init,
    demo.demo,
    run.run,
    status.status,
    rows.rows,
    report.report,
    audit.audit,
    extract.extract,
    reextract.reextract,
    debug.debug,
):
    app.command()(command)
app.add_typer(browser.app, name="browser")
app.add_typer(study.app, name="study")
app.add_typer(rule.app, name="rule")
app.add_typer(fixture.app, name="fixture")
app.add_typer(analyse.app, name="analyse")
app.add_typer(code.app, name="code")
app.add_typer(verify.app, name="verify")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"citepanel {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure which sources Google's AI Overview and AI Mode cite."""
    context.with_resource(showing_input_warnings())


def main() -> None:
    """Runs the command line, and turns any error that a user can cause into a message."""
    use_utf8()
    try:
        app(prog_name="citepanel")
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        say(
            f"Error: {where}{error.strerror or error}. Check that the disk has room, that you may "
            "write there and that no other program has the file open. Then run the command again."
        )
        sys.exit(1)
