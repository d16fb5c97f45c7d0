"""The trials that a window owes to the markets that study.toml lists.

A run fixes the trials of every listed market as it opens a window. A market that is listed later
belongs to the windows that are still open, and to no closed one.
"""

from collections.abc import Iterable
from dataclasses import replace

from capture.study.openings import Opening
from capture.study.records import Header, now
from capture.study.settings import Settings
from capture.vendors.services import services
from extractors.outcomes import Engine


def takes_market(engine: Engine) -> bool:
    """Says whether an engine can be told where to search from."""
    return engine.is_surface or (engine in services() and services()[engine].takes_location)


def with_listed_markets(opening: Opening, settings: Settings, runs: Iterable[Header]) -> Opening:
    """Gives each listed market that an open window lacks the trials of the first that it has."""
    present = [name for name in settings.profiles if opening.of_profile(name)]
    lacking = [name for name in settings.profiles if name not in present]
    if not (present and lacking) or now() > opening.closes_at(settings):
        return opening
    # An API whose answers were only imported is asked in no market.
    asked = {api for run in runs if run.window == opening.window for api in run.apis}
    owed = {
        (name, engine): replace(listed, profile=name)
        for name in lacking
        for engine, listed in opening.of_profile(present[0]).items()
        if takes_market(engine) and (engine.is_surface or engine in asked)
    }
    return replace(opening, lists=opening.lists | owed)
