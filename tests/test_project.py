"""The docs and the packaging keep up with the code."""

import re
import tomllib
from itertools import chain
from pathlib import Path

from docs import make_reference

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), ROOT / "fixtures/README.md", *ROOT.glob("docs/**/*.md")]


def test_the_reference_is_current():
    for path, text in make_reference.pages().items():
        assert path.read_text("utf-8") == text


def test_links_between_the_docs_lead_somewhere():
    targets = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert targets
    assert [target for target in targets if not target.exists()] == []


def test_links_to_a_heading_find_it():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
            text = (page.parent / name if name else page).read_text("utf-8").lower()
            headings = re.findall(r"(?m)^#+ (.*)", text)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in anchors, page


def test_every_data_file_of_a_package_is_shipped():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    patterns = ["*.py", ".*", *chain(*settings["package-data"].values())]
    files = [
        path
        for folder in settings["package-dir"].values()
        for path in (ROOT / folder).rglob("*.*")
        if "__pycache__" not in path.parts
    ]
    assert files
    assert [path for path in files if not any(map(path.match, patterns))] == []
