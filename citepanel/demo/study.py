"""Makes the demo's study and captures its two windows."""

import itertools
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from importlib import resources
from pathlib import Path

from capture.browser.launch import working_browser
from capture.browser.machine import has_display
from capture.errors import InputError
from capture.files.access import write_atomically
from capture.files.toml import read_toml, validated
from capture.panel.panel_file import read_panel
from capture.profile import Profile
from capture.replay.apis import ApiServer
from capture.study.folder import Study, check_can_hold_study
from capture.study.settings import write_settings
from capture.vendors.services import services
from capture.window.listener import Listener
from capture.window.request import Request
from capture.window.run import Summary, collect_window
from capture.window.stopping import Cause
from citepanel.cited_pages.fetching import FetchOptions
from citepanel.cited_pages.gathering import PageSources
from citepanel.coding.coded import load_coded
from citepanel.coding.drafting.drafts import fetch_pages
from citepanel.demo.script import BRANDS, SITE_TYPES, DemoScript
from citepanel.demo.sites import served_pages
from citepanel.verification.claims.answers import claims_of_windows, read_verdict_log
from citepanel.verification.claims.checking import ClaimCheck
from citepanel.verification.judging.model_stage import ModelJudge
from extractors.outcomes import SURFACES, Engine

_BUNDLED = Path(str(resources.files(__package__)))
_APIS = (Engine.GEMINI, Engine.OPENAI)
_FILLED_SHEETS = ("first-coder.csv", "second-reader.csv", "resolutions.csv")
_SYNTHETIC_NOTE = (
    b"This study was made by `citepanel demo`. Its pages, answers and sites are invented.\n"
)


def unused_folder() -> Path:
    """Returns `citepanel-demo`, with a number after it if that name is taken."""
    names = (f"citepanel-demo{f'-{n}' if n > 1 else ''}" for n in itertools.count(1))
    return next(folder for folder in map(Path, names) if not folder.exists())


def run_demo(
    folder: Path,
    listen: Callable[[], AbstractContextManager[Listener]],
    say: Callable[[str], None],
    *,
    headless: bool,
) -> bool:
    """Makes the study, captures its windows and checks their claims.

    Returns whether both windows were finished.
    """
    check_can_hold_study(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Give the demo a new folder with --study.")
    headless = headless or not has_display()
    profile = _BUNDLED / "profile.toml"
    working_browser(validated(Profile, read_toml(profile, "profile"), profile), headless=headless)
    write_atomically(folder / "SYNTHETIC.txt", _SYNTHETIC_NOTE)
    write_atomically(folder / "profiles" / "demo.toml", profile.read_bytes())
    write_atomically(
        folder / "panel.csv", (_BUNDLED / "panel.csv").read_text("utf-8").encode("utf-8-sig")
    )
    apis = [engine for engine in _APIS if services()[engine].is_installed()]
    if not apis:
        say("The api extra is not installed, so the demo leaves out Gemini and OpenAI.")
    _write_settings(Study(folder), [*SURFACES, *apis])
    script = DemoScript(read_panel(folder / "panel.csv"))

    def collect(request: Request) -> Summary:
        with listen() as listener:
            return collect_window(request, listener)

    # A browser folder of its own keeps the demo away from the user's real cookies.
    with (
        ApiServer(script.respond, script) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
    ):
        for script.window in ("W1", "W2"):
            request = Request(
                script.window,
                folder,
                profile="demo",
                base_url=server.url,
                headless=headless,
                pause=0,
                home=Path(home),
                access=server.access("the-demo-needs-no-key"),
            )
            summary = collect(request)
            if summary.stop and summary.stop.cause is Cause.WALL:
                say("The run stopped at a wall, as it should. It now resumes, like `run --retry`.")
                summary = collect(replace(request, retry=True))
            if not summary.finished:
                return False
        # The invented sites go with the server, so they could not be fetched later.
        server.pages |= served_pages()
        coded, fetch_options = load_coded(folder), FetchOptions(pause=0, stand_in=server.url)
        fetch_pages(coded, fetch_options)
        claims = claims_of_windows(
            coded.study, coded.sample, read_verdict_log(coded.study), coded.sample.windows()
        )
        ClaimCheck(coded.study, claims, (), PageSources(fetch_options), ModelJudge(None, say)).run()
    for name in _FILLED_SHEETS:
        write_atomically(folder / "examples" / name, (_BUNDLED / name).read_bytes())
    return True


def _write_settings(study: Study, engines: list[Engine]) -> None:
    brand, *competitors = ({"name": name, "domains": [site]} for name, site in BRANDS.items())
    lines = ["site,type", *(f"{site},{kind}" for site, kind in SITE_TYPES.items())]
    write_atomically(study.folder / "types.csv", "".join(f"{line}\n" for line in lines).encode())
    settings = {
        "profile": "demo",
        "site_types": "types.csv",
        "brand": brand,
        "competitors": competitors,
    }
    write_settings(
        study.settings_path, settings | {"engines": [engine.value for engine in engines]}
    )
