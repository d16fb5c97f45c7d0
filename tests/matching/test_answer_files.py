"""Saved answers are read as they are, and what is missing is never taken for nothing."""

import json

import pytest

from capture.errors import InputError
from citepanel.answer_files import SavedLink, read_answers
from extractors.outcomes import Status

OK = {"status": "ok", "answer": "Café\u2028Harbor", "citations": ["https://a.example/x"]}
LINE = json.dumps(OK, ensure_ascii=False)


@pytest.fixture
def read(tmp_path):
    def read(content):
        text = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / "a.jsonl").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_answers(tmp_path / "a.jsonl")

    return read


def test_the_example_is_read(shared):
    answers = read_answers(shared / "examples/harbor-ledger.jsonl").answers
    assert [answer.status for answer in answers] == [Status.COMPLETED] * 4 + [Status.ERROR]
    assert answers[3].links[0].site == "attacker.example"


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (f"{LINE}\r\n\r\n{LINE}".encode("utf-16"), [1, 3]),
        (f"\ufeff{LINE}\n{LINE}\n", [1, 2]),
        (json.dumps([OK, OK], indent=1), [2, 9]),
        (LINE.replace('"ok"', '" OK"').replace("answer", "Answer"), [1]),
    ],
    ids=["powershell", "notepad", "array", "capitals"],
)
def test_every_way_of_saving_reads_the_same(read, content, lines):
    answers = read(content).answers
    assert [(one.line, one.text, one.links[0].url) for one in answers] == [
        (line, OK["answer"], "https://a.example/x") for line in lines
    ]


def test_links_are_cleaned_and_doubtful_ones_counted(read):
    hidden = [
        "https://www.google.com/goto?url=CAES1",
        "https://vertexaisearch.cloud.google.com/grounding-api-redirect/AB",
        "Source: Harbor",
        "https://b.example\\@a.example/",
    ]
    pages = ["https://a.example/x?utm_source=g", "https://google.com/url?q=https://a.example/x#y"]
    dropped = ["ftp://a.example/", "javascript:void(0)", "https://www.google.com/search?q=a"]
    file = read(OK | {"citations": pages + hidden + dropped})
    assert file.answers[0].links == [
        SavedLink("https://a.example/x", pages[0], "a.example"),
        *(SavedLink(None, raw, None) for raw in hidden),
    ]
    assert [warning.rpartition(": ")[2][0] for warning in file.warnings] == ["2", "2", "2", "1"]


def test_the_output_of_rows_is_read(read):
    row = {
        "status": "completed",
        "text": "half \ud83d",
        "citations": [{"url": None, "raw_url": "/goto?url=CAES1", "site": "a.example"}],
        "places": [{"name": "Harbor", "website": "https://h.example"}, {"name": None}],
        "requested_language": "en",
        "requested_country": "my",
        "panel_sha256": "ab",
        "prompt_id": 7,
        "rule": None,
    }
    rows = [row, row | {"counted": False}, {"status": "no-answer"}]
    first, last = read("\n".join(map(json.dumps, rows))).answers
    assert first.text == "half \ufffd"
    assert first.links == [SavedLink(None, "/goto?url=CAES1", "a.example")]
    assert first.places == [("Harbor", "https://h.example/"), (None, None)]
    assert first.labels == {"language": "en", "market": "my", "panel": "ab", "prompt_id": "7"}
    assert (last.line, last.status) == (3, Status.NO_ANSWER)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"answer": "a", "citations": []}', "has no status"),
        ('{"status": "pending"}', 'has the unknown status "pending"'),
        ('{"status": "ok", "citations": []}', "has no text"),
        ('{"status": "ok", "answer": "a"}', "has no list"),
        ('{"status": "ok", "answer": "a", "citations": null}', "has no list"),
        ('{"status": "ok", "answer": "a", "citations": "https://a.example"}', "has no list"),
        ('{"status": "ok", "answer": "a", "citations": [null]}', "has the citation null"),
        ('{"status": "ok", "Status": "error"}', "has a key twice"),
        ('{"status": "ok", "status": "error"}', "has a key twice"),
        (LINE[:-9], "is not valid JSON"),
        ("[" * 5000, "is not valid JSON"),
        ("7", "is not a JSON object"),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_a_doubtful_line_is_refused_by_number(read, line, cause):
    with pytest.raises(InputError, match=f"a.jsonl, line 2 {cause}"):
        read(f"{LINE}\n{line}\n{LINE}\n")


def test_an_answer_without_text_is_warned_of(read):
    assert "no text" in read(OK | {"answer": " "}).warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no answers"),
        ("[]", "no answers"),
        (f"[{LINE},", "cut short"),
        (b"\x1f\x8b", "archive"),
    ],
)
def test_a_file_without_answers_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_page_and_its_translations_are_one_link(read):
    translated = [
        "https://translate.google.com/translate?u=https://a.example/x&tl=ms",
        "https://a-example.translate.goog/x?_x_tr_tl=ms",
    ]
    (answer,) = read(OK | {"citations": translated}).answers
    assert answer.links == [SavedLink("https://a.example/x", translated[0], "a.example")]
