"""The hash of a rule's code, and the command that records a decision about its revision."""

import re
import shutil
import subprocess
import sys

import pytest

from extractors.rules import RULES
from tests.extractors.rule_code import ROOT, code_hash, files_run_by

RULE = "extractors.rules.mine"
FILES = {
    "__init__.py": "",
    "extraction.py": "from extractors.page import Page\n",
    "page.py": "class Page: ...\n",
    "rules/__init__.py": "",
    "rules/mine.py": "from extractors import shared\n",
    "rules/other.py": "from extractors import unused\n",
    "shared.py": (
        "import re\n\n\ndef read(page, *, floor=0):\n    from .deep.late import LIMIT\n\n"
        '    return [f"{link!r:>{LIMIT}} é" " 🫎" for link in page if link], None\n'
    ),
    "deep/__init__.py": "",
    "deep/late.py": "LIMIT = 0\n",
    "deep/words/list.txt": "one\ntwo\n",
    "unused.py": "",
}


@pytest.fixture
def package(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "extractors" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return tmp_path


def edit(root, name, old, new):
    path = root / "extractors" / name
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def test_a_rule_runs_what_it_imports_however_far_away_and_the_pipeline(package):
    expected = sorted(
        f"extractors/{name}" for name in FILES.keys() - {"rules/other.py", "unused.py"}
    )
    assert files_run_by(RULE, package) == expected


def test_the_hash_is_the_same_on_every_python(package):
    assert code_hash(RULE, package) == "83f2af7c07cc0d39"


@pytest.mark.parametrize(
    ("name", "old", "new", "counts"),
    [
        ("shared.py", "import re\n", '"""A docstring."""\nimport re  # A comment.\n', False),
        ("shared.py", "(page, *, floor=0):", '(\n  page,\n  *,\n  floor=0,\n):\n    "Why."', False),
        ("shared.py", 'é" " 🫎"', 'é 🫎"', False),
        ("shared.py", "\n", "\r\n", False),
        ("deep/late.py", "0\n", '(0)\n"""What it is."""\n', False),
        ("deep/words/list.txt", "\n", "\r\n", False),
        ("rules/other.py", "unused", "page", False),
        ("shared.py", " if link]", "]", True),
        ("shared.py", "!r", "!s", True),
        ("shared.py", "é", "e", True),
        ("deep/late.py", "0", "False", True),
        ("deep/late.py", "0", "None", True),
        ("deep/words/list.txt", "two", "three", True),
        ("page.py", "...", "size = 1", True),
    ],
)
def test_only_a_change_to_what_runs_moves_the_hash(package, name, old, new, counts):
    before = code_hash(RULE, package)
    edit(package, name, old, new)
    assert (code_hash(RULE, package) != before) == counts


def test_each_rule_is_hashed_from_its_own_module():
    modules = [rule.read.__module__ for rule in RULES.values()]
    assert [sys.modules[name].RULE for name in modules] == list(RULES.values())


def test_a_correction_from_the_first_edit_to_its_release(tmp_path):
    for folder in ("capture", "citepanel", "extractors", "fixtures", "tests"):
        ignored = shutil.ignore_patterns("__pycache__", "studies")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignored)

    def decide(verdict):
        command = [sys.executable, "-B", "-m", "tests.extractors.revisions", verdict, "ai-mode-v2"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def refusal(verdict):
        before = records()
        status, said = decide(verdict)
        assert (status, records()) == (1, before)
        return said

    def records():
        return {path.name: path.read_text("utf-8") for path in tmp_path.glob("fixtures/*.txt")}

    assert decide("released")[0] == 0
    released, revision = records()["digests.txt"], RULES["ai-mode-v2"].revision

    edit(tmp_path, "google/text.py", '" | "', '" |" + " "')
    assert "Decide `unchanged` or `raised` first" in refusal("released")
    assert decide("unchanged")[0] == 0
    assert re.search(rf"ai-mode-v2 {revision} \w+ unchanged", records()["revisions.txt"])

    edit(tmp_path, "google/text.py", '" |" + " "', '" ; "')
    assert "moved, so this is a correction" in refusal("unchanged")
    assert f"Set revision={revision + 1}" in refusal("raised")
    edit(tmp_path, "rules/ai_mode_v2.py", f"revision={revision}", f"revision={revision + 1}")
    assert "is new" in refusal("unchanged")
    assert f"Unlike revision {revision} on: " in decide("raised")[1]

    first = records()["digests-unreleased.txt"]
    edit(tmp_path, "google/text.py", '" ; "', '" / "')
    assert decide("raised")[0] == 0
    assert records()["digests-unreleased.txt"] != first
    assert records()["digests.txt"] == released

    assert decide("released")[0] == 0
    assert records()["digests.txt"].startswith(f"{released}ai-mode-v2 {revision + 1} ")
    assert "ai-mode-v2 " not in records()["digests-unreleased.txt"]
