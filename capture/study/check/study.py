"""All the checks of a study, in one pass. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterator

from capture.study import evidence
from capture.study.check.evidence import check_evidence
from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import StudyContents, check_ledgers
from capture.study.check.panels import check_panels
from capture.study.check.readings import Recomputed
from capture.study.folder import Study
from capture.study.records import Attempt, TrialKey, trial_name
from capture.study.rule_comparison import rule_change_warnings
from capture.study.timeline import read_timeline


def check_study(
    study: Study, contents: StudyContents | None = None, recomputed: Recomputed | None = None
) -> Iterator[CheckFinding]:
    """Yields each finding, and fills `contents` and `recomputed` with what was checked."""
    contents = contents or StudyContents()
    # Listed first, so that a run that is going on adds no file that the ledgers seem to lack.
    contents.evidence = study.evidence.files()
    timeline = read_timeline(study)
    contents.removed = timeline.losses.removed
    missing = timeline.losses.objections()
    # Pages that no row points to get a finding of their own, with their names.
    yield from (
        CheckFinding(FindingKind.MISSING, text)
        for text in missing
        if not timeline.losses.spare_pages
    )
    others = [*timeline.warnings, *timeline.notes]
    yield from (CheckFinding(FindingKind.NOTE, text) for text in others if text not in missing)
    yield from check_ledgers(study, contents)
    yield from check_panels(study, contents)
    yield from _check_rules(study, contents)
    read_by = sorted(contents.read_by, key=lambda entry: timeline.place(entry[0]))
    yield from (
        CheckFinding(FindingKind.NOTE, warning) for warning in rule_change_warnings(read_by)
    )
    yield from _check_trials(contents)
    yield from check_evidence(study, contents, recomputed or Recomputed())


def _check_rules(study: Study, contents: StudyContents) -> Iterator[CheckFinding]:
    """Checks that the study has the file of each user's rule that read its pages."""
    every = (reading.stamp for readings in contents.readings.values() for reading in readings)
    for stamp in {stamp.sha256: stamp for stamp in every if stamp}.values():
        if stamp.sha256 is None:
            continue
        if not (path := study.rule_path(stamp.sha256)).is_file():
            yield CheckFinding(
                FindingKind.MISSING, f"The file {path} of the rule {stamp} is missing."
            )
        elif evidence.contents(path) is None:
            yield CheckFinding(
                FindingKind.EDITED, f"The file {path} of the rule {stamp} is not as it ran."
            )


def _check_trials(contents: StudyContents) -> Iterator[CheckFinding]:
    """Checks that the records of each trial fit together, and that none was captured twice."""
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
