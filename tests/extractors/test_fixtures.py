"""An expectation proves that a reading is right; a snapshot, that none has changed."""

import pytest

from citepanel.rule_tools.fixtures.checking import against_expectation, against_snapshot
from citepanel.rule_tools.fixtures.expectations import read_expectation
from citepanel.rule_tools.fixtures.folders import EXPECTED
from tests.extractors.fixture_folders import FOLDER, NAMES, page_of


@pytest.mark.parametrize("name", NAMES)
def test_what_must_and_must_not_be_read(name):
    expected = read_expectation(FOLDER / name / EXPECTED)
    verdict = against_expectation(FOLDER / name, page_of(name), expected)
    assert (verdict.changes, verdict.notes) == ([], [])


@pytest.mark.parametrize("name", NAMES)
def test_every_rule_against_its_snapshot(name):
    """`citepanel fixture check --update` accepts a change."""
    assert against_snapshot(FOLDER / name, page_of(name)).changes == []
