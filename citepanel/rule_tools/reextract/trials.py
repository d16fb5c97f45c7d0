"""Reading the pages of one trial again. This is the part that runs on every core."""

from dataclasses import dataclass, field
from datetime import datetime

from capture.study.counting import counted, in_order, selected
from capture.study.evidence import Evidence
from capture.study.ledger import line_of, record_at
from capture.study.records import Attempt, Reading, TrialKey
from capture.study.rows import Row, join
from citepanel.rule_tools.reextract.changes import Brief, brief_of
from citepanel.rule_tools.reextract.index import Filed
from extractors.extraction import FAILED, Extraction, extract_or_explain
from extractors.finding import Rule, Stamp
from extractors.outcomes import Outcome
from extractors.rules import NOTED


def stamps_of(rule: Rule) -> list[Stamp]:
    """The stamps that a pass by this rule can give: a table's answers have a rule of their own."""
    return list(dict.fromkeys([rule.stamp, NOTED.stamp]))


@dataclass(slots=True)
class Pages:
    read: int = 0
    understood: int = 0
    """Those of which the rule made something. A wall is known without it."""
    missing: int = 0
    failed: int = 0
    """Those on which the rule raised an exception."""
    failure: str | None = None
    superseded: int = 0
    """Those whose reading would be another one, once the rule is selected."""
    noted: int = 0
    """Those that are answers imported from a table."""
    lines: list[bytes] = field(default_factory=list)
    """The readings that the ledgers do not have yet."""


@dataclass(frozen=True, slots=True)
class Reread:
    key: TrialKey
    before: Brief
    after: Brief
    pages: Pages


@dataclass(frozen=True, slots=True)
class Reader:
    evidence: Evidence
    rule: Rule
    selected: list[Stamp]
    """The rules that were selected before, the latest first."""
    at: datetime

    def __call__(self, trials: list[list[Filed]]) -> list[Reread]:
        return [self._trial(attempts) for attempts in trials]

    def _trial(self, attempts: list[Filed]) -> Reread:
        """Every attempt is read, since another may be the one that counts by the new rule."""
        before: list[Row] = []
        after: list[Row] = []
        pages = Pages()
        for filed in attempts:
            attempt = record_at(Attempt, *filed.attempt)
            readings = [record_at(Reading, *place) for place in filed.readings]
            was = selected(readings, self.selected)
            readings += self._new_reading(attempt, readings, pages)
            reading = selected(readings, [*stamps_of(self.rule), *self.selected])
            pages.noted += reading is not None and reading.stamp == NOTED.stamp
            pages.superseded += reading is not was
            before.append(join(attempt, was))
            after.append(join(attempt, reading))
        old, new = (brief_of(counted(in_order(rows))) for rows in (before, after))
        return Reread(before[0].key, old, new, pages)

    def _new_reading(self, attempt: Attempt, earlier: list[Reading], pages: Pages) -> list[Reading]:
        if attempt.page_sha256 is None:
            return []
        if (page := self.evidence.intact_page(attempt.page_sha256)) is None:
            pages.missing += 1
            return []
        _, extraction = extract_or_explain(page, rule=self.rule, url=attempt.final_url)
        pages.read += 1
        if (extraction.reason or "").startswith(FAILED):
            pages.failed, pages.failure = pages.failed + 1, extraction.reason
        elif extraction.outcome is not Outcome.WALLED:
            pages.understood += 1
        last = selected(earlier, stamps_of(self.rule))
        if last and {name: getattr(last, name) for name in Extraction.model_fields} == dict(
            extraction
        ):
            return []
        reading = Reading(**dict(extraction), attempt_id=attempt.attempt_id, read_at=self.at)
        pages.lines.append(line_of(reading))
        return [reading]
