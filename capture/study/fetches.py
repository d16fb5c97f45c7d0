"""What is known of the cited pages that were asked for."""

from capture.study.folder import Study
from capture.study.ledger import records_in
from capture.study.records import Fetch


def latest_fetches(study: Study) -> dict[str, Fetch]:
    """By the address asked for."""
    records = records_in(study.fetches)
    fetches = [record for record in records if isinstance(record, Fetch)]
    return {one.url: one for one in sorted(fetches, key=lambda one: one.fetched_at)}
