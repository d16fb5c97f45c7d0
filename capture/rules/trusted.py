"""The copies, in the user's own folder, of the rule files that have run on this machine.

The user has run each of them before, so it may be run again without being named. A study's copy of
a rule never is: a study may come from anyone.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError
from capture.files.access import home_folder, retry_while_busy, write_atomically
from capture.rules.builtin import builtin_rules
from capture.rules.rule_files import RuleFile, load_rule
from extractors.finding import Rule, Stamp


def save_trusted_copy(rule: Rule) -> None:
    """Keep a copy of a user's rule file under its hash."""
    if isinstance(rule.read, RuleFile):
        with suppress(OSError):  # Without the copy, the user names the file again.
            if not _is_intact(path := _copy_path(str(rule.sha256))):
                write_atomically(path, rule.read.source)


def runnable_rule(stamp: Stamp) -> Rule | None:
    """Return the rule that a stamp names, if it is built in or has run on this machine."""
    if stamp.sha256 is None:
        return builtin_rules().get(stamp.name)
    return _load_copy(_copy_path(stamp.sha256)) if stamp.sha256.isalnum() else None


def trusted_rules() -> Iterator[Rule]:
    """Yield the user's rules that have run on this machine."""
    return filter(None, map(_load_copy, sorted(_copy_path("").parent.glob("*.py"))))


def _copy_path(sha256: str) -> Path:
    return home_folder() / "rules" / f"{sha256}.py"


def _is_intact(path: Path) -> bool:
    return (
        path.is_file()
        and hashlib.sha256(retry_while_busy(path.read_bytes)).hexdigest() == path.stem
    )


def _load_copy(path: Path) -> Rule | None:
    with suppress(InputError, OSError):
        return load_rule(path) if _is_intact(path) else None
    return None
