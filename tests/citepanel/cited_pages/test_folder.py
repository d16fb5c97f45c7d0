"""How a cited address is found among the user's own copies of pages."""

import pytest

from citepanel.cited_pages.folder import PageFolder


@pytest.mark.parametrize(
    ("name", "markup", "is_found"),
    [
        ("prices.html", "", True),
        ("prices/index.html", "", True),
        ("prices.md", "", True),
        ("www.kedai.example/prices.HTML", "", True),
        ("Our prices.html", "<link rel=canonical href='https://kedai.example/prices'>", True),
        ("saved.htm", "<!-- saved from url=(0029)https://kedai.example/prices/ -->", True),
        ("other.example/prices.html", "", False),
        ("old/prices.html", "", False),
    ],
)
def test_a_copy_is_found_by_its_place_or_its_stated_address(tmp_path, name, markup, is_found):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(f"{markup}<p>Our prices.")
    folder = PageFolder(tmp_path, ["kedai.example"])
    assert bool(folder.copy_of("https://kedai.example/prices/?utm_source=x", "W1")) is is_found
    assert folder.copy_of("https://third.example/prices", "W1") is None
