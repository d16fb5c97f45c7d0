"""The main job from end to end: a run over every real page, its rows, and then a report."""

import json

import pytest

from capture.replay.scenes import Verbatim
from capture.replay.server import ReplayServer
from citepanel import extract_page, read_rows
from extractors.page import source_of

pytestmark = pytest.mark.browser

NO_SCRIPTS = (("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"),)
PROFILE = 'gl = "my"\npause = 0\nabsent_after = 0.3\nquiet = 0.3\npatience = 0.5\ntimeout = 12\n'


def comparable(reading):
    """Returns only the outcome of a failure, since how much of it was saved may differ."""
    if reading.outcome.status == "error":
        return reading.outcome
    return reading.outcome, reading.text, reading.citations, reading.mismatch


@pytest.mark.parametrize("folder", ["pages", "more-pages", "cases/pages"])
def test_a_run_gives_the_rows_that_extract_gives(shared, folder, cli, tmp_path):
    labels = map(json.loads, (shared / folder / "labels.jsonl").read_text("utf-8").splitlines())
    files = {label["file"].partition(".")[0]: shared / folder / label["file"] for label in labels}
    pages = {name: source_of(path.read_bytes(), None)[0] for name, path in files.items()}
    engines = {name: "ai-mode" if "mode-" in name else "aio" for name in pages}
    rows = [{"id": name, "prompt": name, "surface": engines[name]} for name in pages]
    (tmp_path / "panel.json").write_text(json.dumps(rows), "utf-8")
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/test.toml").write_text(PROFILE, "utf-8")
    subpanels = "".join(
        f'[subpanels.{engine}]\nonly.surface = "{engine}"\n' for engine in ("aio", "ai-mode")
    )
    (tmp_path / "study.toml").write_text(f"max_failures = 99\n{subpanels}", "utf-8")
    with ReplayServer(lambda search: Verbatim(pages[search.query], 200, NO_SCRIPTS)) as server:
        options = ["--panel", "panel.json", "--profile", "test", "--base-url", server.url]
        options += [f"--engine={engine}" for engine in set(engines.values())]
        for _ in pages:  # Each wall stops the run.
            done = cli("run", "W1", "--headless", *options, own_process=False)
            assert done.returncode != 2, done.stderr
            if len(read_rows(tmp_path)) == len(pages):
                break
    assert {row.prompt: comparable(row) for row in read_rows(tmp_path)} == {
        name: comparable(extract_page(path.read_bytes(), engine=engines[name]))
        for name, path in files.items()
    }
    assert cli("report", "--out", "report.html", own_process=False).returncode == 0
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text("utf-8")
