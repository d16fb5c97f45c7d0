"""Changes that must turn a test red. Each is made in a copy, whose tests are then run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MUTANTS = {
    "aio-w2 without its preference": (
        "rules/aio_w2.py",
        "aliq.reply_heading(page)",
        "None",
        "test_aio_w2_prefers_the_hidden_heading",
    ),
    "aio-w2 without its fallback": (
        "rules/aio_w2.py",
        "aliq.first_heading(page)",
        "None",
        "test_v2_and_aio_w2_agree_on_the_earlier_shape",
    ),
    "v1 with v2's container": (
        "rules/v1.py",
        "(page), _just_below_results_container)",
        "(page), aliq.largest_with_same_text)",
        "test_v1_reaches_into_organic_results_and_the_ads_panel",
    ),
    "v2 with aio-w2's heading": (
        "rules/v2.py",
        "aliq.first_heading",
        "aliq.reply_heading",
        "test_v2_takes_the_visible_label_and_never_reaches_the_floor",
    ),
    "ai-mode stripping every echo": (
        "rules/ai_mode.py",
        "text.partition(query)",
        "text.rpartition(query)",
        "test_ai_mode_strips_only_the_first_echo_of_the_query",
    ),
    "shared code moving a rule": (
        "google/text.py",
        '" | "',
        '" ; "',
        "test_no_rule_has_moved_within_its_revision",
    ),
    "shared code changing where no fixture sees it": (
        "google/text.py",
        '" | "',
        '(" | " if True else " ; ")',
        "test_every_change_to_the_code_of_a_rule_has_a_decision",
    ),
}


@pytest.mark.parametrize("name", MUTANTS)
def test_the_mutant_is_killed(name, tmp_path):
    file, old, new, test = MUTANTS[name]
    for folder in ("capture", "citepanel", "extractors", "fixtures", "tests"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignored)
    path = tmp_path / "extractors" / file
    source = path.read_text("utf-8")
    assert source.count(old) == 1
    path.write_text(source.replace(old, new), "utf-8")
    tests = ["tests/extractors/test_aliq_rules.py", "tests/extractors/test_digests.py"]
    options = ["--import-mode=importlib", "--noconftest", "--snapshot-update", "-k", test]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *tests, *options], cwd=tmp_path, capture_output=True
    )
    assert b"1 failed" in done.stdout
    assert b"AssertionError" in done.stdout
