"""Saving a command's output without harm to the study, or to a good file of the same name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from capture.errors import InputError
from capture.files.access import write_atomically
from capture.study.folder import Study


def check_outside_record(path: Path, study: Study) -> None:
    """Refuses a path that would overwrite part of the study's own record."""
    settings = study.settings()
    record = [study.settings_path, study.folder / settings.panel]
    record += [study.folder / name for name in (settings.site_types, settings.report_logo) if name]
    record += [study.ledgers, study.panels, study.folder / "profiles", study.evidence.folder]
    record += [*study.logs, study.register, study.rules, study.codebook_path]
    if any(path.resolve().is_relative_to(part.resolve()) for part in record):
        raise InputError(f"{path} is part of the study's own record. Choose another --out.")


def save_output(
    data: bytes | Iterable[bytes], path: Path, study_folder: Path, inputs: Sequence[Path] = ()
) -> None:
    """Saves the data, which may come in pieces. After any failure, the file is as it was.

    `inputs` are the files that the command reads, which it must not replace.
    """
    check_outside_record(path, Study(study_folder))
    if path.resolve() in (given.resolve() for given in inputs):
        raise InputError(f"{path} is a file that this command reads. Choose another --out.")

    def explain(error: OSError) -> InputError:
        return InputError(
            f"{path} cannot be written ({error.strerror}). "
            "Close it if it is open in Excel or a viewer, or choose another --out."
        )

    write_atomically(path, data, explain=explain)
