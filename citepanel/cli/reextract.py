"""`citepanel reextract`: reads a study's saved pages again."""

from typing import Annotated

import typer

from capture.errors import InputError
from citepanel.cli.options import HERE, JsonOption, RulesOption, StudyOption, WindowArgument
from citepanel.cli.output import say, warn


def reextract(
    window: WindowArgument = None,
    rule: RulesOption = None,
    study: StudyOption = HERE,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Read saved pages again, with corrected or other rules.

    With no --rule, each window keeps its rules, and is brought up to their current revision.
    """
    from capture.rules.lookup import rules_by_engine
    from capture.study.folder import open_study
    from capture.study.rule_comparison import other_revisions, unlike_rules
    from citepanel.cli.display.reextract import RereadProgress
    from citepanel.rule_tools.reextract.windows import reread, rules_left

    opened, rules = open_study(study), rules_by_engine(rule or ())
    progress, stopped = RereadProgress(study, dry_run=dry_run, as_json=as_json), False
    try:
        with progress:
            reread(opened, window, rules, progress, dry_run=dry_run)
    except KeyboardInterrupt:
        say("Stopped. The current window keeps its rule. Type the command again to finish.")
        stopped = True
    if not (progress.passes or progress.unrunnable or stopped):
        where = f"Window {window}" if window else "The study"
        if rules:
            engines = " or ".join(rules)
            raise InputError(f"{where} has no trial on {engines}. Check the rule's engine.")
        say(f"{where} has no trial yet, so there is nothing to read again.")
        return
    left = rules_left(opened, progress.passes, progress.engines)
    for warning in unlike_rules(left):
        warn(f"This would leave the study uneven. {warning}" if dry_run else warning)
    # With neither a rule nor a window, this was the command that the warning would name.
    for warning in other_revisions(left) if (rules or window) and not dry_run else ():
        warn(warning)
    has_unread = any(
        rule_pass.totals["failed"] or rule_pass.totals["missing"] for rule_pass in progress.passes
    )
    raise typer.Exit(int(stopped or has_unread or bool(progress.unrunnable)))
