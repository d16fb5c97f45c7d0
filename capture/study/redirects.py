"""Where the study's redirects led, as its log of resolutions has it."""

from collections.abc import Iterable
from datetime import datetime

from capture.study.folder import Study
from capture.study.ledger import LedgerFlaws, records_in
from capture.study.records import Resolution
from extractors.normaliser import clean_url


def read_resolutions(study: Study) -> list[Resolution]:
    records = records_in(study.resolutions)
    return [record for record in records if isinstance(record, Resolution)]


def read_destinations(study: Study, flaws: LedgerFlaws) -> dict[str, str]:
    records = records_in(study.resolutions, flaws)
    return destinations(record for record in records if isinstance(record, Resolution))


def destinations(resolutions: Iterable[Resolution]) -> dict[str, str]:
    """Maps raw links to clean addresses. The first found stands, so past figures do not change."""
    urls: dict[str, str] = {}
    found_at: dict[str, datetime] = {}
    for resolution in resolutions:
        link, at = resolution.raw_url, resolution.resolved_at
        if resolution.url and at <= found_at.get(link, at) and (url := clean_url(resolution.url)):
            urls[link], found_at[link] = url, at
    return urls
