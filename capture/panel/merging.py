"""Merging a keyword tool's later export into a panel, without changing any prompt's id."""

from dataclasses import dataclass, field, replace

from capture.panel.prompts import Panel, Prompt, derived_id, wording_key

_MISSING_FROM = "missing from"
"""The heading of the column that names the export whose lack of a prompt retired it."""


@dataclass(slots=True)
class MergeResult:
    prompts: list[Prompt] = field(default_factory=list)
    """Every prompt of the merged panel."""
    added: list[Prompt] = field(default_factory=list)
    retired: list[Prompt] = field(default_factory=list)
    restored: list[Prompt] = field(default_factory=list)
    """The prompts that an earlier merge retired, and that this export has again."""
    left_retired: list[Prompt] = field(default_factory=list)
    """The export's prompts that the user has retired, which stay retired."""


def merge_export(panel: Panel, export: Panel, export_name: str, *, retire: bool) -> MergeResult:
    """Merge an export into a panel, matching prompts by their wording.

    In the columns that the export has, its cells replace the panel's. With `retire`, the prompts
    that the export lacks are retired.
    """
    incoming = {wording_key(prompt.text): prompt for prompt in reversed(export.prompts)}
    headings = {name.lower() for prompt in export.prompts for name in prompt.columns}
    spellings = {name.lower(): name for prompt in panel.prompts for name in prompt.columns}

    def cells(prompt: Prompt) -> dict[str, str]:
        return {spellings.get(name.lower(), name): cell for name, cell in prompt.columns.items()}

    result = MergeResult()
    for prompt in panel.prompts:
        if exported := incoming.get(wording_key(prompt.text)):
            if prompt.retired and _MISSING_FROM not in prompt.columns and not exported.retired:
                result.left_retired.append(prompt)
            else:
                if prompt.retired != exported.retired:
                    (result.retired if exported.retired else result.restored).append(prompt)
                replaced = headings | {_MISSING_FROM}
                kept = {
                    name: cell
                    for name, cell in prompt.columns.items()
                    if name.lower() not in replaced
                }
                prompt = replace(prompt, columns=kept | cells(exported), retired=exported.retired)
        elif retire and not prompt.retired:
            result.retired.append(prompt)
            columns = prompt.columns | {_MISSING_FROM: export_name}
            prompt = replace(prompt, columns=columns, retired=True)
        result.prompts.append(prompt)

    known = {wording_key(prompt.text) for prompt in panel.prompts}
    taken = {prompt.id.casefold() for prompt in panel.prompts}
    for key, exported in reversed(incoming.items()):
        if key not in known and not exported.retired:
            prompt_id = (
                derived_id(exported.text) if exported.id.casefold() in taken else exported.id
            )
            result.added.append(Prompt(prompt_id, exported.text, cells(exported)))
    result.prompts += result.added
    return result
