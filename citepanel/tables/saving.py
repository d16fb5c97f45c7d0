"""Saving a command's output without harm to the study, or to a good file of the same name."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from capture.errors import InputError
from capture.files.access import retry_while_busy, sync_folder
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
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{secrets.token_hex(6)}.part")
        file = draft.open("xb")
    try:
        for piece in [data] if isinstance(data, bytes) else data:
            with _writing(path):
                file.write(piece)
        with _writing(path):
            file.flush()
            os.fsync(file.fileno())
            file.close()
            retry_while_busy(lambda: draft.replace(path))
            sync_folder(path.parent)
    finally:
        with suppress(OSError):  # On a full disk, closing fails just as the writing did.
            file.close()
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Explains a failure to write. A failure to make the next piece keeps its own message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). "
            "Close it if it is open in Excel, or choose another --out."
        ) from None
