"""`verify claims` on a study, with a server that stands in for the cited sites."""

import hashlib
import json

import pytest

from capture.replay.scenes import HangUp, Verbatim, redirect
from capture.study.folder import Study
from citepanel import read_rows
from citepanel.cited_pages.fetching import keeping_pages
from citepanel.verification.claims import checking
from citepanel.verification.model.catalogue import ENGLISH_MODEL
from tests.citepanel.verification.commands import (
    BRAND,
    PRICES,
    RIGHT,
    SHOP,
    WRONG,
    checked,
    found,
    page,
    pdf,
    price_list,
    trial_saying,
    verify,
)
from tests.samples import RENDERED, first_run
from tests.written_studies import WrittenTrial, write_study

OTHER = "other.example/guide"
REWORDED = "Kedai charges RM 3,000 for a company website of five pages."


def logged(study):
    files = sorted((study / "verdicts").glob("*.jsonl"))
    lines = [json.loads(line) for path in files for line in path.read_bytes().splitlines()]
    return sorted(
        (line for line in lines if "severity" in line), key=lambda line: line["logged_at"]
    )


def verdicts(result, *names):
    return [tuple(line[name] for name in names) for line in result["verdicts"]]


def test_each_claim_is_logged_with_its_evidence(study, server):
    write_study(study, [trial_saying(f"{WRONG} {SHOP}")], BRAND)
    result = checked(study, server)
    assert verdicts(result, "claim", "verdict", "section") == [
        (WRONG, "major", "Prices"),
        (SHOP, "exact", "Prices"),
    ]
    line, body = logged(study)[0], server.pages[PRICES].body
    assert (line["engine"], line["severity"], line["model"]) == ("aio", "major", None)
    assert line["claim_sha256"] == hashlib.sha256(WRONG.encode()).hexdigest()
    (cited,) = line["pages"]
    assert cited["url"] == f"https://{PRICES}"
    assert Study(study).evidence.intact_page(cited["page_sha256"]) == body


def test_a_page_is_fetched_once_a_window_and_a_claim_is_judged_once(study, server):
    write_study(
        study,
        [
            trial_saying(WRONG),
            trial_saying(WRONG, engine="ai-mode"),
            trial_saying(WRONG, window="W2"),
        ],
    )
    checked(study, server, "W1")
    assert server.visits == [PRICES]
    server.pages[PRICES] = Verbatim(price_list().body + b"<!-- served by node 2 -->")
    for _ in range(2):
        checked(study, server)
        assert server.visits == [PRICES] * 2
        assert [line["stage"] for line in logged(study)] == ["fields", "earlier", "earlier"]


def test_each_window_is_judged_by_its_own_copy_of_the_page(study, server):
    write_study(study, [trial_saying(WRONG), trial_saying(WRONG, window="W2")])
    checked(study, server, "W1")
    server.pages[PRICES] = price_list(WRONG)
    assert verdicts(checked(study, server), "window", "verdict") == [
        ("W1", "major"),
        ("W2", "exact"),
    ]


def test_robots_txt_is_honoured(study, server):
    server.pages["kedai.example/robots.txt"] = Verbatim(b"User-agent: *\nDisallow: /pri")
    result = checked(write_study(study, [trial_saying(RIGHT)]), server)
    assert verdicts(result, "verdict") == [("unverifiable",)]
    assert "robots.txt" in result["verdicts"][0]["reason"]
    assert PRICES not in server.visits


@pytest.mark.parametrize(
    ("scene", "reason"),
    [
        (page("", status=404), "HTTP 404"),
        (page(RIGHT, status=403), "HTTP 403"),
        (HangUp(), "could not be read"),
        (Verbatim(b""), "no text"),
        (Verbatim(b"GIF89a", headers=(("Content-Type", "image/gif"),)), "image/gif"),
        (redirect("https://kedai.example/"), "home page"),
    ],
    ids=["dead", "blocked", "broken", "empty", "picture", "sent home"],
)
def test_a_page_that_is_not_read_makes_no_major_verdict(study, server, scene, reason):
    server.pages |= {PRICES: scene, "kedai.example/": price_list()}
    result = checked(write_study(study, [trial_saying(WRONG)]), server)
    assert verdicts(result, "verdict", "stage") == [("unverifiable", "page")]
    assert reason in result["verdicts"][0]["reason"]


def test_a_failed_page_is_asked_for_again_only_with_retry(study, server):
    server.pages[PRICES] = page("", status=503)
    checked(write_study(study, [trial_saying(RIGHT)]), server)
    server.pages[PRICES] = price_list()
    counts = [checked(study, server, *words)["exact"] for words in ([], ["--retry"])]
    assert counts == [0, 1]
    assert [line["severity"] for line in logged(study)] == ["unverifiable", "exact"]


def test_a_pdf_is_kept_and_read(study, server):
    body = pdf(SHOP, RIGHT)
    server.pages[PRICES] = Verbatim(body, headers=(("Content-Type", "application/octet-stream"),))
    result = checked(write_study(study, [trial_saying(WRONG)]), server)
    assert verdicts(result, "verdict", "section") == [("major", "page 2")]
    sha256 = hashlib.sha256(body).hexdigest()
    assert [path.name for path in study.glob("evidence/*/*")] == [f"{sha256}.pdf.gz"]


def test_a_folder_stands_in_for_the_site(study, tmp_path):
    def exact(*words):
        return found("claims", "--study", study, "--offline", "--pages", folder, *words)["exact"]

    write_study(study, [trial_saying(WRONG), trial_saying(WRONG, OTHER)], BRAND)
    (folder := tmp_path / "site").mkdir()
    (folder / "prices.html").write_bytes(price_list().body)
    assert exact() == 0
    assert sorted(line["severity"] for line in logged(study)) == ["major", "unverifiable"]
    (folder / "prices.html").write_bytes(price_list(WRONG).body)
    assert [exact(), exact("--retry")] == [0, 1]


def test_domain_takes_the_claims_that_cite_it_with_all_their_sources(study, server):
    server.pages |= {OTHER: price_list(WRONG), "third.example/a": price_list()}
    write_study(
        study, [trial_saying(WRONG, f"{PRICES} {OTHER}"), trial_saying(SHOP, "third.example/a")]
    )
    result = checked(study, server, "--domain", "https://www.Kedai.example/")
    assert verdicts(result, "verdict", "url") == [("exact", f"https://{OTHER}")]
    assert sorted(server.visits) == [PRICES, OTHER]


def test_the_rate_is_of_claims_whose_pages_were_all_read(study, server):
    trials = [
        trial_saying(RIGHT),
        WrittenTrial("p2", PRICES, WRONG),
        trial_saying(SHOP, f"{PRICES} ?"),
        trial_saying(SHOP, "?"),
    ]
    every, own = checked(write_study(study, trials, BRAND), server)["verdict_counts"]
    names = ("claims", "exact", "major", "unverifiable", "read", "read_exact", "exact_rate")
    assert [every[name] for name in names] == [4, 2, 1, 1, 2, 1, 0.5]
    assert (own["citing"], own["claims"]) == ("your pages", 3)


def test_a_stopped_job_keeps_its_verdicts_and_goes_on(study, server, monkeypatch):
    def examine(claim, sources, real=checking.examine):
        if claim.text == SHOP:
            raise KeyboardInterrupt
        return real(claim, sources)

    write_study(study, [trial_saying(f"{WRONG} {SHOP}")])
    with monkeypatch.context() as patch:
        patch.setattr(checking, "examine", examine)
        done = verify("claims", "--study", study, "--base-url", server.url, "--pause", 0)
    assert (done.exit_code, "run the command again" in done.stderr) == (1, True)
    before = {path: path.read_bytes() for path in study.glob("verdicts/*")}
    checked(study, server)
    assert [line["claim"] for line in logged(study)] == [WRONG, SHOP]
    assert {path: path.read_bytes() for path in before} == before != {}
    assert server.visits == [PRICES]


def test_without_the_extra_the_rest_is_logged_and_no_rate_is_given(study, server, no_model):
    write_study(study, [trial_saying(f"{RIGHT} {REWORDED}")])
    done = verify("claims", "--study", study, "--base-url", server.url, "--pause", 0, "--json")
    (counts,) = json.loads(done.stdout)["verdict_counts"]
    assert (counts["exact"], counts["not_judged"], counts["exact_rate"]) == (1, 1, None)
    assert (done.exit_code, '".[verify]"' in done.stderr) == (1, True)


def test_the_model_is_asked_once_for_a_claim_and_is_named_in_the_log(study, server, models):
    checked(write_study(study, [trial_saying(REWORDED)] * 2), server)
    assert [(line["severity"], line["stage"], line["model"]) for line in logged(study)] == [
        ("exact", stage, ENGLISH_MODEL.name) for stage in ("model", "earlier")
    ]


def test_a_second_check_is_refused_while_one_runs(study, cli):
    with checking.changing_verdicts(Study(write_study(study, [trial_saying(RIGHT)]))):
        done = cli("verify", "claims", "--study", study, "--offline")
    assert (done.returncode, "are being checked by" in done.stderr) == (2, True)


def test_a_capture_runs_while_claims_are_checked(study):
    with checking.changing_verdicts(Study(study)), keeping_pages(Study(study)):
        first_run(study, [RENDERED])
    assert [row.outcome for row in read_rows(study)] == ["rendered"]


def test_text_from_an_answer_stays_text_in_a_spreadsheet(study):
    write_study(study, [trial_saying("=HYPERLINK(1) costs RM 5,000.", "?")])
    assert "'=HYPERLINK" in verify("claims", "--study", study, "--offline", "--csv").stdout
