"""Every panel that a study has used is kept, and later ones may only add to them."""

from pathlib import Path

from capture.errors import InputError
from capture.files import write_whole
from capture.panel.prompts import Panel, same_text
from capture.panel.reading import read_panel
from capture.study.folder import Study

_SHOWN = 10


def check_only_adds(study: Study, panel: Panel) -> None:
    texts = {prompt.id: prompt.text for prompt in panel.prompts}
    changes = {}
    for path in sorted(study.panels.glob("[0-9a-f]" * 64 + ".json")):
        for old in read_panel(path).prompts:
            if old.id not in texts:
                changes[old.id] = f"- {old.id}: {old.text}"
            elif not same_text(old.text, texts[old.id]):
                changes[old.id] = f"- {old.id}: {old.text}\n+ {old.id}: {texts[old.id]}"
    if changes:
        shown = "\n".join(list(changes.values())[:_SHOWN])
        raise InputError(
            f"This study's panel is frozen, and {len(changes)} of its prompts changed or went:\n"
            f"{shown}\n"
            "Put them back and add new wording under a new id, or start another study with --study."
        )


def freeze(study: Study, panel: Panel) -> Path:
    path = study.panels / f"{panel.sha256()}.json"
    if not path.exists():
        write_whole(path, panel.to_json())
    return path
