"""Real pages whose answers arrive in a stream: the extension records what Playwright records."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

from lxml import html

from capture.replay.scenes import Verbatim
from capture.replay.server import Handler, ReplayServer
from citepanel import read_rows
from extractors.page import source_of
from tests.capture.browser.assist.person import PROFILE, make_study

POLICY = "default-src 'none'; style-src 'unsafe-inline'; connect-src 'self'; script-src 'nonce-t'"
PLAYER = """<script nonce="t">(async () => {
  const reader = (await fetch("/async/folsrch?page=%s")).body.getReader();
  const [decoder, block] = [new TextDecoder(), document.querySelector("[data-streamed]")];
  for (let part, text = ""; !(part = await reader.read()).done; ) {
    block.innerHTML = text += decoder.decode(part.value, { stream: true });
  }
})().catch(() => {})</script>"""
CHUNKS = 4


class Streaming(Handler):
    def do_GET(self):  # noqa: N802
        name = dict(parse_qsl(urlsplit(self.path).query)).get("page")
        if name is None:
            return super().do_GET()
        answer, stall = self.server.streams[name], self.server.stalls.get(name, 0.05)
        size = len(answer) // CHUNKS + 1
        self._open_chunked("no-store" if len(name) % 2 else "private")
        for start in range(0, len(answer), size):
            self._write_chunk(answer[start : start + size])
            if start == size and name in self.server.cut:
                self.close_connection = True
                return None
            self.server.closing.wait(stall if start == size else 0.05)
        return self._write_chunk(b"")


def serving(files):
    """Returns a server of pages whose answers are taken out, and streamed back in by a script."""
    pages, streams = {}, {}
    for name, path in files.items():
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        page = html.document_fromstring(source_of(path.read_bytes(), None)[0], parser)
        for block in page.xpath('//*[@id="eKIzJc" or @data-scope-id="turn"]')[:1]:
            answer = b"".join(html.tostring(part, encoding="utf-8") for part in block)
            streams[name] = answer
            block[:] = []
            block.set("data-streamed", "")
            page.body.append(html.fragment_fromstring(PLAYER % name))
        body = html.tostring(page, encoding="utf-8", doctype="<!DOCTYPE html>")
        pages[name] = Verbatim(body, 200, (("Content-Security-Policy", POLICY),))
    server = ReplayServer(lambda search: pages[search.query], Streaming)
    server.streams, server.stalls, server.cut = streams, {}, ()
    return server


def make_real_study(folder, names):
    make_study(folder, names, PROFILE + "timeout = 70\n")
    surfaces = {name: "ai-mode" if "mode-" in name else "aio" for name in names}
    rows = [{"id": name, "prompt": name, "surface": surfaces[name]} for name in names]
    (folder / "panel.json").write_text(json.dumps(rows), "utf-8")
    settings = (folder / "study.toml").read_text("utf-8").replace('"aio"', '"aio", "ai-mode"')
    for surface in ("aio", "ai-mode"):
        settings += f'[subpanels.{surface}]\nonly.surface = "{surface}"\n'
    (folder / "study.toml").write_text(settings, "utf-8")


def readings(study):
    """Returns readings by prompt. A failure has only its outcome, since what was saved varies."""
    return {
        row.prompt: row.outcome
        if row.status == "error"
        else (row.outcome, row.text, row.citations, row.mismatch, row.expanded)
        for row in read_rows(study)
    }


def test_a_window_of_24_presses_reads_as_the_driven_one(shared, person, assisted, study, cli):
    lines = (shared / "pages/labels.jsonl").read_text("utf-8").splitlines()
    labels = [label for label in map(json.loads, lines) if "walled" not in label["outcomes"]]
    whole = [label for label in labels if not {"incomplete", "error"} & {*label["outcomes"]}]
    chosen = sorted(whole, key=lambda label: label["engine"])[:24]
    files = {label["file"].partition(".")[0]: shared / "pages" / label["file"] for label in chosen}
    server = serving(files)
    streamed = list(server.streams)
    server.stalls, server.cut = {streamed[2]: 40, streamed[-2]: 5}, (streamed[3], streamed[-1])
    driven = study.with_name("driven")
    for folder in (study, driven):
        make_real_study(folder, files)
    with server, assisted(server) as run, ThreadPoolExecutor(1) as pool:
        driving = pool.submit(cli, "run", "W1", "--headless", "--base-url", server.url, cwd=driven)
        person.pair(run)
        for count in range(1, 25):
            person.press()
            run.rows(count, 100)
        assert (run.end(), driving.result().returncode) == (0, 0)
    assert (person.presses, len(server.searches)) == (24, 48)
    assert readings(study) == readings(driven)
    rows = {row.prompt: row for row in read_rows(study)}
    outcomes = [rows[streamed[place]].outcome for place in (2, -2, 3, -1)]
    assert outcomes == ["rendered", "rendered", "incomplete", "incomplete"]
    assert sum(row.status == "error" for row in rows.values()) == 2
    assert {row.engine for row in rows.values()} == {"aio", "ai-mode"}
    assert sum(row.screenshot_sha256 is not None for row in rows.values()) >= 20
