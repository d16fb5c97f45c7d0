"""Several windows or markets among the files must not pass for draws of one."""

from collections.abc import Callable

from capture.errors import InputError
from capture.importing.items import Found
from capture.importing.tables import Wanted


def chosen(found: list[Found], wanted: Wanted, warn: Callable[[str], None]) -> list[Found]:
    for name, own in (("window", wanted.window), ("profile", wanted.profile or "")):
        values = {value.casefold(): value for one in found if (value := one.labels.get(name))}
        if len(values) < 2:
            continue
        if own.casefold() not in values:
            some = ", ".join([*values.values()][:10])
            how = "as the WINDOW" if name == "window" else "with --profile, or split the file"
            raise InputError(
                f"These answers are of more than one {name}: {some}. "
                f"Import them one at a time, naming each {how}."
            )
        kept = [one for one in found if one.labels.get(name, "").casefold() == own.casefold()]
        warn(
            f"Answers that are not of the {name} {own} are passed over: {len(found) - len(kept):,}."
        )
        found = kept
    return found
