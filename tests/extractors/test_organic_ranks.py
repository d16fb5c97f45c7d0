"""When a citation and an ordinary result are the same page."""

import pytest

from extractors.citations import Citation, OrganicResult
from extractors.normaliser import clean_url
from extractors.ranks import ranked

PAGE, OTHER = "https://www.tides.example/a", "https://tides.example/b"
TOKEN, SECOND_TOKEN, THIRD_TOKEN = (f"/goto?url=CAES{number}" for number in range(3))
TITLE = "Why tides rise"


def ranks(cited, results, site="tides.example"):
    """Ranks citations among results, where each is a link and a title."""

    def fields(href, title):
        return {"url": clean_url(href), "raw_url": href, "site": site, "title": title}

    citations = [
        Citation(**fields(*link), placement="panel", positions=[], organic_rank=9) for link in cited
    ]
    organic = [OrganicResult(rank=rank, **fields(*link)) for rank, link in enumerate(results, 1)]
    return [citation.organic_rank for citation in ranked(citations, organic)]


@pytest.mark.parametrize(
    ("citation", "result"),
    [
        ((PAGE, "One title"), ("http://tides.example/a/", "Another")),
        ((TOKEN, None), ("https://www.google.com/url?url=CAES0&ved=1", None)),
        ((TOKEN, TITLE), (SECOND_TOKEN, TITLE)),
        ((TOKEN, f"{TITLE} | Tides"), (PAGE, TITLE.upper())),
        ((PAGE, TITLE), (SECOND_TOKEN, f"{TITLE} - tides.example")),
    ],
)
def test_the_same_page(citation, result):
    assert ranks([citation], [(OTHER, "Other"), result]) == [2]


@pytest.mark.parametrize(
    ("citation", "result"),
    [
        ((PAGE, TITLE), (OTHER, TITLE)),
        ((TOKEN, None), (SECOND_TOKEN, None)),
        ((TOKEN, f"{TITLE} - Part 2"), (SECOND_TOKEN, TITLE)),
        ((TOKEN, f"{TITLE} ..."), (SECOND_TOKEN, f"{TITLE} ...")),
        ((TOKEN, "Tides"), (SECOND_TOKEN, "Tides")),
    ],
)
def test_not_known_to_be_the_same_page(citation, result):
    assert ranks([citation], [result, (THIRD_TOKEN, "Other")]) == [None]


@pytest.mark.parametrize("site", ["youtube.com", None])
def test_a_title_tells_nothing_where_anyone_may_post_or_the_site_is_unknown(site):
    assert ranks([(TOKEN, TITLE)], [(SECOND_TOKEN, TITLE)], site) == [None]


def test_a_title_that_two_pages_share_tells_nothing():
    twins = [(SECOND_TOKEN, TITLE), (THIRD_TOKEN, TITLE)]
    assert ranks([(TOKEN, TITLE)], twins) == [None]
    assert ranks(twins, [(TOKEN, TITLE)]) == [None, None]


def test_a_page_that_is_listed_twice_has_its_first_rank():
    assert ranks([(PAGE, None)], [(OTHER, None), (PAGE, None), (PAGE, None)]) == [2]
