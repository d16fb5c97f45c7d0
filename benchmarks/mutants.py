"""Mutation testing of `extractors/` with mutmut, which needs Linux, macOS or WSL.

Each survivor must be listed in survivors.toml, with why it is harmless.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

TARGET = 0.95
ROOT = Path(__file__).parents[1]
SURVIVORS = Path(__file__).with_name("survivors.toml")
COPIED = ("capture", "citepanel", "extractors", "fixtures", "profiles", "tests")
# mutmut passes over a decorated function, and a cache would hide its mutants.
CACHE = re.compile(r"^@(lru_cache\(.*\))\n", re.MULTILINE)
UNUSED = ("cacheprovider", "hypothesispytest", "playwright", "base_url", "xdist")
# mutmut collects the tests without running them, which leaves every snapshot unused.
OPTIONS = "--import-mode=importlib --assert=plain --snapshot-warn-unused"
SETTINGS = f"""
[tool.pytest.ini_options]
pythonpath = ["."]
addopts = "{OPTIONS} {" ".join(f"-p no:{name}" for name in UNUSED)}"

[tool.mutmut]
source_paths = ["extractors"]
also_copy = {json.dumps([name for name in COPIED if name != "extractors"])}
pytest_add_cli_args_test_selection = [
    "tests/extractors",
    "tests/extractors/test_api_rules.py",
    "--deselect=tests/extractors/test_api_rules.py::test_a_body_that_is_cut_off",
    "--deselect=tests/extractors/test_api_rules.py::test_no_value_of_a_wrong_type",
    "--deselect=tests/extractors/test_api_rules.py::test_extract_needs_no_sdk",
    "--deselect=tests/extractors/test_api_rules.py::test_every_rule_can_be_sent",
    "--ignore=tests/extractors/test_revisions.py",
    "--ignore=tests/extractors/test_digests.py",
    "--ignore=tests/extractors/test_named_mutants.py",
    "--ignore=tests/extractors/test_properties.py",
    "--ignore=tests/extractors/test_real_pages.py",
    "--ignore=tests/extractors/test_revisions.py",
]
"""
# Stands in for the usual one. Each mutant runs in a fork, and stops at its first failure.
CONFTEST = '''
import bs4, charset_normalizer, email.parser, gzip, plistlib, pytest, signal
from extractors.normaliser import _suffix_list
_suffix_list()("example.com")

@pytest.fixture(autouse=True)
def _stop_an_endless_loop():
    """mutmut's own limit takes minutes. This one counts the processor's time, not the clock's."""
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("the test ran for ever"))
    signal.setitimer(signal.ITIMER_VIRTUAL, 30)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)

@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "snapshot" not in item.name)
'''
SHOW = """
import json, sys
from mutmut.mutation.diff_apply import get_diff_for_mutant
print(json.dumps([get_diff_for_mutant(name) for name in json.load(sys.stdin)]))
"""


def prepare(folder: Path) -> None:
    for name in COPIED:
        shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)
    for path in (folder / "extractors").rglob("*.py"):
        path.write_text(CACHE.sub("", path.read_text("utf-8")), "utf-8")
    (folder / "pyproject.toml").write_text(SETTINGS, "utf-8")
    (folder / "tests/conftest.py").write_text(CONFTEST, "utf-8")


def python(folder: Path, *arguments: str, **options) -> str:
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        sys.exit(done.stdout[-3000:] + done.stderr[-3000:])
    return done.stdout


def survivors(folder: Path, *again: str) -> tuple[int, dict[str, tuple[str, str]]]:
    """How many mutants there are, and the function and changed line of each that lives."""
    python(folder, "-m", "mutmut", "run", *again)
    results = re.findall(r"(\S+): (.+)", python(folder, "-m", "mutmut", "results", "--all", "true"))
    # A mutant that makes a test run for ever has been noticed too.
    names = [name for name, result in results if result not in ("killed", "timeout")]
    diffs = json.loads(python(folder, "-c", SHOW, input=json.dumps(names)))
    return len(results), {
        name: (function(name), change(diff)) for name, diff in zip(names, diffs, strict=True)
    }


def function(mutant: str) -> str:
    name = re.sub(r"\.x[_ǁ]", ".", mutant.partition("__mutmut")[0]).replace("ǁ", ".")
    return name.removeprefix("extractors.")


def change(diff: str) -> str:
    lines = diff.splitlines()[2:]
    added, removed = ([line[1:] for line in lines if line.startswith(sign)] for sign in "+-")
    return " ".join(" ".join(added or ["without:", *removed]).split())


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="work here, and keep mutmut's results")
    kept = parser.parse_args().folder
    groups = tomllib.loads(SURVIVORS.read_text("utf-8"))["harmless"]
    listed = {tuple(mutant) for group in groups for mutant in group["mutants"]}
    with tempfile.TemporaryDirectory() as scratch:
        folder = kept or Path(scratch)
        ran_before = (folder / "mutants").exists()
        prepare(folder)
        total, alive = survivors(folder)
        again = [name for name, mutant in alive.items() if mutant not in listed]
        if ran_before and again:
            total, alive = survivors(folder, *again)
    unlisted = [mutant for mutant in alive.values() if mutant not in listed]
    for mutant in unlisted:
        print("not listed:", json.dumps(mutant, ensure_ascii=False))
    for mutant in sorted(listed.difference(alive.values())):
        print("listed, but no survivor:", json.dumps(mutant, ensure_ascii=False))
    killed = total - len(alive)
    print(f"killed {killed} of {total} = {killed / total:.1%} (target {TARGET:.0%})")
    return killed >= TARGET * total and not unlisted


if __name__ == "__main__":
    sys.exit(not main())
