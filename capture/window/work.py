"""What a request would still have to do in a window."""

from collections.abc import Iterable, Iterator

from capture.base_url import host_of
from capture.study.counting import may_be_retried
from capture.study.folder import Study
from capture.study.links import OpaqueLink, opaque_links, still_to_follow
from capture.study.openings import Opening
from capture.study.records import Header, TrialKey, now
from capture.study.resolutions import read_resolutions
from capture.study.settings import Settings
from capture.study.standing import Standing
from capture.window.lists import engines_for
from capture.window.request import Request
from extractors.outcomes import Engine, Outcome


def wanted(
    keys: Iterable[TrialKey], standing: Standing, request: Request, settings: Settings
) -> Iterator[TrialKey]:
    for key in keys:
        tries = standing.tries.get(key)
        # A person takes over where walls have stopped the driven browser.
        again = request.retry or (request.assist and tries and tries[-1].outcome is Outcome.WALLED)
        if not tries or (again and may_be_retried(tries, settings.max_attempts)):
            yield key


def links_from(standing: Standing, server: str, *, geminis: bool = False) -> list[OpaqueLink]:
    """Only those from the server that a run is pointed at, since it asks no other."""
    links = (link for link in opaque_links([standing]) if link.is_geminis == geminis)
    pairs = ((link, link.asked_of(server)) for link in links)
    return [asked for was, asked in pairs if host_of(was.base_url) == host_of(asked.base_url)]


def has_work(
    opening: Opening,
    profile: str,
    runs: list[Header],
    standing: Standing,
    request: Request,
    settings: Settings,
) -> bool:
    own = opening.of_profile(profile)
    engines = [one for one in engines_for(request, settings, opening, profile, runs) if one in own]
    keys = [key for engine in engines for key in own[engine]]
    if any(wanted(keys, standing, request, settings)) or (keys and standing.unread()):
        return True
    if not (keys and settings.resolve and now() <= opening.closes_at(settings)):
        return False
    links = links_from(standing, request.base_url) if any(e.is_surface for e in engines) else []
    if Engine.GEMINI in engines:
        links += [link for link in opaque_links([standing]) if link.is_geminis]
    return bool(links and still_to_follow(links, read_resolutions(Study(request.study)), settings))
