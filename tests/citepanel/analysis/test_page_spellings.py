"""A page is one page with or without `www.`, its scheme or a last slash."""

import pytest

from capture.study.coding_records import Decision
from citepanel.coding.coded import load_coded
from citepanel.coding.reliability.rounds import draw_round
from extractors.normaliser import plain_url
from tests.citepanel.analysis.commands import cells, found, printed
from tests.written_studies import WrittenTrial, write_study


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("https://www.a.example/guide/", "http://a.example/guide", True),
        ("https://a.example/", "https://WWW.A.example", True),
        ("https://a.example/p/?id=1", "https://a.example/p?id=1", True),
        ("https://a.example/caf%C3%A9", "https://a.example/café", True),
        ("https://a.example/p?to=/", "https://a.example/p?to=", False),
        ("https://a.example/Guide", "https://a.example/guide", False),
        ("https://a.example/a%2Fb", "https://a.example/a/b", False),
        ("https://www2.a.example/", "https://a.example/", False),
        ("https://a.example:8080/", "https://a.example/", False),
    ],
)
def test_which_addresses_are_one_page(first, second, same):
    assert (plain_url(first) == plain_url(second)) is same


def test_the_shared_variants(shared, study):
    printed("study", "import", "W1", shared / "cases/files/url-variants.csv", "--study", study)
    result = found("analyse", "overlap", "aio", "ai-mode", "--study", study)
    assert cells(result["overlap"], "level", "draws_jaccard") == [("site", 1), ("url", 1)]
    assert "https://www.harborledger.example/guide/" in printed("rows", "--study", study)


def test_two_spellings_in_one_answer_are_one_citation(study):
    write_study(
        study,
        [WrittenTrial("p1", "www.a.example/x/ a.example/x"), WrittenTrial("p2", "a.example/x")],
    )
    result = found("analyse", "sources", "--study", study)
    assert cells(result["counts"], "entries", "citations", "pages") == [(3, 2, 1)]


def test_a_code_stored_under_one_spelling_holds_for_the_page(study):
    write_study(study, [WrittenTrial("p1", "www.a.example/x/"), WrittenTrial("p2", "a.example/x")])

    def decide(page, code):
        log = load_coded(study).log
        unit = {"site": "a.example", "page": page, "field": "source_type", "code": code}
        log.append([Decision(**unit, logged_at=log.next_moment(), basis="", was=None, source="")])
        return load_coded(study)

    first, second = list(load_coded(study).codebook.source_types)[:2]
    coded = decide("https://a.example/x", first)
    assert coded.rows["source_type"].to_list() == [first, first]
    assert [page.citations for page in coded.sites["a.example"].pages] == [2]
    drawn = {row.page for seed in range(6) for row in draw_round(coded, seed).rows}
    assert drawn == {"https://www.a.example/x/"}
    assert coded.warnings() == []
    assert "different codes" in decide("https://www.a.example/x/", second).warnings()[0]
