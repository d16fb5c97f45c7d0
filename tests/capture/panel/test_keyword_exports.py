"""Keyword tools' exports are panels as they are, and next month's can be merged in."""

import openpyxl
import pytest

from capture.errors import InputError
from capture.panel.panel_file import read_panel
from capture.panel.prompts import Panel, Prompt, derived_id
from capture.study.folder import Study
from tests.in_process import invoked
from tests.samples import card, overview_page


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def texts(panel):
    return [prompt.text for prompt in panel.prompts]


@pytest.mark.parametrize(
    ("name", "prompts", "note"),
    [
        ("search-console.csv", ["bookkeeping app", "invoice app, free"], '"Top queries"'),
        ("search-console-de.csv", ["buchhaltung app"], '"Häufigste Suchanfragen"'),
        ("search-console-filtered.xlsx", ["bookkeeping app"], 'the sheet "Queries" was read'),
        ("semrush-positions.csv", ["bookkeeping app", "invoice app"], "repeat a prompt"),
    ],
)
def test_the_reported_exports_are_panels(shared, tmp_path, name, prompts, note):
    path = shared / "cases" / "files" / name
    assert texts(read_panel(path)) == prompts
    done = invoked("run", "W1", "--panel", path, "--study", tmp_path, "--engine=aio", "--dry-run")
    assert (done.exit_code, len(done.stdout.splitlines())) == (0, len(prompts))
    assert note in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "上位のクエリ,クリック数,表示回数,CTR,掲載順位\n"
        "会計 アプリ,12,900,1.33%,8.2\n1688,0,9,0%,3\ncrm,1,9,9%,1",
        'En çok yapılan sorgular;Tıklamalar;TO\n会計 アプリ;"1.200";%1,33\n1688;0;%0\ncrm;1;\n',
        "Export\n\nTop queries\tImpressions\n会計 アプリ\t1 200\n1688\t<10\ncrm\t3\n",
    ],
)
def test_words_beside_figures_are_the_prompts_in_any_language(tmp_path, text):
    panel = read_panel(saved(tmp_path / "Queries.csv", text))
    assert texts(panel) == ["会計 アプリ", "1688", "crm"]
    assert "is taken as the prompts" in panel.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "Die häufigsten Seiten,Klicks\nhttps://a.example/,1\n",
        "Datum,Klicks\n2026-12-01,1\n",
        "Country,Clicks\nMalaysia,1\n",
        "best app,900\nbest crm,800\n",
        "Soalan,Topik,Klik\nsatu,dua,1\n",
    ],
)
def test_other_tables_of_figures_are_not_panels(tmp_path, text):
    with pytest.raises(InputError, match="no column is headed prompt"):
        read_panel(saved(tmp_path / "export.csv", text))


def test_a_list_with_a_year_after_a_comma_is_still_a_list(tmp_path):
    lines = ["best crm, cheap", "best laptop, 2026", "invoice app"]
    assert texts(read_panel(saved(tmp_path / "list.txt", "\n".join(lines)))) == lines


def test_a_workbook_gives_its_queries_and_not_its_filters_or_countries(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "Diagramm": [["Datum", "Klicks"], ["2026-12-01", 1]],
        "Suchanfragen": [["Häufigste Suchanfragen", "Klicks"], ["app", 1]],
        "Länder": [["Land", "Klicks"], ["Schweiz", 1], ["Österreich", 1]],
        "Filter": [["Filter", "Wert"], ["Query", "+app"], ["Datum", "Letzte 3 Monate"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "export.xlsx")
    assert texts(read_panel(tmp_path / "export.xlsx")) == ["app"]


def test_ahrefs_utf_16_export_has_each_keyword_once(tmp_path):
    rows = ['"#"\t"Keyword"\t"Volume"', '"1"\t"CRM app"\t"90"', '"2"\t"crm  App"\t"70"']
    panel = read_panel(saved(tmp_path / "ahrefs.csv", "\n".join(rows), "utf-16"))
    assert [(p.text, p.columns["Volume"]) for p in panel.prompts] == [("CRM app", "90")]
    assert "repeat a prompt, in any capitals, were left out: 3" in panel.warnings[0]


def test_repeats_with_ids_of_their_own_or_already_frozen_stay_apart(tmp_path):
    with_ids = saved(tmp_path / "ids.csv", "id,prompt\nA,crm\nB,CRM\n")
    assert texts(read_panel(with_ids)) == ["crm", "CRM"]
    path = saved(tmp_path / "panel.csv", "prompt\ncrm\nCRM\ncrm\n")
    both = Panel(tuple(Prompt(derived_id(text), text) for text in ("crm", "CRM")))
    assert read_panel(path, {prompt.id for prompt in both.prompts}).sha256() == both.sha256()
    assert texts(read_panel(path, {derived_id("CRM")})) == ["CRM"]


@pytest.fixture
def merge(tmp_path):
    """Merges an export into a study whose first window froze crm, +erp and payroll."""
    study = Study(tmp_path / "study")
    study.folder.mkdir()
    first = "prompt,Clicks,topic,retired\ncrm,1,sales,\n+erp,2,,\npayroll,3,,\njobs,4,,yes\n"
    saved(study.folder / "panel.csv", first)
    page = saved(tmp_path / "page.html", overview_page("Tea.", card("https://a.example/")))
    options = ("--study", study.folder)
    assert not invoked(
        "study", "import", "W1", page, "--prompt", derived_id("crm"), *options
    ).exit_code

    def run(rows, *flags):
        export = saved(tmp_path / "export.csv", "Top queries,clicks\n" + rows)
        done = invoked("study", "merge", export, *options, *flags)
        assert done.exit_code == 0
        changes = [tuple(line.split("\t")[::2]) for line in done.stdout.splitlines()]
        asked = invoked("run", "W2", "--dry-run", "--engine", "aio", *options).stdout.splitlines()
        return changes, len(asked), read_panel(study.folder / study.settings().panel)

    yield run
    assert (study.folder / "panel.csv").read_text() == first


def test_a_merge_adds_and_retires_and_keeps_ids_and_own_columns(merge):
    changes, asked, panel = merge("CRM,9\n+erp,8\n=tax,7\njobs,6\n")
    assert changes == [("added", "=tax"), ("retired", "payroll"), ("stays retired", "jobs")]
    assert asked == 3
    assert panel.prompts[0] == Prompt(derived_id("crm"), "crm", {"Clicks": "9", "topic": "sales"})
    assert [p.text for p in panel.prompts if not p.retired] == ["crm", "+erp", "=tax"]
    assert merge("CRM,9\n+erp,8\n=tax,7\njobs,6\n")[2] == panel

    changes, asked, panel = merge("payroll,5\n", "--keep")
    assert (changes, asked) == ([("asked again", "payroll")], 4)
    assert Prompt(derived_id("payroll"), "payroll", {"Clicks": "5"}) in panel.prompts


def test_a_dry_merge_changes_nothing(merge):
    changes, asked, panel = merge("tax,1\n", "--dry-run")
    assert (len(changes), asked, len(panel.prompts)) == (4, 3, 4)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_query_that_is_also_a_heading_stays_a_query(tmp_path, ending):
    rows = [["Top queries", "Clicks", "CTR"], ["seo", 2, 1], ["keywords", 1, 1], ["app", 0, 0]]
    path = saved(tmp_path / f"a.{ending}", "\n".join(",".join(map(str, row)) for row in rows))
    if ending == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    assert texts(read_panel(path)) == ["seo", "keywords", "app"]
