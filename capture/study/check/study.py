"""All the checks of a study, in one pass. Nothing is written."""

from collections.abc import Iterator

from capture.study.check.evidence import check_evidence
from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import StudyContents, check_ledgers
from capture.study.check.panels import check_panels
from capture.study.check.readings import Recomputed
from capture.study.check.rules import check_rules
from capture.study.check.trials import check_trials
from capture.study.folder import Study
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
    yield from check_rules(study, contents)
    read_by = sorted(contents.read_by, key=lambda entry: timeline.place(entry[0]))
    yield from (
        CheckFinding(FindingKind.NOTE, warning) for warning in rule_change_warnings(read_by)
    )
    yield from check_trials(contents)
    yield from check_evidence(study, contents, recomputed or Recomputed())
