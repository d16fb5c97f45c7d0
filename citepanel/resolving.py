"""Following a study's opaque redirects, apart from any run."""

import asyncio
import math

from capture.base_url import checked_base_url
from capture.errors import InputError
from capture.study.folder import Study
from capture.study.links import opaque_links
from capture.study.standing import read_standing
from capture.window.listener import Listener
from capture.window.resolving import LINK_PAUSE, Resolver
from capture.window.stopping import StoppedError, disk_stop, interruptible


def resolve_links(
    study: Study,
    window: str | None,
    listener: Listener,
    *,
    base_url: str | None = None,
    pause: float | None = None,
    retry: bool = False,
) -> StoppedError | None:
    """Each link is asked of the server that its run was pointed at, unless `base_url` is given."""
    if pause is not None and not (math.isfinite(pause) and pause >= 0):
        raise InputError("--pause must be a number of seconds, such as 3.")
    links = opaque_links(read_standing(study, name) for name in study.chosen_windows(window))
    chosen = None if base_url is None else checked_base_url(base_url)
    links = [link.asked_of(chosen or checked_base_url(link.base_url)) for link in links]

    async def resolve() -> None:
        with interruptible() as interruption:
            wait = LINK_PAUSE if pause is None else pause
            resolver = Resolver(study, study.settings(), wait, listener, interruption)
            await resolver.resolve(links, retry=retry)

    try:
        asyncio.run(resolve())
    except StoppedError as error:
        return error
    except OSError as error:
        return disk_stop(error)
    return None
