"""Checks that the study has the file of each user's rule that read its pages."""

from collections.abc import Iterator

from capture.study import evidence
from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import StudyContents
from capture.study.folder import Study


def check_rules(study: Study, contents: StudyContents) -> Iterator[CheckFinding]:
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
