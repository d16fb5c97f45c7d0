"""Reading a study again: what changes, what is appended, and the way back."""

import shutil
import signal
import subprocess
from contextlib import closing
from functools import partial
from itertools import repeat
from pathlib import Path

import pytest

from capture.rules.lookup import named_rule, rules_by_engine
from capture.study.check.study import check_study
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import Ending, Resolution, now
from capture.study.window_lock import window_held
from citepanel import read_rows
from citepanel.rule_tools.reextract.windows import RereadListener, reread
from tests.citepanel.rule_tools.examples import (
    HALF_READ,
    NEW_LAYOUT,
    files_of,
    json_lines,
    write_rule,
)
from tests.samples import (
    ABSENT,
    CAPTCHA,
    FAILED,
    RENDERED,
    card,
    check_faults,
    first_run,
    logged_deviations,
    overview_page,
    posix_only,
    record_pages,
)


@pytest.fixture
def again(cli, study):
    return lambda *words: cli("reextract", *words, "--study", study)


def outcomes(study, window=None):
    return [(row.outcome, row.rule) for row in read_rows(study, window)]


def reread_with(study, rule, watcher=None):
    return reread(Study(study), None, rules_by_engine([str(rule)]), watcher or RereadListener())


def test_it_shows_then_appends_and_can_be_taken_back(tmp_path, study, again, cli):
    first_run(study, [RENDERED, NEW_LAYOUT, ABSENT, FAILED])
    write_rule(tmp_path)
    before, rows = files_of(study), read_rows(study)

    dry = again("--rule", "my_rule.py", "--dry-run")
    assert dry.stdout.splitlines() == [
        "W1/p1 on aio (malaysia, draw 1): unrecognised -> rendered; citations 0 -> 3",
        "    + https://www.tidewatch.example/two-bulges",
        "    + https://harbour.example/guides/tide-tables",
        "    + https://moon-facts.example/gravity",
    ]
    assert "1 of 4 trials would change: rendered 1 -> 2, unrecognised 1 -> 0." in dry.stderr
    assert files_of(study) == before

    done = again("W1", "--rule", "my_rule.py")
    assert (done.returncode, done.stdout) == (0, dry.stdout)
    assert "citepanel reextract W1 --rule aio-v3" in done.stderr
    assert outcomes(study) == [*[("rendered", "my-aio")] * 2, ("absent", "my-aio"), ("error", None)]
    assert json_lines(cli("status", "--study", study, "--json"))[0]["outcomes"]["rendered"] == 2
    assert before.items() <= files_of(study).items()
    assert [topic for topic, _ in logged_deviations(study)] == ["rule"]

    mended = files_of(study)
    assert "nothing was written" in again("--rule", "my_rule.py").stderr
    assert files_of(study) == mended

    back = again("--rule", "aio-v3", "--json")
    assert read_rows(study) == rows
    (change,) = json_lines(back)
    assert (change["prompt_id"], change["gained"], len(change["lost"])) == ("p1", [], 3)
    assert (change["before"]["citations"], change["after"]["outcome"]) == (3, "unrecognised")
    assert "takes 1 trial out of the figures" in back.stderr
    assert b"".join(files_of(study).values()).count(b'"kind": "reading"') == 6
    assert check_faults(study) == []


def test_an_edited_file_is_another_rule_and_the_earlier_can_be_selected(tmp_path, study, clock):
    first_run(study, [NEW_LAYOUT])
    first = named_rule(str(write_rule(tmp_path))).stamp
    clock(days=1)
    reread_with(study, write_rule(tmp_path))
    clock(days=-2)  # As on a machine whose clock is behind.
    reread_with(study, write_rule(tmp_path, 'return Finding("absent")'))
    assert outcomes(study) == [("absent", "my-aio")]
    reread_with(study, first)
    assert [(row.outcome, row.stamp) for row in read_rows(study)] == [("rendered", first)]


def test_no_rule_improves_on_a_bad_ending(tmp_path, study, again):
    first_run(study, [(Ending.CUT, NEW_LAYOUT)])
    assert again("--rule", write_rule(tmp_path)).stdout == ""
    assert outcomes(study) == [("incomplete", "my-aio")]


def test_another_attempt_may_come_to_count(tmp_path, study, again):
    first_run(study, [RENDERED[: RENDERED.index("<li>")], CAPTCHA])
    record_pages(study, [ABSENT, ABSENT], retry=True)
    done = again("--rule", write_rule(tmp_path, 'return Finding("absent")'))
    assert done.stdout == (
        "W1/p0 on aio (malaysia, draw 1): attempt 1 counts in place of 2; "
        "changed: ordinary results\n"
    )
    # A wall stays one, whatever the rule makes of it.
    assert [(row.prompt_id, row.attempt) for row in read_rows(study)] == [("p0", 1), ("p1", 2)]


def test_a_change_in_the_text_alone_is_shown(tmp_path, study, again):
    first_run(study, [RENDERED])
    body = 'import dataclasses as d; return d.replace(builtin_rule("aio-v3").read(page), text="A")'
    assert again("--rule", write_rule(tmp_path, body)).stdout.endswith(": changed: text\n")


def test_resolutions_outlive_it_and_new_redirects_are_pointed_out(tmp_path, study, again):
    first_run(
        study, [overview_page("An answer.", card("/goto?url=T") + card("https://a.example/"))]
    )
    with closing(Ledger(study / "resolutions")) as ledger:
        url = "https://a.example/"
        ledger.append(
            Resolution(raw_url="/goto?url=T", url=url, ending="resolved", resolved_at=now())
        )
    links = '[Link("/goto?url=T"), Link("/goto?url=NEW")]'
    done = again("--rule", write_rule(tmp_path, f'return Finding("rendered", None, "A", {links})'))
    assert "citations 1 -> 2" in done.stdout
    assert "citepanel study resolve W1" in done.stderr
    with pytest.warns(UserWarning, match="1 of 1 rows, the citations do not match"):
        assert [citation.url for citation in read_rows(study)[0].citations] == [url, None]


def test_a_rule_that_fails_on_every_page_is_not_selected(tmp_path, study, again):
    first_run(study, [RENDERED, CAPTCHA])
    done = again("--rule", write_rule(tmp_path, "1 / 0"))
    assert done.returncode == 1
    assert "line 3 raised ZeroDivisionError" in done.stderr
    assert outcomes(study) == [("rendered", "aio-v3"), ("walled", "aio-v3")]


def test_a_missing_page_keeps_its_reading_and_is_reported(tmp_path, study, again):
    first_run(study, [RENDERED, NEW_LAYOUT])
    Study(study).evidence.page_path(read_rows(study)[0].page_sha256).unlink()
    done = again("--rule", write_rule(tmp_path))
    assert done.returncode == 1
    assert "1 page could not be read again" in done.stderr
    with pytest.warns(UserWarning, match="different rules"):
        assert outcomes(study) == [("rendered", "aio-v3"), ("rendered", "my-aio")]


def test_a_missing_page_keeps_an_earlier_mend(tmp_path, study):
    first_run(study, [RENDERED, NEW_LAYOUT])
    reread_with(study, write_rule(tmp_path))
    Study(study).evidence.page_path(read_rows(study)[1].page_sha256).unlink()
    reread_with(study, "v1")
    with pytest.warns(UserWarning, match="different rules"):
        assert outcomes(study)[1] == ("rendered", "my-aio")
    assert any("different rules" in finding.message for finding in check_study(Study(study)))


def test_the_way_back_on_a_machine_that_never_ran_the_rule(tmp_path, study, home, again, cli):
    first_run(study, [NEW_LAYOUT], rules=[str(write_rule(tmp_path))])
    assert "my-aio@" in cli("rule", "list").stdout
    shutil.rmtree(home)
    (kept,) = study.glob("rules/*.py")
    assert str(kept) in again("--rule", "aio-v3").stderr
    assert "if you trust it" in again("--rule", f"my-aio@{kept.stem[:8]}").stderr
    again("--rule", kept)
    assert outcomes(study) == [("rendered", "my-aio")]


@posix_only
def test_ctrl_c_ends_a_rule_that_never_returns(tmp_path, study, program):
    first_run(study, [RENDERED] * 20)
    rule = write_rule(tmp_path, 'print("looping", flush=True)\n    while True: pass')
    command = [program, "reextract", "--rule", rule, "--study", study]
    # A shell's background job ignores Ctrl-C, and so would its children.
    heeding = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as process:
        try:
            next(line for line in process.stderr if "looping" in line)
            process.send_signal(signal.SIGINT)
            assert "Stopped." in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 1


def test_a_stop_half_way_changes_no_row_and_the_next_try_finishes(tmp_path, study):
    class Stopping(RereadListener):
        def read(self, change):
            raise KeyboardInterrupt

    first_run(study, [NEW_LAYOUT] * 3)
    with pytest.raises(KeyboardInterrupt):
        reread_with(study, write_rule(tmp_path), Stopping())
    assert outcomes(study) == [("unrecognised", "aio-v3")] * 3
    reread_with(study, write_rule(tmp_path))
    assert outcomes(study) == [("rendered", "my-aio")] * 3
    assert b"".join(files_of(study).values()).count(b'"kind": "reading"') == 6
    assert check_faults(study) == []


def test_many_trials_on_every_core_each_get_their_own_reading(tmp_path, study, again):
    first_run(study, [NEW_LAYOUT.replace("harbour", f"site{n}") for n in range(150)])
    assert len(json_lines(again("--rule", write_rule(tmp_path), "--json"))) == 150
    sites = [row.citations[1].site for row in read_rows(study)]
    assert sites == [f"site{n}.example" for n in range(150)]
    assert check_faults(study) == []


def test_a_run_goes_on_with_the_selected_rule(tmp_path, study):
    first_run(study, [NEW_LAYOUT, CAPTCHA])
    reread_with(study, rule := write_rule(tmp_path))
    record_pages(study, [NEW_LAYOUT], retry=True)
    record_pages(study, repeat(NEW_LAYOUT), "W2", rules=[str(rule)])
    assert outcomes(study) == [("rendered", "my-aio")] * 4
    assert len(logged_deviations(study)) == 1


def test_windows_read_by_different_rules_are_warned_of_everywhere(tmp_path, study, again, cli):
    first_run(study, [RENDERED])
    record_pages(study, [RENDERED], "W2")
    commands = [["rows"], ["status"], ["rule", "drift", "W1", "W2"], ["study", "check"]]

    def warned():
        runs = (cli(*command, "--study", study) for command in commands)
        return ["read by different rules" in done.stdout + done.stderr for done in runs]

    assert "aio-v3 in W1; my-aio@" in again("W2", "--rule", write_rule(tmp_path)).stderr
    assert warned() == [True] * 4
    assert cli("rows", "W2", "--study", study).stderr == ""
    assert "Warning" not in again("--rule", "my_rule.py").stderr
    assert warned() == [False] * 4


def test_a_mismatch_goes_once_a_rule_reads_the_source(tmp_path, study, again, cli):
    first_run(study, [HALF_READ])
    assert "1 row may have the wrong citations" in cli("status", "--study", study).stdout
    links = '[Link(href) for href in page.root.xpath("//*[@data-container-id]//@href")]'
    again("--rule", write_rule(tmp_path, f'return Finding("rendered", None, "A", {links})'))
    assert [(len(row.citations), row.mismatch) for row in read_rows(study)] == [(2, None)]


def test_a_kept_study_gains_its_anchors_and_keeps_its_figures(study, again):
    shutil.copytree(Path(__file__).parents[3] / "studies/format-1/study", study)
    before = read_rows(study)
    done = again("--rule", "aio-v3", "--rule", "ai-mode-v2")
    (change,) = done.stdout.splitlines()
    assert (done.returncode, "unrecognised -> error" in change) == (0, True)
    after = read_rows(study)
    assert [(x.status, x.citations) for x in after] == [(x.status, x.citations) for x in before]
    assert all(row.anchors is not None for row in after if row.page_sha256)
    assert check_faults(study) == []


def test_what_is_refused(study, again):
    first_run(study, [RENDERED])
    refusals = {
        "no window called W9": again("W9", "--rule", "v1"),
        "no trial on ai-mode": again("--rule", "ai-mode"),
    }
    with window_held(Study(study), "W1"):
        refusals["in use by"] = again("--rule", "v1")
        assert again("--rule", "v1", "--dry-run").returncode == 0
    for message, done in refusals.items():
        assert (done.returncode, message in done.stderr) == (2, True)


def test_it_brings_a_study_of_an_earlier_normaliser_right(study, monkeypatch):
    translated = "https://a-example.translate.goog/guide?_x_tr_tl=ms"
    with monkeypatch.context() as patch:
        patch.setattr("extractors.normaliser.version", lambda: "url-v1")
        patch.setattr("extractors.normaliser.clean_url", str)
        patch.setattr("extractors.normaliser.translated_page", str)
        first_run(study, [overview_page("An answer.", card(translated))])
    assert read_rows(study)[0].citations[0].site == "a-example.translate.goog"
    reread_with(study, "aio-v3")
    (citation,) = read_rows(study)[0].citations
    assert (citation.url, citation.site) == ("https://a.example/guide", "a.example")
    assert check_faults(study) == []


def test_a_copied_window_folder_is_read_as_part_of_its_window(tmp_path, study, again):
    first_run(study, [RENDERED, NEW_LAYOUT])
    write_rule(tmp_path)
    assert again("--rule", "my_rule.py").returncode == 0
    rows = read_rows(study)
    shutil.copytree(study / "ledgers/W1", study / "ledgers/W1 - Copy")
    ledgers = files_of(study / "ledgers")
    assert again("--rule", "my_rule.py").returncode == 0
    assert (files_of(study / "ledgers"), read_rows(study)) == (ledgers, rows)
