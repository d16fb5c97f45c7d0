"""The fields of a window's records that analysis needs, decoded quickly."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from capture.study.records import Ending
from capture.study.skimming import Begun, SkimmedHeader, SkimmedLoad, SkimmedSelection
from extractors.finding import FIRST_REVISION, Stamp
from extractors.outcomes import Outcome

# What a table could not hold, or a comparison could not take, is damage like any other.
_Moment = Annotated[datetime, Meta(tz=True)]
_Number = Annotated[int, Meta(ge=0, lt=2**31)]


class GleanedLink(Struct, gc=False):
    url: str | None
    raw_url: str
    site: str | None
    title: str | None
    positions: tuple[_Number, ...]


class GleanedPlace(Struct, gc=False):
    name: str | None
    position: _Number
    website: str | None
    raw_website: str | None


class GleanedReading(Struct, tag_field="kind", tag="reading", gc=False):
    attempt_id: str
    read_at: _Moment
    rule: str | None
    outcome: Outcome
    reason: str | None
    text: str | None
    citations: list[GleanedLink]
    places: list[GleanedPlace]
    page_language: str | None = None
    page_country: str | None = None
    signed_in: bool | None = None
    rule_revision: _Number | None = None
    rule_sha256: str | None = None
    mismatch: str | None = None
    model_version: str | None = None
    searched: bool | None = None
    # Not in the record: it ties the reading to its citations once they are in a table.
    number: int = -1

    @property
    def stamp(self) -> Stamp | None:
        revision = self.rule_revision or FIRST_REVISION
        return Stamp(self.rule, self.rule_sha256, revision) if self.rule else None


class GleanedSelection(SkimmedSelection, tag="selection"):
    selected_at: _Moment


class GleanedAttempt(SkimmedLoad, tag="attempt"):
    draw: _Number
    started_at: _Moment
    prompt: str
    ending: Ending
    page_sha256: str | None
    screenshot_sha256: str | None
    requested_language: str
    requested_country: str
    panel_sha256: str
    columns: dict[str, str]
    ending_reason: str | None = None
    signed_in: bool | None = None
    late: bool = False
    imported: bool = False
    assisted: bool = False
    viewport: str | None = None
    location_control: str | None = None
    page_type: str = "html"
    model: str | None = None
    # These are not in the record: they come from its header and its reading.
    locality: str = ""
    base_url: str | None = None
    outcome: Outcome = Outcome.UNRECOGNISED
    reason: str | None = None
    reading: GleanedReading | None = None
    other_failures: int = 0


Gleaned = SkimmedHeader | Begun | GleanedAttempt | GleanedReading | GleanedSelection
_DECODER = msgspec.json.Decoder(Gleaned)


def gleaned(line: bytes) -> Gleaned:
    try:
        return _DECODER.decode(line)
    except msgspec.DecodeError as error:
        raise ValueError from error
