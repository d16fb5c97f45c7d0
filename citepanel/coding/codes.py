"""Which code holds for a page: a person's before a draft, and then a page's before its site's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from capture.errors import InputError
from capture.files.access import locked
from capture.study.coding_records import CodeField, CodingRecord, Decision, Draft
from capture.study.folder import Study
from capture.study.ledger import Doubts, Ledger, records_in
from capture.study.records import moment_after
from citepanel.coding.codebook import OF_PUBLISHER, Codebook
from extractors.normaliser import plain_url

# JOINED: The study's log of drafts, decisions and reliability rounds.

T = TypeVar("T")


@dataclass(frozen=True)
class Log:
    study: Study
    records: list[CodingRecord]
    """Oldest first."""
    warnings: list[str]

    def of_kind(self, kind: type[T]) -> list[T]:
        return [record for record in self.records if isinstance(record, kind)]

    def next_moment(self) -> datetime:
        return moment_after(one.logged_at for one in self.records[-1:])

    def append(self, records: Sequence[CodingRecord]) -> None:
        """All of them or none."""
        if records:
            Ledger(self.study.codes, None, *records).close()
            self.records.extend(records)


def read_log(study: Study) -> Log:
    doubts = Doubts()
    every = records_in(study.codes, doubts)
    records = [record for record in every if isinstance(record, CodingRecord)]
    return Log(study, sorted(records, key=lambda one: one.logged_at), doubts.warnings())


@contextmanager
def changing_codes(study: Study) -> Iterator[None]:
    """Read the log inside this, before adding to it."""

    def refusal(holder: str) -> InputError:
        return InputError(f"The study's codes are being changed by {holder}. Wait for that.")

    with locked(study.locks / "codes.lock", refusal):
        yield


Unit = tuple[str, str | None]
"""A site, and one of its pages or None for the whole of it."""
Key = tuple[str, str | None, CodeField]


def plain_unit(site: str, page: str | None) -> Unit:
    """The same for every spelling of the page's address."""
    return site, page and plain_url(page)


def plain_key(site: str, page: str | None, field: CodeField) -> Key:
    return *plain_unit(site, page), field


@dataclass(frozen=True, slots=True)
class Code:
    code: str | None = None
    decided: bool = False
    of_page: bool = False

    @property
    def is_draft(self) -> bool:
        return self.code is not None and not self.decided


class Codes:
    """Its dictionaries are by `plain_key` and `plain_unit`. Its methods take any spelling."""

    def __init__(self, log: Log, codebook: Codebook) -> None:
        self.codebook = codebook
        self.drafts: dict[Key, Draft] = {
            plain_key(one.site, one.page, one.field): one for one in log.of_kind(Draft)
        }
        self.decisions: dict[Key, Decision] = {}
        """The latest, which may be one that took a code back."""
        self.at_odds: dict[Key, str] = {}
        """Pages that were given unlike codes under two spellings, as if they were two pages."""
        for decision in log.of_kind(Decision):
            key = plain_key(decision.site, decision.page, decision.field)
            last = self.decisions.get(key, decision)
            self.at_odds.pop(key, None)
            if last.page != decision.page and last.code not in (None, decision.was, decision.code):
                self.at_odds[key] = str(decision.page)
            self.decisions[key] = decision
        self.notes: dict[Unit, str] = {
            plain_unit(one.site, one.page): one.note for one in log.of_kind(Decision) if one.note
        }

    def decided(self, key: Key) -> str | None:
        """As it was logged, even if the codebook has lost it since."""
        decision = self.decisions.get(plain_key(*key))
        return decision.code if decision else None

    def drafted(self, key: Key) -> str | None:
        draft = self.drafts.get(plain_key(*key))
        return self._known(key[2], draft.code) if draft else None

    def of(self, site: str, page: str | None, field: CodeField) -> Code:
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
        """What holds for google.com says nothing of a page that someone made on Google Sites."""
        return field not in OF_PUBLISHER or self.codebook.go_between(page) in (None, site)

    def overruled(self, site: str, page: str | None, field: CodeField) -> str | None:
        """A page's draft that differs from its site's decided code, and that nobody has judged."""
        draft, code = self.drafted((site, page, field)), self.of(site, page, field)
        return draft if page and code.decided and not code.of_page and draft != code.code else None

    @cached_property
    def lost(self) -> list[str]:
        """Codes that were decided, but that the codebook no longer has."""
        given = ((one.field, one.code) for one in self.decisions.values() if one.code)
        return sorted({code for field, code in given if not self._known(field, code)})

    def _known(self, field: CodeField, code: str | None) -> str | None:
        return code if code in self.codebook.meanings[field] else None
