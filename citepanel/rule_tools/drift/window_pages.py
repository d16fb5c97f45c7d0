"""One window's pages on one engine: their figures, and what their markup holds."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from lxml import etree

from capture.cores import on_every_core
from capture.rules.trusted import runnable_rule
from capture.study.evidence import Evidence
from capture.study.rows import Row
from extractors.elements import Element
from extractors.extraction import extract_or_explain
from extractors.google import anchors
from extractors.google.answer_parts import find_answer_parts
from extractors.outcomes import Engine, Outcome, Status
from extractors.page import parse_page
from extractors.rules import DEFAULT_RULES
from extractors.saved_files import UnreadableError
from extractors.visibility import HIDDEN_ATTRIBUTE, MARKED_ATTRIBUTE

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

FIGURES = {
    "answered": "searches with an answer",
    "with_citations": "searches with a citation",
    "citations": "citations an answer",
    "inline": "inline citations an answer",
    "characters": "characters an answer",
}
SHARES = ("answered", "with_citations")
_SURVEYED = ("anchors", "signs_seen", "signs_read", "mismatch")

PairKey = tuple[str, str, int]
"""The prompt, profile and draw, which pair a trial with its equal in the other window."""


@dataclass(frozen=True, slots=True)
class PageSelectors:
    """The tags and attributes of a page, as CSS selectors, other than anchors and plain prose."""

    in_answer: frozenset[str]
    """The selectors inside the answer's block. There are none where no block is found."""
    anywhere: frozenset[str]


def _selectors_of(data: bytes, engine: Engine) -> PageSelectors:
    page = parse_page(data)
    parts = find_answer_parts(page, engine)
    answer = frozenset[str]() if parts is None else _within(parts.block.root)
    return PageSelectors(answer, answer | _within(page.root))


def _within(root: Element) -> frozenset[str]:
    selectors = set()
    for element in root.iter(etree.Element):
        selectors.add(str(element.tag))
        for name, value in element.items():
            if name.startswith(_NAMING) and name not in (HIDDEN_ATTRIBUTE, MARKED_ATTRIBUTE):
                selectors.add(f"[{name}]")
                if _WORD.fullmatch(value) and f"[{name}]" not in _ANCHORS:
                    selectors.add(f"[{name}={value}]")
    return frozenset(selectors - _FAMILIAR)


@dataclass(slots=True)
class WindowPages:
    """One window's pages on one engine."""

    window: str
    rows: dict[PairKey, Row]
    """The window's rows, without failed captures, which say nothing of the markup."""
    markup: dict[PairKey, PageSelectors] = field(default_factory=dict)
    missing: int = 0

    def having(self, *outcomes: Outcome) -> dict[PairKey, Row]:
        return {key: row for key, row in self.rows.items() if row.outcome in outcomes}

    @property
    def mismatched(self) -> list[Row]:
        """The rows whose reading accounts for fewer sources than their page shows."""
        return [row for row in self.rows.values() if row.has_mismatch]

    @property
    def without_organic(self) -> list[Row]:
        """The results pages that are in the figures, but whose ordinary results were not read."""
        pages = (row for row in self.rows.values() if row.engine is Engine.AIO)
        return [row for row in pages if row.status is not Status.ERROR and row.organic is None]

    def figures(self, among: Container[PairKey]) -> dict[str, float | None]:
        each = [figures_of(row) for key, row in self.rows.items() if key in among]
        values = {name: [figures[name] for figures in each if name in figures] for name in FIGURES}
        return {name: fmean(some) if some else None for name, some in values.items()}

    def signs(self) -> tuple[int, int]:
        """Return how many signs of sources were read, and how many were seen."""
        rows = self.rows.values()
        return sum(row.signs_read or 0 for row in rows), sum(row.signs_seen or 0 for row in rows)

    def anchors(self, *outcomes: Outcome) -> dict[str, float]:
        """Map each anchor to the share of the pages with these outcomes that have it."""
        rows = [row for row in self.having(*outcomes).values() if row.anchors is not None]
        counts = Counter(name for row in rows for name in row.anchors or ())
        return {name: count / len(rows) for name, count in counts.items()}

    def look_at_pages(self, evidence: Evidence, sample: Container[PairKey]) -> None:
        """Collect the sample's markup, and survey the pages that have no anchors stored."""
        jobs = {
            key: (row, evidence, key in sample)
            for key, row in self.rows.items()
            if key in sample or row.anchors is None
        }
        for key, found in zip(jobs, on_every_core(_look_at_page, jobs.values()), strict=True):
            surveyed, markup = found or ({}, None)
            self.missing += found is None
            self.rows[key] = self.rows[key].model_copy(update=surveyed)
            if markup:
                self.markup[key] = markup


def figures_of(row: Row) -> Mapping[str, float]:
    """Return the row's value for each figure that it counts towards."""
    if row.status is Status.ERROR:
        return {}
    answered = row.status is Status.COMPLETED
    shares = {"answered": answered, "with_citations": row.outcome is Outcome.RENDERED}
    inline = sum(citation.placement == "inline" for citation in row.citations)
    means = {"citations": len(row.citations), "inline": inline, "characters": len(row.text or "")}
    return {**shares, **means} if answered else shares


def _look_at_page(
    job: tuple[Row, Evidence, bool],
) -> tuple[dict[str, object], PageSelectors | None] | None:
    row, evidence, sampled = job
    if (page := evidence.intact_page(str(row.page_sha256))) is None:
        return None
    surveyed = {}
    if row.anchors is None:
        rule = (runnable_rule(row.stamp) if row.stamp else None) or DEFAULT_RULES[row.engine]
        _, reading = extract_or_explain(page, rule=rule, url=row.final_url)
        surveyed = {name: getattr(reading, name) for name in _SURVEYED}
    try:
        return surveyed, _selectors_of(page, row.engine) if sampled else None
    except UnreadableError:
        return surveyed, None
