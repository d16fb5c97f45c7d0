"""The sentences that name a brand, as `analyse names` lists them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capture.study.brands import Brand
from citepanel.analysis.matching.names import NameFinder
from citepanel.analysis.names.naming_sentences import naming_sentences
from citepanel.analysis.names.warning_words import warning_word
from citepanel.analysis.selection import Choice, study_sample
from extractors.citations import Passage
from tests.citepanel.analysis.commands import cells, found, has_message, printed
from tests.written_studies import BRANDS, WrittenTrial, write_study

ACME = Brand(name="Acme", aliases=["Yippee! Mail", "Blue Heron"])
FINDER = NameFinder([ACME])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Hello. Acme, or Acme's app, is good. Bye. Avoid Acme!",
            "Acme, or Acme's app, is good.|Avoid Acme!",
        ),
        ("1. **Acme** costs $3.50.[1] It is cheap.", "Acme costs $3.50."),
        ("- Acme:\n  Acme is slow. It is cheap.\n- Other:", "Acme: Acme is slow."),
        ("### Acme\nIt is slow. It is cheap.", "Acme It is slow."),
        ("- Acme\n- Other\n- Blue Heron\n\nThe end.", "Acme|Blue Heron"),
        ("First. Get Yippee! Mail today. Last.", "Get Yippee! Mail today."),
        (
            "First. Many people now like the Blue\nHeron app. Last.",
            "Many people now like the Blue Heron app.",
        ),
        ("它很便宜。避免Acme。真的。", "避免Acme。"),
        ("See https://example.com/acme for more.", ""),
    ],
)
def test_the_sentences_that_name_a_brand(text, expected):
    named = naming_sentences(text, NameFinder([ACME]).find(text))
    assert list(dict.fromkeys(sentence.text for sentence in named)) == list(
        filter(None, expected.split("|"))
    )


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("These vary. Ones to avoid:\n\n- Other\n- Acme", "Ones to avoid:"),
        ("1. Ones to skip\n\n- Other\n  It is old.\n- Acme", "Ones to skip"),
        ("## Verdict\n\nAcme is fine.", "Verdict"),
        ("Avoid these:\n\n- Other\n\nAcme is fine.", None),
        ("Avoid these:\n\n- Other\n\nThe rest are good.\n\n- Acme", None),
    ],
)
def test_a_sentence_keeps_the_heading_that_it_stands_under(text, heading):
    assert [sentence.heading for sentence in naming_sentences(text, FINDER.find(text))] == [heading]


_PIECES = [
    "Acme",
    "Blue",
    "Heron",
    " ",
    ". ",
    ":",
    "\n",
    "\r\n",
    "- ",
    "1. ",
    "**",
    "(",
    "\xa0",
    "。",
]


@settings(deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(_PIECES), max_size=15).map("".join))
def test_every_mention_is_in_a_listed_sentence(text):
    mentions = FINDER.find(text)
    spans = [sentence.span for sentence in naming_sentences(text, mentions)]
    for mention in mentions:
        at = len("".join(text[: mention.start].split()))
        assert any(start <= at < end for start, end in spans)


@pytest.mark.parametrize(
    ("sentence", "word"),
    [
        ("Acme is slow, so avoid it.", "avoid"),
        ("We wouldn’t recommend Acme.", "wouldn’t recommend"),
        ("Von Acme ist abzuraten.", "abzuraten"),
        ("请避免Acme。", "避免"),
        ("Acme has a badge for consultants.", None),
    ],
)
def test_words_of_warning(sentence, word):
    warning = warning_word(sentence, "Acme", None)
    assert (warning and warning.word) == word


def test_a_sentence_has_the_sources_of_its_own_passages(study):
    first, second, hidden = "https://a.example/", "https://b.example/", f"/goto?url={0:016x}-3"
    passages = [
        Passage(text="Harbor Ledger is quick.", citations=[]),
        Passage(text="Harbor Ledger is cheap,", citations=[first]),
        Passage(text="and so is Tallyhouse.", citations=[hidden]),
        Passage(text="Others are not.", citations=[second]),
    ]
    text = (
        "Harbor Ledger is quick.\n\n- Harbor Ledger is cheap, and so is Tallyhouse. Others are not."
    )
    trial = WrittenTrial(
        "a", "a.example b.example ?c.example", text, reading={"passages": passages}
    )
    lines = found("analyse", "names", "--study", write_study(study, [trial], BRANDS))["sentences"]
    both = "Harbor Ledger is cheap, and so is Tallyhouse.", [first, "c.example (no address)"]
    assert cells(lines, "brand", "sentence", "sources") == [
        ("Harbor Ledger", "Harbor Ledger is quick.", []),
        ("Harbor Ledger", *both),
        ("Tallyhouse", *both),
    ]
    assert set(cells(lines, "window", "prompt")) == {("W1", "about a")}
    assert lines[0]["page"] == found("audit", "--study", study)["trials"][0]["page"]


def test_sources_are_not_known_in_an_answer_without_passages(study):
    trial = WrittenTrial("a", "a.example", "Harbor Ledger is fine.", reading={"passages": []})
    write_study(study, [trial], BRANDS)
    assert found("analyse", "names", "--study", study)["sentences"][0]["sources"] is None
    assert "not known  Harbor Ledger is fine." in printed("analyse", "names", "--study", study)


def test_the_same_sentence_is_counted_together_and_shown_once(study):
    text = "Harbor Ledger is fine. Harbor Ledger is fine. Tallyhouse is new."
    trials = [WrittenTrial("a", text=text, window=window) for window in ("W1", "W2")]
    write_study(study, [*trials, WrittenTrial("b", text=text, outcome="incomplete")], BRANDS)
    lines = found("analyse", "names", "--study", study)["sentences"]
    assert cells(lines[:2], "window", "answers", "latest") == [("W2", 2, True), ("W1", 2, False)]
    screen = printed("analyse", "names", "--study", study)
    assert (screen.count("Harbor Ledger is fine."), screen.count("Tallyhouse is new.")) == (1, 0)


def test_one_warning_is_seen_among_many_other_sentences(study):
    texts = [f"Harbor Ledger is good for {n} staff." for n in range(20)] * 2
    texts += [f"Harbor Ledger helps {n} staff to avoid errors." for n in range(20)] * 2
    texts += ["Avoid Harbor Ledger.", "Programs to avoid:\n\n- Other\n- Harbor Ledger"]
    write_study(study, [WrittenTrial(f"p{n}", text=text) for n, text in enumerate(texts)], BRANDS)
    screen = printed("analyse", "names", "--study", study, "--top", 2)
    assert "Avoid Harbor Ledger." in screen
    assert "[Programs to avoid:] Harbor Ledger" in screen
    assert "errors" not in screen.partition("Conditions")[0]
    assert has_message(found("analyse", "names", "--study", study), "notes", "not measured")


def test_passages_are_loaded_only_on_request(study):
    write_study(study, [WrittenTrial("a")])
    choices = Choice(), Choice(with_passages=True)
    assert [study_sample(study, choice).every_passage.height for choice in choices] == [0, 1]
