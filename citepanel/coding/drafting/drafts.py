"""`code draft`: fetch what is lacking, and log the drafts that are new or have changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from capture.study.coding_records import CodingRecord, Draft
from citepanel.analysis.site_types.sample_types import study_site_types
from citepanel.cited_pages.fetching import Fetcher, FetchOptions, Progress
from citepanel.coding.cited import CitedSite
from citepanel.coding.codebook import FIELDS, iso_country
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import changing_codes, plain_key, read_coding_log
from citepanel.coding.drafting.drafter import Drafter
from citepanel.coding.drafting.site_pages import SitePages, home_of
from citepanel.coding.drafting.suggestion import Suggestion
from citepanel.tables.figures import first_few

_NONE = Suggestion(None, "")


@dataclass(frozen=True, slots=True)
class Drafted:
    """The result of drafting: the study with its new drafts, and counts of what was done."""

    coded: CodedStudy
    changes: int
    fetched: Counter[str]
    warnings: list[str]


def fetch_pages(coded: CodedStudy, manner: FetchOptions) -> None:
    """Fetches the pages that the rules read, without drafting anything."""
    site_pages = SitePages(coded.study)
    drafter = Drafter(coded, study_site_types(coded.sample, None).classifier, site_pages)
    _fetch_sites(coded, site_pages, drafter.needs_publisher, manner, lambda *_: None)


def draft(coded: CodedStudy, manner: FetchOptions | None, progress: Progress) -> Drafted:
    """Fetches what is lacking and logs the drafts that have changed.

    Without `manner`, only the pages that the study already holds are read.
    """
    typing, site_pages = study_site_types(coded.sample, None), SitePages(coded.study)
    fetched: Counter[str] = Counter()
    if manner:
        needs_publisher = Drafter(coded, typing.classifier, site_pages).needs_publisher
        fetched = _fetch_sites(coded, site_pages, needs_publisher, manner, progress)
    with changing_codes(coded.study):
        coded = replace(coded, log=read_coding_log(coded.study))
        drafter = Drafter(coded, typing.classifier, site_pages)
        changes = list(_changes(coded, drafter, coded.sites.values()))
        coded.log.append(changes)
    warnings = [*typing.warnings, *_other_markets(coded)]
    return Drafted(coded.reloaded(), len(changes), fetched, warnings)


def log_decisions(before: CodedStudy, records: Sequence[CodingRecord]) -> CodedStudy:
    """Logs a person's decisions, and returns the study with them.

    A site that gets another type has its pages drafted again, since their codes depend on it.
    """
    drafted = [site for site in before.sites if (site, None, "source_type") in before.codes.drafts]
    were = {site: before.codes.of(site, None, "source_type").code for site in drafted}
    before.log.append(records)
    after = before.reloaded()
    changed = [
        site for site in drafted if after.codes.of(site, None, "source_type").code != were[site]
    ]
    if not changed:
        return after
    drafter = Drafter(
        after, study_site_types(after.sample, None).classifier, SitePages(after.study)
    )
    after.log.append(list(_changes(after, drafter, [after.sites[site] for site in changed])))
    return after.reloaded()


def _fetch_sites(
    coded: CodedStudy,
    site_pages: SitePages,
    needs_publisher: Callable[[str], bool],
    manner: FetchOptions,
    progress: Progress,
) -> Counter[str]:
    """Fetches the pages that the rules read, and returns how many requests had each ending."""

    def urls(cited: CitedSite) -> Iterator[str]:
        """Yields the addresses lazily, since the later ones are links in the earlier pages."""
        yield from (page.url for page in cited.pages)
        if needs_publisher(cited.site):
            yield home_of(cited)
            for name in ("about", "contact"):
                if link := site_pages.link_to(cited, name):
                    yield link

    sites = {site: partial(urls, cited) for site, cited in coded.sites.items()}
    return Fetcher(coded.study, coded.sample, site_pages.fetches, manner).run(sites, progress)


def _changes(coded: CodedStudy, drafter: Drafter, sites: Iterable[CitedSite]) -> Iterator[Draft]:
    """Yields a draft for each undecided code whose suggestion differs from its last draft."""
    codes, moment = coded.codes, coded.log.next_moment()
    for cited in sites:
        found = dict(drafter.suggestions(cited))
        for key in ((site, page, field) for site, page in cited.units for field in FIELDS):
            old = codes.drafts.get(plain_key(*key))
            new = found.get(key, _NONE)
            if not codes.decided(key) and new != ((old.code, old.basis) if old else _NONE):
                site, page, field = key
                yield Draft(site=site, page=page, field=field, logged_at=moment, **new._asdict())


def _other_markets(coded: CodedStudy) -> list[str]:
    """Returns a warning if the study asked in no market of the codebook's home country."""
    home = coded.codebook.home
    asked = [market.partition(" ")[0] for market in coded.sample.values("market")]
    countries = list(dict.fromkeys(iso_country(letters) for letters in asked if len(letters) == 2))
    warning = (
        f"The codebook's home country is {home.country}, but the study asked for "
        f"{first_few(countries)}. If that is not meant, change [home] in "
        f"{coded.study.codebook_path}."
    )
    return [warning] if countries and home.iso not in countries else []
