"""What is known of the study's opaque redirects."""

from collections.abc import Iterable

from capture.study.folder import Study
from capture.study.ledger import records_in
from capture.study.records import Resolution
from extractors.normaliser import clean_url


def read_resolutions(study: Study) -> list[Resolution]:
    records = records_in(study.resolutions)
    return [record for record in records if isinstance(record, Resolution)]


def destinations(resolutions: Iterable[Resolution]) -> dict[str, str]:
    """Clean addresses by raw link. The first one found stands, so past figures stay as they are."""
    latest_first = sorted(resolutions, key=lambda one: one.resolved_at, reverse=True)
    return {one.raw_url: url for one in latest_first if one.url and (url := clean_url(one.url))}
