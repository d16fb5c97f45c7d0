"""`study import`: hand-saved pages, matched to prompts by their own query."""

import gzip
import os
import shutil
import time

import pytest

from citepanel import read_rows
from extractors.google.query import query_of
from extractors.page import parse_page
from tests.samples import (
    CAPTCHA,
    RENDERED,
    card,
    check_faults,
    logged_deviations,
    mode_page,
    plan_for,
    record_pages,
    reply,
    to_do,
)

FROM = "<!-- saved from url=(0044)https://www.google.com/search?q=caf%C3%A9+%26+tea -->"


NEWS_FORM = '<form action="/search"><input type="hidden" name="tbm" value="nws"></form>'


def noted(url):
    return f"<!-- saved from url=({len(url):04}){url} -->{RENDERED}"


def saved(query, answer="An answer."):
    head = f"<head><title>{query} - Google Search</title></head><body>"
    return RENDERED.replace("<body>", head).replace("An answer.", answer)


@pytest.mark.parametrize(
    ("markup", "query"),
    [
        (f"{FROM}<title>other - Google Search</title>", "café & tea"),
        ("<title>a - b - Google-Suche</title>", "a - b"),
        ("<title>Google Ads - Google tips - Szukaj w Google</title>", "Google Ads - Google tips"),
        ('<title>tea - Google 검색</title><textarea name="q">typed later</textarea>', "tea"),
        ('<title>a lo... - Google Search</title><input name="q" value="a long one">', "a long one"),
        ('<textarea name="q"> two\n lines </textarea>', "two lines"),
        (mode_page("", "the question"), "the question"),
        ("<title>A blog</title>", None),
    ],
)
def test_the_query_that_a_page_shows(markup, query):
    assert query_of(parse_page(markup.encode())) == query


@pytest.fixture
def bring(cli, tmp_path):
    (tmp_path / "panel.csv").write_text("id,prompt,category\nA,Best tea,X\nB,best coffee,Y\n")

    def bring(pages, *options, window="W1"):
        for name, page in pages.items():
            (tmp_path / name).write_bytes(page if isinstance(page, bytes) else page.encode())
        return cli("study", "import", window, *pages, *options)

    return bring


def test_pages_become_marked_rows_and_a_run_asks_only_the_rest(bring, tmp_path):
    pages = {
        "1.html": saved("best  tea"),
        "2.html.gz": gzip.compress(
            mode_page(reply("Beans.", card("https://b.example/")), "best coffee").encode()
        ),
    }
    assert bring(pages, "--dry-run").returncode == 0
    assert not (tmp_path / "ledgers").exists()
    assert bring(pages).returncode == 0
    rows = sorted(read_rows(tmp_path), key=lambda row: row.prompt_id)
    assert [(r.prompt, r.engine, r.outcome, r.imported, r.columns) for r in rows] == [
        ("Best tea", "aio", "rendered", True, {"category": "X"}),
        ("best coffee", "ai-mode", "rendered", True, {"category": "Y"}),
    ]
    assert to_do(tmp_path, engines=[]) == ["A", "B"]
    again = bring(pages)
    assert (again.returncode, again.stdout.count("already filed")) == (0, 2)
    assert "filed under W1" in bring(pages, window="W2").stdout
    assert (len(read_rows(tmp_path, all_attempts=True)), check_faults(tmp_path)) == (2, [])


def test_a_page_fills_a_failed_trial_but_never_replaces_a_result(bring, tmp_path):
    record_pages(tmp_path, [RENDERED, CAPTCHA])
    done = bring({"1.html": saved("best tea"), "2.html": saved("best coffee")})
    assert (done.returncode, "that stands" in done.stdout) == (1, True)
    rows = {row.prompt_id: (row.imported, row.attempt) for row in read_rows(tmp_path)}
    assert rows == {"A": (False, 1), "B": (True, 2)}


def test_pages_of_one_prompt_fill_its_draws_in_order_of_time(bring, cli, tmp_path):
    (tmp_path / "saved").mkdir()
    for age, name in enumerate(("a", "b")):
        (path := tmp_path / f"saved/{name}.htm").write_text(saved("best tea", f"Said {name}."))
        os.utime(path, (time.time() - 60 * age,) * 2)
    assert cli("study", "import", "W1", "saved", "--draws", "2").returncode == 0
    assert [(row.draw, row.text) for row in read_rows(tmp_path)] == [(1, "Said b."), (2, "Said a.")]


@pytest.mark.parametrize(
    ("page", "options", "message"),
    [
        (saved("best teas"), [], 'the nearest is "best tea"'),
        (saved("best tea"), ["--prompt", "B"], "not the prompt B"),
        (saved("best tea"), ["--engine", "ai-mode"], "--engine aio"),
        (RENDERED, [], "--prompt"),
        (noted("https://www.google.com/search?q=best+tea&start=10"), [], "later page"),
        (noted("https://www.google.com/search?q=best+tea&udm=14"), [], "another tab"),
        (noted("https://www.google.com/search?q=best+tea&gl=us"), [], "gl=us"),
        (noted("https://search.example/search?q=best+tea"), [], "not from Google"),
        (saved("best tea").replace("<body>", f"<body>{NEWS_FORM}"), [], "another tab"),
        ('<input name="q" value="best tea">', [], "neither Google's results"),
        (CAPTCHA, [], "captcha"),
        (b"%PDF-1.7", [], "PDF"),
        (b"", [], "empty"),
    ],
    ids=range(13),
)
def test_a_page_that_fits_no_trial_is_named_and_opens_nothing(
    bring, tmp_path, page, options, message
):
    done = bring({"1.html": page}, *options)
    assert (done.returncode, message in done.stdout) == (1, True)
    assert not (tmp_path / "ledgers").exists()


def test_a_page_dated_after_its_window_needs_late(bring, tmp_path):
    bring({"1.html": RENDERED}, "--prompt", "a", "--saved-at", "2026-03-01T09:30")
    assert "--late" in bring({"2.html": saved("best coffee")}).stdout
    assert bring({"2.html": saved("best coffee")}, "--late").returncode == 0
    assert [(row.prompt_id, row.late) for row in read_rows(tmp_path)] == [("A", False), ("B", True)]
    assert [topic for topic, _ in logged_deviations(tmp_path)] == ["late"]


def test_an_earlier_date_does_not_move_a_window_that_is_open(bring, tmp_path):
    record_pages(tmp_path, [RENDERED, CAPTCHA])
    page = mode_page(reply("Beans."), "best coffee")
    bring({"1.html": page}, "--engine", "ai-mode", "--saved-at", "2026-03-01")
    assert plan_for(tmp_path, retry=True).lateness() is None
    assert [topic for topic, _ in logged_deviations(tmp_path)] == ["import"]


def test_real_pages_find_their_prompts(cli, shared, tmp_path):
    pages = {
        "aio-2025-11-boil-eggs.html.gz": ("how to boil eggs", "aio"),
        "absent-2026-07-no-results.html.gz": ('"pinkies stretched" freethoughtblogs', "aio"),
        "mode-2026-01-restaurants-pl.html.gz": ("best italian restaurants in Rome", "ai-mode"),
    }
    (tmp_path / "panel.txt").write_text("\n".join(prompt for prompt, _ in pages.values()))
    files = [shutil.copyfile(shared / "pages" / name, tmp_path / name) for name in pages]
    assert cli("study", "import", "W1", *files).returncode == 0
    assert {(row.prompt, row.engine) for row in read_rows(tmp_path)} == set(pages.values())
    assert check_faults(tmp_path) == []


def test_a_damaged_window_cannot_hide_that_a_page_is_filed_already(bring, tmp_path):
    page = {"tea.html": saved("Best tea")}
    assert bring(page).returncode == 0
    (ledger,) = tmp_path.glob("ledgers/W1/*.jsonl")
    ledger.write_bytes(ledger.read_bytes().replace(b'"kind": "attempt"', b'"kind": "attempt",,'))
    done = bring(page, window="W2")
    assert (done.returncode, "is damaged" in done.stderr) == (2, True)
    assert not list(tmp_path.glob("ledgers/W2/*"))
