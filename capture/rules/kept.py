"""Copies of the rule files that have read a study's pages, under their hashes.

The study's copy is for the record, and is never run unless named: a study may come from anyone.
The copy in the user's own folder is one that they have run before, and so may be run again.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError
from capture.files.access import home_folder, write_whole
from capture.rules.builtin import builtin_rules
from capture.rules.rule_files import RuleFile, load_rule
from capture.study.evidence import contents
from capture.study.folder import Study
from extractors.finding import Rule, Stamp


def keep(rule: Rule, study: Study) -> None:
    if isinstance(rule.read, RuleFile):
        _store(study.rule_path(str(rule.sha256)), rule.read.source)
        with suppress(OSError):  # Without it, the user names the file again.
            _store(_own_path(str(rule.sha256)), rule.read.source)


def runnable(stamp: Stamp) -> Rule | None:
    if stamp.sha256 is None:
        return builtin_rules().get(stamp.name)
    return _loaded(_own_path(stamp.sha256)) if stamp.sha256.isalnum() else None


def own_rules() -> Iterator[Rule]:
    return filter(None, map(_loaded, sorted(_own_path("").parent.glob("*.py"))))


def how_to_run(stamp: Stamp, study: Study) -> str:
    """For a rule that is not `runnable`."""
    if stamp.sha256 is None:
        return "Upgrade citepanel to use it."
    path = study.rule_path(stamp.sha256)
    return f"It is a program: if you trust it, give --rule {path}"


def _own_path(sha256: str) -> Path:
    return home_folder() / "rules" / f"{sha256}.py"


def _store(path: Path, source: bytes) -> None:
    if contents(path) is None:
        write_whole(path, source)


def _loaded(path: Path) -> Rule | None:
    with suppress(InputError, OSError):
        return None if contents(path) is None else load_rule(path)
    return None
