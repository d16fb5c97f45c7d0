import base64
import json

import openpyxl
import pytest
from lxml import html

from capture.errors import InputError
from capture.study.deviations import add_note
from capture.study.folder import Study
from extractors.outcomes import Outcome
from tests.in_process import invoked
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN, RIVAL = "harborledger.example", "tallyhouse.example"
TWO_WINDOWS = [
    WrittenTrial("a", OWN, "Harbor Ledger does it."),
    WrittenTrial("b", OWN),
    WrittenTrial("c", RIVAL),
    WrittenTrial("a", f"{OWN} reddit.com", "=Harbor Ledger, then Tallyhouse.", "W2"),
    WrittenTrial("b", f"{RIVAL} reddit.com ?reddit.com", "Tallyhouse.", "W2"),
    WrittenTrial("c", window="W2", outcome="absent"),
    WrittenTrial("d", window="W2", outcome="walled"),
]


def run(study, *options):
    return invoked("report", "--study", study, *options)


def text_of(study, *options):
    assert run(study, *options).exit_code == 0
    page = html.parse(study / "reports/report.html").getroot()
    return {
        part.get("id"): " ".join(" ".join(part.itertext()).split()) for part in page.iter("section")
    }


def test_the_figures_are_of_the_latest_window_and_worked_by_hand(study):
    write_study(study, TWO_WINDOWS, BRANDS)
    add_note(Study(study), "The office moved.", "W2")
    text = text_of(study)
    assert "Mentioned 33% 1 of 3 searches" in text["findings"]
    # a, b and c: 2 of 3 before, and 1 of 3 after.
    assert "rate of citations changed by -33.3 points" in text["findings"]
    assert "and Harbor Ledger is not, for 1 of 3 prompts" in text["findings"]
    assert "most-cited site is reddit.com: 2/3 = 67%" in text["findings"]
    assert "were not run" in text["findings"]
    assert "An API is not the consumer app" in text["findings"]
    assert "about b Tallyhouse 1/1" in text["gaps"]
    assert "about b lost 1/1 0/1" in text["gaps"]
    # a shares 1 of 2 sites, and b none of 3.
    assert "site 2 0.25" in text["overlap"]
    assert "W2 4 2 1 1" in text["outcomes"]
    assert "1/5 = 20%" in text["conditions"]
    assert "The office moved." in text["conditions"]


def test_a_change_of_rule_is_warned_of_in_the_report_itself(study):
    write_study(
        study,
        [WrittenTrial("a", OWN), WrittenTrial("a", OWN, window="W2", reading={"rule": "mine"})],
    )
    assert "read by different rules: aio-v3 in W1; mine in W2" in text_of(study)["findings"]


@pytest.mark.parametrize(
    ("trials", "options", "expected"),
    [
        ([WrittenTrial("a", outcome="walled")], (), "Every trial failed"),
        ([WrittenTrial("a", outcome="absent")], (), "AI answer 0% 0 of 1"),
        ([WrittenTrial("a", "?")], (), "Cited 0% to 100% 0 to 1 of 1"),
        (
            [WrittenTrial("a", OWN), WrittenTrial("a", engine="ai-mode", outcome="error")],
            (),
            "Every trial failed",
        ),
        (
            [WrittenTrial("a", OWN), WrittenTrial("a", window="W2", outcome="error")],
            (),
            "AI Overview, W1",
        ),
        (
            [WrittenTrial("a", OWN), WrittenTrial("a", profile="us")],
            (),
            "AI Overview (us), W1 Mentioned 0%",
        ),
        ([WrittenTrial("a", "x.example")], ("--domain", "x.example"), "W1 Cited 100%"),
        ([WrittenTrial("a", text="Zed it is.")], ("--brand", "Zed"), "Mentioned 100%"),
    ],
)
def test_a_thin_study_still_gets_a_true_report(study, trials, options, expected):
    assert expected in text_of(write_study(study, trials, BRANDS), *options)["findings"]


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
    assert data.count(b"as it does not show an answer alone") == 6


def test_a_screenshot_that_was_changed_is_not_shown_as_evidence(study):
    write_study(study, [WrittenTrial("a", screenshot=b"the picture")])
    next(study.glob("evidence/*/*.jpg")).write_bytes(b"another")
    assert "is missing or damaged" in text_of(study)["trials"]


def test_the_workbook_has_the_same_figures_as_numbers_and_the_answers_as_text(cli, study):
    write_study(study, TWO_WINDOWS, f'report_title = "For the client"\n{BRANDS}')
    assert cli("report", "--study", study, "--format", "xlsx").returncode == 0
    book = openpyxl.load_workbook(study / "reports/report.xlsx")

    def lines(name):
        header, *rest = book[name].values
        return [dict(zip(header, line, strict=True)) for line in rest]

    said = [line["statement"] for line in lines("read me")]
    assert said[0] == "For the client"
    assert any("were not run" in message for message in said)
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
        (("--out", "r.pdf"), "print the web page"),
        (("--out", "r.html", "--format", "xlsx"), "Both html and xlsx"),
        (("--logo", "study/panel.csv"), "not a picture"),
        (("--logo", "gone.png"), "does not exist"),
        (("--out", "study/ledgers/r.html"), "the study's own record"),
        (("--table", "brands"), "Leave out --table"),
    ],
)
def test_a_bad_request_is_refused_with_its_remedy(study, monkeypatch, options, message):
    monkeypatch.chdir(write_study(study, [WrittenTrial("a")]).parent)
    with pytest.raises(InputError, match=message):
        run(study, *options)


def test_a_gap_of_the_window_before_is_not_counted_among_the_latest_prompts(study):
    trials = [WrittenTrial(key, RIVAL) for key in "abc"] + [WrittenTrial("a", RIVAL, window="W2")]
    write_study(study, trials, BRANDS)
    assert "and Harbor Ledger is not, for 1 of 1 prompts" in text_of(study)["findings"]
