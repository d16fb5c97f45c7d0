"""The rules for JSON, on invented bodies."""

import gzip
import json
import pickle
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capture.rules.builtin import builtin_rules
from citepanel import extract_page
from tests.capture.api.bodies import (
    GROUNDED,
    GUIDE,
    PINNED,
    REDIRECT,
    SEARCHED,
    as_bytes,
    cites,
    gemini,
    interaction,
    message,
    openai,
    search,
    support,
    web,
    words,
)

EVERY = [body for bodies in PINNED.values() for body in bodies.values()]


def read(body):
    return extract_page(as_bytes(body))


def test_offsets_are_bytes_and_cited_chunks_come_first():
    found = read(GROUNDED)
    assert [(p.text, p.citations) for p in found.passages] == [
        ("Un café coûte 5 €.", [f"{REDIRECT}b"]),
        ("東京 is dearer 🙂.", [f"{REDIRECT}c", f"{REDIRECT}b"]),
    ]
    assert [(c.site, c.url, c.placement, c.positions) for c in found.citations] == [
        ("cafe.example", None, "inline", [2]),
        ("shop.com.my", None, "inline", [3]),
        ("unused.example", None, "panel", [1]),
    ]


def test_offsets_count_within_their_part_and_thoughts_are_no_answer():
    parts = [{"text": "Hmm, é.", "thought": True}, {"text": "Première. "}, {"text": "Deuxième."}]
    supports = [support(0, 10, 0, partIndex=2), support(0, 10, 0)]
    found = read(gemini(parts, [web("a", "a.example")], supports))
    assert found.text == "Première. Deuxième."
    assert [passage.text for passage in found.passages] == ["Deuxième.", "Première."]


def test_a_repeated_chunk_is_one_page_with_both_positions():
    found = read(
        gemini(chunks=[web("a", "a.example"), web("b", "a.example"), web("a", "a.example")])
    )
    assert [citation.positions for citation in found.citations] == [[1, 3], [2]]


@pytest.mark.parametrize(
    ("title", "more", "site"),
    [
        ("www.Shop.co.uk", {}, "shop.co.uk"),
        ("blog.shop.com.my", {}, "shop.com.my"),
        ("A guide to shop.com", {}, None),
        ("Node.js", {}, None),
        ("Wikipedia", {}, None),
        ("vertexaisearch.cloud.google.com", {}, None),
        ("other.example", {"domain": "shop.example"}, "shop.example"),
        ("A title", {"uri": "https://direct.example/a?utm_source=x"}, "direct.example"),
    ],
)
def test_the_site_is_the_domain_or_a_title_that_is_a_host(title, more, site):
    assert read(gemini(chunks=[web("a", title, **more)])).citations[0].site == site


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        (gemini(" "), "declined"),
        (gemini([]), "declined"),
        (gemini([{"text": "Only a thought.", "thought": True}]), "declined"),
        (gemini("Half", finish="SAFETY"), "declined"),
        (gemini([], finish="RECITATION"), "declined"),
        (gemini([], finish="MAX_TOKENS"), "incomplete"),
        (gemini("Half", [web("a", "a.example")], finish="MAX_TOKENS"), "incomplete"),
        (gemini(finish="TOO_MANY_TOOL_CALLS"), "incomplete"),
        (gemini(finish="CONTINUATION"), "incomplete"),
        (gemini(finish=None), "incomplete"),
        (gemini(finish="MALFORMED_RESPONSE"), "error"),
        (gemini(finish="SOMETHING_NEW"), "unrecognised"),
        (gemini(chunks=[{"web": "https://a.example/"}]), "unrecognised"),
        (interaction(""), "declined"),
        (interaction("", status="incomplete"), "incomplete"),
        (interaction(status="budget_exceeded"), "incomplete"),
        (interaction(status="failed"), "error"),
        (interaction() | {"steps": None, "outputs": [{"text": "An answer."}]}, "unrecognised"),
        (openai(), "declined"),
        (openai(search(), message(words(""))), "declined"),
        (openai(message(words("Well."), {"type": "refusal", "refusal": "No."})), "declined"),
        (openai(status="incomplete", incomplete_details={"reason": "content_filter"}), "declined"),
        (openai(status="incomplete", incomplete_details={"reason": "max_messages"}), "incomplete"),
        (openai(status="queued"), "incomplete"),
        (openai(status="failed", error={"code": "server_error", "message": "Oh."}), "error"),
        (openai(message({"type": "output_audio"})), "unrecognised"),
        (openai({"type": "reasoning", "content": "x"}, message(words("Yes."))), "zero-link"),
        ({"content": "An answer.", "usage_metadata": {"input_tokens": 5}}, "unrecognised"),
        ({"usageMetadata": {"promptTokenCount": 5}, "modelVersion": "gemini-x"}, "declined"),
        ({"choices": [{"message": {"content": "An answer."}}]}, "unrecognised"),
    ],
)
def test_outcomes(body, outcome):
    found = read(body)
    assert found.outcome == outcome
    assert (found.reason is None) == (outcome == "zero-link")
    assert not (found.citations and outcome == "declined")


@pytest.mark.parametrize(
    "body",
    [
        gemini(chunks=[{"video": {"uri": "https://a.example/"}}]),
        gemini(supports=[support(0, 2, 4)]),
    ],
)
def test_a_source_that_cannot_be_read_is_a_mismatch_and_not_silently_none(body):
    assert read(body).mismatch


def test_openais_three_kinds_of_address_are_kept_apart():
    found = read(SEARCHED)
    (citation,) = found.citations
    assert (citation.url, citation.raw_url) == ("https://guide.example/a?id=7", GUIDE)
    assert (found.consulted, found.in_text) == (
        ["https://looked.example/"],
        ["https://said.example/"],
    )
    assert found.text == "It holds. See https://said.example."
    assert [(p.text, p.citations) for p in found.passages] == [
        ("It holds.", [citation.url]),
        ("See https://said.example.", []),
    ]


def test_every_part_of_every_message_is_kept():
    first = message(words("Looking."), phase="commentary")
    second = message(words("One.", cites("https://a.example/", 0, 4)), words("Two."))
    found = read(openai(first, search(), second))
    assert found.text == "Looking.\n\nOne.\n\nTwo."
    assert [p.citations for p in found.passages] == [[], ["https://a.example/"], []]


A, B = "https://a.example/x_(y)", "https://b.example/"


@pytest.mark.parametrize(
    ("text", "plain", "passages"),
    [
        (
            f"🙂🙂 One. ([a]({A})) Two. ([b]({B}))",
            "🙂🙂 One. Two.",
            [("🙂🙂 One.", [A]), ("Two.", [B])],
        ),
        (f"- One ([a]({A}), [b]({B})).", "- One.", [("One", [A, B])]),
        (f"One. ([a]({A})) ([b]({B}))", "One.", [("One.", [A, B])]),
        (f"One.\n([a]({A}))\nTwo ([b]({B}))", "One.\n\nTwo", [("One.", [A]), ("Two", [B])]),
        (
            f"[Acme]({A}) or [Bolt]({B}) will do.",
            "Acme or Bolt will do.",
            [("Acme or Bolt will do.", [A, B])],
        ),
    ],
)
def test_a_marker_is_no_part_of_the_answer_wherever_its_offsets_point(text, plain, passages):
    found = read(openai(message(words(text, cites(A, 1, 2), cites(B, 3, 4)))))
    assert (found.text, [(p.text, p.citations) for p in found.passages]) == (plain, passages)
    assert found.in_text == []


def test_a_search_that_failed_is_no_search():
    assert read(openai(search(status="failed"), message(words("From memory.")))).searched is False


def test_an_interaction_gives_passages_by_its_annotations():
    annotations = [cites(REDIRECT + name, 0, 6, f"{name}.example") for name in "aba"]
    found = read(interaction("Café. More.", annotations))
    assert [(c.site, c.positions) for c in found.citations] == [
        ("a.example", [1]),
        ("b.example", [2]),
    ]
    assert [(p.text, len(p.citations)) for p in found.passages] == [("Café.", 2)]


def as_the_sdk_dumps(value):
    if isinstance(value, dict):
        fields = {
            re.sub("([A-Z])", r"_\1", k).lower(): as_the_sdk_dumps(v) for k, v in value.items()
        }
        return fields | {"unset_field": None}
    return list(map(as_the_sdk_dumps, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("body", [GROUNDED, SEARCHED])
@pytest.mark.parametrize(
    "saved",
    [
        lambda body: json.dumps(body, indent=2).replace("\n", "\r\n").encode(),
        lambda body: json.dumps(body, ensure_ascii=False).encode("utf-16"),
        lambda body: json.dumps(body, ensure_ascii=False).encode("utf-8-sig"),
        lambda body: gzip.compress(as_bytes(body)),
        lambda body: as_bytes(as_the_sdk_dumps(body)),
        lambda body: as_bytes([body]),
        lambda body: as_bytes({"custom_id": "p1", "response": {"status_code": 200, "body": body}}),
    ],
)
def test_however_it_was_saved_it_reads_the_same(body, saved):
    assert extract_page(saved(body)) == read(body)


@given(st.sampled_from(EVERY), st.floats(0, 0.999))
def test_a_body_that_is_cut_off_is_never_an_answer(body, share):
    data = as_bytes(body)
    assert extract_page(data[: int(len(data) * share)]).outcome.status == "error"


@given(st.sampled_from(EVERY), st.data())
def test_no_value_of_a_wrong_type_crashes_a_rule(body, data):
    node = body = json.loads(json.dumps(body))
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, -1, "x", "\ud83d", [], [None], {}, 1e300]))
    found = extract_page(json.dumps(body).encode())
    assert (found.outcome == "rendered") == bool(found.citations) or found.outcome.status == "error"
    assert found.model_dump_json()


def test_every_rule_can_be_sent_to_another_core():
    assert pickle.loads(pickle.dumps(builtin_rules())) == builtin_rules()


def test_extract_needs_no_sdk(tmp_path):
    (path := tmp_path / "body.json").write_bytes(as_bytes(SEARCHED))
    blocked = (
        "import sys; sys.modules.update(dict.fromkeys(['openai', 'google', 'httpx2', 'dotenv']))"
    )
    program = f"{blocked}; from citepanel.cli import main; main()"
    command = [sys.executable, "-c", program, "extract", path, "--json"]
    line = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (line["engine"], line["rule"], line["outcome"]) == ("openai", "openai-v1", "rendered")
