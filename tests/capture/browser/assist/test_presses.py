"""`run --assist` in real Chromium, with the extension and real key presses."""

import base64
import json
import time
from dataclasses import replace

from benchmarks.loads import KINDS, Load, LoadKinds, serving
from capture.replay.scenes import AnswerSource, Captcha, HangUp, NoBlock, Verbatim
from capture.replay.server import ReplayServer
from capture.study.folder import Study
from citepanel import read_rows
from tests.capture.browser.assist.person import TIME_ZONE, make_study
from tests.citepanel.rule_tools.examples import NEW_LAYOUT, write_rule
from tests.samples import ANSWER, CAPTCHA, card, check_faults, logged_deviations, overview_page

SLOW = replace(ANSWER, stalls=(0, 6), early_cards=True)
MORE = replace(
    ANSWER, behind_show_all=(AnswerSource("https://more.example/", "More"),), no_store=True
)


def server_of(scenes):
    return ReplayServer(lambda search: scenes.get(search.query, ANSWER))


def queries(server):
    return [search.query for search in server.searches]


def search(person, run, server):
    """Presses the key, and waits until the page has begun to show."""
    before = len(server.searches)
    person.press()
    run.until(lambda: len(server.searches) > before)
    time.sleep(1.5)


def test_one_press_makes_one_search_and_one_row(person, assisted, study, cli):
    account = (("Set-Cookie", "SID=the-cookie"),)
    signed_in = Verbatim(
        overview_page("An answer.", card("https://a.example/")).encode(), 200, account
    )
    new = Verbatim(NEW_LAYOUT.encode())
    scenes = {
        "slow": SLOW,
        "more": MORE,
        "none": NoBlock(),
        "new": new,
        "dropped": HangUp(),
        "own": signed_in,
    }
    make_study(study, scenes)
    with server_of(scenes) as server, assisted(server) as run:
        person.pair(run)
        time.sleep(2)
        assert (queries(server), list(study.glob("evidence/*"))) == ([], [])
        search(person, run, server)
        person.press()  # Too early.
        run.rows(1)
        time.sleep(2)
        assert queries(server) == ["slow"]
        for count in (2, 3, 4, 5):
            person.press()
            run.rows(count)
        sent = queries(server)
        time.sleep(3)  # The browser would have reloaded its error page by now.
        assert queries(server) == sent
        person.press()
        assert run.end() == 0
    slow, more, none, new, dropped, own = rows = read_rows(study)
    assert (slow.text, len(slow.citations), len(more.citations)) == (ANSWER.text, 3, 4)
    assert (none.outcome, dropped.outcome, more.expanded[-1]) == ("absent", "error", "show-all")
    assert (none.signed_in, own.signed_in, {row.assisted for row in rows}) == (False, True, {True})
    assert (more.timezone, more.viewport != "1366x900") == (TIME_ZONE, True)
    assert check_faults(study) == []
    assert not any(b"the-cookie" in path.read_bytes() for path in study.rglob("*.jsonl"))
    cli("reextract", "--rule", write_rule(study.parent), cwd=study)
    assert cli("report", "--out", "report.html", cwd=study).returncode == 0
    report = (study / "report.html").read_bytes()
    assert b"own browser (--assist)" in report
    # A rule has read an answer from `new`, but its picture shows the whole window.
    pictures = (Study(study).evidence.screenshot_path(row.screenshot_sha256) for row in (more, new))
    assert [base64.b64encode(path.read_bytes()) in report for path in pictures] == [True, False]
    assert read_rows(study)[3].outcome == "rendered"


def test_a_hand_on_the_tab_gives_a_failure_and_keeps_nothing(person, assisted, study):
    follow_up = "<script>onclick = () => fetch('/async/folif')</script>"
    in_place = "<script>onclick = () => history.pushState(0, '', '/search?q=private')</script>"
    scenes = {
        "reloaded": SLOW,
        "edited": SLOW,
        "gone back": SLOW,
        "left": SLOW,
        "asked more": replace(SLOW, backdrop=follow_up),
        "edited in place": replace(SLOW, backdrop=in_place),
        "closed": SLOW,
        "clicked": replace(MORE, stalls=(0, 7), gap=1),
    }
    make_study(study, scenes)
    with server_of(scenes) as server, assisted(server) as run:
        server.pages["/async/folif"] = Verbatim(b"{}")
        hands = [
            lambda: person.key("ctrl+r"),
            lambda: person.go_to(f"{server.url}/search?q=private"),
            lambda: person.key("alt+Left"),
            lambda: person.go_to("chrome://version"),
            *[lambda: person.click(600, 900)] * 2,
            lambda: person.key("ctrl+w"),
            lambda: person.click(600, 900),
        ]
        person.pair(run)
        for count, hand in enumerate(hands, 1):
            search(person, run, server)
            hand()
            run.rows(count)
        run.end()
    *disturbed, clicked = read_rows(study)
    kept = {row.prompt: (row.outcome, row.page_sha256, row.final_url) for row in disturbed}
    assert kept == dict.fromkeys(list(scenes)[:-1], ("error", None, None))
    assert all("before" in row.reason for row in disturbed)
    assert (clicked.outcome, clicked.text) == ("rendered", ANSWER.text)
    assert not any(b"private" in path.read_bytes() for path in study.rglob("*.jsonl"))


def test_a_page_that_waits_to_be_seen_is_not_called_absent(person, assisted, study):
    shy = LoadKinds("shy", 0, fails=False).late_request()
    wait = "<script>const later = setTimeout; setTimeout = (go) => later(async () => {"
    wait += (
        "while (document.hidden) await new Promise((on) => later(on, 100)); go() }, 900)</script>"
    )
    page = shy.scene.body.replace(b"<script>setTimeout", f"{wait}<script>setTimeout".encode())
    make_study(study, ["shy"])
    server = serving({"shy": replace(shy, scene=Verbatim(page, delay=1.5))})
    with server, assisted(server) as run:
        person.pair(run)
        person.press()
        run.until(lambda: server.searches)
        person.key("ctrl+1")
        time.sleep(6)
        assert read_rows(study) == []
        person.key("ctrl+2")
        assert run.end() == 0
    assert shy.matches(*read_rows(study))


def test_it_finishes_a_window_that_walls_have_stopped(person, assisted, study, cli):
    make_study(study, ["one", "two"])
    solvable = f"{CAPTCHA}<script>onclick = () => location = location.href + '&ok=1'</script>"
    with ReplayServer(lambda _: Captcha()) as server:
        for _ in range(4):  # More than the attempts that a trial has.
            done = cli("run", "W1", "--headless", "--retry", "--base-url", server.url, cwd=study)
        assert f"run W1 --base-url {server.url} --assist --retry" in done.stderr
        server.searches.clear()
        with assisted(server) as run:
            person.pair(run)
            person.press()
            run.rows(1)
            server.choose_scene = lambda search: (
                replace(MORE, gap=1)
                if "ok" in search.parameters
                else Verbatim(solvable.encode(), 429)
            )
            person.press()  # At a wall, that searches again.
            run.rows(2)
            time.sleep(2)
            assert len(server.searches) == 2
            person.click(600, 900)
            run.rows(3)
            server.choose_scene = lambda _: ANSWER
            person.press()
            assert run.end() == 0
    assert (person.presses, len(server.searches)) == (3, 4)
    assert [(row.outcome, row.assisted) for row in read_rows(study)] == [("rendered", True)] * 2
    assert [topic for topic, _ in logged_deviations(study)] == ["assisted"]


def test_after_a_wall_a_page_that_is_reloaded_is_not_the_retry(person, assisted, study):
    make_study(study, ["one"])
    go_on = "<script>onclick = () => location = location.href + '&ok=1'</script>"
    page = overview_page("An answer.", card("https://a.example/"))
    reloads = page.replace(
        "</body>", "<script>setTimeout(() => location.reload(), 800)</script></body>"
    )
    scenes = iter(
        [
            Verbatim(f"{CAPTCHA}{go_on}".encode(), 429),
            *(Verbatim(markup.encode()) for markup in (reloads, page)),
            ANSWER,
        ]
    )
    with ReplayServer(lambda _: next(scenes)) as server, assisted(server) as run:
        person.pair(run)
        person.press()
        run.rows(1)
        person.click(600, 900)
        run.until(lambda: "Going on." in run.stderr)
        person.press()
        assert run.end() == 0
    assert [row.text for row in read_rows(study)] == [ANSWER.text]


def test_a_killed_run_and_a_killed_browser_lose_one_load_each(person, assisted, study):
    scenes = {"one": ANSWER, "two": SLOW, "three": SLOW, "four": ANSWER}
    make_study(study, scenes)
    with server_of(scenes) as server:
        with assisted(server) as run:
            person.pair(run)
            person.press()
            run.rows(1)
            search(person, run, server)
        person.press()  # No run is paired.
        with assisted(server) as run:
            person.pair(run)
            person.press()
            run.rows(1)
            search(person, run, server)
            spent = run.address()
            person.quit()
            run.until(lambda: run.address() != spent)
            person.pair(run)
            person.press()
            assert run.end() == 0
    assert queries(server) == ["one", "two", "two", "three", "four"]
    assert [(row.outcome, row.lost_loads) for row in read_rows(study)] == [
        ("rendered", 0),
        ("rendered", 1),
        ("error", 0),
        ("rendered", 0),
    ]


def test_failed_loads_are_told_from_whole_ones_with_no_request_of_its_own(person, assisted, study):
    kinds = "cut document", "failed script", "proxy notice"
    cases = [(kinds[0], 0), (kinds[1], 3), (kinds[1], 5), (kinds[2], 1), (kinds[2], 2)]
    cases = [(*case, True) for case in cases] + [(kind, 0, False) for kind in kinds]
    loads = {
        f"load {number}": KINDS[kind](LoadKinds(f"load {number}", seed, fails=fails))
        for number, (kind, seed, fails) in enumerate(cases)
    }
    renamed = replace(ANSWER, stalls=(1.5, 4), early_cards=True, address="/new", no_store=True)
    renamed = replace(renamed, background="heartbeat")
    loads["renamed"] = replace(loads["load 5"], scene=renamed, answer=ANSWER)
    broken = Verbatim(loads["load 5"].scene.body[:2000], 200, (("Content-Length", "99999"),))
    loads["broken off"] = Load(broken, ("incomplete",))
    for kind in ("prefetch", "prerender"):
        rules = json.dumps({kind: [{"source": "list", "urls": [f"/goto?url={kind}"]}]})
        guesses = f'<script type="speculationrules">{rules}</script>'
        scene = replace(ANSWER, stalls=(0, 1), backdrop=guesses)
        loads[kind] = Load(scene, ("rendered",), ANSWER, {f"/goto?url={kind}": Verbatim(b"<p>A")})
    make_study(study, loads)
    with serving(loads) as server, assisted(server) as run:
        person.pair(run)
        for count in range(1, len(loads) + 1):
            person.press()
            run.rows(count)
    rows = read_rows(study)
    assert [(r.prompt, r.outcome) for r in rows if not loads[r.prompt].matches(r)] == []
    assert len(server.searches) == len(rows) == len(loads)
    assert {"/goto?url=prefetch", "/goto?url=prerender"} <= {*server.visits}
    assert len(server.visits) == len(set(server.visits)) + 2  # Only `/related` is asked again.
