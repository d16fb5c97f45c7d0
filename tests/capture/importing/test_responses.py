"""Saved responses, as a window's trials."""

import json
import shutil

import pytest

from capture.study.evidence import contents
from capture.window.plan import make_plan
from capture.window.request import Request
from citepanel import InputError, read_rows
from tests.capture.api.bodies import GROUNDED, SEARCHED, as_bytes, gemini, openai_error, quota
from tests.capture.api.windows import KEY, seen
from tests.samples import check_faults


def test_a_folder_of_responses_is_matched_by_name_or_by_prompt(study, bring, tmp_path):
    panel = tmp_path / "panel.csv"
    panel.write_text("id,prompt\nWEB-1,best agency\nWEB-10,cheap agency\n2,what is SEO?\n")
    (folder := tmp_path / "saved").mkdir()
    beside = {"prompt": "Best  agency", "headers": {"Authorization": KEY}, "response": SEARCHED}
    files = {
        "web-1_1.json": as_bytes(GROUNDED),
        "WEB-1 (2).json": as_bytes(gemini("Another.")),
        "gemini_WEB-10_2.json": json.dumps(gemini("A third.")).encode("utf-16"),
        "what-is-seo.json": openai_error(401, "x", f"Incorrect API key provided: {KEY}.").body,
        "anything.json": as_bytes(beside),
        "run-2.json": as_bytes(gemini("A fourth.")),
        "settings.json": b'{"theme": "dark"}',
        "cut.json": as_bytes(GROUNDED)[:99],
        "notes.txt": b"Mine.",
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    refusals = bring(folder, panel=panel)
    assert len(refusals) == 3
    assert sorted((r.prompt_id, r.engine, r.draw, r.status) for r in read_rows(study)) == [
        ("2", "openai", 1, "error"),
        ("WEB-1", "gemini", 1, "completed"),
        ("WEB-1", "gemini", 2, "completed"),
        ("WEB-1", "openai", 1, "completed"),
        ("WEB-10", "gemini", 1, "completed"),
    ]
    assert not any(KEY.encode() in contents(path) for path in study.glob("evidence/*/*"))
    assert (len(bring(folder)), bring.filed, check_faults(study)) == (3, 0, [])
    assert "is one sample, not two" in bring(folder / "web-1_1.json", window="W2")[0]


def saved(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(gemini(name)))
    return folder


@pytest.mark.parametrize(
    ("name", "prompt_id"),
    [
        ("best-gym/1.json", "2"),
        ("draw1/2.json", "2"),
        ("draw1/best-gym_3.json", "2"),
        ("1/P1_2.json", "P1"),
        ("2/1.json", None),
        ("best-gym/P1.json", None),
        ("draw1/P1-b_2.json", None),
        ("draw1/best-gym-near-me.json", None),
    ],
)
def test_a_name_that_could_mean_two_prompts_is_left_out(study, bring, tmp_path, name, prompt_id):
    (panel := tmp_path / "panel.csv").write_text(
        "id,prompt\n1,best cafe\n2,best gym\nP1,best vet\n"
    )
    refusals = bring(saved(tmp_path / "saved", name), panel=panel)
    filed = [row.prompt_id for row in read_rows(study)] if study.exists() else []
    assert (filed, len(refusals)) == (([prompt_id], 0) if prompt_id else ([], 1))


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["cafe/1.json", "cafe/2.json", "gym/1.json"], ["cafe", "cafe", "gym"]),
        (["WEB-a_1.json", "WEB-a_2.json", "WEB-b.json"], ["WEB-a", "WEB-a", "WEB-b"]),
        (["resp_001.json", "resp_002.json"], ["resp_001", "resp_002"]),
    ],
)
def test_a_name_stands_in_for_a_prompt_but_is_never_asked(study, bring, tmp_path, names, ids):
    assert bring(saved(tmp_path / "saved", *names)) == []
    assert sorted(row.prompt_id for row in read_rows(study)) == ids
    assert make_plan(Request("W1", study, engines=["gemini"], retry=True)).to_do == []
    with pytest.raises(InputError, match="nothing to ask"):
        make_plan(Request("W2", study, engines=["gemini"]))


def test_like_refusals_are_draws_and_a_failure_is_an_attempt(study, bring, tmp_path):
    blocked, limit = (
        {"promptFeedback": {"blockReason": "SAFETY"}},
        json.loads(quota("PerMinute").body),
    )
    request = {"contents": [{"parts": [{"text": "best gym"}]}]}
    lines = [{"request": request, "response": body} for body in (blocked, blocked, limit, GROUNDED)]
    lines = [line | {"window": "W1"} for line in lines] + [lines[0] | {"window": "W2"}]
    (path := tmp_path / "batch.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert bring(path) == []
    assert [
        (r.prompt, r.draw, r.attempt, r.outcome) for r in read_rows(study, all_attempts=True)
    ] == [
        ("best gym", 1, 1, "declined"),
        ("best gym", 2, 1, "declined"),
        ("best gym", 3, 1, "error"),
        ("best gym", 3, 2, "rendered"),
    ]
    assert read_rows(study)[-1].retry_of == read_rows(study, all_attempts=True)[2].attempt_id
    assert (bring(path), bring.filed, check_faults(study)) == ([], 0, [])
    assert (bring(path, window="W2"), bring.filed) == ([], 1)


@pytest.mark.parametrize(
    ("quota_id", "counted"), [("PerDay", [(1, 5)]), ("PerMinute", [(1, 3), (2, 2)])]
)
def test_a_spent_quota_uses_up_no_attempt_of_a_draw(study, bring, tmp_path, quota_id, counted):
    bodies = [json.loads(quota(quota_id).body)] * 4 + [GROUNDED]
    lines = (json.dumps({"prompt": "best gym", "response": body}) for body in bodies)
    (path := tmp_path / "batch.jsonl").write_text("\n".join(lines))
    assert bring(path) == []
    assert [(row.draw, row.attempt) for row in read_rows(study)] == counted
    assert make_plan(Request("W1", study, engines=["gemini"])).to_do == []


def test_a_later_import_counts_the_attempts_that_the_study_holds(study, bring, tmp_path):
    spent, limit = (json.loads(quota(name).body) for name in ("PerDay", "PerMinute"))
    for name, bodies in (("a", [spent] * 3), ("b", [limit, GROUNDED])):
        lines = (json.dumps({"prompt": "best gym", "response": body}) for body in bodies)
        (path := tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
        assert bring(path) == []
    assert [(row.draw, row.attempt, row.outcome) for row in read_rows(study)] == [
        (1, 5, "rendered")
    ]


@pytest.mark.parametrize(
    "more",
    [{"api_key": KEY}, {"request": {"headers": {"x": KEY}}}, {"url": f"?key=AIza{KEY}"}],
)
def test_a_key_beside_a_response_is_not_kept(study, bring, tmp_path, more):
    (path := tmp_path / "one.json").write_bytes(as_bytes(GROUNDED | more))
    bring(path)
    (evidence,) = study.glob("evidence/*/*")
    assert (KEY.encode() in contents(evidence), read_rows(study)[0].outcome) == (False, "rendered")


def test_responses_one_a_line(study, bring, tmp_path):
    lines = [{"prompt": f"p{n % 2}", "response": gemini(f"Answer {n}.")} for n in range(4)]
    (path := tmp_path / "batch.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert bring(path) == []
    assert [line[:2] for line in seen(study)] == [("p0", 1), ("p0", 2), ("p1", 1), ("p1", 2)]
    assert {(row.rule, row.location_control) for row in read_rows(study)} == {("gemini-v1", "none")}


def test_every_recorded_body_can_be_imported_into_a_new_study(shared, study, bring, cli, tmp_path):
    cli("init", study)
    assert bring(shutil.copytree(shared / "api", tmp_path / "api")) == []
    assert (len(read_rows(study)), check_faults(study)) == (24, [])
