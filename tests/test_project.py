"""The docs and the packaging keep up with the code."""

import re
import tomllib
from pathlib import Path

from docs import make_reference

ROOT = Path(__file__).parents[1]


def test_the_reference_is_current():
    for path, text in make_reference.pages().items():
        assert path.read_text("utf-8") == text


def test_links_between_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", ROOT / "fixtures/README.md", *ROOT.glob("docs/*.md")]
    targets = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert targets
    assert [target for target in targets if not target.exists()] == []


def test_links_to_a_heading_find_it():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
            text = (page.parent / name if name else page).read_text("utf-8").lower()
            headings = [re.sub(r"[^\w -]", "", one) for one in re.findall(r"(?m)^#+ (.*)", text)]
            assert anchor in [one.replace(" ", "-") for one in headings], page


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for top in ("capture", "citepanel", "extractors")
        for path in (ROOT / top).rglob("__init__.py")
    }
    assert set(listed["packages"]) == found | {"citepanel_profiles"}
