import json

import pytest

from capture.errors import InputError
from citepanel.analysis.answers_file import file_sample
from citepanel.analysis.panel_columns import panel_column
from citepanel.analysis.weights import weighted

SHEET = """prompt,answer,urls,Theme,Search Volume
one,Yes.,https://a.example/,Price,"48,000"
one,No.,https://b.example/,price,
two,Yes.,https://a.example/,,1.2K
"""


def sample_of(path, text, *kept):
    path.write_text(text, "utf-8")
    return file_sample(path, kept=kept)


def test_a_sheets_own_columns_split_and_weight_its_prompts(tmp_path):
    sample = sample_of(tmp_path / "a.csv", SHEET, "theme", "search_volume", None)
    assert panel_column(sample, "theme").cells == {"one": "Price", "two": "(blank)"}
    assert weighted(sample, "search_volume").trials["weight"].to_list() == [48_000, 48_000, 1200]
    with pytest.raises(InputError, match="has no filled column topic"):
        panel_column(sample, "topic")


def test_exported_rows_keep_the_panels_cells(tmp_path):
    row = {"prompt": "one", "status": "ok", "answer": "Yes.", "citations": []}
    sample = sample_of(tmp_path / "a.jsonl", json.dumps(row | {"columns": {"v": 5}}), "v")
    assert weighted(sample, "v").trials["weight"].to_list() == [5]


def test_a_column_that_varies_within_a_prompt_is_refused(tmp_path):
    with pytest.raises(InputError, match=r'3 has "No\." as its answer, but an earlier answer'):
        sample_of(tmp_path / "a.csv", SHEET, "answer")
