"""Saves a panel as a workbook. In a CSV file, Excel would take the prompt +crm for a formula."""

from itertools import count
from pathlib import Path

from capture.files.access import write_atomically
from capture.panel.panel_file import parse_panel
from capture.panel.prompts import Panel
from capture.study.folder import Study
from capture.study.records import now
from capture.study.settings import write_settings
from citepanel.tables.spreadsheets import as_xlsx
from citepanel.tables.table import plain_table


def save_panel(study: Study, panel: Panel) -> Path:
    """Writes the panel to a new file in the study, and makes that the study's panel."""
    stem = f"panel-{now().date()}"
    paths = (study.folder / f"{stem}{f'-{n}' if n > 1 else ''}.xlsx" for n in count(1))
    path = next(path for path in paths if not path.exists())
    names = list(dict.fromkeys(name for prompt in panel.prompts for name in prompt.columns))
    lines = [
        [prompt.id, prompt.text, "yes" if prompt.retired else "", *map(prompt.columns.get, names)]
        for prompt in panel.prompts
    ]
    data = as_xlsx(plain_table("Panel", ["id", "prompt", "retired", *names], lines))
    parse_panel(data, path)  # A panel past the limits is refused before the study takes it.
    write_atomically(path, data)
    write_settings(study.settings_path, {"panel": path.name})
    return path
