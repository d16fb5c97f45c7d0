"""From a layout that changes in mid-study to rows that are mended, in a real browser."""

import json
import zipfile

import pytest

from capture.replay.scenes import Verbatim
from capture.replay.server import ReplayServer
from citepanel import read_rows
from tests.citepanel.rule_tools.examples import NEW_LAYOUT, write_rule
from tests.samples import ANSWER, QUICK_PROFILE, RENDERED, capture_scenes, write_panel


@pytest.fixture
def run(tmp_path, cli):
    write_panel(tmp_path, ["tides", "moon"])
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/test.toml").write_text(QUICK_PROFILE, "utf-8")
    usual = ["--panel", "panel.json", "--profile", "test", "--engine", "aio", "--headless"]
    return lambda server, *words: cli("run", *words, *usual, "--base-url", server.url)


@pytest.mark.browser
def test_noticed_seen_mended_pinned_and_read_again(tmp_path, cli, run):
    scenes = [ANSWER]
    with ReplayServer(lambda _: scenes[-1]) as server:
        assert "Warning: tides" not in run(server, "W1").stderr
        earlier = read_rows(tmp_path)
        scenes.append(Verbatim(NEW_LAYOUT.encode()))
        done = run(server, "W2")
        assert done.stderr.count("Google may have changed its layout") == 1
        assert "citepanel debug W2/tides --engine aio --profile test\n[2/2" in done.stderr
        assert [row.outcome for row in read_rows(tmp_path, "W2")] == ["unrecognised"] * 2
        assert cli("rule", "drift", "W1", "W2").returncode == 1

        requests = []
        server.verify_request = lambda *connection: requests.append(connection)
        seen = cli("debug", "W2/tides", "--engine", "aio", "--screenshot", "tides.png")
        assert "The overview (#eKIzJc, or a part of one): not found" in seen.stdout
        assert 'in <section data-panel="generated"><ol data-part="sources">' in seen.stdout
        assert (tmp_path / "tides.png").read_bytes().startswith(b"\x89PNG")

        rule = ["--rule", write_rule(tmp_path).name]
        assert cli("fixture", "add", "W2/tides", "new-layout", *rule).returncode == 0
        assert cli("fixture", "check", *rule).returncode == 0
        assert cli("reextract", *rule).stdout.count("unrecognised -> rendered") == 2
        assert (requests, len(server.searches)) == ([], 4)
    rows = read_rows(tmp_path)
    assert [(x.outcome, x.rule, len(x.citations)) for x in rows] == [("rendered", "my-aio", 3)] * 4
    assert [row.citations for row in rows[:2]] == [row.citations for row in earlier]
    assert cli("study", "check").stdout == ""


@pytest.mark.browser
def test_an_unknown_layout_is_waited_for_and_unfolded(tmp_path):
    more = """<button id="all">Show all</button><script>
      const add = (part, html) =>
        document.querySelector(`[data-part=${part}]`).insertAdjacentHTML("beforeend", html);
      all.onclick = () => add("sources", '<li><a href="https://more.example/">More</a></li>');
      [1, 2, 3].forEach((n) => setTimeout(() => add("prose", `<p>Part ${n}.</p>`), 1000 * n));
    </script></section>"""
    scenes = {"tides": Verbatim(NEW_LAYOUT.replace("</section>", more).encode())}
    rows, _ = capture_scenes(tmp_path / "study", scenes, rules=[str(write_rule(tmp_path))])
    assert (rows["tides"].expanded, len(rows["tides"].citations)) == (["show-all"], 4)
    assert rows["tides"].text.endswith("Part 3.")


@pytest.mark.browser
def test_a_trace_of_each_load_is_kept_without_the_cookies(tmp_path, run):
    page = Verbatim(RENDERED.encode(), headers=(("Set-Cookie", "SID=very-secret; HttpOnly"),))
    with ReplayServer(lambda _: page) as server:
        assert run(server, "W1", "--trace").returncode == 0
        assert "other tabs" in run(server, "W2", "--trace", "--attach", "9222").stderr
    assert "very-secret" in server.searches[1].cookies
    traces = sorted(tmp_path.glob("traces/W1/*.zip"))
    assert [path.name.partition("-")[2] for path in traces] == ["tides-aio.zip", "moon-aio.zip"]
    for path in traces:
        with zipfile.ZipFile(path) as trace:
            assert not any(b"very-secret" in trace.read(name) for name in trace.namelist())
            first = json.loads(trace.read("trace.network").splitlines()[0])
            assert first["snapshot"]["request"]["url"].startswith(f"{server.url}/search?")
