"""The panel as it is now, held against the panels that the study's windows have used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError
from capture.panel.panel_file import read_panel
from capture.panel.prompts import Panel
from capture.study.folder import Study, is_example, other_saves
from capture.study.freezing import check_only_adds, frozen_path, thaw, with_frozen_ids
from capture.study.openings import Opening
from capture.study.records import Header

IMPORTED_PANEL = "imported-panel.json"


@dataclass(frozen=True, slots=True)
class Panels:
    path: Path
    sha256: str
    """That of the file as it is now."""
    by_hash: dict[str, Panel]
    """That panel, and every one that a window has used."""
    warnings: list[str]
    is_new: bool = False
    """Whether an import has made or extended it, so that the file is still to be written."""

    def unworded(self) -> set[str]:
        every = (prompt for panel in self.by_hash.values() for prompt in panel.prompts)
        return {prompt.id for prompt in every if prompt.columns and not prompt.can_be_asked}


def read_panels(
    study: Study,
    named: Path | None,
    headers: Sequence[Header],
    opening: Opening | None,
    made: Panel | None = None,
) -> Panels:
    frozen = {sha256: thaw(study, sha256) for sha256 in _used(headers)}
    if made:
        check_only_adds(made, frozen.values())
        sha256, path = made.sha256(), study.folder / IMPORTED_PANEL
        return Panels(path, sha256, frozen | {sha256: made}, list(made.warnings), is_new=True)
    path, warnings = (named, []) if named else _remembered(study)
    try:
        panel = read_panel(path, {prompt.id for old in frozen.values() for prompt in old.prompts})
    except InputError as error:
        if named or opening is None:
            raise
        # A window cannot be collected again, and this one has its own copy.
        warnings.append(f"{error} Window {opening.window} goes on with its frozen panel.")
        return Panels(path, opening.panel_sha256, frozen, warnings)
    sha256 = panel.sha256()
    if list(frozen) != [sha256]:
        panel = with_frozen_ids(panel, frozen.values())
        check_only_adds(panel, frozen.values())
        sha256 = panel.sha256()
    return Panels(path, sha256, frozen | {sha256: panel}, [*warnings, *panel.warnings])


def path_to_remember(study: Study, panels: Panels) -> str:
    """A file outside the study would not travel with it, but the frozen copy does."""
    folder, path = study.folder.resolve(), panels.path.resolve()
    if not path.is_relative_to(folder):
        return frozen_path(Study(Path()), panels.sha256).as_posix()
    return path.relative_to(folder).as_posix()


def _used(headers: Iterable[Header]) -> list[str]:
    return list(dict.fromkeys(header.panel_sha256 for header in headers if header.opens))


def _remembered(study: Study) -> tuple[Path, list[str]]:
    path = study.folder / study.settings().panel
    others = other_saves(path) if path.name else []
    if others and path.is_file() and is_example(path) and not study.windows():
        return others[0], [f"{path} is still the example, so the panel is {others[0]}."]
    if path.exists():
        if others and others[0].stat().st_mtime > path.stat().st_mtime:
            hint = f"To ask the prompts of the newer {others[0].name}, give it with --panel."
            return path, [f"The study's panel is {path}. {hint}"]
        return path, []
    if len(others) == 1:
        return others[0], [f"There is no {path}, so the panel is {others[0]}."]
    if not study.exists():
        raise InputError(
            f"There is no study or panel in {study.folder.absolute()}. Name the prompts with "
            "--panel FILE or the study with --study DIR, or start one with `citepanel init`."
        )
    return path, []
