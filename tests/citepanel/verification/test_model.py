"""The real models, on a few pairs."""

import json
from pathlib import Path

import pytest

from citepanel.verification.model.catalogue import ENGLISH_MODEL, MULTILINGUAL_MODEL
from citepanel.verification.model.files import CONFIG, TOKENIZER, WEIGHTS
from tests.citepanel.verification.commands import verify

EXAMPLE = Path(__file__).parents[3] / "docs/example/pairs.jsonl"
BY_PYTORCH = {
    ENGLISH_MODEL: {0: (0.125535, 0.059781), 30: (0.013184, 0.002949)},
    MULTILINGUAL_MODEL: {0: (0.190115, 0.317556), 30: (0.028044, 0.194142)},
}
"""Entailment and contradiction as transformers gives them, by the number of sentences added.
With 30, tokens are far enough apart to share a bucket of distances."""


def test_the_example_is_judged_by_the_real_models(models, cli):
    done = cli("verify", "pairs", EXAMPLE, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [(line["id"], line["verdict"], line["model"]) for line in lines] == [
        ("spelling", "exact", None),
        ("price", "major", None),
        ("other words", "exact", ENGLISH_MODEL.name),
        ("a part", "minor", ENGLISH_MODEL.name),
        ("denied", "major", ENGLISH_MODEL.name),
        ("two sources", "exact", ENGLISH_MODEL.name),
        ("Malay", "exact", MULTILINGUAL_MODEL.name),
        ("empty", "unverifiable", None),
    ]


@pytest.mark.parametrize("model", BY_PYTORCH, ids=["English", "multilingual"])
def test_the_graph_gives_what_pytorch_gives(models, model):
    from citepanel.verification.model.running import EntailmentModel

    first, more = "The shop opens at nine on most days.", " Rain fell on the hills near town."
    pairs = [(first + more * n, "The shop is open every morning.") for n in BY_PYTORCH[model]]
    found = [
        (scores.entailment, scores.contradiction)
        for scores in EntailmentModel(models[model]).each(pairs)
    ]
    assert found == [pytest.approx(two, abs=1e-3) for two in BY_PYTORCH[model].values()]


def test_a_folder_of_models_must_hold_the_right_files(tmp_path):
    pytest.importorskip("onnxruntime")

    def refusal():
        done = verify("pairs", EXAMPLE, "--models", tmp_path)
        assert done.exit_code == 1
        return done.stderr

    assert "must hold config.json" in refusal()
    folder = tmp_path / ENGLISH_MODEL.repository.partition("/")[2]
    folder.mkdir()
    for name in (CONFIG, TOKENIZER, WEIGHTS):
        (folder / name).write_text("{}")
    assert "is not the weights of" in refusal()
