"""The study's copies of the rule files that have read its pages, under their hashes.

They are for the record, and are never run unless the user names them.
"""

from capture.files.access import write_atomically
from capture.rules.rule_files import RuleFile
from capture.rules.trusted import save_trusted_copy
from capture.study.evidence import contents
from capture.study.folder import Study
from extractors.finding import Rule, Stamp


def keep_rule(rule: Rule, study: Study) -> None:
    """Copies a user's rule file into the study, and into the user's own folder."""
    if isinstance(rule.read, RuleFile):
        if contents(path := study.rule_path(str(rule.sha256))) is None:
            write_atomically(path, rule.read.source)
        save_trusted_copy(rule)


def how_to_run(stamp: Stamp, study: Study) -> str:
    """Tells the user how to run a rule that this machine does not have or has not run."""
    if stamp.sha256 is None:
        return "Upgrade citepanel to use it."
    path = study.rule_path(stamp.sha256)
    return f"It is a program: if you trust it, give --rule {path}"
