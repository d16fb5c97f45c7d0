"""The frozen panel, the fixed list of trials, sub-panels, and a window's 48 hours."""

import shutil
from itertools import repeat

import pytest

from capture.study.folder import Study, create_study
from capture.study.records import now
from capture.study.status import study_status
from capture.window.listener import Listener
from capture.window.stopping import Cause
from citepanel import InputError, read_rows
from citepanel.cli.display.run_summary import print_summary
from tests.samples import (
    CAPTCHA,
    FAILED,
    RENDERED,
    first_run,
    logged_deviations,
    mode_page,
    plan_for,
    record_pages,
    reply,
    run_without_loads,
    to_do,
    write_panel,
    write_settings,
)

TABLE = "id,prompt,category\nA,first,WEB\nB,second,SEO\n"
ALIQ = "id,prompt,category,intent\n" + "".join(
    f"{kind}-{intent}-{phrasing},{kind} {intent} {phrasing},{kind},{intent}\n"
    for kind in ("WEB", "SEO", "SOC", "CON", "ADS", "BRD", "GEO")
    for intent in "PIC"
    for phrasing in "ab"
)


def save(study, text, name="panel.csv"):
    study.mkdir(exist_ok=True)
    (study / name).write_text(text, "utf-8")
    return study / name


@pytest.fixture
def begun(study):
    """W1 has A recorded, and B still to do."""
    save(study, TABLE)
    record_pages(study, [CAPTCHA])
    return study


@pytest.mark.parametrize("window", ["W1", "W2"])
@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [
        ("second", "other words", "- B: second\n+ B: other words"),
        ("B,second,SEO\n", "", "- B: second\nPut"),
        ("B,", "C,", "- B: second\n+ C: second"),
    ],
)
def test_a_changed_or_removed_prompt_is_refused_with_a_diff(begun, window, old, new, diff):
    save(begun, TABLE.replace(old, new))
    with pytest.raises(InputError) as error:
        to_do(begun, window)
    assert diff in str(error.value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("turned.tsv", "Category\tQuery\tID\nSEO\tsecond\tB\nWEB\tfirst\tA\n"),
        ("bare.txt", "second\nfirst\n"),
        ("no-ids.csv", "prompt,category\nfirst,WEB\nsecond,SEO\n"),
    ],
)
def test_the_same_prompts_saved_again_are_no_change(begun, name, text):
    plan = plan_for(begun, "W2", panel=save(begun, text, name))
    assert plan.panel_sha256 == read_rows(begun)[0].panel_sha256
    assert plan.warnings == []


def test_added_and_retired_prompts_wait_for_the_next_window(begun):
    save(begun, "id,prompt,category,retired\nA,first,WEB,\nB,second,SEO,yes\nC,third,WEB,\n")
    assert (to_do(begun), to_do(begun, "W2")) == (["B"], ["A", "C"])
    assert "from the next window on" in plan_for(begun).warnings[0]
    assert to_do(begun, engines=["ai-mode"]) == to_do(begun, profile="us") == ["A", "B"]


def test_a_prompt_that_no_window_has_asked_may_still_be_changed(begun):
    record_pages(begun, [RENDERED], panel=save(begun, TABLE + "C,thrid,WEB\n"))
    save(begun, TABLE + "C,third,WEB\n")
    assert to_do(begun, "W2") == ["A", "B", "C"]


def test_an_open_window_outlives_its_panel_file(begun):
    (begun / "panel.csv").unlink()
    assert to_do(begun) == ["B"]
    with pytest.raises(InputError, match="does not exist"):
        to_do(begun, "W2")


def test_a_panel_saved_beside_the_old_one_is_noticed(begun):
    save(begun, "first\nsecond\nthird\n", "panel.txt")
    assert "the newer panel.txt" in plan_for(begun, "W2").warnings[0]
    (begun / "panel.csv").unlink()
    assert len(to_do(begun, "W2")) == 3


def test_an_edited_frozen_panel_is_refused(begun):
    (frozen,) = begun.glob("panels/*")
    frozen.write_bytes(frozen.read_bytes().replace(b"second", b"other"))
    save(begun, TABLE.replace("second", "other"))
    with pytest.raises(InputError, match="was edited"):
        to_do(begun)


def test_a_window_keeps_the_engines_and_draws_that_it_opened_with(study):
    save(study, TABLE)
    record_pages(study, [CAPTCHA], draws=2)
    write_settings(study, 'draws = 5\n[subpanels.aio]\nonly = { id = "A" }')
    for options in ({"engines": []}, {"draws": 1}):
        plan = plan_for(study, **options)
        assert [(key[1], key[2], key[4]) for key in plan.to_do] == [
            ("B", "aio", 1),
            ("A", "aio", 2),
            ("B", "aio", 2),
        ]
        assert len(plan.warnings) == 1


def test_each_engine_takes_its_own_prompts_and_draws(study):
    save(study, ALIQ)
    write_settings(
        study,
        '[subpanels.aio]\nonly = { Intent = "c", category = ["WEB", "S?O"] }\ndraws = 2\n'
        '[subpanels.AI_Mode]\nonly.id = "*-p-A"\nwithout.category = ["GEO", "S*", "ADS"]\n',
    )
    keys = plan_for(study, engines=[]).to_do
    assert [key[1] for key in keys if key[2] == "ai-mode"] == ["WEB-P-a", "CON-P-a", "BRD-P-a"]
    assert [key[1] for key in keys if key[2] == "aio"] == [
        *("WEB-C-a", "WEB-C-b", "SEO-C-a", "SEO-C-b")
    ] * 2


@pytest.mark.parametrize("panel", [ALIQ, ALIQ.replace("category", "group")])
def test_the_aliq_protocol_asks_twelve_prompts_once_on_each_surface(study, panel):
    save(study, panel)
    settings = create_study(study, protocol="ALIQ-2026").settings()
    keys = plan_for(study, engines=[]).to_do
    assert (len(keys), len({key[1] for key in keys}), settings.gap_days) == (24, 12, [7, 10])
    assert all(key[1].endswith(("-P-a", "-I-a")) and key[1][:3] != "GEO" for key in keys)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('without = { categroy = "GEO" }', "no column categroy"),
        ('only = { arm = "en" }', "no column arm"),
        ('only = { id = "Z*" }', "No prompt of the panel fits"),
        ('only = ["*-P-a"]', "name the column too"),
        ("draws = 0", "draws"),
    ],
)
def test_a_sub_panel_that_cannot_be_meant_is_refused(study, line, message):
    save(study, ALIQ)
    write_settings(study, f"[subpanels.aio]\n{line}")
    with pytest.raises(InputError, match=message):
        to_do(study)


def test_a_pattern_that_matches_nothing_is_warned_of(study):
    save(study, ALIQ)
    write_settings(study, '[subpanels.aio]\nonly = { id = ["*-P-a", "*-J-a"] }')
    assert "*-J-a" in plan_for(study).warnings[0]


def test_after_48_hours_a_window_needs_late_and_its_rows_say_so(begun, clock):
    clock(hours=47)
    assert plan_for(begun, retry=True).lateness() is None
    clock(hours=2)
    with pytest.raises(InputError, match="--late"):
        run_without_loads(begun)
    record_pages(begun, repeat(RENDERED), late=True, retry=True)
    assert [row.late for row in read_rows(begun, all_attempts=True)] == [False, True, True]
    assert [topic for topic, _ in logged_deviations(begun)] == ["late"]
    assert run_without_loads(begun).finished


def test_a_run_stops_when_its_window_closes_under_it(study, clock):
    listener = Listener()
    listener.recorded = lambda _: clock(hours=30)
    assert first_run(study, [RENDERED] * 3, listener=listener).cause is Cause.LATE
    assert [row.late for row in read_rows(study)] == [False, False]


def test_next_resumes_the_open_window_and_then_opens_one_by_the_date(begun, clock):
    clock(hours=25)
    today = now().date().isoformat()
    assert plan_for(begun, None).window == "W1"
    record_pages(begun, [RENDERED], None)
    assert plan_for(begun, None, retry=True).window == "W1"
    assert plan_for(begun, None).window == today
    record_pages(begun, [RENDERED, FAILED], None)
    assert (plan_for(begun, None).window, to_do(begun, None)) == (today, [])


def test_next_passes_over_a_window_that_ran_out_of_time(begun, clock):
    clock(days=7)
    plan = plan_for(begun, None)
    assert plan.window == now().date().isoformat()
    assert "W1 ran out of time" in plan.warnings[0]
    assert plan_for(begun, None, late=True).window == "W1"


def test_a_plan_is_made_again_if_another_run_got_there_first(study, tmp_path):
    plan = plan_for(study, panel=write_panel(tmp_path, ["p0", "p1"]))
    first_run(study, [CAPTCHA, RENDERED])
    assert [key[1] for key in plan.refreshed().to_do] == ["p1"]
    assert plan.refreshed().header().opens == []


def test_a_window_keeps_to_its_own_market_unless_another_is_named(begun):
    record_pages(begun, repeat(RENDERED), "W2", profile="us")
    assert (plan_for(begun, "W2").profile_name, to_do(begun, "W2")) == ("us", [])
    record_pages(begun, repeat(RENDERED), "W2", profile="uk")
    with pytest.raises(InputError, match="us, uk"):
        to_do(begun, "W2")


def test_a_panel_given_to_a_finished_window_is_kept_for_the_next(study, tmp_path):
    first_run(study, [RENDERED])
    run_without_loads(study, panel=write_panel(tmp_path, ["p0", "new"]))
    assert to_do(study, "W2") == ["p0", "new"]


def test_the_untouched_example_gives_way_to_the_users_own_file(study):
    create_study(study)
    save(study, "id\tprompt\nA\tmine\n", "panel.tsv")
    record_pages(study, [RENDERED])
    assert to_do(study, "W2") == ["A"]


def test_a_windows_time_cannot_be_lengthened_afterwards(begun, clock):
    clock(days=10)
    write_settings(begun, "window_hours = 1000")
    assert "--late" in plan_for(begun).lateness()


def test_a_machine_that_opened_the_window_days_later_has_late_rows(study, tmp_path, clock):
    first_run(study, [RENDERED])
    clock(days=3)
    first_run(tmp_path / "other", [RENDERED], engines=["ai-mode"])
    shutil.copytree(tmp_path / "other", study, dirs_exist_ok=True)
    assert [row.late for row in read_rows(study)] == [False, True]
    assert study_status(Study(study))[0].total("late") == 1


def test_a_run_answers_only_for_the_engines_that_it_was_given(study, capsys):
    first_run(study, [CAPTCHA, RENDERED])
    record_pages(study, repeat(mode_page(reply("An answer."))), engines=["ai-mode"])
    print_summary(summary := run_without_loads(study, engines=["ai-mode"]))
    messages = capsys.readouterr().err
    assert (summary.finished, "--retry" in messages) == (True, False)
    assert "left out aio, with 1 trial" in messages
