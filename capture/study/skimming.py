"""The records of a window's ledger without their bulk, for work that must be quick."""

from collections.abc import Mapping
from datetime import datetime

import msgspec
from msgspec import Struct

from capture.study.counting import is_doubtful
from capture.study.records import Ending, PageType, Selection, TrialKey
from extractors.finding import FIRST_REVISION, Stamp
from extractors.outcomes import Engine, Outcome, Status


class Link(Struct, gc=False):
    url: str | None
    raw_url: str
    site: str | None


class _Place(Struct, gc=False):
    website: str | None
    raw_website: str | None


class _Line(Struct, tag_field="kind", gc=False):
    """The fields of a record that are needed here. The rest are skipped without being built."""


class _ApiUse(Struct, gc=False):
    server: str


class SkimmedHeader(_Line, tag="header"):
    base_url: str | None = None
    apis: dict[Engine, _ApiUse] = {}

    def server(self, engine: Engine) -> str | None:
        return self.apis[engine].server if engine in self.apis else self.base_url


class SkimmedLoad(_Line):
    window: str
    prompt_id: str
    engine: Engine
    profile: str
    draw: int
    attempt: int
    attempt_id: str
    started_at: datetime

    @property
    def key(self) -> TrialKey:
        return self.window, self.prompt_id, self.engine, self.profile, self.draw


class Begun(SkimmedLoad, tag="started"):
    pass


class SkimmedReading(_Line, tag="reading"):
    attempt_id: str
    read_at: datetime
    rule: str | None
    outcome: Outcome
    citations: list[Link]
    places: list[_Place]
    rule_revision: int | None = None
    rule_sha256: str | None = None
    mismatch: str | None = None
    cited: int = 0

    @property
    def stamp(self) -> Stamp | None:
        revision = self.rule_revision or FIRST_REVISION
        return Stamp(self.rule, self.rule_sha256, revision) if self.rule else None


class Try(SkimmedLoad, tag="attempt"):
    finished_at: datetime
    ending: Ending
    page_sha256: str | None
    final_url: str | None
    ending_reason: str | None = None
    http_status: int | None = None
    late: bool = False
    imported: bool = False
    estimated_cost: float | None = None
    page_type: PageType = "html"
    # These are not in the record: they come from its header, its reading and its evidence.
    base_url: str | None = None
    outcome: Outcome = Outcome.UNRECOGNISED
    reading: SkimmedReading | None = None
    is_unpaid: bool = False

    @property
    def is_short(self) -> bool:
        counts = self.outcome.status is not Status.ERROR
        return counts and self.reading is not None and self.reading.mismatch is not None

    @property
    def is_misread(self) -> bool:
        return self.is_short or is_doubtful(self.ending, self.outcome, self.page_type)

    def pages_cited(self, resolved: Mapping[str, str]) -> tuple[int, int]:
        """How many pages it cites, and how many of them have no address. Links may share a page."""
        links = self.reading.citations if self.reading else []
        if not links:
            return self.reading.cited if self.reading else 0, 0
        urls = [link.url or resolved.get(link.raw_url) for link in links]
        return len(set(filter(None, urls))) + urls.count(None), urls.count(None)

    def opaque_links(self) -> list[Link]:
        """With the websites of Maps places, but never an ad: a request would count as a click."""
        if self.reading is None:
            return []
        sites = (
            Link(place.website, place.raw_website or "", None) for place in self.reading.places
        )
        return [link for link in (*self.reading.citations, *sites) if link.raw_url and not link.url]


class SkimmedSelection(_Line, tag="selection"):
    window: str
    engine: Engine
    rule: str
    selected_at: datetime
    rule_revision: int = FIRST_REVISION
    rule_sha256: str | None = None

    def whole(self) -> Selection:
        return Selection(**msgspec.structs.asdict(self))


Skimmed = SkimmedHeader | Begun | Try | SkimmedReading | SkimmedSelection
_DECODER = msgspec.json.Decoder(Skimmed)


def skimmed(line: bytes) -> Skimmed:
    try:
        return _DECODER.decode(line)
    except msgspec.DecodeError as error:
        raise ValueError from error
