"""Every panel that a window has used is kept, and later ones may only add to them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from capture.errors import InputError, first_lines
from capture.files.access import patiently, write_whole
from capture.panel.prompts import Panel, Prompt, derived_id, same_text
from capture.study.folder import Study

_SHOWN = 10


def frozen_path(study: Study, sha256: str) -> Path:
    return study.panels / f"{sha256}.json"


def freeze(study: Study, panel: Panel, sha256: str) -> None:
    if not (path := frozen_path(study, sha256)).exists():
        write_whole(path, panel.to_json())


def thaw(study: Study, sha256: str) -> Panel:
    path = frozen_path(study, sha256)
    try:
        panel = Panel.from_json(patiently(path.read_bytes))
        fault = None if panel.sha256() == sha256 else "was edited"
    except FileNotFoundError:
        fault = "is missing"
    except ValueError:
        fault = "is damaged"
    if fault:
        raise InputError(f"The frozen panel {path} {fault}. Restore it from a copy of the study.")
    return panel


def with_frozen_ids(panel: Panel, used: Iterable[Panel]) -> Panel:
    """A bare list of the same prompts is the same panel: they keep their ids and columns."""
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
    """Each prompt of `old` that `new` changes or lacks, as a diff."""
    texts = {prompt.id: prompt.text for prompt in new.prompts}
    old_ids = {prompt.id for prompt in old.prompts}
    added = {prompt.text: prompt.id for prompt in new.prompts if prompt.id not in old_ids}
    for prompt in old.prompts:
        was = f"- {prompt.id}: {prompt.text}"
        if prompt.id not in texts:
            yield f"{was}\n+ {added[prompt.text]}: {prompt.text}" if prompt.text in added else was
        elif not same_text(prompt.text, texts[prompt.id]):
            yield f"{was}\n+ {prompt.id}: {texts[prompt.id]}"


def check_only_adds(panel: Panel, used: Iterable[Panel]) -> None:
    """`used` is oldest first: where two machines gave one id to two prompts, the earlier stands."""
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


def recoded(old: Panel, new: Panel) -> Iterator[str]:
    """Cells of the other columns that changed, which would move prompts between groups."""
    columns = {prompt.id: prompt.columns for prompt in new.prompts}
    for prompt in old.prompts:
        cells = {name.lower(): cell for name, cell in columns.get(prompt.id, {}).items()}
        for name, was in prompt.columns.items():
            if not same_text(cell := cells.get(name.lower(), ""), was):
                yield f"{prompt.id} has {name} = {cell or 'nothing'}, not {was}"
