"""A table reads the same however it was saved, or is refused with the cause."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capture.errors import InputError
from capture.panel.panel_file import read_panel
from capture.tables import reader
from capture.tables.reader import read_columns, without_formula_guard
from citepanel.analysis.site_types.site_lists import read_site_list
from citepanel.tables.spreadsheets import as_csv
from citepanel.tables.table import plain_table

WANTED = {"site": ["site", "domain"], "type": ["source_type"]}
CLEAN = "site,source_type\na.example,café\nb.example,forum\n"
COLUMNS = {"site": ["a.example", "b.example"], "type": ["café", "forum"]}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (",", ";", "\t", "|", " , ")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n,\n\n")),
        f"```csv\n{CLEAN}```\n",
        CLEAN + "Total,2\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Sites, 5" wide\nSite\n\n' + CLEAN,
        CLEAN.replace("b.ex", "Site,Source_Type\nb.ex"),
        ' Source-Type ,url,DOMAIN\n"café" ,"x,\ny",a.example\xa0\nforum,,"b.example"',
        # A workbook starts with the time, and parallel workers must agree on each test's id.
        pytest.param(
            workbook([["Cover"]], [["Title"], [], *csv.reader(io.StringIO(CLEAN))]), id="workbook"
        ),
    ],
    ids=lambda content: ascii(content[:30]),
)
def test_every_way_of_saving_reads_the_same(saved, content):
    assert read_columns(saved(content), "table", WANTED).columns == COLUMNS


def test_rows_keep_their_lines_and_absent_options_are_left_out(saved):
    path = saved('sep=,\nTitle\nsite,source_type,n\n\na,"x\ny",1\nb,z,2\n')
    sheet = read_columns(path, "table", WANTED, optional={"n": ["n"], "m": ["m"]})
    assert (sheet.numbers, list(sheet.columns)) == ([5, 7], ["site", "type", "n"])


def test_our_own_export_reads_back(saved):
    cells = ["=1+1", "-2", "@home", "'tis"]
    path = saved(as_csv(plain_table("t", ["site", "source_type"], [[cell, "x"] for cell in cells])))
    assert (
        list(map(without_formula_guard, read_columns(path, "table", WANTED).columns["site"]))
        == cells
    )


@pytest.mark.parametrize(
    "content",
    [
        "a.example;café\nb.example;forum",
        workbook([[None, "a.example", "café"], [None, "b.example", "forum"]]),
    ],
    ids=["text", "workbook"],
)
def test_a_table_without_headings_is_read_by_position_only_on_request(saved, content):
    assert read_columns(saved(content), "table", WANTED, headerless=True).columns == COLUMNS
    with pytest.raises(InputError, match="no column is headed site or domain"):
        read_columns(saved(content), "table", WANTED)


def test_a_merged_cell_belongs_to_each_of_its_rows(saved):
    path = saved(workbook([["site", "source_type"], ["a", "forum"], ["b"], ["c"]], merge="B2:B3"))
    assert read_columns(path, "table", WANTED).columns["type"] == ["forum", "forum", ""]


def test_short_lines_and_unread_sheets_are_warned_of(saved):
    assert "end early" in read_columns(saved(CLEAN + "c\n"), "table", WANTED).warnings[0]
    rows = [["site", "source_type"], ["a", "b"]]
    assert (
        "was read, and not"
        in read_columns(saved(workbook(rows, rows)), "table", WANTED).warnings[0]
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("site;Kind\na;b\n", "headed source_type. Its headings seem to be: site, Kind"),
        ("site,Site,source_type\na,b,c\n", "columns 1, 2 are all headed"),
        (CLEAN + "c,1,5\n", "line 4 has more cells"),
        (CLEAN + 'c,"open\nd,e\n', "line 4 cannot be read"),
        (CLEAN + "c,\0\n", "line 4 holds a control"),
        ("\n,,\n", "empty"),
        ("<html><table>", "web page"),
        (workbook([["site", "source_type"], ["a", "=A2"]]), "cell B2 .* has a formula"),
    ],
    ids=lambda value: ascii(value[-20:]) if isinstance(value, str) else "workbook",
)
def test_a_doubtful_table_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read_columns(saved(content), "table", WANTED, headerless=True)


def test_a_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_columns(saved(CLEAN), "table", WANTED)


cell = st.text('ab1é,;|\t" \n', max_size=6).map(lambda text: f"x{text}x")
cell = cell.filter(lambda text: " \n" not in text)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_reads_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("site", "source_type"), *rows])
    assert list(zip(*read_columns(path, "table", WANTED).columns.values(), strict=True)) == rows


@pytest.mark.parametrize("heading", ["", "Domain\n", "Sites\n\nsite\n", "# our sites\n"])
def test_a_list_of_sites_needs_no_heading(saved, heading):
    sites = read_site_list(saved(heading + "WWW.a.com.my\nhttps://x.b.example/1,2\na.com.my\n"))
    assert sites.pairs == [(None, "a.com.my"), (None, "b.example")]
    assert "https://x.b.example/1,2 as b.example" in sites.warnings[-1]


def test_sites_may_belong_to_prompts(saved):
    sites = read_site_list(saved("Prompt ID,url\np1,a.example\n,b.example\n"))
    assert sites.pairs == [("p1", "a.example"), (None, "b.example")]
    assert "every prompt" in sites.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a.example\nHarbor Ledger\n", "line 2: 'Harbor Ledger' is not one domain"),
        ("a.example,b.example,c.example\n", "no column is headed site"),
        ("prompt,site\nbest app,a.example\n", "none of their ids"),
        ("site\n", "is empty"),
    ],
)
def test_a_doubtful_list_of_sites_is_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_site_list(saved(content))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('id,prompt,arm\na,"tea, hot" ,1\n', "tea, hot"),
        ('id\tprompt\na\t"best" tea\n', '"best" tea'),
        ("id,prompt\na,'=best ring\n", "'=best ring"),
        ('[{"ID": "a", "Prompt": "tea"}]', "tea"),
        (workbook([["id", "prompt"], ["a", 7]]), "7"),
    ],
    ids=["space after a quote", "bare quotes", "apostrophe", "JSON", "workbook"],
)
def test_a_panel_and_any_other_table_are_read_alike(saved, content, text):
    path = saved(content)
    assert [prompt.text for prompt in read_panel(path).prompts] == [text]
    assert read_columns(path, "table", {"prompt": ["prompt"]}).columns == {"prompt": [text]}
