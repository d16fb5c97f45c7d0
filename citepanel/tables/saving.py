"""Rows in the chosen format, and saving them without harm to the study."""

from collections.abc import Sequence
from pathlib import Path

from capture.errors import InputError
from capture.files.access import write_whole
from capture.study.folder import Study
from capture.study.rows import Row
from citepanel.tables.json_lines import as_json_lines, json_line
from citepanel.tables.rows import citation_table, trial_table
from citepanel.tables.spreadsheets import as_csv, as_xlsx


def exported(rows: list[Row], form: str, *, by_citation: bool) -> bytes:
    if form == "jsonl" and not by_citation:
        return as_json_lines(rows)
    table = citation_table(rows) if by_citation else trial_table(rows)
    if form == "jsonl":
        return b"".join(
            json_line(dict(zip(table.header, line, strict=True))) for line in table.lines
        )
    return as_csv(table) if form == "csv" else as_xlsx(table)


def check_outside_record(path: Path, study: Study) -> None:
    settings = study.settings()
    own = [study.settings_path, study.folder / settings.panel]
    own += [study.folder / name for name in (settings.site_types, settings.report_logo) if name]
    own += [study.ledgers, study.panels, study.folder / "profiles", study.evidence.folder]
    own += [*study.logs, study.register, study.rules, study.codebook_path]
    if any(path.resolve().is_relative_to(kept.resolve()) for kept in own):
        raise InputError(f"{path} is part of the study's own record. Choose another --out.")


def save_export(data: bytes, path: Path, study_folder: Path, inputs: Sequence[Path] = ()) -> None:
    check_outside_record(path, Study(study_folder))
    if path.resolve() in (given.resolve() for given in inputs):
        raise InputError(f"{path} is a file that this command reads. Choose another --out.")
    try:
        write_whole(path, data)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). "
            "Close it if it is open in Excel, or choose another --out."
        ) from None
