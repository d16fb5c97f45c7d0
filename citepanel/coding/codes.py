"""The study's log of drafts, decisions and reliability rounds, and the codes that follow from it.

A person's decision comes before a draft, and then a page's code comes before its site's.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from capture.files.locks import locked_or_wait
from capture.study.coding_records import CodeField, CodingRecord, Decision, Draft
from capture.study.folder import Study
from capture.study.ledger import Ledger, LedgerFlaws, records_in
from capture.study.records import moment_after
from citepanel.coding.codebook import PUBLISHER_FIELDS, Codebook
from extractors.normaliser import plain_url

T = TypeVar("T")
CodingUnit = tuple[str, str | None]
"""A site, and one of its pages or None for the whole of it."""
CodeKey = tuple[str, str | None, CodeField]
"""A site, one of its pages or None, and a field: the place of one code."""


@dataclass(frozen=True)
class CodingLog:
    """The coding records of a study, with warnings about any lines that could not be read."""

    study: Study
    records: list[CodingRecord]
    """The records, oldest first."""
    warnings: list[str]

    def of_kind(self, kind: type[T]) -> list[T]:
        return [record for record in self.records if isinstance(record, kind)]

    def next_moment(self) -> datetime:
        """Returns a time for a new record that is later than every record in the log."""
        return moment_after(record.logged_at for record in self.records[-1:])

    def append(self, records: Sequence[CodingRecord]) -> None:
        """Writes the records to the study, all of them or none."""
        if records:
            Ledger(self.study.codes, None, *records).close()
            self.records.extend(records)


def read_coding_log(study: Study) -> CodingLog:
    doubts = LedgerFlaws()
    every = records_in(study.codes, doubts)
    records = [record for record in every if isinstance(record, CodingRecord)]
    return CodingLog(study, sorted(records, key=lambda record: record.logged_at), doubts.warnings())


def changing_codes(study: Study) -> AbstractContextManager[None]:
    """Locks the study's codes. Read the log inside this lock before adding to it."""
    return locked_or_wait(study.locks / "codes.lock", "The study's codes are being changed")


def plain_unit(site: str, page: str | None) -> CodingUnit:
    """Returns a form of a unit that is the same for every spelling of the page's address."""
    return site, page and plain_url(page)


def plain_key(site: str, page: str | None, field: CodeField) -> CodeKey:
    return *plain_unit(site, page), field


@dataclass(frozen=True, slots=True)
class Code:
    """The code that holds for one field of a site or a page."""

    code: str | None = None
    decided: bool = False
    of_page: bool = False
    """Whether the code was given to the page itself, and not inherited from its site."""

    @property
    def is_draft(self) -> bool:
        return self.code is not None and not self.decided


class Codes:
    """The latest draft and decision for every site and page.

    The dictionaries are keyed by `plain_key` and `plain_unit`. The methods take any spelling.
    """

    def __init__(self, log: CodingLog, codebook: Codebook) -> None:
        self.codebook = codebook
        self.drafts: dict[CodeKey, Draft] = {
            plain_key(draft.site, draft.page, draft.field): draft for draft in log.of_kind(Draft)
        }
        self.decisions: dict[CodeKey, Decision] = {}
        """The latest decision for each key, which may be one that took a code back."""
        self.conflicts: dict[CodeKey, str] = {}
        """The pages that were given different codes under two spellings of their address."""
        for decision in log.of_kind(Decision):
            key = plain_key(decision.site, decision.page, decision.field)
            last = self.decisions.get(key, decision)
            self.conflicts.pop(key, None)
            if last.page != decision.page and last.code not in (None, decision.was, decision.code):
                self.conflicts[key] = str(decision.page)
            self.decisions[key] = decision
        self.notes: dict[CodingUnit, str] = {
            plain_unit(decision.site, decision.page): decision.note
            for decision in log.of_kind(Decision)
            if decision.note
        }

    def decided(self, key: CodeKey) -> str | None:
        """Returns the decided code as it was logged, even if the codebook has lost it since."""
        decision = self.decisions.get(plain_key(*key))
        return decision.code if decision else None

    def drafted(self, key: CodeKey) -> str | None:
        """Returns the drafted code, if there is one that the codebook still has."""
        draft = self.drafts.get(plain_key(*key))
        return self._known(key[2], draft.code) if draft else None

    def of(self, site: str, page: str | None, field: CodeField) -> Code:
        """Returns the code that holds for a field of a page, or of the site if `page` is None."""
        levels = [page, None] if page and self.inherits(site, page, field) else [page]
        for level in levels:
            if code := self.decided((site, level, field)):
                known = self._known(field, code)
                return Code(known, known is not None, level is not None)
        for level in levels:
            if code := self.drafted((site, level, field)):
                return Code(code, False, level is not None)
        return Code()

    def inherits(self, site: str, page: str, field: CodeField) -> bool:
        """Whether a page takes its site's code for a field.

        What holds for google.com says nothing of a page that someone made on Google Sites.
        """
        return field not in PUBLISHER_FIELDS or self.codebook.go_between(page) in (None, site)

    def overruled(self, site: str, page: str | None, field: CodeField) -> str | None:
        """Returns a page's undecided draft, if it differs from its site's decided code."""
        draft, code = self.drafted((site, page, field)), self.of(site, page, field)
        return draft if page and code.decided and not code.of_page and draft != code.code else None

    @cached_property
    def lost(self) -> list[str]:
        """The codes that were decided, but that the codebook no longer has."""
        given = (
            (decision.field, decision.code) for decision in self.decisions.values() if decision.code
        )
        return sorted({code for field, code in given if not self._known(field, code)})

    def _known(self, field: CodeField, code: str | None) -> str | None:
        return code if code in self.codebook.meanings[field] else None
