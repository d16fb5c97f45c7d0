import json

from tests.samples import ABSENT, CAPTCHA, FAILED, RENDERED, first_run, record_pages


def test_windows_by_engines_by_outcomes_with_what_is_left(cli, study):
    first_run(study, [RENDERED, FAILED, CAPTCHA, RENDERED], window="W9", headless=True)
    record_pages(study, [RENDERED, ABSENT, RENDERED, RENDERED], "W10")
    done = cli("status", "--study", study)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[0] == "window engine trials rendered absent walled error remaining retryable"
    assert lines[2:4] == ["W9 aio 4 1 0 1 1 1 2", "W10 aio 4 3 1 0 0 0 0"]
    assert lines[-1].startswith("citepanel run W9 --study ")
    assert (done.returncode, lines[-1].endswith(" --retry --headless")) == (0, True)

    fields = json.loads(cli("status", "W9", "--study", study, "--json").stdout)
    assert (fields["remaining"], fields["retryable"], fields["outcomes"]["walled"]) == (1, 2, 1)
    assert cli("status", "W1", "--study", study).returncode == 2


def test_a_study_with_no_window_says_how_to_start(cli):
    assert cli("status").returncode == 2
    cli("init")
    assert "citepanel run W1" in cli("status").stderr
