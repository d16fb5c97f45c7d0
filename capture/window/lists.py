"""The lists of trials that a run covers: those fixed already, and those that it is to fix."""

from capture.errors import InputError
from capture.study.openings import Listed, Opening
from capture.study.settings import Settings
from capture.study.subpanels import part_for
from capture.window.prompts import Panels
from capture.window.request import Request
from extractors.outcomes import Engine

MAX_TRIALS = 1_000_000


def lists_for(
    request: Request,
    settings: Settings,
    window: str,
    profile: str,
    panels: Panels,
    opening: Opening | None,
) -> tuple[dict[Engine, Listed], list[str]]:
    """A list that is fixed stays so. An engine or profile may still join, on the same panel."""
    fixed = opening.of_profile(profile) if opening else {}
    sha256 = opening.panel_sha256 if opening else panels.sha256
    lists, notes = {}, []
    for engine in settings.engines if request.engines or not fixed else fixed:
        if engine in fixed:
            lists[engine] = fixed[engine]
            if request.draws not in (None, draws := fixed[engine].part.draws):
                notes.append(f"{window} opened with --draws {draws} for {engine}, and keeps that.")
        else:
            part, warnings = part_for(engine, panels.by_hash[sha256], settings, request.draws)
            lists[engine] = Listed(window, profile, part, sha256)
            notes += warnings
    if sum(map(len, lists.values())) > MAX_TRIALS:
        raise InputError(f"That is more than {MAX_TRIALS:,} trials. Use fewer prompts or draws.")
    if sha256 != panels.sha256:
        notes.append(
            f"The panel differs from the one that {window} opened with. A window's trials are "
            "fixed, so the difference applies from the next window on."
        )
    notes += [
        f"{window} was opened without {engine}. To add it, run the window with --engine {engine}."
        for engine in settings.engines
        if engine not in lists
    ]
    return lists, notes
