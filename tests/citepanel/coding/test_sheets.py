"""The coder's sheet, out and back in."""

import shutil

import openpyxl
import pytest

from capture.study.check.study import check_study
from capture.study.folder import Study
from citepanel.coding.codebook import BUNDLED
from tests.citepanel.analysis.commands import cells
from tests.citepanel.coding.commands import (
    citing,
    code,
    codes,
    decide,
    edit,
    read_rows,
    refusal,
    sheet_of,
    tables,
)
from tests.written_studies import WrittenTrial, write_study

LINKS = "small.my/a clutch.co/profile/x clutch.co/list clutch.co/list ?only-site.com"
PROFILE = "https://clutch.co/profile/x"


@pytest.fixture
def sheet(study):
    code(citing(study, LINKS, title='=HYPERLINK("x")'), "draft", "--offline")
    code(study, "sheet", "--out", study / "sheet.csv")
    return study / "sheet.csv"


def log(study):
    code(study, "sheet", "--changes", "--out", study / "log.csv")
    return [row for row in read_rows(study / "log.csv") if row["kind"] != "draft"]


def test_the_workbook_has_the_most_cited_first_with_lists_and_links(study, sheet):
    code(study, "sheet")
    book = openpyxl.load_workbook(study / "sheets/codes.xlsx")
    page = book.active
    header = [cell.value for cell in page[1]]
    assert [[cell.value for cell in row[:3]] for row in page.iter_rows(min_row=2)] == [
        ["clutch.co", None, 3],
        ["clutch.co", "https://clutch.co/list", 2],
        ["clutch.co", PROFILE, 1],
        ["only-site.com", None, 1],
        ["small.my", None, 1],
        ["small.my", "https://small.my/a", 1],
    ]
    assert [page["A2"].hyperlink.target, page["B4"].hyperlink.target] == [
        "https://clutch.co/",
        PROFILE,
    ]
    rule = next(rule for rule in page.data_validations.dataValidation if "H2" in rule)
    listed = book["lists"][rule.formula1.partition("!")[2]]
    assert header[7] == "country"
    assert [cell.value for (cell,) in listed] == ["MY", "foreign", "platform", "unknown", "clear"]
    assert page.cell(3, header.index("title") + 1).data_type == "s"
    page["D2"], page["F6"] = "yes", "freelancer-site"
    book.save(study / "sheets/codes.xlsx")
    assert "Warning: In" not in code(study, "apply", study / "sheets/codes.xlsx").stderr
    assert set(codes(study, "source_type").values()) == {
        "directory-review",
        "freelancer-site",
        "uncoded",
    }


def test_an_untouched_sheet_decides_nothing(study, sheet):
    code(study, "apply", sheet)
    assert log(study) == []
    assert codes(study, "source_type")["clutch.co/list"] == "directory-review?"


def test_a_person_outranks_a_draft_and_a_page_its_site(study, sheet):
    assert codes(study, "country")["clutch.co/profile/x"] == "platform?"
    edit(sheet, {"clutch.co": {"accept": "yes"}})
    assert "differs from their site's decided code: 1." in code(study, "apply", sheet).stderr
    assert codes(study, "country")["clutch.co/profile/x"] == "foreign"
    edit(sheet, {PROFILE: {"accept": "yes", "country": "my", "note": "It gives an address"}})
    assert "Warning" not in code(study, "apply", sheet, "--coder", "Aina").stderr
    assert [codes(study, "country")[f"clutch.co/{path}"] for path in ("profile/x", "list")] == [
        "MY",
        "foreign",
    ]
    edit(sheet, {PROFILE: {"country": "clear"}})
    code(study, "apply", sheet)
    assert codes(study, "country")["clutch.co/profile/x"] == "foreign"
    own = [row for row in log(study) if (row["page"], row["field"]) == (PROFILE, "country")]
    assert cells(own, "was", "code", "coder") == [("", "MY", "Aina"), ("MY", "", "")]


def test_every_bad_cell_is_named_and_nothing_is_taken(study, sheet):
    changes = {
        "clutch.co": {"accept": "yes", "country": "Mars"},
        "small.my": {"source_type": "news-medea"},
    }
    edit(sheet, changes | {PROFILE: {"site": "small.my"}})
    message = refusal(study, "apply", sheet)
    assert 'row 2, column H (country): "Mars" is not a code. Choose from MY, foreign' in message
    assert (
        'row 6, column F (source_type): "news-medea" is not a code. Did you mean news-media?'
        in message
    )
    assert "row 4, column A (site): the page is on clutch.co, not small.my" in message
    assert log(study) == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("small.my news-media\nsmall.my marketplace", "but news-media on row 2"),
        ("blog.small.my news-media", "blog.small.my is part of small.my"),
    ],
)
def test_a_row_that_is_not_clear_is_refused(study, sheet, text, fault):
    assert fault in refusal(study, "apply", sheet_of(study, text))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "site,page,source_type\nsmall.my,,news-media\n,https://clutch.co/list,marketplace",
            "utf-8",
        ),
        (
            "Codes\n\nDomain;URL;Source Type\n"
            "WWW.Small.MY;;Ｎews Media.\n;clutch.co/List/;MARKETPLACE",
            "utf-16",
        ),
        (
            "url\ttype\nhttps://small.my\tnews_media\nclutch.co/list?utm_source=x\tmarketplace",
            "cp1252",
        ),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(study, sheet, text, encoding):
    sheet.write_text(text, encoding)
    code(study, "apply", sheet)
    assert cells(log(study), "site", "page", "code") == [
        ("small.my", "", "news-media"),
        ("clutch.co", "https://clutch.co/list", "marketplace"),
    ]


def test_an_old_sheet_does_not_undo_a_later_decision(study, sheet):
    edit(sheet, {"small.my": {"source_type": "news-media"}})
    code(study, "apply", sheet)
    decide(study, "small.my freelancer-site")
    assert (
        "decided otherwise after it was made: row 6 (source_type)"
        in code(study, "apply", sheet).stderr
    )
    assert codes(study, "source_type")["small.my/a"] == "freelancer-site"


def test_a_second_copy_of_a_sheet_does_not_undo_the_first(study, sheet):
    decide(study, "small.my news-media")
    code(study, "sheet", "--out", sheet)
    copy = shutil.copy(sheet, study / "copy.csv")
    edit(sheet, {"small.my": {"source_type": "freelancer-site"}})
    assert "small.my: news-media to freelancer-site" in code(study, "apply", sheet).stderr
    edit(copy, {"clutch.co": {"accept": "yes"}})
    assert "row 6 (source_type)" in code(study, "apply", copy).stderr
    assert codes(study, "source_type")["small.my/a"] == "freelancer-site"
    assert code(study, "sheet", "--out", copy).exit_code == 0


def test_a_code_that_was_passed_over_or_a_column_of_ones_own_is_not_written_over(study, sheet):
    other = study / "other.csv"
    other.write_bytes(sheet.read_bytes().replace(b"sheet\r\n", b"sheet,mine\r\n", 1))
    edit(sheet, {"small.my": {"source_type": "marketplace"}})
    decide(study, "small.my news-media")
    for path in (sheet, other):
        assert "not replaced" in refusal(study, "sheet", "--out", path)


def test_the_latest_decision_counts_though_the_clock_was_put_back(study, sheet, clock):
    decide(study, "small.my news-media")
    clock(days=-1)
    decide(study, "small.my marketplace")
    assert codes(study, "source_type")["small.my/a"] == "marketplace"


def test_work_that_is_not_applied_is_not_written_over(study, sheet):
    edit(sheet, {"small.my": {"note": "Ask Aina"}})
    assert "has not been applied" in refusal(study, "sheet", "--out", sheet)
    assert "may hold work" in refusal(study, "sheet", "--changes", "--out", sheet)
    code(study, "apply", sheet)
    code(study, "sheet", "--out", sheet)
    assert cells(read_rows(sheet), "site", "note")[4] == ("small.my", "Ask Aina")


def test_a_new_window_adds_only_new_rows(study):
    code(citing(study, "clutch.co/list"), "draft", "--offline")
    decide(study, "clutch.co marketplace MY other no")
    write_study(
        study,
        [WrittenTrial("p0", "clutch.co/list yelp.com/a", window="W2", attempt={"attempt_id": "b"})],
    )
    code(study, "draft", "--offline")
    assert codes(study, "source_type") == {
        "clutch.co/list": "marketplace",
        "yelp.com/a": "directory-review?",
    }
    assert "have changed: 0." in code(study, "draft", "--offline").stderr
    code(study, "sheet", "--todo", "--out", study / "todo.csv")
    assert {row["site"] for row in read_rows(study / "todo.csv")} == {"yelp.com"}


def test_an_earlier_study_gives_its_decisions_but_overrules_none(study, sheet, tmp_path):
    earlier = citing(tmp_path / "earlier", f"{LINKS} clutch.co/only-there")
    decide(earlier, "clutch.co/only-there freelancer-site")
    code(earlier, "draft", "--offline")
    decide(
        earlier, "small.my news-media\nsmall.my/a vendor-docs\nonly-site.com marketplace foreign"
    )
    decide(study, "small.my freelancer-site")
    assert "decided otherwise here" in code(study, "apply", earlier).stderr
    assert codes(study, "source_type") == {
        "small.my/a": "freelancer-site",
        "only-site.com": "marketplace",
        **dict.fromkeys(["clutch.co/profile/x", "clutch.co/list"], "directory-review?"),
    }
    assert log(study)[-1]["source"] == "the study earlier"
    assert {row["page"] for row in log(study)} == {""}


def test_no_country_is_taken_from_a_study_with_another_home(study, sheet, tmp_path):
    earlier = citing(tmp_path / "earlier", LINKS)
    (earlier / "codebook.toml").write_text(
        BUNDLED.read_text("utf-8").replace('"MY"', '"SG"'), "utf-8"
    )
    decide(earlier, "only-site.com marketplace foreign")
    assert "no country is taken" in code(study, "apply", earlier).stderr
    assert cells(log(study), "field") == [("source_type",)]


def test_a_code_that_leaves_the_codebook_becomes_uncoded(study, sheet):
    decide(study, "clutch.co directory-review\nclutch.co/list freelancer-site")
    book = study / "codebook.toml"
    book.write_text(book.read_text("utf-8").replace("freelancer-site", "sole-trader"), "utf-8")
    assert codes(study, "source_type")["clutch.co/list"] == "uncoded"
    assert "no longer has freelancer-site" in code(study, "tables").stderr
    assert tables(study)["T6"]["lines"] == []


def test_the_check_covers_the_log_of_codes(study, sheet):
    (ledger,) = (study / "codes").glob("*.jsonl")
    ledger.write_bytes(ledger.read_bytes().replace(b"directory-review", b"marketplace"))
    assert [fault for fault in check_study(Study(study)) if ledger.name in str(fault)]
    assert "was edited" in code(study, "tables").stderr
