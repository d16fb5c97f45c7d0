"""What has been tried in a window, read without the answers so that a large one resumes quickly."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

import msgspec
from msgspec import Struct

from capture.study.counting import forced_outcome, in_order, selected, selected_rules
from capture.study.folder import Study
from capture.study.ledger import Doubts, skim_ledger
from capture.study.records import Ending, Selection, TrialKey
from extractors.outcomes import Engine, Outcome


class Link(Struct, gc=False):
    url: str | None
    raw_url: str
    site: str | None


class _Place(Struct, gc=False):
    website: str | None
    raw_website: str | None


class _Line(Struct, tag_field="kind", gc=False):
    """The fields of a record that are needed here. The rest are skipped without being built."""


class _Header(_Line, tag="header"):
    base_url: str | None = None


class _Load(_Line):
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


class Begun(_Load, tag="started"):
    pass


class _Reading(_Line, tag="reading"):
    attempt_id: str
    read_at: datetime
    rule: str | None
    outcome: Outcome
    citations: list[Link]
    places: list[_Place]
    cited: int = 0


class Try(_Load, tag="attempt"):
    ending: Ending
    page_sha256: str | None
    final_url: str | None
    late: bool = False
    imported: bool = False
    # These are not in the record: they come from its header and its reading.
    base_url: str | None = None
    outcome: Outcome = Outcome.UNRECOGNISED
    reading: _Reading | None = None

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


class _Selection(_Line, tag="selection"):
    window: str
    engine: Engine
    rule: str
    selected_at: datetime


_DECODER = msgspec.json.Decoder(_Header | Begun | Try | _Reading | _Selection)


@dataclass(frozen=True, slots=True)
class Standing:
    tries: dict[TrialKey, list[Try]]
    """Each trial's attempts, in order."""
    lost: dict[TrialKey, list[Begun]]
    """Loads that began and were never recorded, or that are still going on."""
    doubts: Doubts

    def unread(self) -> list[Try]:
        """Attempts whose run died between saving the page and reading it."""
        every = (one for tries in self.tries.values() for one in tries)
        return [one for one in every if one.reading is None and one.page_sha256]

    def without_load_in_hand(self) -> "Standing":
        """For a window that is being run: a load newer than any attempt is not lost yet."""
        loads = chain[_Load](*self.lost.values(), *self.tries.values())
        newest = max(loads, key=lambda load: load.started_at, default=None)
        lost = {key: [one for one in own if one is not newest] for key, own in self.lost.items()}
        return Standing(self.tries, lost, self.doubts)


def read_standing(study: Study, window: str) -> Standing:
    begun: dict[str, Begun] = {}
    attempts: dict[str, Try] = {}
    readings: defaultdict[str, list[_Reading]] = defaultdict(list)
    selections, doubts = [], Doubts()
    for path in study.window_ledgers(window):
        base_url = None
        for line in skim_ledger(path, _parse, doubts):
            if isinstance(line, Begun):
                begun[line.attempt_id] = line
            elif isinstance(line, Try):
                line.base_url = base_url
                attempts[line.attempt_id] = line
            elif isinstance(line, _Reading):
                line.cited = len(line.citations)
                if all(link.url for link in line.citations):
                    line.citations = []  # They are most of the bulk, and their number will do.
                readings[line.attempt_id].append(line)
            elif isinstance(line, _Header):
                base_url = line.base_url
            else:
                selections.append(Selection(**msgspec.structs.asdict(line)))
    lost: defaultdict[TrialKey, list[Begun]] = defaultdict(list)
    for attempt_id, load in begun.items():
        if attempt_id not in attempts:
            lost[load.key].append(load)
    return Standing(_by_trial(attempts, readings, selections), dict(lost), doubts)


def _parse(line: bytes) -> _Header | Begun | Try | _Reading | _Selection:
    try:
        return _DECODER.decode(line)  # type: ignore[no-any-return]
    except msgspec.DecodeError as error:
        raise ValueError from error


def _by_trial(
    attempts: dict[str, Try], readings: dict[str, list[_Reading]], selections: list[Selection]
) -> dict[TrialKey, list[Try]]:
    rules = selected_rules(selections)
    trials: dict[TrialKey, list[Try]] = {}
    for one in attempts.values():
        rule = rules.get((one.window, one.engine))
        one.reading = selected(readings.get(one.attempt_id, ()), rule)
        read = one.reading.outcome if one.reading else Outcome.UNRECOGNISED
        one.outcome = forced_outcome(one.ending, read) or read
        earlier = trials.get(key := one.key)
        trials[key] = in_order([*earlier, one]) if earlier else [one]
    return trials
