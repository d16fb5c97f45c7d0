"""`citepanel study merge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import counted, one_line, say, warn

if TYPE_CHECKING:
    from capture.panel.prompts import Panel
    from capture.study.folder import Study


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
    from capture.panel.merging import merged
    from capture.panel.panel_file import read_panel
    from capture.panel.prompts import Panel
    from capture.study.folder import is_example, open_study
    from capture.study.panels import read_panels

    opened, export = open_study(study), read_panel(file)
    panels = read_panels(opened, None, opened.headers(), None)
    is_unused = is_example(panels.path) and not opened.windows()
    before = Panel(()) if is_unused else panels.by_hash[panels.sha256]
    for warning in (*panels.warnings, *export.warnings):
        warn(warning)
    result = merged(before, export, file.name, retire=not keep)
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
        say(f"The study's panel is now {_save(opened, after)}. {panels.path} is left as it was.")


def _save(study: "Study", panel: "Panel") -> Path:
    """As a new workbook: in a CSV file, Excel would take a prompt such as +crm for a formula."""
    from datetime import datetime
    from itertools import count

    from capture.files.access import write_whole
    from capture.panel.panel_file import parse_panel
    from capture.study.settings import write_settings
    from citepanel.tables.rows import Cell, Table
    from citepanel.tables.spreadsheets import as_xlsx

    stem = f"panel-{datetime.now().astimezone().date()}"
    paths = (study.folder / f"{stem}{f'-{n}' if n > 1 else ''}.xlsx" for n in count(1))
    path = next(path for path in paths if not path.exists())
    names = list(dict.fromkeys(name for prompt in panel.prompts for name in prompt.columns))
    lines: list[list[Cell]] = [
        [prompt.id, prompt.text, "yes" if prompt.retired else "", *map(prompt.columns.get, names)]
        for prompt in panel.prompts
    ]
    data = as_xlsx(Table("Panel", ["id", "prompt", "retired", *names], lines))
    parse_panel(data, path)  # A panel past the limits is refused before the study takes it.
    write_whole(path, data)
    write_settings(study.settings_path, {"panel": path.name})
    return path
