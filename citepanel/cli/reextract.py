"""`citepanel reextract`."""

from typing import Annotated

import typer

from capture.errors import InputError
from citepanel.cli.options import HERE, JsonOption, RulesOption, StudyOption, WindowsArgument
from citepanel.cli.output import say, warn


def reextract(
    window: WindowsArgument = None,
    rule: RulesOption = None,
    study: StudyOption = HERE,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Read a study's saved pages again with another rule."""
    from capture.rules.naming import rules_by_engine
    from capture.study.folder import open_study
    from citepanel.cli.rereading import RereadProgress
    from citepanel.rereading.windows import reread, rules_left_unlike

    if not rule:
        raise InputError("Give --rule, with a name from `citepanel rule list` or your .py file.")
    opened, rules = open_study(study), rules_by_engine(rule)
    watcher, stopped = RereadProgress(study, dry_run=dry_run, as_json=as_json), False
    try:
        with watcher:
            reread(opened, window, rules, watcher, dry_run=dry_run)
    except KeyboardInterrupt:
        say("Stopped. The window in hand keeps its rule. Type the command again to finish.")
        stopped = True
    if not (watcher.passes or stopped):
        where = f"Window {window}" if window else "The study"
        raise InputError(f"{where} has no trial on {' or '.join(rules)}. Check the rule's engine.")
    for warning in rules_left_unlike(opened, watcher.passes):
        warn(f"This would leave the study uneven. {warning}" if dry_run else warning)
    short = any(one.totals["failed"] or one.totals["missing"] for one in watcher.passes)
    raise typer.Exit(int(stopped or short))
