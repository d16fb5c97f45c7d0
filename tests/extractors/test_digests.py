"""Shared code must not move a finished rule, and no snapshot update can excuse it."""

import shutil
import subprocess

import pytest

from extractors.rules import DEFAULT_RULES, NOTED
from tests.extractors.digests import PATH, digest, missing, recorded


def test_no_finished_rule_has_moved():
    moved = [(rule, name) for rule, name, was in recorded() if digest(rule, name) != was]
    assert moved == [], "A finished rule and a fixture's page never change: add a new one."


def test_every_fixture_is_pinned_for_the_finished_and_the_default_rules():
    defaults = [rule.name for rule in (*DEFAULT_RULES.values(), NOTED)]
    assert missing(defaults) == [], "Run: python -m tests.extractors.digests RULE"


def test_no_line_has_ever_been_changed_or_removed():
    if not (shutil.which("git") and (PATH.parents[1] / ".git").exists()):
        pytest.skip("this copy has no git history")
    command = ["git", "log", "--patch", "--format=", "--no-color", "--", PATH.name]
    history = subprocess.run(command, cwd=PATH.parent, capture_output=True, text=True, check=True)
    added = {line[1:] for line in history.stdout.splitlines() if line[:1] == "+" != line[1:2]}
    assert added <= {" ".join(line) for line in recorded()}
