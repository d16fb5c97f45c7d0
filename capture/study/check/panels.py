"""Checks the settings and the panels, and that the prompts and lists of trials agree with them."""

from collections.abc import Iterator
from contextlib import suppress

from capture.errors import InputError
from capture.panel.prompts import same_text
from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import StudyContents
from capture.study.folder import Study
from capture.study.openings import lists_of
from capture.study.panels import frozen_path, read_frozen_panel, read_panels
from capture.study.records import trial_name


def check_panels(study: Study, contents: StudyContents) -> Iterator[CheckFinding]:
    texts: dict[str, dict[str, str]] = {}
    hashes = [header.panel_sha256 for header in contents.headers]
    hashes += [path.stem for path in sorted(study.panels.glob("[0-9a-f]" * 64 + ".json"))]
    for sha256 in dict.fromkeys(hashes):
        try:
            texts[sha256] = {
                prompt.id: prompt.text for prompt in read_frozen_panel(study, sha256).prompts
            }
        except InputError as error:
            gone = not frozen_path(study, sha256).exists()
            yield CheckFinding(FindingKind.MISSING if gone else FindingKind.EDITED, str(error))
    if len(texts) == len(set(hashes)):
        yield from _current(study, contents)
    yield from _same_prompts(contents, texts)
    yield from _same_lists(contents)


def _current(study: Study, contents: StudyContents) -> Iterator[CheckFinding]:
    try:
        study.settings()
    except InputError as error:
        yield CheckFinding(FindingKind.DAMAGED, str(error))
        return
    try:
        read_panels(
            study, None, sorted(contents.headers, key=lambda header: header.created_at), None
        )
    except InputError as error:
        yield CheckFinding(FindingKind.EDITED, str(error))


def _same_prompts(
    contents: StudyContents, texts: dict[str, dict[str, str]]
) -> Iterator[CheckFinding]:
    first: dict[str, str] = {}
    for attempt in sorted(contents.attempts.values(), key=lambda attempt: attempt.started_at):
        asked = first.setdefault(attempt.prompt_id, attempt.prompt)
        with suppress(KeyError):  # A missing panel is reported already.
            if not same_text(texts[attempt.panel_sha256][attempt.prompt_id], attempt.prompt):
                yield CheckFinding(
                    FindingKind.EDITED, f"{trial_name(attempt.key)} is not its panel's prompt."
                )
                continue
        if not same_text(asked, attempt.prompt):
            other = f'{trial_name(attempt.key)} asks "{attempt.prompt}", but earlier trials of that'
            yield CheckFinding(FindingKind.EDITED, f'{other} id ask "{asked}".')


def _same_lists(contents: StudyContents) -> Iterator[CheckFinding]:
    listed: dict[tuple[str, str, str], tuple[int, frozenset[str]]] = {}
    for header in sorted(contents.headers, key=lambda header: header.extends):
        for own in lists_of(header):
            trials = own.part.draws, frozenset(own.part.prompt_ids)
            first = listed.setdefault((own.window, own.profile, own.part.engine), trials)
            if first != trials and not header.extends:
                part = f"{own.window} on {own.part.engine} ({own.profile})"
                yield CheckFinding(
                    FindingKind.TWICE, f"{part} was opened twice, with different trials."
                )
    parts = (
        (attempt.window, attempt.profile, attempt.engine) for attempt in contents.attempts.values()
    )
    for window, profile, engine in sorted({part for part in parts if part not in listed}):
        part = f"{window} on {engine} ({profile})"
        yield CheckFinding(FindingKind.MISSING, f"The ledger that opened {part} is missing.")
