"""`run --attach`, in a browser that is running already with a tab of its own."""

import socket

import pytest

from capture.replay.scenes import Verbatim
from capture.replay.server import ReplayServer
from citepanel import read_rows
from tests.samples import ANSWER, card, overview_page, write_panel

SHOWS_CONDITIONS = overview_page(
    "<script>document.write([navigator.language, innerWidth,"
    " Intl.DateTimeFormat().resolvedOptions().timeZone].join(' ') + '.')</script>",
    card("https://a.example/"),
)
CONDITIONS = """() => [navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone,
    matchMedia('(prefers-color-scheme: dark)').matches, window.draft, innerWidth]"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_only_its_own_tabs_are_touched(
    cli, port, tmp_path, home, browser_type, browser_type_launch_args
):
    arguments = [*browser_type_launch_args["args"], f"--remote-debugging-port={port}"]
    options = browser_type_launch_args | {"args": arguments, "color_scheme": "dark"}
    scenes = {"one": ANSWER, "two": Verbatim(SHOWS_CONDITIONS.encode())}
    with (
        ReplayServer(lambda search: scenes[search.query]) as server,
        browser_type.launch_persistent_context(tmp_path / "own", **options) as browser,
    ):
        server.pages["/mail"] = Verbatim(b"<p>Mail</p>", 200, (("Set-Cookie", "SID=secret"),))
        (tab,) = browser.pages
        tab.goto(f"{server.url}/mail")
        tab.evaluate("window.draft = 'unsent'")
        before = tab.evaluate(CONDITIONS)
        run = ["run", "W1", "--panel", write_panel(tmp_path, scenes), "--engine", "aio"]
        run += ["--base-url", server.url, "--pause", "0", "--profile", "uk", "--attach", port]
        assert cli(*run).returncode == 0
        assert tab.evaluate(CONDITIONS) == before
        assert (browser.pages, server.visits) == ([tab], ["/mail"])
    first, second = read_rows(tmp_path)
    assert (first.text, first.attached, first.signed_in) == (ANSWER.text, True, True)
    assert first.screenshot_sha256
    assert second.text == "en-GB 1366 Europe/London."
    assert not any(b"secret" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.browser
def test_with_no_browser_there_it_names_the_way_that_works(cli, port, tmp_path):
    options = ["--attach", f"http://127.0.0.1:{port}", "--base-url", f"http://127.0.0.1:{port}"]
    done = cli("run", "W1", "--study", "s", "--panel", write_panel(tmp_path, ["one"]), *options)
    assert (done.returncode, "--user-data-dir" in done.stderr) == (2, True)
    assert not (tmp_path / "s").exists()
