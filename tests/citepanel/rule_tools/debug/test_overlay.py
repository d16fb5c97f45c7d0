"""The overlay, in a Chromium with a window."""

import asyncio
import os
import socket
import subprocess

import pytest

from capture.browser.viewer import viewer
from capture.profile import Profile
from citepanel.rule_tools.debug.overlay import DebugSession
from citepanel.rule_tools.named_page import SavedSource
from tests.citepanel.rule_tools.examples import NEW_LAYOUT, write_rule
from tests.extractors.fixture_folders import page_of
from tests.samples import card, in_thread, overview_page

SHOWN = """() => {
  const root = document.querySelector("citepanel-overlay").shadowRoot;
  const texts = (selector) => [...root.querySelectorAll(selector)].map((node) => node.textContent);
  const answer = root.querySelector(".box.container")?.getBoundingClientRect();
  const inside = (box) => box.left >= answer.left && box.right <= answer.right + 1;
  return {
    outcome: texts(".outcome")[0],
    labels: texts(".box.container, .box.heading"),
    links: texts(".box.link:not(.outside)"),
    listed: texts("li.citation").length,
    area: answer && answer.width * answer.height,
    boxed: [...root.querySelectorAll(".box.citation")].every((node) =>
      inside(node.getBoundingClientRect())),
    colours: ["citation", "rejected", "unread"]
      .map((fate) => root.querySelector(`.box.${fate}`))
      .map((box) => box && getComputedStyle(box).borderColor),
  };
}"""


@pytest.fixture
def headed(display, monkeypatch):
    """Call it with a coroutine function of the window and of a way to show a page in it."""
    for name, value in display.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name, raising=False)

    async def watch(test):
        async with viewer(profile := Profile(gl="my"), headless=False) as window:

            async def show(data, *rules):
                source = SavedSource("<b>page</b>", data)
                session = DebugSession(source, rules, profile, lambda _: None, print)
                await session.show(window, explanations := session.read())
                return await window.page.evaluate(SHOWN), explanations[0].reading

            assert "Headless" not in await window.page.evaluate("navigator.userAgent")
            await test(window, show)

    return lambda test: in_thread(asyncio.run, watch(test))


def test_the_choices_of_each_rule_and_the_fate_of_each_link(headed, tmp_path):
    async def test(window, show):
        shown, _ = await show(NEW_LAYOUT.encode())
        assert (shown["outcome"], shown["links"].count("not read")) == ("unrecognised", 4)
        assert {"container: aio-w2, v2", "container: v1", "heading: aio-w2, v1, v2"} <= {
            *shown["labels"]
        }
        await window.page.get_by_role("button", name="v1").click()
        assert (await window.page.evaluate(SHOWN))["listed"] == 5
        shown, _ = await show(NEW_LAYOUT.encode(), str(write_rule(tmp_path)))
        assert shown["links"] == ["1", "Google's own link", "1", "2", "3", "Google's small print"]
        assert shown["colours"] == ["rgb(21, 128, 61)", "rgb(180, 83, 9)", None]
        await window.page.keyboard.press("Enter")
        assert await window.wants_again()
        await window.complain("Line 3 is not valid.")
        assert (await window.page.evaluate(SHOWN))["outcome"] == "not read"
        await window.page.reload()
        assert await window.wants_again()
        shown, _ = await show(page_of("classic-html-only-save"))
        assert shown["listed"] == 3
        assert await window.page.get_by_text("(in data)").count() == 0
        inline = '<a href="https://c.example/">Not listed</a> <a href="https://b.example/">Next</a>'
        cards = card("https://a.example/") + card("https://b.example/")
        shown, _ = await show(overview_page(inline, f"<ul>{cards}</ul>").encode())
        assert shown["links"] == ["cited", "2", "1", "2"]
        assert await window.page.locator("li.citation").all_text_contents() == [
            "1 https://a.example/",
            "2 https://b.example/",
            "cited https://c.example/",
        ]
        await window.page.close()
        assert not await window.wants_again()

    headed(test)


def test_on_real_pages(headed, shared):
    names = ["aio-2025-04-*", "aio-2025-cancer-*", "aio-2026-02-bananas-*", "mode-2026-01-*"]

    async def test(window, show):
        for name in names:
            shown, reading = await show(next(shared.glob(f"pages/{name}")).read_bytes())
            assert (shown["outcome"], shown["listed"]) == ("rendered", len(reading.citations))
            assert shown["area"] > 200_000, "a blank page has no such box"
            assert shown["boxed"]
            assert sum(label.isdigit() for label in shown["links"]) >= 2
        for name, outcome in [("absent-2026-04-*", "absent"), ("wall-captcha-ko*", "walled")]:
            shown, _ = await show(next(shared.glob(f"pages/{name}")).read_bytes())
            assert shown["outcome"] == outcome

    headed(test)


def test_a_saved_page_runs_nothing_and_connects_to_nothing(headed):
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    ran = "window.ran = true"
    active = (
        f"<script>{ran}</script><script src='{url}/s.js'></script><svg onload='{ran}'></svg>"
        f"<img src='{url}/i.png' onerror='{ran}'><iframe src='{url}/f'></iframe>"
        f"<link rel='preconnect' href='{url}'><style>@import '{url}/c.css';</style>"
        f"<meta http-equiv='refresh' content='0;url={url}/r'><video src='{url}/v'></video>"
        f"<noscript><style>div {{ display: none }}</style></noscript>"
        f"<form action='{url}/form'><button id='send'>Send</button></form>"
        f"<a id='out' href='{url}/a' target='_blank' ping='{url}/p' onclick='{ran}'>Leave</a>"
    )
    markup = card(f"https://a.example/<img src=x onerror={ran.replace(' ', '')}>")

    async def test(window, show):
        page = window.page
        shown, _ = await show(overview_page(f"An answer.{active}", markup).encode())
        await page.click("#out")
        await page.click("#send", no_wait_after=True)
        await page.wait_for_timeout(500)
        assert await page.evaluate(SHOWN) == shown
        assert await page.evaluate("window.ran") is None
        assert await page.get_by_text("An answer.").first.is_visible()
        assert await page.locator("aside img, aside h1 b").count() == 0
        assert len(page.context.pages) == 1

    with listener:
        headed(test)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_enter_reads_the_page_again_with_the_file_as_it_now_stands(tmp_path, program, display):
    (tmp_path / "page.html").write_text(NEW_LAYOUT, "utf-8")
    write_rule(tmp_path, 'return Finding("absent")')
    with subprocess.Popen(
        [program, "debug", "page.html", "--rule", "my_rule.py"],
        cwd=tmp_path,
        env={name: value for name, value in (os.environ | display).items() if value},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as debug:

        def up_to_prompt(typed=""):
            print(typed, end="", file=debug.stdin, flush=True)
            text = ""
            while "Press Enter" not in text and (line := debug.stdout.readline()):
                text += line
            return text

        assert "=> absent" in up_to_prompt()
        write_rule(tmp_path, "return (")
        assert "is not valid Python" in up_to_prompt("\n")
        write_rule(tmp_path)
        assert "=> rendered" in up_to_prompt("\n")
        assert up_to_prompt("q\n") == ""
    assert debug.returncode == 0
