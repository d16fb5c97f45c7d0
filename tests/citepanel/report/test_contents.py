import base64
import gzip
import json

import openpyxl
import pytest
from lxml import html

from capture.errors import InputError
from capture.study.deviations import add_note
from capture.study.folder import Study
from extractors.outcomes import Outcome
from tests.citepanel.report.reading import OWN, RIVAL, run, views_of, written
from tests.written_studies import BRANDS, WrittenTrial, write_study

TWO_WINDOWS = [
    WrittenTrial("a", OWN, "Harbor Ledger does it."),
    WrittenTrial("b", OWN),
    WrittenTrial("c", RIVAL),
    WrittenTrial("a", f"{OWN} reddit.com", "=Harbor Ledger, then Tallyhouse.", "W2"),
    WrittenTrial("b", f"{RIVAL} reddit.com ?reddit.com", "Tallyhouse.", "W2"),
    WrittenTrial("c", window="W2", outcome="absent"),
    WrittenTrial("d", window="W2", outcome="walled"),
]


def test_the_views_and_the_appendix_are_worked_by_hand(study):
    write_study(study, TWO_WINDOWS, BRANDS)
    add_note(Study(study), "The office moved.", "W2")
    text = views_of(study)
    assert (
        "Harbor Ledger 1 of 3 33% Tallyhouse 2 of 3 67% Quillbook 0 of 3 0%" in text["competitors"]
    )
    assert "about b 1 of 1 answer Tallyhouse" in text["competitors"]
    assert "about b No longer cited Tallyhouse came in" in text["changes"]
    assert "reddit.com 2 of 3 67%" in text["pages"]
    # a, b and c: 2 of 3 before, and 1 of 3 after.
    assert "cited 3 0 67% 33% -33.3 (" in text["appendix"]
    # a shares 1 of 2 sites, and b none of 3.
    assert "site 2 0.25" in text["appendix"]
    assert "W2, 11 Jan 2027 4 2 1 1" in text["appendix"]
    assert "The office moved." in text["appendix"]


def test_ranks_are_set_against_citations(study):
    trials = [
        WrittenTrial("a", "x.example/1 y.example/2", organic=f"x.example/1 {OWN}/guide"),
        WrittenTrial("b", f"{OWN}/deep", organic="z.example/1"),
    ]
    text = views_of(write_study(study, trials, BRANDS))["ranking"]
    assert "1 of 3 citations (33%) were of pages that also rank" in text
    assert f"about a AI Overview https://{OWN}/guide 2 1 of 1" in text
    assert f"about b AI Overview https://{OWN}/deep 1 of 1" in text
    assert "Rank 1 1 of 2 50% Rank 2 0 of 1 0%" in text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_commentary_leads_the_first_screen(study, tmp_path, encoding):
    words = tmp_path / "words.md"
    words.write_bytes("# Our view\r\n\r\nThe **caf\u00e9** guide\r\nworks.\r\n".encode(encoding))
    text = views_of(write_study(study, TWO_WINDOWS, BRANDS), "--commentary", words)["summary"]
    assert text.startswith("Summary Our view The caf\u00e9 guide works.")
    assert "<h3>Our view</h3>" in (study / "reports/report.html").read_text("utf-8")


def test_screenshots_that_may_show_an_account_are_left_out_unless_asked_for(study):
    states = {"in": True, "unknown": None, "out": False}
    pictures = {name: f"the picture signed {name}".encode() for name in states}
    trials = [
        WrittenTrial(k, screenshot=pictures[k], attempt={"signed_in": v}) for k, v in states.items()
    ]
    trials.append(
        WrittenTrial("shown", screenshot=b"by the page alone", reading={"signed_in": True})
    )
    pictures["shown"] = trials[-1].screenshot
    write_study(study, trials)

    def inside(*options):
        said = run(study, *options).stderr
        data = (study / "reports/report.html").read_bytes()
        return {
            name for name, picture in pictures.items() if base64.b64encode(picture) in data
        }, said

    shown, said = inside()
    assert shown == {"out"}
    assert "may show a signed-in account: 3" in said
    assert inside("--signed-in-screenshots")[0] == set(pictures)


@pytest.mark.parametrize("options", [(), ("--signed-in-screenshots",)])
def test_only_a_trial_with_an_answer_has_its_screenshot_embedded(study, options):
    pictures = {outcome: f"a picture of what was {outcome}".encode() for outcome in Outcome}
    trials = [WrittenTrial(name, outcome=name, screenshot=jpeg) for name, jpeg in pictures.items()]
    run(write_study(study, trials), *options)
    data = (study / "reports/report.html").read_bytes()
    inside = [name for name, jpeg in pictures.items() if base64.b64encode(jpeg) in data]
    assert inside == ["rendered", "zero-link"]


def test_a_screenshot_that_was_changed_is_not_shown_as_evidence(study):
    write_study(study, [WrittenTrial("a", screenshot=b"the picture")])
    next(study.glob("evidence/*/*.jpg")).write_bytes(b"another")
    page = html.parse(written(study))
    packets = (gzip.decompress(base64.b64decode(own.text)) for own in page.xpath("//script[@id]"))
    assert b"is missing or damaged" in b"".join(packets)


def test_the_workbook_has_the_same_figures_as_numbers_and_the_answers_as_text(cli, study):
    write_study(study, TWO_WINDOWS, f'report_title = "For the client"\n{BRANDS}')
    assert cli("report", "--study", study, "--format", "xlsx").returncode == 0
    book = openpyxl.load_workbook(study / "reports/report.xlsx")

    def lines(name):
        header, *rest = book[name].values
        return [dict(zip(header, line, strict=True)) for line in rest]

    narrow = book.sheetnames[: book.sheetnames.index("read me")]
    assert narrow == [
        "Summary",
        "Competitors",
        "Prompts competitors hold",
        "Your pages",
        "Pages to pitch",
    ]
    assert book.active.title == "Summary"
    assert max(book[name].max_column for name in narrow) <= 6
    assert "named in 1 of 3 searches" in lines("Summary")[1]["Finding"]
    assert [(line["Brand"], line["Named"], line["Searches"]) for line in lines("Competitors")][
        :2
    ] == [("Harbor Ledger", 1, 3), ("Tallyhouse", 2, 3)]
    said = [line["statement"] for line in lines("read me")]
    assert said[0] == "For the client"
    assert any("are not in this report" in message for message in said)
    own = [line for line in lines("brands") if line["own"]]
    assert [(line["window"], line["cited"], line["searches"]) for line in own] == [
        ("W1", 2, 3),
        ("W2", 1, 3),
    ]
    assert own[1]["cited_rate"] == pytest.approx(1 / 3)
    assert lines("answers")[3]["text"].startswith("=Harbor")
    assert {cell.data_type for row in book["answers"] for cell in row} <= {"s", "n"}


def test_json_goes_to_standard_output(study):
    found = json.loads(run(write_study(study, TWO_WINDOWS), "--json").stdout)
    assert [line["walled"] for line in found["outcomes"]] == [0, 1]
    assert not (study / "reports").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "r.docx"), ".html, .pdf or .xlsx"),
        (("--commentary", "gone.md"), "does not exist"),
        (("--commentary", "words.docx"), "not plain text"),
        (("--commentary", "study/study.toml"), "is empty"),
        (("--out", "r.html", "--format", "xlsx"), "Both html and xlsx"),
        (("--logo", "study/panel.csv"), "not a picture"),
        (("--logo", "gone.png"), "does not exist"),
        (("--out", "study/ledgers/r.html"), "the study's own record"),
        (("--table", "brands"), "Leave out --table"),
    ],
)
def test_a_bad_request_is_refused_with_its_remedy(study, monkeypatch, options, message):
    monkeypatch.chdir(write_study(study, [WrittenTrial("a")]).parent)
    (study.parent / "words.docx").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match=message):
        run(study, *options)
