"""`--by` and `--weight` in the commands that list things to do."""

import pytest

from tests.citepanel.analysis.commands import cells, found
from tests.written_studies import BRANDS, WrittenTrial, write_study

OWN = "harborledger.example"
COLUMNS = {
    "a": {"topic": "tax", "volume": "1,000"},
    "b": {"topic": "tax", "volume": "3,000"},
    "c": {"topic": "pay", "volume": "48,000"},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Each prompt is lost to a rival in W2. Only the lightest cites a page that ranks."""
    earlier = [WrittenTrial(key, OWN, "Try Harbor Ledger.") for key in COLUMNS]
    later = [
        WrittenTrial(key, f"{key}.example", "Try Tallyhouse.", "W2", organic=f"{OWN} a.example")
        for key in COLUMNS
    ]
    return write_study(tmp_path_factory.mktemp("study"), earlier + later, BRANDS, COLUMNS)


@pytest.mark.parametrize(
    ("command", "tables"),
    [
        ("audit", ["changes", "gaps"]),
        ("analyse changes", ["causes", "rising_sites"]),
        ("analyse pages", ["pitch", "gaps"]),
        ("analyse ranks", ["ranks_not_cited"]),
    ],
)
def test_lists_are_in_order_of_weight(study, command, tables):
    result = found(*command.split(), "--study", study, "--weight", "volume")
    for name in tables:
        lines = [line for line in result[name] if line.get("measure") != "mentioned"]
        assert [line["weight"] for line in lines] == [48_000, 3_000, 1_000]


def test_the_share_that_ranks_is_weighted_and_split(study):
    result = found("analyse", "ranks", "--study", study, "--weight", "volume", "--by", "topic")
    assert cells(result["ranked_citations"], "split", "by_page", "citations", "by_page_rate") == [
        ("all", 1, 3, pytest.approx(1 / 52)),
        ("pay", 0, 1, 0),
        ("tax", 1, 2, 0.25),
    ]
    assert "weighted by volume, 2% are pages that rank" in result["findings"][0]


def test_the_audit_is_split_with_its_changes(study):
    result = found("audit", "--study", study, "--by", "topic", "--window", "W2")
    lines = [line for line in result["turnover"] if line["measure"] == "cited"]
    assert cells(lines, "split", "before", "after") == [("all", 3, 0), ("pay", 1, 0), ("tax", 2, 0)]
