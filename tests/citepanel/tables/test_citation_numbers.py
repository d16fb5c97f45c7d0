"""Every place that numbers citations gives their positions in Google's list, in that order."""

import json
import re

import pytest
from lxml import html

from citepanel.cli.display.debug import print_explanations
from citepanel.rule_tools.debug.explanation import explain
from extractors.rules import DEFAULT_RULES
from tests.citepanel.coding.commands import decide, read_rows
from tests.samples import card, overview_page, record_pages, write_panel

FIRST, SECOND, FOURTH, UNLISTED = (f"https://{name}.example/" for name in "abcd")
PAGE = overview_page(
    f'<div>See <a href="{UNLISTED}">this</a> and <a href="{FOURTH}">that</a>.</div>',
    f"<ul>{''.join(map(card, (FIRST, SECOND, f'{FIRST}#again', FOURTH)))}</ul>",
)
NUMBERED = [(1, FIRST), (2, SECOND), (4, FOURTH), (None, UNLISTED)]


@pytest.fixture(autouse=True)
def _study(tmp_path):
    record_pages(tmp_path, [PAGE], panel=write_panel(tmp_path, ["tides"]))


def test_in_rows(cli):
    lines = map(json.loads, cli("rows", "--by", "citation").stdout.splitlines())
    assert [(line["citation"], line["url"]) for line in lines] == NUMBERED
    assert "\n".join(url for _, url in NUMBERED) in cli("rows", "--format", "csv").stdout
    whole = json.loads(cli("rows").stdout)
    assert [link["url"] for link in whole["citations"]] == [UNLISTED, FOURTH, FIRST, SECOND]


def test_in_extract_and_debug(cli, tmp_path, capsys):
    print_explanations([explain(PAGE.encode(), None, DEFAULT_RULES["aio"])])
    explained = capsys.readouterr().out
    (tmp_path / "page.html").write_text(PAGE)
    for printed in (explained, cli("extract", "page.html").stdout):
        shown = re.findall(r"(\S+) (?:inline|panel) +(https\S+)", printed)
        assert shown == [(f"{number}." if number else "-", url) for number, url in NUMBERED]


def test_in_the_package(cli, tmp_path):
    decide(tmp_path, "\n".join(f"{name}.example news-media MY" for name in "abcd"))
    assert cli("code", "publish", "--yes").returncode == 0
    lines = read_rows(tmp_path / "package/trials.csv")
    assert [(line["citationIndex"], f"https://{line['domainAnon']}/") for line in lines] == [
        (str(number or ""), url) for number, url in NUMBERED
    ]


def test_in_the_report(cli, tmp_path):
    assert cli("report", "--out", "report.html").returncode == 0
    items = html.parse(tmp_path / "report.html").xpath('//*[@class="links"]/li')
    assert [(item.getparent().tag, item.get("value"), item[0].get("href")) for item in items] == [
        ("ol", str(number), url) if number else ("ul", None, url) for number, url in NUMBERED
    ]
