"""The citations and places of many readings, moved into tables as the ledgers are read."""

import polars as pl

from capture.study.gleaning import GleanedReading
from citepanel.analysis.sample import CITATIONS, PLACES
from extractors.normaliser import plain_url, site_of

# As Python objects, a million citations take several times the room that they take in a table.
# A small batch is still in the processor's cache when it is moved.
_BATCH = 250
_PLACES = pl.Schema([*PLACES.items(), ("raw_website", pl.String())])


class Links:
    def __init__(self) -> None:
        self._count = 0
        self._waiting: list[GleanedReading] = []
        self._batches: list[pl.DataFrame] = []
        self._places: list[tuple[object, ...]] = []

    def take(self, reading: GleanedReading) -> None:
        """Numbers the reading, and in time empties its citations."""
        reading.number, self._count = self._count, self._count + 1
        for place in reading.places:
            self._places.append(
                (reading.number, place.name, place.position, place.website, place.raw_website)
            )
        self._waiting.append(reading)
        if len(self._waiting) == _BATCH:
            self._flush()

    def _flush(self) -> None:
        links = [link for reading in self._waiting for link in reading.citations]
        columns = {
            "trial": [reading.number for reading in self._waiting for _ in reading.citations],
            "key": [None if link.url else link.raw_url for link in links],
            "url": [link.url for link in links],
            "site": [link.site for link in links],
            "title": [link.title for link in links],
            "entries": [len(link.positions) for link in links],
            "position": [link.positions[0] if link.positions else None for link in links],
        }
        self._batches.append(pl.DataFrame(columns, CITATIONS))
        for reading in self._waiting:
            reading.citations = []
        self._waiting = []

    def tables(
        self, readings: list[int | None], found: dict[str, str]
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Citations and places, given each trial's reading and where each redirect led."""
        self._flush()
        trials = pl.DataFrame({"reading": readings}, {"reading": pl.UInt32}).with_row_index("trial")

        def of_trials(parts: pl.DataFrame) -> pl.DataFrame:
            parts = parts.rename({"trial": "reading"})
            return parts.join(trials, on="reading", maintain_order="left").drop("reading")

        citations = of_trials(pl.concat(self._batches, rechunk=True))
        citations = citations.with_columns(key=pl.coalesce("key", "url"))
        places = of_trials(pl.DataFrame(self._places, _PLACES, orient="row"))
        if found:
            citations = _followed(citations, found)
            led_to = pl.col("raw_website").replace_strict(found, default=None)
            places = places.with_columns(website=pl.coalesce("website", led_to))
        return distinct_pages(citations), places.select(*PLACES)


def _followed(citations: pl.DataFrame, found: dict[str, str]) -> pl.DataFrame:
    ends = {"key": list(found), "end": list(found.values())}
    ends_at = pl.DataFrame(ends).with_columns(
        end_site=pl.Series([site_of(url) for url in found.values()], dtype=pl.String)
    )
    led = pl.col("url").is_null() & pl.col("end").is_not_null()
    url = pl.when(led).then("end").otherwise("url")
    return citations.join(ends_at, on="key", how="left", maintain_order="left").with_columns(
        url=url,
        key=pl.coalesce(url, "key"),
        site=pl.when(led).then("end_site").otherwise("site"),
    )


def distinct_pages(citations: pl.DataFrame) -> pl.DataFrame:
    """With `plain_url`. Two links of one answer to one page become one, spelt as the first is."""
    urls = citations["url"].drop_nulls().unique()
    plain = urls.to_frame().with_columns(
        plain_url=urls.map_elements(plain_url, return_dtype=pl.String)
    )
    links = citations.select(*CITATIONS).join(plain, on="url", how="left", maintain_order="left")
    page = pl.coalesce("plain_url", "key").alias("page")
    # Grouping is slow, and few links need it.
    twice = links.select(pl.struct("trial", page).hash().is_duplicated()).to_series()
    if not twice.any():
        return links
    numbered = links.with_row_index("order")
    pages = (
        numbered.filter(twice)
        .group_by("trial", page)
        .agg(
            pl.col("key", "url", "plain_url", "site", "title").first(ignore_nulls=True),
            pl.col("entries").sum(),
            pl.col("position", "order").min(),
        )
    )
    merged = pl.concat([pages.select(numbered.columns), numbered.filter(~twice)])
    return merged.sort("order").drop("order")
