"""`verify pairs`: its file, and what it prints."""

import gzip
import json

import pytest

from tests.citepanel.verification.commands import RIGHT, WRONG, verify

PAIRS = [
    {"id": "caf\u00e9", "claim": RIGHT, "source_text": f"Caf\u00e9 Kedai\n{RIGHT}"},
    {"id": 7, "claim": WRONG, "source_text": [RIGHT]},
    {"claim": RIGHT, "source_text": None},
]
CLEAN = "".join(json.dumps(pair, ensure_ascii=False) + "\n" for pair in PAIRS)


@pytest.fixture
def judged(tmp_path):
    def run(data, *words):
        (tmp_path / "pairs.jsonl").write_bytes(data)
        return verify("pairs", tmp_path / "pairs.jsonl", *words)

    return run


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_pair_gets_a_line_in_its_order(judged):
    done = judged(CLEAN.encode(), "--json")
    lines = lines_of(done)
    assert [(line["id"], line["verdict"]) for line in lines] == [
        ("caf\u00e9", "exact"),
        (7, "major"),
        (3, "unverifiable"),
    ]
    why = [lines[1][name] for name in ("stage", "field", "claimed", "stated", "passage")]
    assert why == ["fields", "number", "RM 5,000", "RM 3,000", RIGHT]
    assert (done.exit_code, "lead for review" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode() + b"\r\n",
        gzip.compress(CLEAN.encode()),
        CLEAN.replace('"claim"', '"Claim"').replace("source_text", "Source Text").encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "gzip", "capitals"],
)
def test_a_file_as_people_save_it_reads_the_same(judged, data):
    assert lines_of(judged(data, "--json")) == lines_of(judged(CLEAN.encode(), "--json")) != []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (CLEAN.encode() + b'{"claim": "Tea is hot."}', "line 4 has no text, or list of texts"),
        (b'{"claim": 5, "source_text": ""}', "line 1 has no text as its claim"),
        (b'{"id": [], "claim": "a", "source_text": ""}', "neither text nor a number"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut short"),
    ],
    ids=["empty", "no source", "no claim", "id", "cut"],
)
def test_a_bad_file_is_refused_before_any_verdict(cli, tmp_path, data, cause):
    (tmp_path / "pairs.jsonl").write_bytes(data)
    done = cli("verify", "pairs", "pairs.jsonl")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_without_the_extra_a_pair_that_needs_the_model_gets_no_verdict(judged, no_model):
    needy = json.dumps({"claim": "A site costs RM 3,000.", "source_text": RIGHT}) + "\n"
    done = judged((needy + CLEAN).encode(), "--json")
    assert [line["verdict"] for line in lines_of(done)] == [None, "exact", "major", "unverifiable"]
    assert (done.exit_code, '".[verify]"' in done.stderr) == (1, True)


def test_an_id_cannot_command_the_terminal(judged):
    done = judged(json.dumps(PAIRS[0] | {"id": "a\x1b[2J\nb"}).encode())
    assert ("\x1b" in done.stdout, len(done.stdout.splitlines())) == (False, 1)
