"""The pages of a site that a study's answers cite."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from capture.errors import InputError
from citepanel.analysis.sample import ANSWERED, PARTLY_READ, SEARCHED, Sample
from citepanel.matching.domains import link_match
from citepanel.verification.addresses import Page, cited_page


@dataclass
class Citing:
    trials: set[int] = field(default_factory=set)
    engines: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Cited:
    pages: dict[Page, Citing]
    unknown: int
    """Citations that may be of the site, and do not give their page."""
    partly_read: int
    """Answers whose sources may not all have been read."""
    answers: int
    failed: int
    engines: list[str]
    days: tuple[str, str]
    warnings: tuple[str, ...]


def cited_on(domains: Sequence[str], sample: Sample) -> Cited:
    answers = sample.where(ANSWERED)
    if answers.trials.is_empty():
        raise InputError(
            "The study has no finished answer, so nothing can be said of what is cited. "
            "See `citepanel status`, or leave out --study."
        )
    pages: defaultdict[Page, Citing] = defaultdict(Citing)
    unknown = 0
    links = sample.keyed(sample.citations, "engine").group_by("url", "site").agg("trial", "engine")
    for url, site, trials, engines in links.iter_rows():
        if link_match(url, site, domains) is False:
            continue
        if page := url and cited_page(url):
            pages[page].trials.update(trials)
            pages[page].engines.update(engines)
        else:
            unknown += len(trials)
    return Cited(
        dict(pages),
        unknown,
        sample.where(PARTLY_READ).trials.height,
        answers.trials.height,
        sample.where(~SEARCHED).trials.height,
        answers.values("engine"),
        sample.days(),
        sample.warnings,
    )
