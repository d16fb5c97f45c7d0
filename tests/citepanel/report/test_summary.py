"""What the first screen says, on studies that are small enough to work out by hand."""

import json
from dataclasses import replace

import pytest

from capture.study.folder import Study
from tests.citepanel.analysis.commands import printed
from tests.citepanel.report.reading import OWN, RIVAL, views_of
from tests.citepanel.verification.commands import (
    BRAND,
    PRICES,
    WRONG,
    checked,
    found,
    price_list,
    trial_saying,
)
from tests.written_studies import BRANDS, WrittenTrial, write_study


def window(name, cited=0, named=0, rival=0, prompts=12, **more):
    """The first prompts cite and name the brand, and the last cite and name Tallyhouse."""
    return [
        WrittenTrial(
            f"p{at:02}",
            " ".join(["news.example/guide", *[f"{OWN}/{at}"] * (at < cited), *[RIVAL] * has_rival]),
            f"Try {'Harbor Ledger, ' * (at < named)}{'Tallyhouse, ' * has_rival}a spreadsheet.",
            name,
            **more,
        )
        for at in range(prompts)
        for has_rival in [at >= prompts - rival]
    ]


def walled(trials):
    return [replace(trial, outcome="walled", cites="") for trial in trials]


def keep_first_trials(study, name, count):
    """Cuts a window's ledger after its header and the three records of each of these trials."""
    (ledger,) = (Study(study).ledgers / name).glob("*.jsonl")
    ledger.write_bytes(b"".join(ledger.read_bytes().splitlines(keepends=True)[: 1 + 3 * count]))


def summary(study, trials, *options):
    return views_of(write_study(study, trials, BRANDS), *options)["summary"]


def test_it_says_how_often_against_whom_and_what_changed(study):
    text = summary(study, window("W1", 6, 1) + window("W2", 8, 11, rival=8))
    wanted = [
        "United Kingdom, W2 (11 Jan 2027)",
        "was named in 11 of 12 searches and cited in 8 of 12 searches on AI Overview.",
        "Perhaps ahead of Tallyhouse in mentions (11 against 8, which could be chance), "
        "and level with it in citations (8 against 8).",
        "Ahead of Quillbook in mentions (11 against 0) and in citations (8 against 0).",
        "Since W1 (4 Jan 2027) AI Overview: mentions went from 1 to 11 of 12, and citations "
        "went from 6 to 8 of 12. The change in mentions is more than chance. "
        "The rest could be chance.",
    ]
    assert [words for words in wanted if words not in text] == []


@pytest.mark.parametrize(
    ("own", "rival", "words"),
    [
        (1, 11, "Behind Tallyhouse in mentions (1 against 11)"),
        (7, 8, "About level with Tallyhouse in mentions (7 against 8)"),
        (2, 5, "Perhaps behind Tallyhouse in mentions (2 against 5, which could be chance)"),
    ],
)
def test_a_lead_is_plain_only_if_it_is_more_than_chance(study, own, rival, words):
    assert words in summary(study, window("W1", named=own, rival=rival))


def test_hidden_links_leave_a_lead_open(study):
    trials = [replace(trial, cites=f"{trial.cites} ?") for trial in window("W1", cited=9)]
    assert (
        "not known to be ahead of or behind it in citations (9\u201312 against 0\u201312)"
        in summary(study, trials)
    )


def test_a_change_says_why_it_counts_fewer_searches_than_the_headline(study):
    earlier = window("W1", 6)
    views = views_of(
        write_study(study, walled(earlier[:1]) + earlier[1:] + window("W2", 8), BRANDS)
    )
    assert "Cited 8 of 12 67%" in views["summary"]
    assert (
        "citations went from 5 to 7 of 11. That could be chance. This leaves out 1 prompt that "
        "failed or went unasked in W1." in views["summary"]
    )
    assert "cited 11 1 45% 64%" in views["appendix"]
    assert "Where a prompt is left out, its before and after differ" in views["appendix"]


@pytest.mark.parametrize(
    ("last", "extent"),
    [
        (window("W3", prompts=1), "1 of the usual 12 prompts"),
        (window("W3")[:1] + walled(window("W3")[1:]), "1 of 12 searches"),
        (walled(window("W3")), "0 of 12 searches"),
    ],
)
def test_a_window_cut_short_never_takes_the_headline(study, last, extent):
    views = views_of(write_study(study, window("W1", 6) + window("W2", 8) + last, BRANDS))
    assert (
        f"W3 (18 Jan 2027) was cut short on AI Overview, at {extent}, so it is left out"
        in views["summary"]
    )
    assert "cited in 8 of 12 searches" in views["summary"]
    assert "citations went from 6 to 8 of 12" in views["summary"]
    assert "W3" not in views["competitors"] + views["changes"] + views["pages"]


def test_trials_that_were_never_asked_cut_a_window_short(study):
    write_study(study, window("W1", 6) + window("W2"), BRANDS)
    keep_first_trials(study, "W2", 1)
    assert "at 1 of 12 searches, so it is left out" in views_of(study)["summary"]
    text = views_of(study, "--window", "W2")["summary"]
    assert "Too few searches have worked to give a headline." in text
    assert "0 of 1" not in text
    assert "What to do" not in text


def test_the_change_passes_over_a_short_window_in_between(study):
    text = summary(study, window("W1", 6) + window("W2", prompts=2) + window("W3", 8))
    assert "Since W1 (4 Jan 2027)" in text
    assert "cut short" not in text


def test_a_smaller_panel_takes_the_headline_from_its_second_window(study):
    trials = window("W1", prompts=30) + window("W2", 3) + window("W3", 4)
    assert "cited in 4 of 12 searches" in summary(study, trials)


def test_an_old_market_says_so_and_an_old_engine_is_not_added_in(study, clock):
    trials = (
        window("W1", 3, profile="us")
        + window("W1", 5)
        + window("W1", 12, engine="ai-mode")
        + window("W2", 6)
    )
    text = summary(study, trials)
    assert "United States, W1 (4 Jan 2027) These figures are older than the rest" in text
    assert text.count("older than the rest") == 1
    assert "cited in 6 of 12 searches on AI Overview" in text
    assert "AI Mode W1 (4 Jan 2027)" in text
    clock(days=36_500)
    assert "days old when the report was made" in views_of(study)["summary"]


def test_the_actions_are_a_lost_page_a_page_to_pitch_and_prompts(study):
    text = summary(study, window("W1", 12, 12) + window("W2", 10, 10, rival=2))
    assert f"https://{OWN}/10 was cited in 1 answer in W1 (4 Jan 2027), and is no longer." in text
    assert "https://news.example/guide is a source for 2 answers naming Tallyhouse, but not" in text
    assert (
        "For “about p10”, AI Overview no longer cites Harbor Ledger, and Tallyhouse came in."
        in text
    )


@pytest.mark.parametrize(
    "later", [{"outcome": "walled", "cites": ""}, {"cites": f"?{OWN}"}, {"cites": "?"}]
)
def test_a_page_is_not_lost_if_its_prompt_could_still_cite_it(study, later):
    first, *rest = window("W2")
    assert "lost page" not in summary(study, [*window("W1", 1), replace(first, **later), *rest])


def test_a_hidden_link_for_another_prompt_does_not_hide_a_lost_page(study):
    *rest, last = window("W2")
    assert "lost page" in summary(study, [*window("W1", 1), *rest, replace(last, cites="?")])


def test_a_dismissed_repair_is_nowhere_and_a_fixed_one_is_no_action(study, server):
    server.pages[PRICES] = price_list()
    write_study(study, [trial_saying(WRONG), trial_saying("No.", "", engine="ai-mode")], BRAND)
    assert "repairs" not in views_of(study)
    checked(study, server)
    assert "repairs" not in views_of(study, "--engine", "ai-mode")
    assert f"1 answer said “{WRONG}”" in views_of(study)["summary"]
    (ticket,) = found("repairs", "--study", study)["tickets"]
    found("repairs", "--study", study, "--fixed", ticket["ticket"])
    views = views_of(study)
    assert WRONG not in views["summary"]
    assert "Marked as fixed" in views["repairs"]
    found("repairs", "--study", study, "--dismiss", ticket["ticket"])
    views = views_of(study)
    assert "repairs" not in views
    assert [name for name, text in views.items() if WRONG in text.partition("The newest")[0]] == []


def test_a_section_with_nothing_to_say_is_left_out(study):
    views = views_of(write_study(study, window("W1", 6), BRANDS))
    assert list(views) == ["summary", "competitors", "prompts", "pages", "appendix"]
    assert [
        words
        for words in ("Over time", "API", "Since", "Overlap")
        if words in "".join(views.values())
    ] == []


def test_a_change_of_rule_is_noted_beside_the_change(study):
    views = views_of(
        write_study(study, window("W1") + window("W2", reading={"rule": "mine"}), BRANDS)
    )
    assert "not collected or read in the same way both times" in views["summary"]
    assert "read the cautions in the appendix" in views["summary"]
    assert "read by different rules: aio-v3 in W1; mine in W2" in views["appendix"]


@pytest.mark.parametrize(
    ("trials", "options", "expected"),
    [
        ([WrittenTrial("a", outcome="walled")], (), "Every search failed"),
        ([WrittenTrial("a", outcome="absent")], (), "AI answer shown 0 of 1"),
        ([WrittenTrial("a", "?")], (), "Cited 0\u20131 of 1 0%\u2013100%"),
        ([WrittenTrial("a", OWN, "")], (), "Harbor Ledger was cited in 1 of 1 search on"),
        (
            [WrittenTrial("a", OWN), WrittenTrial("a", engine="ai-mode", outcome="error")],
            (),
            "cut short on AI Mode, at 0 of 1 search",
        ),
        (
            [WrittenTrial("a", "x.example")],
            ("--domain", "x.example"),
            "x.example was cited in 1 of 1",
        ),
        (
            [WrittenTrial("a", text="Zed it is.")],
            ("--brand", "Zed"),
            "Zed was named in 1 of 1 search on",
        ),
        ([WrittenTrial("a", window="2027-01-04")], (), "United Kingdom, 4 Jan 2027 Harbor"),
    ],
)
def test_a_thin_study_still_gets_a_true_report(study, trials, options, expected):
    assert expected in summary(study, trials, *options)


def test_with_no_brand_it_speaks_of_answers_and_sources(study):
    earlier = window("W1", prompts=4)
    earlier[0].outcome, earlier[0].cites = "absent", ""
    text = views_of(write_study(study, earlier + window("W2", 2, prompts=4)))["summary"]
    assert "An AI answer was shown in 4 of 4 searches on AI Overview." in text
    assert "AI answers went from 3 to 4 of 4." in text
    assert "The most-cited site is news.example, in 4 of 4 searches." in text


def test_a_change_counts_every_draw_that_its_test_does(study):
    trials = window("W1", 2) + window("W1", 12) * 2 + window("W2", 3)
    views = views_of(write_study(study, trials, BRANDS))
    assert (
        "from 26 of 36 to 3 of 12. The change in citations is more than chance." in views["summary"]
    )
    assert "Prompts won" not in views.get("changes", "")
    (finding,) = json.loads(printed("analyse", "changes", "--study", study, "--json"))["findings"]
    assert finding.endswith("which uses every draw, citations fell by more than chance.")


def test_searches_that_failed_in_the_latest_window_are_owned_up_to(study):
    later = window("W2", 6)
    text = summary(study, window("W1", 6) + walled(later[:2]) + later[2:])
    assert "Not counted: 2 searches that failed" in text
    assert "at 4 of 10. This leaves out 2 prompts that failed or went unasked in W2." in text


def test_a_first_window_that_was_cut_short_has_views_but_no_headline(study):
    trials = window("W1", 12, prompts=40)
    views = views_of(write_study(study, trials[:12] + walled(trials[12:]), BRANDS))
    assert "12 of 12" not in views["summary"]
    assert "cover only some prompts" in views["competitors"]


def test_a_collapse_of_ai_answers_is_given_with_the_fall_that_it_causes(study):
    absent = [replace(trial, outcome="absent", cites="") for trial in window("W2")]
    assert "AI answers went from 12 to 0 of 12" in summary(study, window("W1", 9) + absent)


@pytest.mark.parametrize("citing", [window("W2", 1, engine="ai-mode"), window("W3", 1, prompts=1)])
def test_a_page_that_any_later_answer_cites_is_not_lost(study, citing):
    assert "lost page" not in summary(study, window("W1", 1) + window("W2") + citing)


def test_a_chart_of_some_engines_is_not_called_that_of_all(study):
    trials = window("W1", engine="ai-mode") + window("W1") + window("W2")
    assert "All engines" not in views_of(write_study(study, trials, BRANDS))["competitors"]


def test_a_gap_of_the_window_before_is_no_advice_for_today(study):
    earlier, later = window("W1", rival=1), window("W2")
    assert "competitors hold" not in summary(study, earlier + later[:-1] + walled(later[-1:]))


def test_an_import_of_part_of_the_panel_is_not_cut_short(study):
    write_study(study, window("W1", 6, prompts=20, attempt={"imported": True}), BRANDS)
    keep_first_trials(study, "W1", 8)
    assert "cited in 6 of 8 searches" in views_of(study)["summary"]
