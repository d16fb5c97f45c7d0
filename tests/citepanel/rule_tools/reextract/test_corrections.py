"""A study whose rules have been corrected since: its warnings, its update and its check."""

import csv
import io
import json
import shutil
from itertools import repeat
from pathlib import Path

import openpyxl
import pytest

from capture.rules.lookup import named_rule
from capture.study.folder import Study
from capture.study.seals import sealed
from capture.study.status import rule_warnings, study_status
from citepanel import Rule, extract_page, read_rows
from citepanel.analysis.answers_file import file_sample
from citepanel.analysis.conditions import condition_warnings
from citepanel.analysis.loading import load_sample
from extractors.rules import NOTED, RULES
from tests.citepanel.rule_tools.examples import NEW_LAYOUT, files_of, json_lines, write_rule
from tests.samples import (
    ABSENT,
    CAPTCHA,
    FAILED,
    RENDERED,
    check_faults,
    first_run,
    logged_deviations,
    record_pages,
    to_do,
    write_panel,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NOW = RULES["aio-v3"].revision
OUTDATED = "has since been corrected. `citepanel reextract` brings them up to date."


@pytest.fixture
def command(cli, study):
    return lambda *words, **options: cli(*words, "--study", study, **options)


def rewrite(study, change, window="*"):
    """Changes each record of the ledgers and seals it, as if it had been written so."""
    for path in study.glob(f"ledgers/{window}/*.jsonl"):
        lines, seal = [], b""
        for fields in map(json.loads, path.read_bytes().splitlines()):
            del fields["seal"]
            change(fields)
            line, seal = sealed(json.dumps(fields).encode(), seal)
            lines.append(line)
        path.write_bytes(b"".join(lines))


def before_revisions(fields):
    fields.pop("rule_revision", None)
    fields.pop("rule_revisions", None)


def by_a_later_revision(fields):
    if "rule_revision" in fields:
        fields["rule_revision"] += 1
    if "rule_revisions" in fields:
        fields["rule_revisions"] = {k: v + 1 for k, v in fields["rule_revisions"].items()}


def setting(**values):
    return lambda fields: fields.update({k: v for k, v in values.items() if k in fields})


def stamps(study):
    return [(row.window, row.rule, row.rule_revision) for row in read_rows(study)]


def warnings_of(study):
    """The rows, the status and the analyses each decode the ledgers, and must agree."""
    with pytest.warns(UserWarning) as caught:
        read_rows(study)
    said = [str(warning.message) for warning in caught]
    assert rule_warnings(study_status(Study(study))) == said
    assert list(condition_warnings(load_sample(Study(study)))) == said
    return said


def test_the_revision_follows_the_rule_in_every_form(tmp_path, study, cli, command):
    first_run(study, [RENDERED, FAILED])
    (tmp_path / "page.html").write_text(RENDERED, "utf-8")
    command("rows", "--format", "xlsx", "--out", "rows.xlsx")
    header, *cells = openpyxl.load_workbook(tmp_path / "rows.xlsx").worksheets[0].values
    forms = [
        json_lines(cli("extract", "page.html", "--json"))[0],
        json_lines(command("rows"))[0],
        dict(zip(header, cells[0], strict=True)),
        *(
            next(csv.DictReader(io.StringIO(command("rows", "--format", "csv", "--by", by).stdout)))
            for by in ("trial", "citation")
        ),
    ]
    for fields in forms:
        names = list(fields)
        assert names[names.index("rule") + 1] == "rule_revision"
        assert str(fields["rule_revision"]) == str(NOW)
    assert stamps(study)[1] == ("W1", None, None)
    listed = {line["name"]: line["revision"] for line in json_lines(cli("rule", "list", "--json"))}
    assert listed == {name: rule.revision for name, rule in RULES.items()}
    assert f"aio-v3  (aio, default)  revision {NOW}" in cli("rule", "list").stdout
    assert json_lines(command("status", "--json"))[0]["rule_revisions"] == {"aio-v3": {str(NOW): 1}}


def test_a_rule_file_has_the_revision_of_its_engines_default(tmp_path):
    path = write_rule(tmp_path, "return Finding('absent')")
    path.write_text(path.read_text("utf-8").replace("read)", "read, revision=99)"), "utf-8")
    assert extract_page(ABSENT.encode(), rule=str(path)).rule_revision == NOW
    assert Rule("mine", "aio", named_rule("aio-v3").read).revision == 1


def test_a_kept_study_is_brought_up_to_date_by_appending(study, command):
    shutil.copytree(Path(__file__).parents[3] / "studies/format-1/study", study)
    before = files_of(study)
    assert {revision for _, rule, revision in stamps(study) if rule} == {1}
    checked = command("study", "check")
    assert (checked.returncode, "whole" in checked.stderr) == (0, False)
    assert "Recomputed 0 of" in checked.stderr
    assert "citepanel has since corrected the rule" in checked.stdout

    assert command("reextract", "--dry-run").returncode == 0
    assert files_of(study) == before
    done = command("reextract")
    assert (done.returncode, "To go back" in done.stderr) == (0, False)
    assert before.items() <= (after := files_of(study)).items()
    assert all(revision == RULES[rule].revision for _, rule, revision in stamps(study) if rule)
    assert command("status").stderr == ""
    assert "The study is whole." in command("study", "check").stderr
    assert "nothing was written" in command("reextract").stderr
    assert files_of(study) == after


def test_revisions_side_by_side_are_warned_of_like_rules(tmp_path, study, command):
    first_run(study, [RENDERED])
    rewrite(study, before_revisions)
    assert warnings_of(study) == [f"Rows in W1 were read by a rule that {OUTDATED}"]
    record_pages(study, [RENDERED], "W2")
    unlike, outdated = warnings_of(study)
    assert f"different rules: aio-v3 revision 1 in W1; aio-v3 revision {NOW} in W2" in unlike
    assert unlike.endswith("`citepanel reextract`.")
    assert outdated.startswith("Rows in W1 were")
    drift = command("rule", "drift", "W1", "W2")
    assert (drift.returncode, unlike in drift.stdout) == (1, True)
    (tmp_path / "rows.jsonl").write_text(command("rows").stdout, "utf-8")
    (of_file,) = condition_warnings(file_sample(tmp_path / "rows.jsonl"))
    assert f"different revisions of a rule: 1 in W1; {NOW} in W2" in of_file


def test_each_window_keeps_its_rule(tmp_path, study, command):
    first_run(study, [RENDERED])
    record_pages(study, [RENDERED], "W2", rules=["v1"])
    record_pages(study, [NEW_LAYOUT], "W3")
    command("reextract", "W3", "--rule", write_rule(tmp_path))
    rewrite(study, before_revisions)
    assert OUTDATED in command("reextract", "W1").stderr
    assert [revision for *_, revision in stamps(study)] == [NOW, 1, 1]

    elsewhere = command("reextract", env={"CITEPANEL_HOME": str(tmp_path / "other")})
    assert (elsewhere.returncode, "to `reextract W3`" in elsewhere.stderr) == (1, True)
    assert stamps(study)[2] == ("W3", "my-aio", 1)

    assert command("reextract").returncode == 0
    aliq = RULES["v1"].revision
    assert stamps(study) == [("W1", "aio-v3", NOW), ("W2", "v1", aliq), ("W3", "my-aio", NOW)]
    assert check_faults(study) == []


@pytest.mark.parametrize("engine", ["aio", "gemini", "perplexity"])
def test_answers_from_a_table_are_brought_up_to_date_under_any_engine(
    tmp_path, study, command, engine
):
    (tmp_path / "a.csv").write_text("prompt,answer,sites\ntea,Try Acme.,acme.example\n", "utf-8")
    command("study", "import", "W1", "a.csv", "--engine", engine)
    rewrite(study, before_revisions)
    command("study", "import", "W2", "a.csv", "--engine", engine)
    assert "different rules: noted-v1 revision 1 in W1" in warnings_of(study)[0]
    assert command("reextract").returncode == 0
    assert stamps(study) == [(window, "noted-v1", NOTED.revision) for window in ("W1", "W2")]
    after = files_of(study)
    assert "Warning" not in command("reextract").stderr
    assert files_of(study) == after


def test_a_window_begun_before_a_correction_goes_on_and_is_then_mended(study, command):
    record_pages(study, [CAPTCHA], panel=write_panel(study.parent, ["p0", "p1"]))
    rewrite(study, before_revisions)
    rewrite(study, setting(outcome="absent"))
    change = f"The rule for aio is aio-v3 revision {NOW}, but was revision 1 in W1"
    assert change in command("run", "W1", "--engine", "aio", "--dry-run").stderr
    record_pages(study, repeat(RENDERED))
    ((topic, text),) = logged_deviations(study)
    assert (topic, change in text, "--rule" in text) == ("rule", True, False)
    assert (stamps(study), check_faults(study)) == (
        [("W1", "aio-v3", 1), ("W1", "aio-v3", NOW)],
        [],
    )
    assert (len(warnings_of(study)), to_do(study, retry=True)) == (2, [])

    (changed,) = json_lines(command("reextract", "--json"))
    sides = [
        (changed[side]["outcome"], changed[side]["rule_revision"]) for side in ("before", "after")
    ]
    assert sides == [("absent", 1), ("walled", NOW)]
    assert to_do(study, retry=True) == ["p0"]
    assert rule_warnings(study_status(Study(study))) == []


def test_an_engine_with_no_trial_leaves_no_warning_behind(study, command):
    panel, both = write_panel(study.parent, ["p0"]), ["aio", "ai-mode"]
    record_pages(study, [RENDERED, RENDERED], panel=panel, engines=both)
    record_pages(study, [CAPTCHA], "W2", engines=both)
    rewrite(study, before_revisions)
    done = command("reextract")
    assert (done.returncode, "different rules" in done.stderr) == (0, False)
    assert [row.engine for row in read_rows(study, "W2")] == ["aio"]


def test_a_study_from_a_later_citepanel_says_to_upgrade(study, command):
    first_run(study, [RENDERED])
    rewrite(study, by_a_later_revision)
    before = files_of(study)
    assert warnings_of(study)[0].endswith("Upgrade citepanel.")
    for words in ([], ["--dry-run"], ["--rule", "aio-v3"]):
        done = command("reextract", *words)
        assert (done.returncode, "Upgrade citepanel" in done.stderr) == (2, True)
    checked = command("study", "check")
    assert (checked.returncode, "whole" in checked.stderr) == (0, False)
    assert f"is later than this citepanel's revision {NOW}" in checked.stdout
    assert files_of(study) == before


def test_the_check_recomputes_what_another_version_wrote(study, command):
    first_run(study, [RENDERED, ABSENT, FAILED])
    rewrite(study, setting(tool_version="0.0.1"))
    said = command("study", "check").stderr
    assert "Recomputed 2 of 2 readings.\nThe study is whole." in said

    rewrite(study, setting(text="As an earlier citepanel read it."))
    done = command("study", "check", "--json")
    assert (done.returncode, [line["kind"] for line in json_lines(done)]) == (1, ["differs"] * 2)
    assert ("a change in citepanel" in done.stdout, "edited" in done.stdout) == (True, False)
    command("reextract")
    assert check_faults(study) == []


def test_the_check_counts_each_reading_that_it_could_not_recompute(study, command):
    first_run(study, [RENDERED, ABSENT])
    record_pages(study, repeat(RENDERED), "W2")
    rewrite(study, setting(normaliser="url-v0"), "W2")
    done = command("study", "check")
    assert "2 readings were not recomputed: addresses were cleaned by url-v0" in done.stdout
    assert "2 rows could not be held against the evidence" in done.stderr
    assert (done.returncode, "whole" in done.stderr) == (0, False)

    command("reextract")
    assert "No row uses them any more." in command("study", "check").stdout
    next(study.glob(f"evidence/*/{read_rows(study)[1].page_sha256}*")).unlink()
    said = command("study", "check").stderr
    assert "Recomputed 3 of 6 readings" in said
    assert "2 for the reasons in the notes and 1 for lack of an intact page" in said


def test_a_study_with_no_trial_has_nothing_to_bring_up_to_date(study, cli, command):
    cli("init", study)
    done = command("reextract")
    assert (done.returncode, "nothing to read again" in done.stderr) == (0, True)


def test_rules_are_named_in_order_of_capture_whatever_the_ledgers_are_called(study):
    """Two ledgers that are opened within a second are named in a random order."""
    record_pages(study, [CAPTCHA], panel=write_panel(study.parent, ["p0", "p1"]))
    rewrite(study, before_revisions)
    rewrite(study, setting(outcome="absent"))
    first = list(study.glob("ledgers/W1/*")) + list(study.glob("register/*"))
    record_pages(study, repeat(RENDERED))
    for path in first:
        path.rename(path.with_name(f"9{path.name[1:]}"))
    assert f"aio-v3 revision 1 in W1; aio-v3 revision {NOW} in W1" in warnings_of(study)[0]


def before_ordinary_results(fields):
    before_revisions(fields)
    fields.pop("organic", None)
    for citation in fields.get("citations", ()):
        citation.pop("organic_rank", None)


def test_past_windows_gain_their_ordinary_results_with_no_change_of_citations(study, command):
    first_run(study, [RENDERED.replace("organic.example", "a.example"), ABSENT, FAILED])
    rewrite(study, before_ordinary_results)
    assert [row.organic for row in read_rows(study)] == [None] * 3
    assert "2 trials would gain ordinary results" in command("reextract", "--dry-run").stderr
    done = command("reextract")
    assert done.stdout == ""
    assert "0 of 3 trials changed" in done.stderr
    assert "2 trials gained ordinary results" in done.stderr
    rows = read_rows(study)
    assert [row.organic and len(row.organic) for row in rows] == [1, 1, None]
    assert rows[0].citations[0].organic_rank == 1
    assert "ordinary results" not in command("reextract").stderr


@pytest.mark.parametrize("page", [ABSENT, ABSENT.replace("h3", "x-title")])
def test_ordinary_results_that_differ_or_are_lost_are_a_change(study, command, page):
    first_run(study, [page])
    earlier = {"rank": 1, "url": None, "raw_url": "/goto?url=a", "site": None, "title": None}
    rewrite(study, lambda fields: "outcome" in fields and fields.update(organic=[earlier]))
    assert command("reextract").stdout.endswith(": changed: ordinary results\n")
