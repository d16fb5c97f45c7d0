"""Several markets in one window: the plan, the run, the APIs, `status` and imports."""

import json
import shlex
from itertools import repeat

import pytest

from capture.browser.data_folder import data_folder, locked_data_folder
from capture.errors import InputError
from capture.replay.scenes import Captcha, Verbatim
from capture.replay.server import ReplayServer
from capture.study.folder import Study
from capture.window.request import Request
from capture.window.run import collect_window
from capture.window.run_plan import plan_run
from capture.window.stopping import Cause, Interruption
from citepanel import read_rows
from tests.capture.api.windows import WarningListener, run_apis, trials
from tests.samples import (
    FAILED,
    RENDERED,
    PagesLane,
    card,
    check_faults,
    first_run,
    in_thread,
    logged_deviations,
    overview_page,
    record_pages,
    write_settings,
)

SETTINGS = 'profile = ["us", "uk"]\nengines = ["aio"]\nmax_failures = 1\n'


@pytest.fixture
def listed(study):
    write_settings(study, SETTINGS)
    (study / "panel.csv").write_text("id,prompt\nA,one\nB,two\n")
    return study


def to_do(study, window="W1", **options):
    run = plan_run(Request(window, study, **options))
    return [f"{key[3]} {key[1]}" for plan in run.plans for key in plan.to_do]


def asked(study):
    return sorted(f"{row.profile} {row.prompt_id} {row.outcome}" for row in read_rows(study))


def status_of(cli, study):
    lines = map(json.loads, cli("status", "--study", study, "--json").stdout.splitlines())
    return {line["profile"]: (line["remaining"], line["skipped"]) for line in lines}


def next_command(cli, study):
    (line,) = (n for n in cli("status", "--study", study).stdout.splitlines() if " run " in n)
    return shlex.split(line)[1:]


@pytest.fixture
def run_pages(listed, monkeypatch):
    """Runs W1 with a stand-in for Chromium, which gives each market these pages."""

    def run(pages, listener=None, **options):
        class Lane(PagesLane):
            browser = None

            def __init__(self, request, profile, folder, warn):
                super().__init__(pages.get(folder.name, repeat(RENDERED)))

            async def open(self):
                pass

            aclose = open

        monkeypatch.setattr("capture.browser.lane.BrowserLane", Lane)
        monkeypatch.setattr("capture.browser.doctor.browser_checks", lambda *_, **__: ("", "", []))
        request = Request("W1", listed, **{"pause": 0} | options)
        return in_thread(collect_window, request, listener or WarningListener())

    return run


@pytest.mark.parametrize(
    "line",
    [
        'profile = ["us", "uk"]',
        'profiles = ["us", "uk"]',
        'Profiles = "us, uk"',
        'profile = [" US", "uk.toml", "us", ""]',
    ],
)
def test_the_ways_to_list_markets(study, line):
    write_settings(study, line)
    assert Study(study).settings().profiles == ["us", "uk"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('profile = ["us", "mars"]', "no profile called mars. Choose from malaysia, uk, us"),
        ("profile = []", 'several, as in ["us", "uk"]'),
        ('profile = ["us", 7]', 'several, as in ["us", "uk"]'),
        ('profile = "us"\nprofiles = ["uk"]', "Keep one of the lines"),
    ],
)
def test_a_bad_list_is_refused_before_anything_is_written(cli, listed, line, message):
    write_settings(listed, line)
    done = cli("run", "W1", "--study", listed)
    assert (done.returncode, message in done.stderr, Study(listed).windows()) == (2, True, [])


def test_a_dry_run_says_each_trials_market(cli, listed):
    done = cli("run", "W1", "--study", listed, "--dry-run")
    assert done.stdout.splitlines() == [
        f"W1\t{key}\taio\t{market}\tdraw 1\t{prompt}"
        for market in ("us", "uk")
        for key, prompt in (("A", "one"), ("B", "two"))
    ]
    assert "Window W1: 4 trials to do, 20 s apart, in about 2 minutes" in done.stderr
    assert to_do(listed, profile="uk") == ["uk A", "uk B"]


@pytest.mark.parametrize("own", [{"assist": True, "attended": True}, {"attach": "9222"}])
def test_a_persons_own_browser_takes_one_market_at_a_time(listed, own):
    with pytest.raises(InputError, match="with --profile us and then with --profile uk"):
        to_do(listed, **own)
    record_pages(listed, repeat(RENDERED), profile="us")
    assert to_do(listed, **own) == ["uk A", "uk B"]


def test_the_pause_is_kept_between_markets(run_pages, listed, monkeypatch):
    waits = []

    async def note(_, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Interruption, "sleep", note)
    assert run_pages({}, pause=7).finished
    assert (waits, Study(listed).settings().profiles) == ([7, 7, 7], ["us", "uk"])
    assert (check_faults(listed), logged_deviations(listed)) == ([], [])


def test_failures_in_one_market_do_not_hold_up_the_next(run_pages, listed):
    summary = run_pages({"us": repeat(FAILED)})
    assert [(stop.cause, stop.profile) for stop in summary.stops] == [(Cause.FAILURES, "us")]
    assert asked(listed) == ["uk A rendered", "uk B rendered", "us A error"]
    assert (summary.finished, to_do(listed, retry=True)) == (False, ["us B", "us A"])


def test_ctrl_c_leaves_the_next_market_on_record(run_pages, listed, cli, clock):
    class Stopping(WarningListener):
        def asking(self, trial, left):
            if left == 3:
                raise KeyboardInterrupt

    assert run_pages({}, Stopping()).stop.cause is Cause.INTERRUPT
    clock(days=3)
    assert status_of(cli, listed) == {"us": (1, False), "uk": (2, True)}
    assert next_command(cli, listed) == ["run", "W1", "--study", str(listed), "--late"]


def test_a_market_that_profile_left_out_is_skipped_for_good(run_pages, listed, cli, clock):
    assert run_pages({}, profile="us", draws=2).finished
    clock(days=3)
    assert status_of(cli, listed) == {"us": (0, False), "uk": (4, True)}
    assert "The market uk was skipped" in cli("status", "--study", listed).stdout
    assert next_command(cli, listed)[-3:] == ["--profile", "uk", "--late"]
    for words in (["sources"], ["overlap", "us", "uk"]):
        assert "row yet in W1/aio/uk" in cli("analyse", *words, "--study", listed).stderr
    assert run_pages({}, late=True).finished
    assert (status_of(cli, listed)["uk"], check_faults(listed)) == ((0, False), [])


def test_a_market_listed_later_joins_only_the_open_window(study, cli, clock):
    first_run(study, [RENDERED], profile="us")
    clock(days=7)
    record_pages(study, repeat(RENDERED), "W2", draws=2)
    path = study / "study.toml"
    path.write_text(path.read_text("utf-8").replace('= "us"', '= ["us", "uk"]'), "utf-8")
    # It gets the window's one engine and two draws, and not those of the settings.
    assert (to_do(study), to_do(study, "W2")) == ([], ["uk p0", "uk p0"])
    assert plan_run(Request(None, study)).first.window == "W2"
    assert next_command(cli, study)[:2] == ["run", "W2"]
    assert status_of(cli, study)["uk"] == (2, True)
    clock(days=7)
    assert (to_do(study, "W2"), list(status_of(cli, study))) == ([], ["us"])


def test_the_markets_of_a_first_run_are_remembered(run_pages, listed):
    write_settings(listed, 'profiles = ["malaysia"]')
    run_pages({}, profile="uk,us", engines=["aio"])
    assert Study(listed).settings().profiles == ["uk", "us"]


def test_an_api_is_asked_from_each_market_unless_it_takes_none(study):
    write_settings(study, SETTINGS)
    summary, server = run_apis(study, prompts=1)
    tools = [call.body["tools"][0] for call in trials(server, "openai")]
    assert [tool["user_location"]["country"] for tool in tools] == ["US", "GB"]
    assert (summary.finished, sum(call.is_check for call in server.calls)) == (True, 2)
    write_settings(study, 'profile = ["uk", "us"]')
    run_apis(study, prompts=1, window="W2")
    assert [row.profile for row in read_rows(study) if row.engine == "gemini"] == ["us", "us"]
    write_settings(study, 'profile = ["uk", "us"]\nengines = ["gemini", "openai"]')
    run = plan_run(Request("W3", study, study.parent / "panel.json", "uk"))
    assert (run.engines, list(run.left_out[0].lists)) == (["openai"], ["gemini", "openai"])


def test_one_cap_holds_for_all_markets(study):
    prices = "input_price = 0\ncached_price = 0\noutput_price = 0\nsearch_price = 1000"
    write_settings(study, f"{SETTINGS}cost_cap = 3.5\n[api.openai]\n{prices}")
    summary, _ = run_apis(study, prompts=2, engines=["openai"])
    assert [(row.profile, row.estimated_cost) for row in read_rows(study)] == [
        ("us", 1),
        ("us", 1),
        ("uk", 1),
    ]
    assert [stop.cause for stop in summary.stops] == [Cause.CAP]


def test_a_saved_page_goes_to_the_market_of_its_address(listed, bring, tmp_path):
    def page(name, market):
        url = f"https://www.google.com/search?q=one{market}"
        (tmp_path / name).write_text(f"<!-- saved from url=({len(url):04}){url} -->{RENDERED}")
        return tmp_path / name

    with pytest.raises(InputError, match="do not say which is theirs"):
        bring(page("none.html", ""))
    assert bring(page("uk.html", "&gl=gb"), page("us.html", "&gl=us")) == []
    assert "it asks for gl=de" in bring(page("de.html", "&gl=de"))[0]
    assert asked(listed) == ["uk A rendered", "us A rendered"]


def test_a_tables_line_goes_to_the_listed_market_that_it_fits(listed, bring, tmp_path):
    (listed / "profiles").mkdir()
    (listed / "profiles/germany.toml").write_text('gl = "de"\nhl = "de"')
    write_settings(listed, 'profile = ["us", "germany"]')
    table = tmp_path / "answers.csv"
    table.write_text("prompt,answer,urls,country\none,Ja.,https://a.example,Germany\n")
    assert bring(table, engines=["aio"]) == []
    assert (asked(listed), Study(listed).settings().profile) == (
        ["germany A rendered"],
        ["us", "germany"],
    )


@pytest.mark.browser
def test_two_markets_from_a_wall_to_their_overlap(cli, listed):
    def answer(search):
        market = search.parameters["gl"]
        if len(server.searches) == 2:
            return Captcha()
        cards = card("https://both.example/") + card(f"https://{market}.example/")
        cookie = ("Set-Cookie", f"market={market}; Max-Age=999")
        return Verbatim(overview_page("An answer.", cards).encode(), 200, (cookie,))

    with ReplayServer(answer) as server:
        run = ["run", "W1", "--study", listed, "--base-url", server.url, "--headless", "--pause", 0]
        with locked_data_folder(data_folder("uk")):
            assert "The profile uk is in use" in cli(*run).stderr
        assert (server.searches, Study(listed).windows()) == ([], [])

        walled = cli(*run)
        assert (walled.returncode, len(server.searches)) == (1, 2)
        assert "not yet asked: 2 in uk" in walled.stderr
        assert f"browser login --study {shlex.quote(str(listed))} --profile us" in walled.stderr

        assert cli(*run, "--retry").returncode == 0
    assert [(search.parameters["gl"], search.cookies) for search in server.searches[2:]] == [
        ("us", "market=us"),
        ("gb", ""),
        ("gb", "market=gb"),
    ]
    zones = {row.profile: row.timezone for row in read_rows(listed)}
    assert zones == {"us": "America/New_York", "uk": "Europe/London"}
    compared = cli("analyse", "overlap", "us", "uk", "--study", listed, "--json")
    assert json.loads(compared.stdout)["overlap"][0]["draws_jaccard"] == pytest.approx(1 / 3)
