"""The panel of a study that has none of its own: the prompts that its imports have brought."""

from collections.abc import Sequence

from capture.importing.items import Item, Kind
from capture.importing.prompt_lookup import Lookup, NoTrialError, stand_in
from capture.panel.panel_file import parse_panel, read_panel
from capture.panel.prompts import WORDING_UNKNOWN, Panel, Prompt, derived_id
from capture.study.folder import Study, is_example, other_saves
from capture.study.panels import IMPORTED_PANEL


def imported_panel(study: Study, items: Sequence[Item], named: str | None) -> Panel | None:
    """None if the study has its own panel, or if these add nothing to the one that they made."""
    path = study.folder / study.settings().panel
    if path.name != IMPORTED_PANEL and _has_own(study, items, named):
        return None
    known = read_panel(path).prompts if path.name == IMPORTED_PANEL else ()
    lookup, added = Lookup(known), dict[str, Prompt]()
    taken = {prompt.id.casefold() for prompt in known}
    several = len({item.path.absolute().parent for item in items}) > 1
    for item in items:
        if item.kind is Kind.PAGE or (known and _finds(lookup, item, named)):
            continue
        name = (
            named
            or item.prompt_id
            or (None if item.query else stand_in(item.path, among_folders=several))
        )
        text = item.query or str(name)
        if text.casefold() not in added:
            prompt_id = name if name and name.casefold() not in taken else derived_id(text)
            taken.add(prompt_id.casefold())
            columns = item.columns if item.query else item.columns | dict([WORDING_UNKNOWN])
            added[text.casefold()] = Prompt(prompt_id, text, columns)
    if not added:
        return None
    # Read back, so that it is just what the file will read as.
    made = parse_panel(Panel((*known, *added.values())).to_json(), study.folder / IMPORTED_PANEL)
    where = f"{study.folder / IMPORTED_PANEL}, as the study has no panel of its own"
    warnings = [f"Prompts that are new to the study: {len(added):,}. They go in {where}."]
    if bare := sum(not prompt.can_be_asked for prompt in added.values()):
        warnings.append(
            f"Of those, {bare:,} have no wording. An id or a file's name stands in, and is never "
            "sent to an engine."
        )
    return Panel(made.prompts, tuple(warnings))


def _has_own(study: Study, items: Sequence[Item], named: str | None) -> bool:
    path = study.folder / study.settings().panel
    if study.windows() or other_saves(path) or (path.exists() and not is_example(path)):
        return True
    example = Lookup(read_panel(path).prompts) if path.exists() else None
    return bool(example and any(_finds(example, item, named) for item in items))


def _finds(lookup: Lookup, item: Item, named: str | None) -> bool:
    try:
        return bool(lookup.ids_for(item, named, may_assume=False))
    except NoTrialError:
        return False
