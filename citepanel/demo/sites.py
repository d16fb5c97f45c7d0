"""The sites that the demo's answers cited most."""

from collections import Counter
from dataclasses import dataclass

from capture.study.rows import Row
from extractors.outcomes import Engine, Status


@dataclass(frozen=True, slots=True)
class SiteRate:
    site: str
    engine: Engine
    cited: int
    shown: int
    """Trials with an answer."""
    made: int
    """Trials with an answer, or in which Google had none."""


def most_cited(rows: list[Row], limit: int = 5) -> list[SiteRate]:
    """The leading sites of each engine. A site counts once in a trial."""
    rates = []
    for engine in Engine:
        made = [row for row in rows if row.engine is engine and row.status is not Status.ERROR]
        shown = [row for row in made if row.status is Status.COMPLETED]
        cited = Counter(site for row in shown for site in {c.site for c in row.citations} if site)
        leading = sorted(cited, key=lambda site: (-cited[site], site))[:limit]
        rates += [SiteRate(site, engine, cited[site], len(shown), len(made)) for site in leading]
    return rates
