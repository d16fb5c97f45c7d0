"""The folders of `fixtures/`, each a page and what must be read from it."""

import tomllib
from pathlib import Path

from citepanel import extract_page

FOLDER = Path(__file__).parents[2] / "fixtures"
NAMES = sorted(path.parent.name for path in FOLDER.glob("*/page.html"))


def page_of(name):
    return (FOLDER / name / "page.html").read_bytes()


def expected_of(name):
    return tomllib.loads((FOLDER / name / "expected.toml").read_text("utf-8"))


def read_fixture(name, rule=None):
    return extract_page(page_of(name), rule=rule)


def names_with(*outcomes):
    return [name for name in NAMES if expected_of(name)["outcome"] in outcomes]
