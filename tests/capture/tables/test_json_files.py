import json

import pytest

from capture.errors import InputError
from capture.importing.answers import ParseOptions
from capture.importing.input_files import answers_to_audit, read_entries
from capture.tables import json_files
from capture.tables.json_files import MAX_CONTAINERS, json_values

ANSWER = {"prompt": "tea", "engine": "aio", "status": "ok", "answer": "Tea.", "citations": []}


def to_import(path):
    return read_entries([path], ParseOptions(), print)


def to_audit(path):
    return answers_to_audit(path, ParseOptions())


@pytest.mark.parametrize("read", [to_import, to_audit])
@pytest.mark.parametrize("shape", ["[%s[]]", '{"citations": [%s[]]}'])
def test_millions_of_lists_are_refused_before_they_are_built(tmp_path, monkeypatch, read, shape):
    (path := tmp_path / "answers.json").write_text(shape % ("[]," * MAX_CONTAINERS))
    monkeypatch.delattr(json.JSONDecoder, "raw_decode")
    with pytest.raises(InputError, match=r"answers\.json.*2,500,000 lists and objects"):
        read(path)


@pytest.mark.parametrize(
    ("limit", "within", "over", "message"),
    [
        ("MAX_ENTRIES", "{}\n{}\n{}", "{}\n{}\n{}\n{}", "3 entries"),
        ("MAX_ENTRIES", "[1, 2, 3]", "[1, 2, 3, 4]", "3 entries"),
        ("MAX_CONTAINERS", '{"a": [{}]}', '{"a": [[{}]]}', "3 lists and objects"),
        ("MAX_VALUES", '{"a": [1, 2]}', '{"a": [1, 2, 3]}', "3 values"),
        ("MAX_DIFFERENT_KEYS", '{"a":{"a":1},"b":2,"c":3}', '{"a":{"d":1},"b":2,"c":3}', "3 diff"),
    ],
)
def test_each_limit_is_exact(monkeypatch, limit, within, over, message):
    monkeypatch.setattr(json_files, limit, 3)
    assert list(json_values(within))
    with pytest.raises(InputError, match=message):
        list(json_values(over))


@pytest.mark.parametrize("padding", range(7))
def test_punctuation_in_strings_is_not_counted_wherever_a_chunk_ends(monkeypatch, padding):
    monkeypatch.setattr(json_files, "MAX_VALUES", 3)
    value = {"answer": "x" * padding + '\\"[{,' * 200_000 + "\\", "urls": []}
    assert list(json_values(json.dumps(value))) == [(1, value)]
    with pytest.raises(InputError, match="3 values"):
        list(json_values(json.dumps(value | {"more": 1})))


def test_a_huge_list_written_inside_a_cell_is_refused(tmp_path):
    line = ANSWER | {"citations": "[" + "()," * 200_000 + "]"}
    (path := tmp_path / "answers.jsonl").write_text(json.dumps(line))
    [entry] = to_import(path)
    assert "too long to read" in entry.refusal


def test_a_file_of_countless_keys_is_refused(tmp_path):
    line = ANSWER | dict.fromkeys(map(str, range(10_000)))
    (path := tmp_path / "answers.jsonl").write_text(json.dumps(line))
    with pytest.raises(InputError, match="more than 10,000 keys"):
        to_audit(path)
