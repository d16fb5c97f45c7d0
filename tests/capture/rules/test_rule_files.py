"""A user's own rule: loading it, checking what it returns, and its life in a study."""

import hashlib
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

from capture.rules.lookup import named_rule, rules_by_engine
from capture.window.stopping import Cause
from citepanel import InputError, extract_page, read_rows
from extractors.extraction import extract
from tests.citepanel.rule_tools.examples import NEW_LAYOUT, json_lines, write_rule
from tests.samples import (
    ABSENT,
    CAPTCHA,
    RENDERED,
    check_faults,
    first_run,
    logged_deviations,
    plan_for,
    record_pages,
    write_panel,
)

LINK = 'Link("https://a.example/")'


def test_the_rule_in_the_docs_reads_the_new_layout_and_the_old(tmp_path):
    path = write_rule(tmp_path)
    new, *old = (
        extract_page(page.encode(), rule=str(path))
        for page in (NEW_LAYOUT, RENDERED, ABSENT, CAPTCHA)
    )
    assert (new.rule, new.rule_sha256) == ("my-aio", hashlib.sha256(path.read_bytes()).hexdigest())
    assert [(c.site, c.placement, c.positions) for c in new.citations] == [
        ("tidewatch.example", "inline", [1]),
        ("harbour.example", "panel", [2]),
        ("moon-facts.example", "panel", [3]),
    ]
    assert [reading.outcome for reading in old] == ["rendered", "absent", "walled"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    path = write_rule(tmp_path, 'return Finding("zero-link", text="Café")', "My Rule.PY")
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert extract_page(ABSENT.encode(), rule=str(path)).text == "Café"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def read(page: Page)", "def read(page: Page", "line 4 is not valid Python"),
        ("from citepanel", "from sitepanel", "line 1 raised ModuleNotFoundError"),
        ("RULE =", "rule =", "defines no rule"),
        ('"aio", read', '"aio", None', "defines no rule"),
        ('Rule("my-aio"', 'Rule("AIO_V3"', "name of a built-in rule"),
        ('Rule("my-aio"', 'Rule("=cmd|x"', "name the rule with"),
        ('"aio", read', '"bing", read', "Choose from aio, ai-mode"),
        ("RULE =", "raise SystemExit; RULE =", "raised SystemExit"),
    ],
)
def test_a_file_that_cannot_be_used(tmp_path, old, new, message):
    path = write_rule(tmp_path)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        named_rule(str(path))


def test_names_that_lead_to_no_rule(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        named_rule("nowhere.py")
    with pytest.raises(InputError, match=r"Choose from aio-v3.* or name a \.py file"):
        named_rule("my-aio")
    with pytest.raises(InputError, match="one --rule for each engine"):
        rules_by_engine(["v1", str(write_rule(tmp_path))])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("pass", "it returned NoneType, not a Finding"),
        ("return page.root.xpath('//nothing')[0]", "line 3 raised IndexError"),
        ("exit()", "line 3 raised SystemExit"),
        ("page.trail.choose(page.root.xpath('//a'))", "takes one element, not a list"),
        ('return Finding("shown")', "in outcome: Input should be"),
        ('return Finding("rendered", text="A", links=["https://a.example/"])', "in links.0"),
        ('return Finding("rendered", text="A", links=[Link(None)])', "in links.0.raw_url"),
        ('return Finding("rendered", text="A")', "rendered with no link"),
        (f'return Finding("rendered", "A text", links=[{LINK}])', "rendered with no text"),
        (f'return Finding("zero-link", text="A", links=[{LINK}])', "zero-link with links"),
        (f'return Finding("absent", links=[{LINK}])', "absent with links"),
        ('return Finding("rendered", text="A", links=[Link("/search?q=a")])', "leads to no source"),
        ('return Finding("zero-link", text="A", passages=[Stretch("A", ["/x"])])', "a passage has"),
        (
            'return Finding("rendered", text="A", links=[Link("https://a.example/", position=0)])',
            "Count from 1",
        ),
    ],
)
def test_a_slip_in_a_rule_never_becomes_a_figure(tmp_path, study, body, reason):
    first_run(study, [RENDERED], rules=[str(write_rule(tmp_path, body))])
    (row,) = read_rows(study)
    assert (row.outcome, row.rule) == ("unrecognised", "my-aio")
    assert row.reason.startswith("the rule failed: ")
    assert reason in row.reason


def test_a_wall_stops_the_run_even_if_the_rule_raises_on_it(tmp_path, study):
    stop = first_run(study, [CAPTCHA, RENDERED], rules=[str(write_rule(tmp_path, "1 / 0"))])
    assert (stop.cause, [row.outcome for row in read_rows(study)]) == (Cause.WALL, ["walled"])


def test_what_a_rule_prints_stays_out_of_the_data(tmp_path, cli):
    write_rule(tmp_path, 'print("looking"); return Finding("absent")')
    (tmp_path / "page.html").write_text(ABSENT, "utf-8")
    done = cli("extract", "page.html", "--rule", "my_rule.py", "--json")
    assert [(line["outcome"], line["reason"]) for line in json_lines(done)] == [
        ("absent", "the rule gave no reason")
    ]
    assert done.stderr == "looking\n"


def test_a_spawned_worker_runs_the_bytes_that_were_hashed(tmp_path):
    rule = named_rule(str(write_rule(tmp_path)))
    write_rule(tmp_path, "pass")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        _, reading = pool.submit(partial(extract, rule=rule), NEW_LAYOUT.encode()).result()
    assert (reading.outcome, reading.rule_sha256) == ("rendered", rule.sha256)


def test_a_window_keeps_its_rule_and_the_next_is_warned(tmp_path, study):
    path = write_rule(tmp_path)
    stamp = named_rule(str(path)).stamp
    first_run(study, [NEW_LAYOUT, CAPTCHA], rules=[str(path)])
    source = path.read_bytes()
    path.unlink()
    record_pages(study, [NEW_LAYOUT], retry=True)
    assert [(row.outcome, row.stamp) for row in read_rows(study)] == [("rendered", stamp)] * 2
    assert (study / f"rules/{stamp.sha256}.py").read_bytes() == source
    assert logged_deviations(study) == []
    record_pages(study, [NEW_LAYOUT] * 2, "W2")
    ((topic, text),) = logged_deviations(study)
    assert topic == "rule"
    assert f"is aio-v3, but was {stamp}" in text
    assert named_rule(text.partition("--rule ")[2].partition(",")[0]).stamp == stamp
    with pytest.raises(InputError, match=f"Name the file .* {stamp}"):
        named_rule("my-aio")


def test_the_rule_of_a_study_from_elsewhere_is_not_run_unasked(tmp_path, study, home):
    proof = tmp_path / "it ran"
    body = f"open({str(proof)!r}, 'w').close(); return builtin_rule('aio-v3').read(page)"
    first_run(study, [RENDERED, CAPTCHA], rules=[str(write_rule(tmp_path, body))])
    proof.unlink()
    shutil.rmtree(home)
    assert check_faults(study) == []
    (warning,) = plan_for(study).warnings
    assert "if you trust it, give --rule" in warning
    record_pages(study, [RENDERED], retry=True)
    assert not proof.exists()
    with pytest.warns(UserWarning, match="different rules: my-aio@.* in W1; aio-v3 in W1"):
        read_rows(study)


def test_an_import_takes_a_rule(tmp_path, study, cli):
    page = NEW_LAYOUT.replace("</title>", " - Google Search</title>")
    (tmp_path / "page.html").write_text(page, "utf-8")
    panel = write_panel(tmp_path, ["why are there two tides a day"])
    words = ["--panel", panel, "--engine", "aio", "--rule", write_rule(tmp_path), "--study", study]
    cli("study", "import", "W1", "page.html", *words)
    assert [(row.outcome, row.rule) for row in read_rows(study)] == [("rendered", "my-aio")]


def test_the_check_misses_or_doubts_a_kept_rule(tmp_path, study):
    first_run(study, [NEW_LAYOUT], rules=[str(write_rule(tmp_path))])
    assert check_faults(study) == []
    (kept,) = study.glob("rules/*.py")
    kept.write_bytes(kept.read_bytes() + b"# A change\n")
    assert [kind for kind, _ in check_faults(study)] == ["edited"]
    kept.unlink()
    assert [kind for kind, _ in check_faults(study)] == ["missing"]


def test_a_rule_for_an_engine_that_is_not_asked_is_refused(study):
    first_run(study, [RENDERED])
    with pytest.raises(InputError, match="reads ai-mode, which this run does not ask"):
        plan_for(study, rules=["ai-mode"])
