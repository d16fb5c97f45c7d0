"""`init`, `extract`, `--help` and the Python API."""

import gzip
import json
import subprocess
import sys

import citepanel
from tests.scenery import card, mode_page, overview_page, reply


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


def test_extract_gives_every_file_its_line(cli, tmp_path, snapshot):
    cards = card("/url?q=https://example.com/a%3Fid%3D7")
    (tmp_path / "a.html").write_text(overview_page("An answer.", cards))
    (tmp_path / "b.html.gz").write_bytes(gzip.compress(mode_page(reply("A reply.")).encode()))
    (tmp_path / "c.pdf").write_bytes(b"%PDF-1.7")
    done = cli("extract", "--json", "a.html", "missing.html", "b.html.gz", "c.pdf")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["source"], line["engine"], line["rule"], line["outcome"]) for line in lines] == [
        ("a.html", "aio", "aio-v3", "rendered"),
        ("missing.html", None, None, "unrecognised"),
        ("b.html.gz", "ai-mode", "ai-mode-v2", "zero-link"),
        ("c.pdf", None, None, "unrecognised"),
    ]
    assert lines[0]["citations"] == snapshot
    assert done.returncode == 2


def test_a_pages_escape_codes_do_not_reach_the_terminal(cli, tmp_path):
    (tmp_path / "a.html").write_text(
        overview_page("Red \x9b31m text", card("https://a.example/")), "utf-8"
    )
    printed = cli("extract", "a.html").stdout
    assert "Red \\x9b31m text" in printed
    assert "https://a.example/" in printed


def test_an_unknown_or_mismatched_rule_is_refused(cli):
    assert "aio-v3, ai-mode-v2" in cli("extract", "a.html", "--rule", "v9").stderr
    assert cli("extract", "a.html", "--rule", "aio-v3", "--engine", "ai-mode").stdout == ""


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "citepanel", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"playwright", "pydantic", "lxml", "rich", "bs4", "tldextract"}


def test_every_promised_name_can_be_imported():
    assert all(getattr(citepanel, name) for name in citepanel.__all__)
