"""One window's pages on one engine: their figures, and what their markup holds."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from lxml import etree

from capture.cores import on_every_core
from capture.rules.kept import runnable
from capture.study.evidence import Evidence
from capture.study.rows import Row
from extractors.elements import Element
from extractors.extraction import extract_or_explain
from extractors.google import anchors
from extractors.google.answer_parts import answer_parts
from extractors.outcomes import Engine, Outcome, Status
from extractors.page import parse_page
from extractors.rules import DEFAULT_RULES
from extractors.saved_files import UnreadableError
from extractors.visibility import MARK, MARKED_PAGE

# JOINED: The vocabulary of a page's markup, beyond the anchors and the tags of plain prose.

# Class names and generated values rotate all the time, and tell nothing.
_WORD = re.compile(r"[a-z][a-z_-]{2,30}")
_NAMING = ("data-", "role", "id", "itemprop")
# These come and go with what an answer says.
_PROSE = "a b br button code em h2 h3 i img li mark ol p pre small span strong sub sup u ul"
_TABLES = "table tbody td th thead tr"
_ANCHORS = {
    f"[{name}]" if value is None else f"[{name}={value}]"
    for anchor in anchors.NAMED.values()
    for name, value in anchor.attributes
}
_FAMILIAR = {*_PROSE.split(), *_TABLES.split(), *_ANCHORS}


@dataclass(frozen=True, slots=True)
class Marks:
    """Each is written as a CSS selector."""

    in_answer: frozenset[str]
    """Empty where no block is found."""
    anywhere: frozenset[str]


def marks_of(data: bytes, engine: Engine) -> Marks:
    page = parse_page(data)
    parts = answer_parts(page, engine)
    answer = frozenset[str]() if parts is None else _within(parts.block.root)
    return Marks(answer, answer | _within(page.root))


def _within(root: Element) -> frozenset[str]:
    marks = set()
    for element in root.iter(etree.Element):
        marks.add(str(element.tag))
        for name, value in element.items():
            if name.startswith(_NAMING) and name not in (MARK, MARKED_PAGE):
                marks.add(f"[{name}]")
                if _WORD.fullmatch(value) and f"[{name}]" not in _ANCHORS:
                    marks.add(f"[{name}={value}]")
    return frozenset(marks - _FAMILIAR)


FIGURES = {
    "answered": "searches with an answer",
    "with_citations": "searches with a citation",
    "citations": "citations an answer",
    "inline": "inline citations an answer",
    "characters": "characters an answer",
}
SHARES = ("answered", "with_citations")
_SURVEYED = ("anchors", "signs_seen", "signs_read", "mismatch")

Twin = tuple[str, str, int]
"""What a trial has in common with its like in the other window: prompt, profile and draw."""


@dataclass(slots=True)
class Side:
    window: str
    rows: dict[Twin, Row]
    """Without those whose capture failed, which say nothing of the markup."""
    marks: dict[Twin, Marks] = field(default_factory=dict)
    missing: int = 0

    def having(self, *outcomes: Outcome) -> dict[Twin, Row]:
        return {twin: row for twin, row in self.rows.items() if row.outcome in outcomes}

    @property
    def short(self) -> list[Row]:
        return [row for row in self.rows.values() if row.is_short]

    def figures(self, among: Container[Twin]) -> dict[str, float | None]:
        each = [figures_of(row) for twin, row in self.rows.items() if twin in among]
        values = {name: [one[name] for one in each if name in one] for name in FIGURES}
        return {name: fmean(some) if some else None for name, some in values.items()}

    def signs(self) -> tuple[int, int]:
        """Read, and seen."""
        rows = self.rows.values()
        return sum(x.signs_read or 0 for x in rows), sum(x.signs_seen or 0 for x in rows)

    def anchors(self, *outcomes: Outcome) -> dict[str, float]:
        """The share of these pages that has each."""
        rows = [row for row in self.having(*outcomes).values() if row.anchors is not None]
        met = Counter(name for row in rows for name in row.anchors or ())
        return {name: count / len(rows) for name, count in met.items()}

    def look_at_pages(self, evidence: Evidence, sample: Container[Twin]) -> None:
        """Readings from before anchors were recorded have none, so their pages are read too."""
        jobs = {
            twin: (row, evidence, twin in sample)
            for twin, row in self.rows.items()
            if twin in sample or row.anchors is None
        }
        for twin, found in zip(jobs, on_every_core(_look, jobs.values()), strict=True):
            surveyed, marks = found or ({}, None)
            self.missing += found is None
            self.rows[twin] = self.rows[twin].model_copy(update=surveyed)
            if marks:
                self.marks[twin] = marks


def figures_of(row: Row) -> Mapping[str, float]:
    """Only those that the row counts towards."""
    if row.status is Status.ERROR:
        return {}
    answered = row.status is Status.COMPLETED
    shares = {"answered": answered, "with_citations": row.outcome is Outcome.RENDERED}
    inline = sum(citation.placement == "inline" for citation in row.citations)
    means = {"citations": len(row.citations), "inline": inline, "characters": len(row.text or "")}
    return {**shares, **means} if answered else shares


def _look(job: tuple[Row, Evidence, bool]) -> tuple[dict[str, object], Marks | None] | None:
    row, evidence, sampled = job
    if (page := evidence.intact_page(str(row.page_sha256))) is None:
        return None
    surveyed = {}
    if row.anchors is None:
        rule = (runnable(row.stamp) if row.stamp else None) or DEFAULT_RULES[row.engine]
        _, reading = extract_or_explain(page, rule=rule, url=row.final_url)
        surveyed = {name: getattr(reading, name) for name in _SURVEYED}
    try:
        return surveyed, marks_of(page, row.engine) if sampled else None
    except UnreadableError:
        return surveyed, None
