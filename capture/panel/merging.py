"""A later export of a keyword tool, merged into a panel without changing any prompt's id."""

from dataclasses import dataclass, field, replace

from capture.panel.prompts import Panel, Prompt, derived_id, wording_key

MISSING_FROM = "missing from"
"""The column that names the export for lack of which a prompt was retired."""


@dataclass(slots=True)
class Merged:
    prompts: list[Prompt] = field(default_factory=list)
    added: list[Prompt] = field(default_factory=list)
    retired: list[Prompt] = field(default_factory=list)
    restored: list[Prompt] = field(default_factory=list)
    """Prompts that an earlier merge retired, and that this export has again."""
    left_retired: list[Prompt] = field(default_factory=list)
    """Prompts of the export that the user has retired, which stay so."""


def merged(panel: Panel, export: Panel, export_name: str, *, retire: bool) -> Merged:
    """Prompts are matched by their wording. The export's cells replace those of its columns."""
    incoming = {wording_key(prompt.text): prompt for prompt in reversed(export.prompts)}
    headings = {name.lower() for prompt in export.prompts for name in prompt.columns}
    spellings = {name.lower(): name for prompt in panel.prompts for name in prompt.columns}

    def cells(prompt: Prompt) -> dict[str, str]:
        return {spellings.get(name.lower(), name): cell for name, cell in prompt.columns.items()}

    result = Merged()
    for prompt in panel.prompts:
        if new := incoming.get(wording_key(prompt.text)):
            if prompt.retired and MISSING_FROM not in prompt.columns and not new.retired:
                result.left_retired.append(prompt)
            else:
                if prompt.retired != new.retired:
                    (result.retired if new.retired else result.restored).append(prompt)
                replaced = headings | {MISSING_FROM}
                own = {n: cell for n, cell in prompt.columns.items() if n.lower() not in replaced}
                prompt = replace(prompt, columns=own | cells(new), retired=new.retired)
        elif retire and not prompt.retired:
            result.retired.append(prompt)
            columns = prompt.columns | {MISSING_FROM: export_name}
            prompt = replace(prompt, columns=columns, retired=True)
        result.prompts.append(prompt)

    known = {wording_key(prompt.text) for prompt in panel.prompts}
    taken = {prompt.id.casefold() for prompt in panel.prompts}
    for key, new in reversed(incoming.items()):
        if key not in known and not new.retired:
            prompt_id = derived_id(new.text) if new.id.casefold() in taken else new.id
            result.added.append(Prompt(prompt_id, new.text, cells(new)))
    result.prompts += result.added
    return result
