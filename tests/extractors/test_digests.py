"""A rule's stamp tells the truth, and no snapshot update can excuse it."""

import re
import shutil
import subprocess

import pytest

from extractors.rules import RULES
from tests.extractors.digests import RELEASED, last_released, missing, moved
from tests.extractors.revisions import COMMAND, is_decided


def test_every_change_to_the_code_of_a_rule_has_a_decision():
    assert [rule for rule in RULES if not is_decided(rule)] == [], (
        f"Code that these rules run has changed. If no page can read differently, run `{COMMAND} "
        f"unchanged RULE...`. If one may, raise any released revision and run `{COMMAND} raised "
        "RULE...`."
    )


def test_no_rule_has_moved_within_its_revision():
    assert [(rule, name) for rule in RULES for name in moved(rule)] == [], (
        f"Raise the revision if it is released, and run `{COMMAND} raised RULE...`."
    )


def test_every_fixture_is_pinned_for_every_rule():
    unpinned = [(rule, name) for rule in RULES for name in missing(rule)]
    assert unpinned == [], f"Run `{COMMAND} unchanged`."


def test_no_revision_has_gone_back():
    assert [name for name, rule in RULES.items() if rule.revision < last_released(name)] == []


def test_no_released_line_has_ever_been_changed_or_removed():
    if not (shutil.which("git") and (RELEASED.parents[1] / ".git").exists()):
        pytest.skip("this copy has no git history")
    command = ["git", "log", "--patch", "--format=", "--no-color", "--", RELEASED.name]
    log = subprocess.run(command, cwd=RELEASED.parent, capture_output=True, text=True, check=True)
    added = set(re.findall(r"(?m)^\+(\S+ \d+ \S+ \w{16} \w{16})$", log.stdout))
    assert added <= set(RELEASED.read_text("utf-8").splitlines())
