"""The layout and the rule of the docs, and ways to look at what a command did."""

import json
from pathlib import Path

from tests.samples import card, overview_page

EXAMPLE = Path(__file__).parents[3] / "docs/example"
NEW_LAYOUT = (EXAMPLE / "new-layout.html").read_text("utf-8")
HALF_READ = overview_page(
    "An answer.", card("https://a.example/") + '<p><a href="https://b.example/">New</a></p>'
)


def write_rule(folder, body=None, name="my_rule.py"):
    """The rule of the docs, or one whose `read` has this body."""
    text = (EXAMPLE / "my_rule.py").read_text("utf-8")
    if body:
        text = f"from citepanel import *\ndef read(page):\n    {body}\n"
        text += 'RULE = Rule("my-aio", "aio", read)\n'
    (folder / name).write_bytes(text.encode())
    return folder / name


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def files_of(study):
    files = (path for path in study.rglob("*") if path.is_file() and path.parent.name != "locks")
    return {path: path.read_bytes() for path in files}
