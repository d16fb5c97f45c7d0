"""The study's log of departures from its protocol."""

from contextlib import closing, suppress
from datetime import datetime

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.ledger import Ledger, records_in
from capture.study.records import Deviation, Topic, TrialKey, now, trial_name

MAX_NOTE_LENGTH = 10_000


def deviation(window: str | None, topic: Topic, text: str) -> Deviation:
    return Deviation(logged_at=now(), window=window, topic=topic, text=text)


def lost_load(key: TrialKey, at: datetime) -> Deviation:
    lost = f"{trial_name(key)} was loaded at {at:%Y-%m-%d %H:%M:%S} but not recorded."
    return deviation(key[0], "lost-load", f"{lost} Its row is from another load.")


def read_deviations(study: Study) -> list[Deviation]:
    """Lists the log's entries, oldest first. A copied ledger adds nothing."""
    records = records_in(study.deviations)
    entries = dict.fromkeys(record for record in records if isinstance(record, Deviation))
    return sorted(entries, key=lambda entry: entry.logged_at)


def log_deviations(study: Study, entries: list[Deviation]) -> None:
    """Logs each entry once, however often a run that died is typed again."""
    if entries:
        logged = set()
        with suppress(InputError):  # A damaged log must not cost a window.
            logged = {(entry.window, entry.text) for entry in read_deviations(study)}
        append_deviations(
            study, [entry for entry in entries if (entry.window, entry.text) not in logged]
        )


def add_note(study: Study, text: str, window: str | None) -> None:
    if not (text := text.strip()):
        raise InputError("The note is empty. Give its text in quotes.")
    if len(text) > MAX_NOTE_LENGTH:
        raise InputError(f"A note may have {MAX_NOTE_LENGTH:,} letters. Shorten or split it.")
    name = None if window is None else study.chosen_windows(window)[0]
    append_deviations(study, [deviation(name, "note", text.encode(errors="replace").decode())])


def append_deviations(study: Study, entries: list[Deviation]) -> None:
    if entries:
        with closing(Ledger(study.deviations)) as ledger:
            for entry in entries:
                ledger.append(entry)
