"""`init`, `--help` and the Python API."""

import subprocess
import sys

import citepanel
from citepanel.cli.output import quoted_for_windows


def test_init_makes_a_study_that_is_ready_to_run(cli, tmp_path):
    assert cli("init", "my study", "--profile", "uk").returncode == 0
    assert "\n# The market" in (tmp_path / "my study/study.toml").read_text("utf-8")
    planned = cli("run", "W1", "--study", "my study", "--dry-run")
    assert len(planned.stdout.splitlines()) == 6
    assert "Market: uk (London" in planned.stderr


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "panel.csv").write_text("prompt\nmine\n")
    assert [cli("init").returncode, cli("init").returncode] == [0, 2]
    assert (tmp_path / "panel.csv").read_text() == "prompt\nmine\n"


def test_settings_that_notepad_renamed_are_not_passed_over(cli, tmp_path):
    cli("init")
    (tmp_path / "study.toml").rename(tmp_path / "study.toml.txt")
    assert "study.toml.txt: rename it" in cli("run", "W1", "--dry-run").stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "citepanel", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"playwright", "pydantic", "lxml", "rich", "bs4", "tldextract"}


def test_every_promised_name_can_be_imported():
    assert all(getattr(citepanel, name) for name in citepanel.__all__)


def test_words_that_a_windows_shell_would_act_on_are_quoted():
    words = ["--study", r"C:\R&D\O'Brien(1)", r"C:\my study", "http://127.0.0.1:80", r"C:\plain"]
    assert list(map(quoted_for_windows, words)) == [
        words[0],
        f'"{words[1]}"',
        f'"{words[2]}"',
        *words[3:],
    ]
