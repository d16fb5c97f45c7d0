"""The server of `run --assist`, spoken to as the extension would, and as nothing else may."""

import asyncio
import json
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from capture.browser.assist.lane import AssistedLane
from capture.browser.assist.pairing import MANIFEST
from capture.browser.view import LOOK, SNAPSHOT
from capture.profile import Profile
from capture.replay.server import ReplayServer
from capture.study.records import Trial
from capture.window.listener import Listener
from extractors.saved_files import MAX_BYTES
from tests.capture.browser.assist.person import make_study
from tests.samples import ANSWER, in_thread

EXTENSION = "chrome-extension://" + "a" * 32
HELLO = {"version": MANIFEST["version"], "browser": "Chrome/1"}
HELLO |= {"look": LOOK[LOOK.index("function") :].strip(), "snapshot": SNAPSHOT.strip()}


@pytest.fixture
def run(assisted, study):
    make_study(study, ["one"])
    with ReplayServer(lambda _: ANSWER) as server, assisted(server) as run:
        yield run


def socket_to(address, origin=EXTENSION):
    return connect(address.replace("http", "ws", 1), origin=origin, proxy=None)


def greet(opened, hello=HELLO):
    opened.send(json.dumps(hello))
    return json.loads(opened.recv(30))


def is_refused(address, origin=EXTENSION):
    try:
        socket_to(address, origin).close()
    except InvalidStatus as error:
        return error.response.status_code == 403
    return False


def test_only_an_extension_with_the_secret_pairs_and_only_once(run, study):
    address = run.address()
    root, other = address.partition("/citepanel")[0], address[:-1] + "é"
    with httpx2.Client(trust_env=False) as client:
        guide = client.get(address)
        wrong = [client.get(root), client.get(other)]
        wrong += [client.get(address, headers={"Origin": "https://page.example"})]
        wrong += [client.get(address, headers={"Host": f"page.example:{urlsplit(root).port}"})]
        assert {response.status_code for response in wrong} == {403}
        assert guide.text.count('src="data:image/png') == 3
        assert all(is_refused(address, origin) for origin in (None, "null", root))
        assert is_refused(other)
        assert not (study / "ledgers").exists()
        with socket_to(address) as paired:
            following = greet(paired)["next"]
            assert (is_refused(address), client.get(address).status_code) == (True, 403)
        with socket_to(following) as again:
            assert greet(again)["next"] != following
    assert len(re.findall("http://127", run.stderr)) == 1


def test_bodies_past_the_limit_are_refused_and_the_run_goes_on(run):
    parts = urlsplit(run.address())
    with socket.create_connection((parts.hostname, parts.port), 10) as plain:
        head = f"POST {parts.path} HTTP/1.1\r\nHost: {parts.netloc}\r\nContent-Length: 999999999"
        plain.sendall(f"{head}\r\n\r\n".encode())
        assert plain.recv(12)[9:10] in (b"4", b"")
    with socket_to(run.address()) as paired:
        following = greet(paired)["next"]
        with pytest.raises(ConnectionClosed):
            paired.send("x" * (MAX_BYTES + 1))
            while True:
                paired.recv(30)
    with socket_to(following) as again:
        assert "next" in greet(again)
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("change", [{"version": "0"}, {"look": "function look() {}"}])
def test_an_extension_of_another_version_is_told_so(run, change):
    with socket_to(run.address()) as old, pytest.raises(ConnectionClosed, match="another version"):
        greet(old, HELLO | change)
    run.until(lambda: "Remove it, and load" in run.stderr)
    with socket_to(run.address()) as new:
        assert "next" in greet(new)


@pytest.mark.parametrize(
    "option",
    [
        ["--headless"],
        ["--attach", "9222"],
        ["--trace"],
        ["--unattended"],
        ["--base-url=http://a.test"],
    ],
)
def test_options_that_do_not_go_with_it_are_refused(cli, study, option):
    make_study(study, ["one"])
    done = cli("run", "W1", "--assist", *option, cwd=study)
    assert (done.returncode, f"Leave out {option[0].partition('=')[0]}" in done.stderr) == (2, True)


def test_the_printed_folder_is_an_extension_with_few_permissions(cli):
    folder = Path(cli("browser", "extension").stdout.removesuffix("\n"))
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    assert not {"cookies", "debugger", "tabs", "alarms"} & {*manifest["permissions"]}
    hosts = {urlsplit(pattern).hostname for pattern in manifest["host_permissions"]}
    assert hosts == {"www.google.com", "127.0.0.1", "localhost"}
    # The browser refuses a folder that has such a name in it, as `__pycache__` would be.
    assert not [path for path in folder.iterdir() if path.name.startswith("_")]
    assert not any(
        re.search("setTimeout|setInterval", path.read_text("utf-8")) for path in folder.glob("*.js")
    )


def test_a_press_that_the_run_could_not_answer_at_once_makes_no_search(monkeypatch):
    monkeypatch.setattr("capture.browser.assist.lane._PRESS_LASTS", 0.05)
    trial = Trial(
        window="W1",
        prompt_id="p",
        prompt="p",
        engine="aio",
        profile="p",
        draw=1,
        attempt=1,
        retry_of=None,
    )

    async def goes_on(after):
        lane = AssistedLane(Profile(gl="my"), "http://127.0.0.1:9", Listener())
        lane._on_event({"event": "press"})
        await asyncio.sleep(after)
        done, _ = await asyncio.wait([asyncio.create_task(lane.prepare(trial, 1))], timeout=0.2)
        return bool(done)

    assert not in_thread(asyncio.run, goes_on(0.1))
    monkeypatch.setattr("capture.browser.assist.lane._PRESS_LASTS", 60)
    assert in_thread(asyncio.run, goes_on(0))
