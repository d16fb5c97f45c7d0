"""Checks that the records of each trial fit together, and that none was captured twice."""

from collections import defaultdict
from collections.abc import Iterator

from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import StudyContents
from capture.study.records import Attempt, TrialKey, trial_name


def check_trials(contents: StudyContents) -> Iterator[CheckFinding]:
    tries: defaultdict[tuple[TrialKey, int], list[Attempt]] = defaultdict(list)
    for attempt in contents.attempts.values():
        tries[attempt.key, attempt.attempt].append(attempt)
        if attempt.retry_of and attempt.retry_of not in contents.attempts:
            retried = f"Attempt {attempt.attempt} of {trial_name(attempt.key)}"
            yield CheckFinding(
                FindingKind.MISSING, f"{retried} retries an attempt that is in no ledger."
            )
        if attempt.page_sha256 and attempt.attempt_id not in contents.readings:
            unread = f"The page of {trial_name(attempt.key)} is saved but not read."
            yield CheckFinding(FindingKind.NOTE, f"{unread} Run the window again.")
    for (key, _), same in tries.items():
        if len(same) > 1:
            where = " and ".join(str(contents.written_in[attempt.attempt_id]) for attempt in same)
            twice = f"{trial_name(key)} was captured twice, in {where}."
            yield CheckFinding(FindingKind.TWICE, f"{twice} It counts only once.")
    for attempt_id in sorted(contents.readings.keys() - contents.attempts.keys()):
        reading = f"A reading in {contents.written_in[attempt_id]}"
        yield CheckFinding(
            FindingKind.MISSING, f"{reading} is of attempt {attempt_id}, which is in no ledger."
        )
    for load in contents.lost_loads:
        yield CheckFinding(
            FindingKind.NOTE, f"A load of {trial_name(load.key)} began, and was not recorded."
        )
