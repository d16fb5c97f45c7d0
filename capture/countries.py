"""The countries of ISO 3166, from the table that comes with the time zones."""

from importlib import resources


def iso_countries() -> list[tuple[str, str]]:
    """Each country's two capital letters, with its English name."""
    table = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if line[:1].isalpha())
    return [(row[0], row[1]) for row in rows]
