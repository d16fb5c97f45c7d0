"""Sample answers and pages, and functions that record windows of them, for all tests to use."""

import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html import escape

import pytest

from capture.lane import Capture, Cleared
from capture.replay.scenes import AnswerParagraph, AnswerSource, StreamedAnswer
from capture.replay.server import ReplayServer
from capture.study.check.study import check_study
from capture.study.deviations import read_deviations
from capture.study.folder import Study
from capture.study.records import Ending, Load
from capture.window.browser_runner import BrowserRunner
from capture.window.listener import Listener
from capture.window.plan import make_plan
from capture.window.recorder import Recorder
from capture.window.request import Request
from capture.window.run import collect_window
from capture.window.stopping import Interruption, StoppedError
from citepanel import read_rows

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, modes or links")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="depends on Linux's environment")

GUIDE = AnswerSource("https://www.guide.example/a?id=7", "A guide")
VIDEO = AnswerSource("https://www.youtube.com/watch?v=abc123XYZ_0", "A video")
FORUM = AnswerSource("https://forum.example/t/9", "A thread")
ANSWER = StreamedAnswer(
    (
        AnswerParagraph("The first claim stands here.", (GUIDE, VIDEO)),
        AnswerParagraph("The second claim follows it."),
        AnswerParagraph("The third claim ends the answer.", (FORUM,)),
    )
)
QUICK_PROFILE = 'gl = "my"\npause = 0\nabsent_after = 1.5\npatience = 2.5\n'
FOOTER = '<div data-xid="Gd7Hsc">AI responses may include mistakes.</div>'


def comment(*item):
    return f"<!--TgQPHd|||{escape(json.dumps([item]))}-->"


def card(href, title="A title"):
    label = f"{title}. Opens in new tab."
    return f'<li><div data-src-id="1"><a href="{href}" aria-label="{label}"></a>{title}</div></li>'


def reply(body, sources="", opening='<span data-subtree="aimfl"></span>'):
    """Returns an answer's markup. `opening` is the element that tells an answer from a notice."""
    return (
        f'<div data-scope-id="turn"><div data-subtree="aimc"><div data-container-id="main-col">'
        f'{opening}{body}{FOOTER}</div><div data-container-id="rhs-col">{sources}</div></div></div>'
    )


def results_page(above="", among=""):
    organic = '<a href="https://organic.example/"><h3>An organic result</h3></a>'
    return f'<html lang="en"><body>{above}<div id="rso">{among}{organic}</div></body></html>'


def overview_page(body, sources=""):
    return results_page(f'<div id="eKIzJc">{reply(body, sources)}</div>')


def mode_page(inside, question="a question"):
    echo = f'<span role="heading">{question}</span>'
    return f'<html><body><div data-xid="aim-mars-turn-root">{echo}{inside}</div></body></html>'


def in_thread(function, *arguments):
    """Calls a function in another thread, since pytest-playwright keeps an event loop in this."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def write_panel(folder, prompts):
    folder.mkdir(parents=True, exist_ok=True)
    rows = [{"id": prompt, "prompt": prompt} for prompt in prompts]
    (folder / "panel.json").write_text(json.dumps(rows), "utf-8")
    return folder / "panel.json"


def run_window(folder, server, prompts, profile, engines=("aio",), **options):
    """Runs window W1 once in Chromium, against a server that is already running."""
    panel = write_panel(folder, prompts)
    (folder / "profiles").mkdir(exist_ok=True)
    (folder / "profiles/test.toml").write_text(profile, "utf-8")
    request = Request(
        "W1", folder, panel, "test", engines, base_url=server.url, headless=True, **options
    )
    return in_thread(collect_window, request, Listener())


def capture_from(folder, server, prompts, profile=QUICK_PROFILE, engines=("aio",), **options):
    """Captures each prompt from the server, going on past walls. Returns rows by prompt."""
    with server:
        for _ in prompts:
            summary = run_window(folder, server, prompts, profile, engines, **options)
            if not summary.status.remaining:
                break
    return {row.prompt: row for row in read_rows(folder)}


def capture_scenes(folder, scenes, profile=QUICK_PROFILE, engines=("aio",), **options):
    """Captures a scene for each prompt. Returns the rows by prompt, and the server."""
    server = ReplayServer(lambda search: scenes[search.query])
    return capture_from(folder, server, scenes, profile, engines, **options), server


class PagesLane:
    """Stands in for the browser: gives each trial the next page, or (ending, page) pair."""

    visible = True

    def __init__(self, pages):
        self.pages = iter(pages)

    async def capture(self, trial, is_stopping):
        page = next(self.pages)
        ending, page = page if isinstance(page, tuple) else (Ending.FINISHED, page)
        reason = None if ending is Ending.FINISHED else f"it {ending}"
        load = Load(ending=ending, ending_reason=reason, requested_url="http://127.0.0.1/search")
        return Capture(load, page and page.encode())

    async def prepare(self, trial, left):
        return False

    async def show(self, row):
        pass

    async def wall_cleared(self, url):
        return Cleared.TO_THE_SEARCH

    async def leave(self):
        pass


class UnsleepingInterruption(Interruption):
    """An interruption whose `sleep` notes each wait in place of making it."""

    def __init__(self, waits):
        super().__init__()
        self.waits = waits

    async def sleep(self, seconds):
        self.waits.append(seconds)


def record_pages(folder, pages, window="W1", listener=None, waits=None, lane=None, **options):
    """Runs a window with no browser. Returns what stopped it, if anything did."""
    plan = make_plan(Request(window, folder, **{"engines": ["aio"], "pause": 0} | options))
    with closing(Recorder(plan, plan.header())) as recorder:
        sleeper = UnsleepingInterruption([] if waits is None else waits)
        runner = BrowserRunner(
            plan, lane or PagesLane(pages), recorder, listener or Listener(), sleeper
        )
        try:
            return in_thread(asyncio.run, runner.ask_trials())
        except StoppedError as stop:
            return stop


def run_without_loads(study, **options):
    """Runs window W1, checks that it found nothing to load, and returns its summary."""
    with ReplayServer(lambda _: ANSWER) as server:
        request = Request("W1", study, base_url=server.url, headless=True, **options)
        summary = in_thread(collect_window, request, Listener())
    assert server.searches == []
    return summary


def first_run(study, pages, **options):
    """Records a window with a prompt for each page: p0, p1 and so on."""
    panel = write_panel(study.parent, [f"p{n}" for n in range(len(pages))])
    return record_pages(study, pages, panel=panel, **options)


def plan_for(study, window="W1", **options):
    return make_plan(Request(window, study, **{"engines": ["aio"], "pause": 0} | options))


def to_do(study, window="W1", **options):
    return [key[1] for key in plan_for(study, window, **options).to_do]


def ledger_of(study, window="W1"):
    return min(study.glob(f"ledgers/{window}/*.jsonl"), key=lambda path: path.stat().st_mtime_ns)


RENDERED = overview_page("An answer.", card("https://a.example/"))
ABSENT = results_page()
CAPTCHA = '<form id="captcha-form"></form>'
FAILED = (Ending.FAILED, None)


def write_settings(study, text):
    study.mkdir(exist_ok=True)
    (study / "study.toml").write_text(text, "utf-8")


def logged_deviations(study):
    return [(entry.topic, entry.text) for entry in read_deviations(Study(study))]


def check_faults(study):
    findings = check_study(Study(study))
    return [(finding.kind, finding.message) for finding in findings if finding.kind != "note"]
