"""A study's panels: the file as it is now, and a frozen copy of each that a window has used.

A later panel may only add to the frozen ones.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from capture.errors import InputError, first_lines
from capture.files.access import retry_while_busy, write_atomically
from capture.panel.panel_file import read_panel
from capture.panel.prompts import Panel, Prompt, derived_id, same_text
from capture.study.folder import Study, is_example, other_saves
from capture.study.openings import Opening
from capture.study.records import Header

IMPORTED_PANEL = "imported-panel.json"
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Panels:
    """The study's panel file, with every panel that its windows have used."""

    path: Path
    sha256: str
    """The hash of the panel that the file holds now."""
    by_hash: dict[str, Panel]
    """The current panel, and every one that a window has used."""
    warnings: list[str]
    is_new: bool = False
    """Whether an import has made or extended the panel, so that the file is still to be written."""

    def unworded(self) -> set[str]:
        """Returns the ids of the prompts whose wording is not known."""
        every = (prompt for panel in self.by_hash.values() for prompt in panel.prompts)
        return {prompt.id for prompt in every if prompt.columns and not prompt.can_be_asked}


def read_panels(
    study: Study,
    named: Path | None,
    headers: Sequence[Header],
    opening: Opening | None,
    made: Panel | None = None,
) -> Panels:
    """Reads the named panel, or else the study's own. An import may have `made` one instead."""
    frozen = {sha256: read_frozen_panel(study, sha256) for sha256 in _used_hashes(headers)}
    if made:
        _check_only_adds(made, frozen.values())
        sha256, path = made.sha256(), study.folder / IMPORTED_PANEL
        return Panels(path, sha256, frozen | {sha256: made}, list(made.warnings), is_new=True)
    path, warnings = (named, []) if named else _remembered_path(study)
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
        panel = _with_frozen_ids(panel, frozen.values())
        _check_only_adds(panel, frozen.values())
        sha256 = panel.sha256()
    return Panels(path, sha256, frozen | {sha256: panel}, [*warnings, *panel.warnings])


def path_to_remember(study: Study, panels: Panels) -> str:
    """Returns the panel's path for the settings. A file outside the study gives its frozen copy."""
    folder, path = study.folder.resolve(), panels.path.resolve()
    if not path.is_relative_to(folder):
        return frozen_path(Study(Path()), panels.sha256).as_posix()
    return path.relative_to(folder).as_posix()


def _used_hashes(headers: Iterable[Header]) -> list[str]:
    return list(dict.fromkeys(header.panel_sha256 for header in headers if header.opens))


def _remembered_path(study: Study) -> tuple[Path, list[str]]:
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


def frozen_path(study: Study, sha256: str) -> Path:
    return study.panels / f"{sha256}.json"


def freeze(study: Study, panel: Panel, sha256: str) -> None:
    if not (path := frozen_path(study, sha256)).exists():
        write_atomically(path, panel.to_json())


def read_frozen_panel(study: Study, sha256: str) -> Panel:
    path = frozen_path(study, sha256)
    try:
        panel = Panel.from_json(retry_while_busy(path.read_bytes))
        fault = None if panel.sha256() == sha256 else "was edited"
    except FileNotFoundError:
        fault = "is missing"
    except ValueError:
        fault = "is damaged"
    if fault:
        raise InputError(f"The frozen panel {path} {fault}. Restore it from a copy of the study.")
    return panel


def _with_frozen_ids(panel: Panel, used: Iterable[Panel]) -> Panel:
    """Gives the prompts of a bare list the ids and columns that they had in a frozen panel."""
    ids = {prompt.id for prompt in panel.prompts}
    gone = {old.id: old for other in used for old in other.prompts if old.id not in ids}
    if not gone:
        return panel
    by_text = {normalize("NFC", old.text): old for old in gone.values()}

    def restored(prompt: Prompt) -> Prompt:
        old = by_text.get(normalize("NFC", prompt.text))
        if old is None or prompt.id != derived_id(prompt.text):
            return prompt
        return replace(prompt, id=old.id) if prompt.columns or prompt.retired else old

    return replace(panel, prompts=tuple(map(restored, panel.prompts)))


def _differences(old: Panel, new: Panel) -> Iterator[str]:
    """Yields, as a diff, each prompt of `old` that `new` changes or lacks."""
    texts = {prompt.id: prompt.text for prompt in new.prompts}
    old_ids = {prompt.id for prompt in old.prompts}
    added = {prompt.text: prompt.id for prompt in new.prompts if prompt.id not in old_ids}
    for prompt in old.prompts:
        was = f"- {prompt.id}: {prompt.text}"
        if prompt.id not in texts:
            yield f"{was}\n+ {added[prompt.text]}: {prompt.text}" if prompt.text in added else was
        elif not same_text(prompt.text, texts[prompt.id]):
            yield f"{was}\n+ {prompt.id}: {texts[prompt.id]}"


def _check_only_adds(panel: Panel, used: Iterable[Panel]) -> None:
    """Refuses a panel that changes or lacks a frozen prompt.

    `used` is oldest first. Where two machines gave one id to two prompts, the earlier stands.
    """
    first: dict[str, Prompt] = {}
    for old in used:
        first = {prompt.id: prompt for prompt in old.prompts} | first
    if changes := list(_differences(Panel(tuple(first.values())), panel)):
        shown = "\n".join(first_lines(changes, _SHOWN))
        raise InputError(
            f"This study's panel is frozen, and {len(changes):,} of its prompts changed or went:\n"
            f"{shown}\n"
            "Put them back. To stop asking one, write yes in a column headed retired, and add "
            "new wording under a new id. Or start another study with --study."
        )


def changed_cells(old: Panel, new: Panel) -> Iterator[str]:
    """Describes each changed cell of the other columns, which may move a prompt between groups."""
    columns = {prompt.id: prompt.columns for prompt in new.prompts}
    for prompt in old.prompts:
        cells = {name.lower(): cell for name, cell in columns.get(prompt.id, {}).items()}
        for name, was in prompt.columns.items():
            if not same_text(cell := cells.get(name.lower(), ""), was):
                yield f"{prompt.id} has {name} = {cell or 'nothing'}, not {was}"
