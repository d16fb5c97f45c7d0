"""Nothing that leaves a study names the Google account, even if its ledgers do."""

import io
import zipfile
from contextlib import closing

import pytest

from capture.study.deviations import append_deviations, deviation
from capture.study.folder import Study
from capture.study.ledger import Ledger, line_of
from capture.study.records import Deviation, Resolution, now
from citepanel import read_rows
from extractors.citations import Citation
from tests.citepanel.analysis.commands import found
from tests.in_process import invoked
from tests.samples import card, check_faults, first_run, logged_deviations, overview_page
from tests.written_studies import BRANDS, WrittenTrial, write_study

ACCOUNT = "authuser=kim%40mail.example"
OPAQUE = f"/goto?url=T&{ACCOUNT}"
CAPTCHA_TOKEN = "EgTAAAIH"


@pytest.fixture
def earlier_study(study, monkeypatch):
    """Its ledgers hold the addresses as the browser had them."""
    hidden = Citation(
        url=None, raw_url=OPAQUE, site=None, title=None, placement="panel", positions=[1]
    )
    search = f"https://www.google.com/search?q=tea&{ACCOUNT}"
    trials = [
        WrittenTrial("a", f"docs.example/a?{ACCOUNT}&id=7", attempt={"final_url": search}),
        WrittenTrial("b", outcome="rendered", reading={"citations": [hidden]}),
        WrittenTrial("c", attempt={"ending": "failed", "ending_reason": f"no answer at {search}"}),
        WrittenTrial(
            "d",
            outcome="walled",
            attempt={"final_url": f"/sorry/index?continue=%2Fs%3Fauthuser%3D1&q={CAPTCHA_TOKEN}"},
        ),
    ]
    led_to = f"https://harborledger.example/?{ACCOUNT}"
    with monkeypatch.context() as patch:
        patch.setattr("capture.study.ledger.anonymised", bytes)
        write_study(study, trials, BRANDS)
        resolution = Resolution(raw_url=OPAQUE, url=led_to, ending="resolved", resolved_at=now())
        with closing(Ledger(Study(study).resolutions)) as ledger:
            ledger.append(resolution)
        append_deviations(Study(study), [deviation("W1", "note", f"It stuck at {search}")])
    assert ACCOUNT.encode() in next(study.glob("ledgers/W1/*.jsonl")).read_bytes()
    return study


def test_its_rows_lose_the_account_and_keep_their_resolutions(earlier_study):
    cited, resolved, failed, walled = read_rows(earlier_study)
    assert cited.final_url == "https://www.google.com/search?q=tea"
    assert cited.passages[0].citations == [cited.citations[0].url]
    assert cited.citations[0].url == "https://docs.example/a?id=7"
    assert [(link.raw_url, link.url) for link in resolved.citations] == [
        ("/goto?url=T", "https://harborledger.example/")
    ]
    assert failed.reason == "no answer at https://www.google.com/search?q=tea"
    assert walled.final_url == "/sorry/index?continue=%2Fs"
    assert logged_deviations(earlier_study) == [
        ("note", "It stuck at https://www.google.com/search?q=tea")
    ]
    audit = found("audit", "--study", earlier_study)
    assert (audit["cited"], audit["undetermined"]) == (1, 0)
    assert not [warning for warning in audit["warnings"] if "edited" in warning]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["rows"], "rows.jsonl"),
        (["rows"], "rows.xlsx"),
        (["rows", "--by", "citation"], "rows.csv"),
        (["report"], "report.html"),
        (["report"], "report.xlsx"),
        (["code", "sheet"], "sheet.xlsx"),
    ],
)
def test_no_file_that_is_made_from_it_names_the_account(earlier_study, tmp_path, command, name):
    assert invoked(*command, "--study", earlier_study, "--out", tmp_path / name).exit_code == 0
    data = (tmp_path / name).read_bytes()
    if name.endswith(".xlsx"):
        book = zipfile.ZipFile(io.BytesIO(data))
        data = b"".join(map(book.read, book.namelist()))
    assert b"docs.example" in data
    assert [word for word in ("authuser", "kim%40", CAPTCHA_TOKEN) if word.encode() in data] == []


def test_a_new_ledger_never_holds_the_account_and_passes_its_check(study):
    first_run(study, [overview_page("An answer.", card(f"https://docs.example/?{ACCOUNT}"))])
    assert read_rows(study)[0].citations[0].raw_url == "https://docs.example/"
    assert check_faults(study) == []
    note = Deviation(logged_at=now(), window=None, topic="note", text=f"Café /p?{ACCOUNT}")
    assert '"text": "Café /p"'.encode() in line_of(note)


def test_a_prompt_and_an_answer_about_the_parameter_keep_their_words(study):
    words = "Open https://mail.example/?authuser=1 for the second account."
    write_study(
        study, [WrittenTrial("a", "a.example", words, prompt=words)], columns={"a": {"see": words}}
    )
    (row,) = read_rows(study)
    assert [row.prompt, row.text, row.passages[0].text, row.columns["see"]] == [words] * 4
