"""What has been tried in a window, read without the answers so that a large one resumes quickly."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain

from capture.study.counting import forced_outcome, in_order, selected, selected_rules
from capture.study.evidence import Evidence
from capture.study.folder import Study
from capture.study.ledger import Doubts, skim_ledger
from capture.study.records import Selection, TrialKey
from capture.study.skimming import Begun, SkimmedHeader, SkimmedLoad, SkimmedReading, Try, skimmed
from capture.vendors.errors import is_unpaid
from extractors.outcomes import Outcome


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
        """For a window that is being run: a lane's latest load is not lost yet."""
        loads = chain[SkimmedLoad](*self.lost.values(), *self.tries.values())
        by_time = sorted(loads, key=lambda load: load.started_at)
        newest = {load.engine.lane: load for load in by_time}.values()
        lost = {key: [one for one in own if one not in newest] for key, own in self.lost.items()}
        return Standing(self.tries, lost, self.doubts)


def read_standing(study: Study, window: str) -> Standing:
    begun: dict[str, Begun] = {}
    attempts: dict[str, Try] = {}
    readings: defaultdict[str, list[SkimmedReading]] = defaultdict(list)
    selections, doubts = [], Doubts()
    for path in study.window_ledgers(window):
        header = SkimmedHeader()
        for line in skim_ledger(path, skimmed, doubts):
            if isinstance(line, Begun):
                begun[line.attempt_id] = line
            elif isinstance(line, Try):
                line.base_url = header.server(line.engine)
                attempts[line.attempt_id] = line
            elif isinstance(line, SkimmedReading):
                line.cited = len(line.citations)
                if all(link.url for link in line.citations):
                    line.citations = []  # They are most of the bulk, and their number will do.
                readings[line.attempt_id].append(line)
            elif isinstance(line, SkimmedHeader):
                header = line
            else:
                selections.append(line.whole())
    lost: defaultdict[TrialKey, list[Begun]] = defaultdict(list)
    for attempt_id, load in begun.items():
        if attempt_id not in attempts:
            lost[load.key].append(load)
    tries = _by_trial(attempts, readings, selections)
    _mark_unpaid(attempts.values(), study.evidence)
    return Standing(tries, dict(lost), doubts)


def _mark_unpaid(attempts: Iterable[Try], evidence: Evidence) -> None:
    """From the saved error: a row's reason is cut short, and does not name the quota."""
    body_of = cache(evidence.intact_page)
    for one in attempts:
        if one.outcome is Outcome.ERROR and not one.engine.is_surface:
            body = body_of(one.page_sha256) if one.page_sha256 else None
            one.is_unpaid = is_unpaid(one.engine, body, one.http_status, one.ending_reason)


def _by_trial(
    attempts: dict[str, Try], readings: dict[str, list[SkimmedReading]], selections: list[Selection]
) -> dict[TrialKey, list[Try]]:
    rules = selected_rules(selections)
    trials: dict[TrialKey, list[Try]] = {}
    for one in attempts.values():
        rule = rules.get((one.window, one.engine), ())
        one.reading = selected(readings.get(one.attempt_id, ()), rule)
        read = one.reading.outcome if one.reading else Outcome.UNRECOGNISED
        one.outcome = forced_outcome(one.ending, read) or read
        earlier = trials.get(key := one.key)
        trials[key] = in_order([*earlier, one]) if earlier else [one]
    return trials
