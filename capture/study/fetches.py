"""What is known of the cited pages that were asked for."""

from capture.study.folder import Study
from capture.study.ledger import records_in
from capture.study.records import Fetch


def every_fetch(study: Study) -> list[Fetch]:
    """Lists the study's fetches, oldest first."""
    fetches = [record for record in records_in(study.fetches) if isinstance(record, Fetch)]
    return sorted(fetches, key=lambda fetch: fetch.fetched_at)


def latest_fetches(study: Study, window: str | None = None) -> dict[str, Fetch]:
    """Returns the latest fetch of each address for a window's claims, or else for coding."""
    return {fetch.url: fetch for fetch in every_fetch(study) if fetch.window == window}
