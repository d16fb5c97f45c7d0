"""`citepanel study merge`."""

from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import one_line, say, warn
from citepanel.tables.figures import counted


def merge(
    file: Annotated[Path, typer.Argument(help="A keyword tool's export, or any other panel.")],
    study: StudyOption = HERE,
    keep: Annotated[
        bool, typer.Option("--keep", help="Go on asking the prompts that the file lacks.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")
    ] = False,
) -> None:
    """Merge a newer export into the panel, and show what it adds and retires."""
    from capture.panel.merging import merge_export
    from capture.panel.panel_file import read_panel
    from capture.panel.prompts import Panel
    from capture.study.folder import is_example, open_study
    from capture.study.panels import read_panels
    from citepanel.tables.panel_workbook import save_panel

    opened, export = open_study(study), read_panel(file)
    panels = read_panels(opened, None, opened.headers(), None)
    is_unused = is_example(panels.path) and not opened.windows()
    before = Panel(()) if is_unused else panels.by_hash[panels.sha256]
    for warning in (*panels.warnings, *export.warnings):
        warn(warning)
    result = merge_export(before, export, file.name, retire=not keep)
    changes = {"added": result.added, "retired": result.retired, "asked again": result.restored}
    for change, prompts in (changes | {"stays retired": result.left_retired}).items():
        for prompt in prompts:
            print(f"{change}\t{one_line(prompt.id)}\t{one_line(prompt.text)}")
    after = Panel(tuple(result.prompts))
    asked = counted(sum(not prompt.retired for prompt in after.prompts), "prompt")
    counts = ", ".join(f"{len(prompts):,} {change}" for change, prompts in changes.items())
    say(f"{counts}. The next window would ask {asked}.")
    if after.sha256() == before.sha256():
        say("The panel has all of this already, so nothing was written.")
    elif dry_run:
        say("Nothing was written.")
    else:
        saved = save_panel(opened, after)
        say(f"The study's panel is now {saved}. {panels.path} is left as it was.")
