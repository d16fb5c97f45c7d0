"""What `debug` is pointed at: a file, a trial, or a query to ask once."""

import asyncio
import re
from collections.abc import Callable
from contextlib import aclosing
from itertools import chain

from capture.browser.data_folder import data_folder, locked_data_folder
from capture.errors import InputError
from capture.files.toml import validated
from capture.lane import Capture
from capture.profile import Profile, checked_base_url
from capture.study.folder import Study
from capture.study.records import Ending, Trial
from capture.window.request import Request
from citepanel.rule_tools.named_page import SavedSource, is_file, window_and_id
from extractors.outcomes import Engine

_LIKE_A_FILE = re.compile(
    r"\.(m?html?|mht|xhtml|gz|webarchive|txt|pdf)$|^(\.{0,2}[/\\]|~|[a-z]:[/\\])|^\S*[/\\]\S*$",
    re.IGNORECASE,
)


def is_query(text: str, study: Study) -> bool:
    """Whether the text is a query.

    A mistyped name of a file or trial must not be sent to Google.
    """
    if is_file(text) or window_and_id(text, study) or _LIKE_A_FILE.search(text.strip()):
        return False
    ids = chain.from_iterable(
        part.prompt_ids for header in study.headers() for part in header.opens
    )
    if text.strip().casefold() in map(str.casefold, chain(study.windows(), ids)):
        raise InputError(f"Name a trial as WINDOW/ID. To search for {text}, add --query.")
    return True


def asked_once(
    query: str, engine: Engine, request: Request, say: Callable[[str], None]
) -> SavedSource:
    """Load and save a query's page just as `run` would, but record it in no study."""
    if not query.strip():
        raise InputError("Give a query in quotes, a saved page, or a trial as WINDOW/ID.")
    base_url = checked_base_url(request.base_url)
    name, profile = Study(request.study).profile(request.profile)
    if request.timeout is not None:
        profile = validated(
            Profile, profile.model_dump() | {"timeout": request.timeout}, "--timeout"
        )
    say(f"Asking {base_url} once, on {engine} as {name}. No study records this load.")
    key = {"window": "debug", "prompt_id": "debug", "draw": 1, "attempt": 1, "retry_of": None}
    trial = Trial.model_validate(key | {"prompt": query, "engine": engine, "profile": name})
    capture = asyncio.run(_capture(trial, request, profile, say))
    load = capture.load
    if capture.page is None:
        raise InputError(f"No page came ({load.ending_reason}). Check the network, and try again.")
    notes = []
    if load.ending is not Ending.FINISHED:
        notes.append(f"A run would record a failure, whatever a rule reads: {load.ending_reason}.")
    return SavedSource(query, capture.page, load.final_url, engine, notes=notes)


async def _capture(
    trial: Trial, request: Request, profile: Profile, say: Callable[[str], None]
) -> Capture:
    from capture.browser.lane import BrowserLane

    with locked_data_folder(folder := data_folder(trial.profile)):
        async with aclosing(BrowserLane(request, profile, folder, say)) as lane:
            await lane.open()
            # No pause follows, so there is none to spend watching the page.
            return await lane.capture(trial, is_stopping=lambda: True)
