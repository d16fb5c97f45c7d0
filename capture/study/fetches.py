"""What is known of the cited pages that were asked for."""

from capture.study.folder import Study
from capture.study.ledger import records_in
from capture.study.records import Fetch


def every_fetch(study: Study) -> list[Fetch]:
    """Oldest first."""
    fetches = [record for record in records_in(study.fetches) if isinstance(record, Fetch)]
    return sorted(fetches, key=lambda one: one.fetched_at)


def latest_fetches(study: Study, window: str | None = None) -> dict[str, Fetch]:
    """By the address asked for: those of a window's claims, or else those of coding."""
    return {one.url: one for one in every_fetch(study) if one.window == window}
