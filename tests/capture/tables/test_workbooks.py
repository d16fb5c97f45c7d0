import io
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter

from capture.errors import InputError
from capture.panel.panel_file import read_panel
from capture.panel.prompts import Prompt

ROWS = [["ID", "Prompt", "Category"], [1, "café, near me", "WEB"], [2, 'say "hi"', "SEO"]]
PROMPTS = (
    Prompt("1", "café, near me", {"category": "WEB"}),
    Prompt("2", 'say "hi"', {"category": "SEO"}),
)
COVER = [["Visibility study"], ["Prepared for a client"], ["In January"], ["Do not share"]]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def read(tmp_path):
    def read(data, name="panel.xlsx"):
        (tmp_path / name).write_bytes(data)
        return read_panel(tmp_path / name)

    return read


def book(rows=None, edit=None, hidden=(), options=None, **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, **(options or {})}) as workbook:
        for name, content in (sheets or {"Sheet1": rows}).items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(content):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
            else:
                sheet.activate()
        if edit:
            edit(sheet, workbook)
    return file.getvalue()


def archive(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in parts.items():
            packed.writestr(name, content)
    return file.getvalue()


def patched(data, pattern, replacement, part=SHEET):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        parts = {name: packed.read(name).decode() for name in packed.namelist()}
    parts[part], count = re.subn(pattern, replacement, parts[part])
    assert count
    return archive(parts)


def texts(panel):
    return [prompt.text for prompt in panel.prompts]


LAYOUTS = {
    "plain.xlsx": book(ROWS),
    "macros.xlsm": patched(
        book(ROWS),
        r"openxmlformats-officedocument.spreadsheetml.sheet.main",
        "ms-excel.sheet.macroEnabled.main",
        "[Content_Types].xml",
    ),
    "misnamed.csv": book(ROWS),
    "titled.xlsx": book([["Prompts"], [], ["Keyword", "seo"], ROWS[0], ROWS[1], [" "], ROWS[2]]),
    "offset.xlsx": book([[], *([None, None, *row] for row in ROWS)]),
    "cover.xlsx": book(Cover=COVER, Data=ROWS),
    "inline.xlsx": book(ROWS, options={"in_memory": False, "constant_memory": True}),
    "wrong-size.xlsx": patched(book(ROWS), 'ref="A1:C3"', 'ref="A1"'),
    "no-addresses.xlsx": patched(book(ROWS), r' r="\w+"', ""),
    "float-ids.xlsx": patched(book(ROWS), r'(<c r="A[23]"><v>\d)', r"\1.0"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_reads_as_the_same_panel_in_csv_does(read, name):
    panel = read(LAYOUTS[name], name)
    assert (panel.prompts, panel.warnings) == (PROMPTS, ())
    as_csv = 'id,prompt,category\n2,"say ""hi""",SEO\n1,"café, near me",WEB\n'
    assert panel.sha256() == read(as_csv.encode(), "same.csv").sha256()


@pytest.mark.parametrize(
    ("sheets", "hidden", "passed_over"),
    [
        ({"Data": ROWS, "Old": [*ROWS, [3, "x"]]}, (), '"Old"'),
        ({"Old": [*ROWS, [3, "x"]], "Data": ROWS}, ("Old",), '"Old" (hidden)'),
        ({"Cover": [["Prompts", 2], *COVER], "Data": ROWS}, (), '"Cover"'),
        ({"Ideas": [*ROWS, [3, "x"]], "Panel": ROWS}, (), '"Ideas"'),
    ],
)
def test_with_rival_sheets_the_one_read_is_named(read, sheets, hidden, passed_over):
    panel = read(book(hidden=hidden, **sheets))
    assert panel.prompts == PROMPTS
    assert f"was read, and not {passed_over}." in panel.warnings[0]


def test_a_cover_is_not_taken_for_the_panel(read):
    with pytest.raises(InputError, match='hidden sheet "Data"'):
        read(book(Cover=COVER, Data=ROWS, hidden=("Data",)))
    with pytest.raises(InputError, match="no column is headed prompt"):
        read(book(Cover=COVER, Data=[["id", "soalan"], [1, "satu"]]))


def test_a_single_column_needs_no_header(read):
    panel = read(book([[], [None, "best agency"], [None, "cost, in RM"]]))
    assert texts(panel) == ["best agency", "cost, in RM"]
    assert '"best agency" is taken as the first prompt' in panel.warnings[0]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (7, "000", "007"),
        (1234, "000", "1234"),
        (7, '"P-"000', "P-007"),
        (1207, r"00\-000", "01-207"),
        (1.1, "0.00", "1.10"),
        (1.256, "0.00", "1.256"),
        (1.5, "0", "1.5"),
        (0.07, "0%", "7%"),
        (1200, "#,##0", "1200"),
        (-3, "General", "-3"),
        (0.1 + 0.7, "General", "0.8"),
        (123456789012345, "General", "123456789012345"),
        (True, "General", "true"),
        (date(2027, 1, 4), "d/m/yy", "2027-01-04"),
        (datetime.fromisoformat("2027-01-04 09:30"), "d mmm hh:mm", "2027-01-04 09:30:00"),
    ],
)
@pytest.mark.parametrize("date_1904", [False, True])
def test_a_typed_cell_becomes_the_text_that_is_meant(read, value, number_format, text, date_1904):
    def edit(sheet, workbook):
        sheet.write("B2", value, workbook.add_format({"num_format": number_format}))

    panel = read(book([["prompt", "arm"], ["a"]], edit, options={"date_1904": date_1904}))
    assert panel.prompts[0].columns == {"arm": text}


def test_a_date_or_a_checkbox_retires_and_a_prompt_made_a_date_is_reported(read):
    day = date(2027, 5, 1)
    rows = [["prompt", "retired"], ["a", day], ["b", True], [day, False]]
    panel = read(book(rows, options={"default_date_format": "mmm-yy"}))
    assert [prompt.retired for prompt in panel.prompts] == [True, True, False]
    assert "made a date of the prompt or id in row 4" in panel.warnings[0]


def formula(cell, value):
    return book(ROWS, lambda sheet, _: sheet.write_formula(cell, "=Z1", None, value))


def test_a_formula_gives_its_saved_value(read):
    assert texts(read(formula("B2", "best agency")))[0] == "best agency"
    blank = patched(formula("C2", "gone"), "<v>gone</v>", "<v></v>")
    assert read(blank).prompts[0].columns == {}
    zero = patched(formula("C2", 0), ' fullCalcOnLoad="1"', "", "xl/workbook.xml")
    assert read(zero).prompts[0].columns == {"category": "0"}


def test_a_formula_that_was_never_calculated_is_refused(read):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in (*ROWS, [3, "=B2", "WEB"]):
        workbook.active.append(row)
    workbook.save(file)
    with pytest.raises(InputError, match=r"cell B4 .* never calculated"):
        read(file.getvalue())
    with pytest.raises(InputError, match=r"cell C2 .* never calculated"):
        read(formula("C2", 0))


def test_an_error_cell_is_never_silent(read):
    with pytest.raises(InputError, match="the prompt in row 2 is the spreadsheet error #N/A"):
        read(formula("B2", "#N/A"))
    assert "spreadsheet error" in read(formula("C2", "#N/A")).warnings[0]


def test_a_merged_category_applies_to_each_row_and_a_banner_to_none(read):
    def edit(sheet, _):
        sheet.merge_range("A2:B2", "Web design")
        sheet.merge_range("B3:B5", "WEB")

    panel = read(book([["prompt", "category"], [], ["a"], [], ["b"], ["c"]], edit))
    assert [(p.text, p.columns.get("category")) for p in panel.prompts] == [
        ("a", "WEB"),
        ("b", "WEB"),
        ("c", None),
    ]
    assert "skipped as headings: 2." in panel.warnings[0]


def test_a_header_may_be_merged_over_two_rows(read):
    def edit(sheet, _):
        sheet.merge_range("A1:A2", "prompt")
        sheet.merge_range("B1:C1", "Design")

    panel = read(book([[], [None, "arm", "intent"], ["a", "B", "buy"]], edit))
    assert [p.columns for p in panel.prompts] == [{"arm": "B", "intent": "buy"}]


def test_rich_text_and_escapes_become_plain_text(read):
    def edit(sheet, workbook):
        sheet.write_rich_string("A4", "best ", workbook.add_format({"bold": True}), "agency")

    panel = read(book([["prompt"], ["a\r\nb\r"], ["what is _x000D_"]], edit))
    assert texts(panel) == ["a\nb", "what is _x000D_", "best agency"]


def test_hidden_rows_are_read_and_reported(read):
    panel = read(book(ROWS, lambda sheet, _: sheet.set_row(2, options={"hidden": True})))
    assert panel.prompts == PROMPTS
    assert "hidden or filtered rows were read like the others: 3." in panel.warnings[0]


OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
UNREADABLE = {
    "cut.xlsx": (book(ROWS)[:-300], "damaged"),
    "broken.xlsx": (patched(book(ROWS), "</sheetData>", ""), "damaged"),
    "zeroed.xlsx": (bytes(5000), "damaged"),
    "locked.xlsx": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password protects"),
    "old.xls": (OLD_OFFICE, r"old one \(.xls\)"),
    "page.xls": (b"<html><table><tr><td>prompt", "web page"),
    "text.xlsx": (b"not a workbook", "text, not a workbook"),
    "open.ods": (archive({"content.xml": ""}), "OpenDocument"),
    "apple.numbers": (archive({"Index/Document.iwa": ""}), "Export it to Excel"),
    "word.docx": (archive({"word/document.xml": ""}), "not a workbook"),
    "bomb.xlsx": (archive({SHEET: bytes(11_000_000)}), "unpacks to far more"),
    "blank.xlsx": (book([]), "is empty"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_workbook_names_its_fault(read, name):
    data, message = UNREADABLE[name]
    with pytest.raises(InputError, match=message):
        read(data, name)


def test_too_many_prompts_are_refused_before_the_end_of_the_sheet(read):
    rows = "".join(f"<row><c><v>{number}</v></c></row>" for number in range(110_000))
    with pytest.raises(InputError, match="more than 100,000"):
        read(patched(book([["prompt"]]), "</sheetData>", rows + "<unclosed>"))


def test_openpyxl_is_imported_only_for_a_workbook():
    code = "import sys, capture.panel.panel_file; sys.exit('openpyxl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
