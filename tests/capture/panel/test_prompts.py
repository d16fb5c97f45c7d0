from dataclasses import replace

import pytest

from capture.panel.panel_file import read_panel
from capture.panel.prompts import Panel, Prompt

PANEL = Panel(
    (
        Prompt("A1", "café\nnear me", {"category": "WEB", "Keyword": "seo", "Prompt ID": "7"}),
        Prompt("A2", 'say "hi"', {}, retired=True),
    )
)


def test_the_frozen_form_reads_back_both_ways(tmp_path):
    (tmp_path / "frozen.json").write_bytes(PANEL.to_json())
    assert Panel.from_json(PANEL.to_json()) == PANEL
    assert read_panel(tmp_path / "frozen.json").prompts == PANEL.prompts


def test_from_json_cleans_nothing():
    panel = Panel((Prompt(" a ", " one\xa0", {"Category ": ""}),))
    assert Panel.from_json(panel.to_json()) == panel


def test_retiring_changes_the_hash_and_is_written_only_when_true():
    active = Panel(tuple(replace(prompt, retired=False) for prompt in PANEL.prompts))
    assert active.sha256() != PANEL.sha256()
    assert b"retired" not in active.to_json()
    assert PANEL.to_json().count(b'"retired": true') == 1


@pytest.mark.parametrize("name", ["id", "prompt", "retired"])
def test_a_column_cannot_overwrite_a_prompts_own_keys(name):
    with pytest.raises(ValueError, match="is named"):
        Panel((Prompt("A", "one", {name: "other"}),)).to_json()


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff",
        b"{}",
        b'["one"]',
        b'[{"prompt": "one"}]',
        b'[{"id": 1, "prompt": "one"}]',
        b'[{"id": "A", "prompt": "one", "category": null}]',
        b'[{"id": "A", "prompt": "one", "retired": false}]',
        b'[{"id": "A", "prompt": "one", "retired": "yes"}]',
        b"[" * 100_000,
    ],
    ids=lambda data: str(data[-25:]),
)
def test_from_json_refuses_anything_else(data):
    with pytest.raises(ValueError):
        Panel.from_json(data)
