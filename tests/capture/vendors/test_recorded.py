"""Every recorded body in ../shared/api, against what it holds."""

import json
from urllib.parse import urlsplit

import pytest

from citepanel import extract_page
from extractors.extraction import extract

# Outcome, searched, citations, and the tokens read and written.
EXPECTED = {
    "gemini-blocked-prompt": ("declined", False, 0, None, None),
    "gemini-empty-max-tokens": ("incomplete", False, 0, 15, 2),
    "gemini-error-bad-key": ("error", None, 0, None, None),
    "gemini-error-resource-exhausted": ("error", None, 0, None, None),
    "gemini-interactions-nonascii": ("rendered", True, 7, 53, 269 + 279),
    "gemini-interactions-search": ("rendered", True, 4, 22 + 129, 973 + 249),
    "gemini-maps": ("zero-link", True, 0, 9 + 59, 288 + 87),
    "gemini-no-search": ("zero-link", False, 0, 13, 7 + 32),
    "gemini-retrieved-context": ("zero-link", False, 0, 46 + 1436, 293 + 980),
    "gemini-search-3.5-flash": ("rendered", True, 5, 568, 305 + 1027),
    "gemini-search-multipart-thoughts": ("rendered", True, 6, 13, 573 + 554),
    "gemini-search-nonascii": ("rendered", True, 2, 17 + 119, 201 + 213),
    "gemini-search-vertex": ("rendered", True, 3, 125, 250 + 456),
    "gemini-searched-no-chunks": ("zero-link", True, 0, 85 + 132, 28 + 54),
    "openai-error-bad-key": ("error", None, 0, None, None),
    "openai-error-insufficient-quota": ("error", None, 0, None, None),
    "openai-error-rate-limit": ("error", None, 0, None, None),
    "openai-incomplete-no-message": ("incomplete", False, 0, 16, 0),
    "openai-incomplete-partial": ("incomplete", False, 0, 30, 16),
    "openai-no-search": ("zero-link", False, 0, 4565, 5),
    "openai-refusal": ("declined", False, 0, 43, 11),
    "openai-search-citations": ("rendered", True, 3, 115_886, 1720),
    "openai-search-sources": ("rendered", True, 7, 19_681, 3773),
    "openai-searched-no-citations": ("zero-link", True, 0, 9703, 638),
}


@pytest.fixture
def recorded(shared):
    def read(name):
        data = (shared / f"api/{name}.json").read_bytes()
        return json.loads(data), extract_page(data)

    return read


def test_no_recorded_body_is_left_out(shared):
    assert {path.stem for path in shared.glob("api/*.json")} == EXPECTED.keys()


@pytest.mark.parametrize("name", EXPECTED)
def test_each_is_known_for_its_engine_and_read(shared, name):
    engine, read = extract((shared / f"api/{name}.json").read_bytes())
    found = read.outcome, read.searched, len(read.citations), read.input_tokens, read.output_tokens
    assert (engine, found) == (name.partition("-")[0], EXPECTED[name])
    assert (read.reason is None) == (read.outcome.status == "completed")
    assert read.mismatch is None


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("gemini-search-")])
def test_every_chunk_and_support_is_kept_in_order(recorded, name):
    body, read = recorded(name)
    grounding = body["candidates"][0]["groundingMetadata"]
    every = [chunk["web"] for chunk in grounding["groundingChunks"]]
    chunks = [chunk for chunk in every if urlsplit(chunk["uri"]).hostname != "www.google.com"]
    assert read.retrieved == [chunk["uri"] for chunk in every if chunk not in chunks]
    assert [(c.raw_url, c.positions) for c in read.citations] == [
        (chunk["uri"], [n]) for n, chunk in enumerate(chunks, 1)
    ]
    assert [(c.site, c.url) for c in read.citations] == [(chunk["title"], None) for chunk in chunks]
    assert [(p.text, p.citations) for p in read.passages] == [
        (
            support["segment"]["text"],
            [every[n]["uri"] for n in support["groundingChunkIndices"] if every[n] in chunks],
        )
        for support in grounding["groundingSupports"]
    ]
    assert read.text == body["candidates"][0]["content"]["parts"][-1]["text"].strip()
    assert (read.queries, read.model_version) == (
        grounding["webSearchQueries"],
        body["modelVersion"],
    )


@pytest.mark.parametrize(
    "name", ["gemini-search-nonascii", "gemini-search-3.5-flash", "gemini-maps"]
)
def test_the_offsets_alone_give_the_same_passages(recorded, name):
    body, read = recorded(name)
    for support in body["candidates"][0]["groundingMetadata"]["groundingSupports"]:
        del support["segment"]["text"]
    assert not read.text.isascii()
    assert extract_page(json.dumps(body).encode()).passages == read.passages


def test_maps_and_files_are_kept_apart(recorded):
    _, maps = recorded("gemini-maps")
    assert (len(maps.places), maps.places[0].name) == (20, "Joe’s Pizza")
    assert len(recorded("gemini-retrieved-context")[1].retrieved) == 1
    assert recorded("openai-searched-no-citations")[1].retrieved == ["oai-weather"]


def test_an_interactions_spans_are_bytes_and_its_repeats_one_entry(recorded):
    body, read = recorded("gemini-interactions-nonascii")
    text = body["steps"][-1]["content"][0]["text"]
    assert read.passages[0].text == text.encode()[:104].decode() != text[:104]
    assert [len(passage.citations) for passage in read.passages[:2]] == [1, 6]
    assert [citation.site for citation in read.citations[:2]] == ["uefa.com", "youtube.com"]


def test_openais_annotations_are_citations_and_its_sources_are_not(recorded):
    body, read = recorded("openai-search-sources")
    annotations = body["output"][-1]["content"][0]["annotations"]
    assert sorted(n for citation in read.citations for n in citation.positions) == [*range(1, 11)]
    for citation in read.citations:
        assert citation.raw_url == annotations[citation.positions[0] - 1]["url"]
        assert citation.url == citation.raw_url.removesuffix("?utm_source=openai")
    assert read.consulted and not set(read.consulted) & {c.url for c in read.citations}
    assert "](http" not in read.text
    claim = next(passage for passage in read.passages if "antitrust" in passage.text)
    assert claim.text.startswith("The EU opened") and claim.text.endswith("assistants.")
    assert claim.citations == [read.citations[1].url]


def test_the_home_care_example(shared, cli, study):
    path = shared / "examples/home-care.json"
    citations = extract_page(path.read_bytes()).citations
    assert sum(len(citation.positions) for citation in citations) == 14
    assert len({citation.site for citation in citations}) == 11
    assert [c.positions for c in citations if c.site == "sesnha.co.uk"] == [[1], [12]]

    assert cli("study", "import", "W1", path, "--study", study).returncode == 0
    flags = ("--study", study, "--brand", "Sesnha", "--json")
    audit = json.loads(cli("audit", *flags, "--domain", "sesnha.co.uk").stdout)
    assert (audit["completed"], audit["cited"], audit["mentioned"]) == (1, 1, 0)
    assert json.loads(cli("audit", *flags, "--domain", "other.co.uk").stdout)["cited"] == 0
