import pytest

from citepanel.analysis.amounts import AmountError, read_amounts


@pytest.mark.parametrize(
    "cell",
    [
        *("48000", "48,000", "48 000", "48\xa0000", "48\u202f000", "48'000", "48\u2019000"),
        *("48000.0", "48000,00", "48,000.00", "48.000,00", "48 000,0", "'48000", "+48000"),
        *("48K", "48 k", "48.0K", "0.048M", "0,048M", "4.8E+04", "4,800E+04", "4.800e4"),
        *("\uff14\uff18\uff0c\uff10\uff10\uff10", "\u200e48,000"),
    ],
)
def test_each_way_of_saving_one_number(cell):
    assert read_amounts([cell, "880"]) == {cell: 48_000, "880": 880}


@pytest.mark.parametrize(
    "column",
    [
        {"48.000": 48_000, "1.200.000": 1_200_000},
        {"48.000": 48_000, "1.234": 1234, "880": 880, "0": 0},
        {"48.000": 48_000, "1,2K": 1200},
        {"48,000": 48_000, "1.2K": 1200, "1,20,000": 120_000, "0": 0},
        {"1.234": 1.234, "0.5": 0.5, "3": 3},
        {"1,234": 1.234, "0,5": 0.5},
        {"1.250": 1.25, "0.125": 0.125},
        {"12.5%": 0.125, "40 %": 0.4, "0": 0},
        {"0,5": 0.5, "0.25": 0.25},
    ],
)
def test_the_column_shows_what_a_mark_means(column):
    assert read_amounts(column) == column


@pytest.mark.parametrize(
    ("cell", "others", "fault"),
    [
        ("48.000", [], "could mean 48 or 48000"),
        ("1.234", ["880"], "could mean 1.234 or 1234"),
        ("48.000", ["880", "5400"], "could mean"),
        ("48.000", ["880", "0.5"], "could mean"),
        ("48,000", ["12,00"], "could mean"),
        ("1.250", ["48,000", "880"], "could mean"),
        ("1,234", ["0,5", "0.5"], "could mean"),
        ("1,234M", ["880"], "could mean"),
        ("40%", ["880"], "is a percentage"),
        *((cell, [], "is negative") for cell in ("-5", "\u22121,200", "(300)")),
        *((cell, [], "is a range") for cell in ("1K \u2013 10K", "10-100", "1 to 9", "<10", "5K+")),
        *((cell, [], "is not a number") for cell in ("high", "-", "#N/A", "nan", "inf", "1e999")),
        *((cell, [], "is not a number") for cell in ("1,23,4", "48 00", "1.2.3", "10\xb2", "$5")),
        ("9" * 400, [], "is not a number"),
    ],
)
def test_what_is_not_one_clear_number_is_refused(cell, others, fault):
    with pytest.raises(AmountError, match=fault) as error:
        read_amounts([cell, *others])
    assert error.value.cell == cell
