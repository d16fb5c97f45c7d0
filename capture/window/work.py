"""What a request would still have to do in a window."""

from collections.abc import Iterable, Iterator

from capture.base_url import host_of
from capture.study.counting import may_be_retried
from capture.study.folder import Study
from capture.study.links import OpaqueLink, opaque_links, still_to_follow
from capture.study.openings import Opening
from capture.study.records import TrialKey, now
from capture.study.resolutions import read_resolutions
from capture.study.settings import Settings
from capture.study.standing import Standing
from capture.window.request import Request


def wanted(
    keys: Iterable[TrialKey], standing: Standing, request: Request, settings: Settings
) -> Iterator[TrialKey]:
    for key in keys:
        tries = standing.tries.get(key)
        if not tries or (request.retry and may_be_retried(tries, settings.max_attempts)):
            yield key


def links_from(standing: Standing, base_url: str) -> list[OpaqueLink]:
    """Only those from the server that a run is pointed at, since it asks no other."""
    own = (link for link in opaque_links([standing]) if host_of(link.base_url) == host_of(base_url))
    return [OpaqueLink(link.raw_url, link.site, base_url) for link in own]


def has_work(
    opening: Opening, profile: str, standing: Standing, request: Request, settings: Settings
) -> bool:
    own = opening.of_profile(profile)
    engines = settings.engines if request.engines else own
    keys = [key for engine in engines if engine in own for key in own[engine]]
    if any(wanted(keys, standing, request, settings)) or (keys and standing.unread()):
        return True
    if not (keys and settings.resolve and now() <= opening.closes_at(settings)):
        return False
    links = links_from(standing, request.base_url)
    return bool(links and still_to_follow(links, read_resolutions(Study(request.study)), settings))
