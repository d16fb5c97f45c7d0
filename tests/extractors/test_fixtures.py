"""An expectation proves that a reading is right; a snapshot, that none has changed."""

import pytest
from syrupy.extensions.json import JSONSnapshotExtension

from extractors.rules import DEFAULT_RULES, RULES
from tests.extractors.fixture_folders import FOLDER, NAMES, expected_of, page_of, read_fixture

KEYS = {"about", "engine", "outcome", "reason_has", "citations", "never_cited", "passages"}
KEYS |= {"text_has", "text_lacks", "places", "ads"}


@pytest.mark.parametrize("name", NAMES)
def test_what_must_be_read(name):
    expected, read = expected_of(name), read_fixture(name)
    assert expected.keys() <= KEYS
    assert (read.rule, read.outcome) == (
        DEFAULT_RULES[expected["engine"]].name,
        expected["outcome"],
    )
    assert (read.reason is None) == (read.outcome.status == "completed")
    assert expected.get("reason_has", "") in (read.reason or "")
    assert [citation.key for citation in read.citations] == expected.get("citations", [])
    assert [place.name for place in read.places] == expected.get("places", [])
    assert [ad.url for ad in read.ads] == expected.get("ads", [])
    assert [phrase for phrase in expected.get("text_has", []) if phrase not in read.text] == []
    passages = {passage.text: passage.citations for passage in read.passages}
    assert expected.get("passages", {}).items() <= passages.items()


@pytest.mark.parametrize("name", NAMES)
def test_what_must_not_be_read(name):
    """Each trap must be in the page, or passing it would prove nothing."""
    expected, read = expected_of(name), read_fixture(name)
    page = page_of(name).decode(errors="replace")
    cited = " ".join(f"{citation.url} {citation.raw_url}" for citation in read.citations)
    traps = [(phrase, read.text) for phrase in expected.get("text_lacks", [])]
    traps += [(address, cited) for address in expected.get("never_cited", [])]
    assert [trap for trap, _ in traps if trap not in page] == []
    assert [trap for trap, found in traps if trap in found] == []


@pytest.mark.filterwarnings("ignore:(?s).*relate snapshot")
@pytest.mark.parametrize("name", NAMES)
def test_every_rule_against_its_snapshot(name, snapshot):
    class BesideThePage(JSONSnapshotExtension):
        # syrupy deletes files that it does not know, so they have a folder to themselves.
        @classmethod
        def dirname(cls, *, test_location):
            return str(FOLDER / name / "snapshots")

        @classmethod
        def get_snapshot_name(cls, *, test_location, index):
            return "rules"

    readings = {
        rule: read_fixture(name, rule).model_dump(
            mode="json", exclude={"rule", "normaliser"}, exclude_defaults=True
        )
        for rule in RULES
    }
    assert readings == snapshot(extension_class=BesideThePage)
