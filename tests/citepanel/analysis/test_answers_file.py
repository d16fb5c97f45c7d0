"""Saved answers are read as they are, and what is missing is never taken for nothing."""

import json

import pytest

from capture.errors import InputError
from citepanel.analysis.answers_file import file_sample

OK = {"status": "ok", "answer": "Café\u2028Harbor", "citations": ["https://a.example/x"]}
LINE = json.dumps(OK, ensure_ascii=False)


@pytest.fixture
def read(tmp_path):
    def read(content):
        text = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / "a.jsonl").write_bytes(text.encode() if isinstance(text, str) else text)
        return file_sample(tmp_path / "a.jsonl")

    return read


def links(sample):
    return sample.citations.select("url", "site").rows()


def test_the_example_is_read(shared):
    sample = file_sample(shared / "examples/harbor-ledger.jsonl")
    assert sample.trials["status"].to_list() == ["completed"] * 4 + ["error"]
    assert links(sample)[3][1] == "attacker.example"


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
    sample = read(content)
    assert sample.trials.select("page", "text").rows() == [
        (f"line {n}", OK["answer"]) for n in lines
    ]
    assert links(sample) == [("https://a.example/x", "a.example")] * len(lines)


def test_links_are_cleaned_and_doubtful_ones_counted(read):
    hidden = [
        "https://www.google.com/goto?url=CAES1",
        "https://vertexaisearch.cloud.google.com/grounding-api-redirect/AB",
        "Source: Harbor",
        "a.example/page",
    ]
    pages = ["https://a.example/x?utm_source=g", "https://google.com/url?q=https://a.example/x#y"]
    dropped = ["ftp://a.example/", "javascript:void(0)", "https://www.google.com/search?q=a"]
    sample = read(OK | {"citations": [*pages, *hidden, *dropped, "https://b.example\\@a.example/"]})
    assert [site for _, site in links(sample)] == ["a.example", *[None] * 4, "b.example"]
    assert ["shows no site" in sample.warnings[0], "no citation" in sample.warnings[1]] == [
        True
    ] * 2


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
    sample = read("\n".join(map(json.dumps, [*rows, row | {"text": None}])))
    assert sample.trials.select("page", "status", "text").rows() == [
        ("line 1", "completed", "half \ufffd"),
        ("line 3", "no-answer", ""),
        ("line 4", "completed", None),
    ]
    assert links(sample)[0] == (None, "a.example")
    places = sample.places.select("name", "website").rows()
    assert places[:2] == [("Harbor", "https://h.example/"), (None, None)]
    assert sample.trials.select("language", "market", "panel", "prompt_id").row(0) == (
        "en",
        "my",
        "ab",
        "7",
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"answer": "a", "citations": []}', "has no status"),
        ('{"status": "pending"}', 'has the unknown status "pending"'),
        ('{"status": "ok", "citations": []}', "has no text"),
        ('{"status": "ok", "answer": null, "citations": []}', "has no text"),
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


def test_an_answer_without_text_has_none(read):
    sample = read(OK | {"answer": " "})
    assert ("no text" in sample.warnings[0], sample.trials["text"][0]) == (True, None)


def test_the_documented_keys_come_before_any_other(read):
    lines = [
        OK | {"outcome": "won", "urls": [], "id": n, "prompt": "tea", "time": "2 s"} for n in (1, 2)
    ]
    sample = read("\n".join(map(json.dumps, lines)))
    assert sample.trials.select("prompt_id", "draw").rows() == [("tea", 1), ("tea", 2)]
    assert len(links(sample)) == 2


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
    assert links(read(OK | {"citations": translated})) == [("https://a.example/x", "a.example")]
