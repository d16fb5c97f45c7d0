"""The options and messages of the commands that fetch cited pages."""

import math
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli.output import say

if TYPE_CHECKING:
    from collections import Counter

    from citepanel.cited_pages.fetching import FetchOptions

OfflineOption = Annotated[
    bool, typer.Option("--offline", help="Fetch nothing: use the pages that the study holds.")
]
RetryOption = Annotated[
    bool, typer.Option("--retry", help="Ask again for pages that failed or were blocked.")
]
PauseOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The wait between requests to one site. Default: 2."),
]
StandInOption = Annotated[
    str | None, typer.Option(metavar="URL", help="Ask this server in place of every site.")
]


def checked_fetch_options(
    pause: float | None, url: str | None, *, offline: bool, retry: bool
) -> "FetchOptions | None":
    """Checks the options, and returns how to fetch pages, or None if nothing is to be fetched."""
    from capture.profile import checked_base_url
    from citepanel.cited_pages.fetching import USUAL_PAUSE, FetchOptions

    if offline and (retry or url):
        raise InputError("--offline fetches nothing. Use it without --retry and --base-url.")
    if pause is not None and not (math.isfinite(pause) and pause >= 0):
        raise InputError("--pause must be a number of seconds, such as 2.")
    stand_in = url and checked_base_url(url, example="http://127.0.0.1:8000")
    return (
        None if offline else FetchOptions(USUAL_PAUSE if pause is None else pause, stand_in, retry)
    )


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(
            f"\rFetching: {done:,} of {total:,} sites", end="\n" * (done == total), file=sys.stderr
        )
    elif done and done % 50 == 0:
        say(f"Fetching: {done:,} of {total:,} sites")


def say_fetch_counts(endings: "Counter[str]") -> None:
    """Says how many fetches ended in each way, and what can be done about failures."""
    from citepanel.cited_pages.fetching import NOT_REQUESTED

    if endings:
        say(f"Pages: {', '.join(f'{count:,} {name}' for name, count in endings.most_common())}.")
    if endings["failed"] or endings["blocked"]:
        say("--retry asks again for the pages that failed or were blocked.")
    if endings[NOT_REQUESTED]:
        say(
            "A page is not requested if its address is private, if its site has asked for fewer "
            "requests, or if only a server on this machine cited it."
        )
