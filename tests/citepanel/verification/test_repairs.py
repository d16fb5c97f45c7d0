"""The queue: which tickets are made, their order, and what becomes of one that is marked."""

import csv
import io

import pytest

from capture.replay.scenes import redirect
from tests.citepanel.verification.commands import (
    BRAND,
    PRICES,
    RIGHT,
    SHOP,
    WRONG,
    checked,
    found,
    page,
    price_list,
    trial_saying,
    verify,
)
from tests.written_studies import write_study

OTHER, OLD = "other.example/guide", "kedai.example/old"
WRONG_SHOP = SHOP.replace("8,500", "9,900")


def tickets(study, *words):
    return found("repairs", "--study", study, *words)["tickets"]


def states(study, *words):
    return [(ticket["state"], ticket["decided_in"]) for ticket in tickets(study, *words)]


def fixed_after_the_first(study, server, *trials):
    checked(write_study(study, trials, BRAND), server, "W1")
    (ticket,) = tickets(study)
    assert states(study, "--fixed", ticket["ticket"], "--after", "W1") == [("fixed", None)]
    return ticket["ticket"]


def test_a_misread_claim_on_an_own_page_is_one_ticket(study, server):
    server.pages[OTHER] = price_list()
    spelt = WRONG.replace("RM 5,000", "RM5k")
    trials = [
        trial_saying(WRONG_SHOP),
        trial_saying(spelt),
        trial_saying(WRONG, window="W2"),
        trial_saying(RIGHT, window="W2"),
    ]
    checked(write_study(study, [*trials, trial_saying(WRONG, OTHER)], BRAND), server)
    names = ("seen", "windows", "answer_said", "page_says", "section", "url")
    assert [tuple(ticket[name] for name in names) for ticket in tickets(study)] == [
        (2, "W1 + W2", WRONG, RIGHT, "Prices", f"https://{PRICES}"),
        (1, "W1", WRONG_SHOP, SHOP, "Prices", f"https://{PRICES}"),
    ]


def test_a_major_ticket_comes_before_a_minor_one_that_is_seen_more(study, server, models):
    part = trial_saying("An online shop costs RM 8,500 and includes photography.")
    checked(write_study(study, [part, part, trial_saying(WRONG)], BRAND), server)
    assert [(ticket["severity"], ticket["seen"]) for ticket in tickets(study)] == [
        ("major", 1),
        ("minor", 2),
    ]


@pytest.mark.parametrize(
    ("scene", "is_dead"),
    [
        (page("", status=404), True),
        (page("", status=410), True),
        (page("<p>Try the search.", "Page not found"), True),
        (redirect("https://kedai.example/"), True),
        (redirect(f"https://{PRICES}"), False),
        (page("", status=403), False),
        (page("", status=503), False),
    ],
    ids=["404", "410", "soft 404", "sent home", "moved", "refused", "down"],
)
def test_only_an_address_that_is_dead_gets_a_ticket(study, server, scene, is_dead):
    server.pages |= {OLD: scene, "kedai.example/": price_list()}
    checked(write_study(study, [trial_saying(RIGHT, f"{OLD} other.example/gone")], BRAND), server)
    assert [(ticket["kind"], ticket["url"]) for ticket in tickets(study)] == [
        ("dead address", f"https://{OLD}")
    ] * is_dead


def test_a_dead_address_says_whether_it_was_ever_there(study, server):
    write_study(study, [trial_saying(RIGHT), trial_saying(RIGHT, f"{PRICES} {OLD}", "W2")], BRAND)
    checked(study, server, "W1")
    del server.pages[PRICES]
    checked(study, server)
    reasons = {ticket["url"]: ticket["reason"] for ticket in tickets(study)}
    assert "it was there on" in reasons[f"https://{PRICES}"]
    assert "may never have existed" in reasons[f"https://{OLD}"]


@pytest.mark.parametrize(
    ("later", "state"),
    [
        ([(RIGHT, PRICES)], ("confirmed", "W2")),
        ([(WRONG, PRICES)], ("reopened", "W2")),
        ([(WRONG.replace("5,000", "4,000"), PRICES)], ("reopened", "W2")),
        ([(RIGHT, PRICES), (WRONG, PRICES)], ("reopened", "W2")),
        ([(SHOP, PRICES)], ("fixed", None)),
        ([(RIGHT, OTHER)], ("fixed", None)),
        ([(RIGHT, "")], ("fixed", None)),
    ],
    ids=["right", "wrong", "other price", "both", "other fact", "other site", "not cited"],
)
def test_a_later_window_confirms_or_reopens_a_fix(study, server, later, state):
    server.pages[OTHER] = price_list()
    again = (trial_saying(*answer, "W2") for answer in later)
    fixed_after_the_first(study, server, trial_saying(WRONG), trial_saying(RIGHT), *again)
    checked(study, server)
    assert states(study) == [state]


def test_the_same_misquote_in_other_words_reopens_its_ticket(study, server):
    again = trial_saying("Company website: RM5k for five pages.", window="W2")
    fixed_after_the_first(study, server, trial_saying(WRONG), again)
    checked(study, server)
    assert states(study) == [("reopened", "W2")]


def test_a_like_fact_about_another_thing_has_its_own_ticket_and_confirms_nothing(study, server):
    gym, pool = (f"The monthly {name} pass costs RM 150." for name in ("gym", "pool"))
    server.pages[PRICES] = price_list(gym, pool)
    later = [trial_saying(pool, window="W2"), trial_saying(pool.replace("150", "200"), window="W3")]
    fixed_after_the_first(study, server, trial_saying(gym.replace("150", "200")), *later)
    checked(study, server)
    assert states(study) == [("open", None), ("fixed", None)]


def test_a_misreading_of_another_sites_page_is_no_ticket(study, server):
    server.pages[OTHER] = price_list("Wix costs $17 a month.")
    write_study(study, [trial_saying("Wix costs $29 a month.", f"{PRICES} {OTHER}")], BRAND)
    assert (checked(study, server)["major"], tickets(study)) == (1, [])


@pytest.mark.parametrize("path", ["index.php", "home", "en"])
def test_another_name_of_the_home_page_is_not_dead(study, server, path):
    home = "kedai.example/"
    server.pages |= {home + path: redirect("/"), home: price_list()}
    write_study(study, [trial_saying(RIGHT, home + path)], BRAND)
    assert (checked(study, server)["exact"], tickets(study)) == (1, [])


def test_a_page_that_is_changed_to_say_the_claim_confirms_it(study, server):
    fixed_after_the_first(study, server, trial_saying(WRONG), trial_saying(WRONG, window="W2"))
    server.pages[PRICES] = price_list(WRONG)
    checked(study, server)
    assert states(study) == [("confirmed", "W2")]


def test_a_window_from_before_the_mark_decides_nothing(study, server):
    checked(
        write_study(study, [trial_saying(WRONG), trial_saying(RIGHT, window="W2")], BRAND),
        server,
        "W1",
    )
    tickets(study, "--fixed", tickets(study)[0]["ticket"])
    checked(study, server)
    assert states(study) == [("fixed", None)]


@pytest.mark.parametrize(
    ("status", "state"), [(200, "confirmed"), (404, "reopened"), (503, "fixed")]
)
def test_a_mended_address_is_checked_when_it_is_cited_again(study, server, status, state):
    fixed_after_the_first(study, server, trial_saying(RIGHT, OLD), trial_saying(RIGHT, OLD, "W2"))
    server.pages[OLD] = page(f"<p>{RIGHT}", status=status)
    checked(study, server)
    assert states(study)[0][0] == state


def test_a_mark_can_be_changed_and_taken_back(study, server):
    name = fixed_after_the_first(study, server, trial_saying(WRONG)).lower()
    (ticket,) = tickets(study, "--dismiss", name, "--note", "An old price.")
    assert (ticket["state"], ticket["note"]) == ("dismissed", "An old price.")
    assert states(study, "--reopen", name) == [("open", None)]


def test_one_unknown_ticket_marks_none(study, server, cli):
    checked(write_study(study, [trial_saying(WRONG)], BRAND), server)
    done = cli(
        "verify", "repairs", "--study", study, "--fixed", f"{tickets(study)[0]['ticket']},T0"
    )
    assert (done.returncode, "There is no ticket T0" in done.stderr) == (2, True)
    assert states(study) == [("open", None)]


def test_an_empty_queue_says_what_was_not_checked(study, cli):
    write_study(study, [trial_saying(WRONG)])
    assert "Give --domain HOST" in cli("verify", "repairs", "--study", study).stderr
    done = verify("repairs", "--study", study, "--domain", "kedai.example")
    assert ("0 tickets" in done.stdout, "No claim of W1 is checked" in done.stderr) == (True, True)


def test_a_pages_text_stays_text_in_every_export(study, server, tmp_path):
    heading = "=1+1 &lt;img src=x&gt; [a](b) \x1b[2J"
    server.pages[PRICES] = page(f"<h2>{heading}</h2><p>{RIGHT}")
    checked(write_study(study, [trial_saying(WRONG)], BRAND), server)
    (line,) = csv.DictReader(io.StringIO(verify("repairs", "--study", study, "--csv").stdout))
    assert (line["section"][:5], line["page_says"]) == ("'=1+1", RIGHT)
    verify("repairs", "--study", study, "--out", tmp_path / "repairs.md")
    markdown = (tmp_path / "repairs.md").read_text("utf-8")
    assert "**Section to mend:**" in markdown
    assert [mark for mark in (" <img", "[a](b)") if mark in markdown] == []
    assert "\x1b" not in verify("repairs", "--study", study).stdout


def test_the_report_has_the_verdicts_and_the_queue_once_claims_are_checked(study, server, cli):
    def report():
        assert cli("report", "--study", study).returncode == 0
        return (study / "reports/report.html").read_text("utf-8")

    server.pages[PRICES] = page(f"<h2>&lt;i&gt;Prices</h2><p>{RIGHT}")
    write_study(study, [trial_saying(WRONG)], BRAND)
    assert 'id="repairs"' not in report()
    checked(study, server)
    section = report().rpartition('id="repairs"')[2]
    wanted = (tickets(study)[0]["ticket"], WRONG, RIGHT, "&lt;i&gt;Prices", "lead for review")
    assert [words for words in wanted if words not in section] == []
