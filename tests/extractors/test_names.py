"""The names of engines, and the stamps of rules."""

import pickle
from uuid import uuid4

import pytest

from extractors.extraction import extract
from extractors.finding import Finding, Rule, Stamp
from extractors.outcomes import Engine, Outcome


def test_any_plain_name_is_an_engine():
    name = f"new-{uuid4().hex}"  # One that has been met before is remembered.
    engine = Engine(name)
    assert (str(engine), engine.name, engine.value, engine == name) == (name, name, name, True)
    assert Engine(name) is engine is pickle.loads(pickle.dumps(engine))
    assert Engine(f"{name}2") != engine


@pytest.mark.parametrize("name", ["two words", "", 7])
def test_no_other_value_is_an_engine(name):
    with pytest.raises(ValueError, match="not a valid Engine"):
        Engine(name)


def test_a_stamp_names_an_edited_file_apart_but_not_a_revision():
    built_in, own = Stamp("rule"), Stamp("rule", "0123456789")
    assert (str(built_in), str(own)) == ("rule", "rule@01234567")
    assert own.is_same_rule(own._replace(revision=9))
    assert not own.is_same_rule(built_in)


@pytest.mark.parametrize("data", [b"", b"<p>A page</p>"])
def test_every_reading_carries_the_whole_stamp(data):
    rule = Rule("own", Engine.AIO, lambda _: Finding(Outcome.ERROR), sha256="0123", revision=7)
    assert extract(data, rule=rule)[1].stamp == ("own", "0123", 7)
