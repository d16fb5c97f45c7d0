"""The type of each site in a sample."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.study.brands import Brand
from capture.study.settings import Settings
from citepanel.analysis.sample import Sample
from citepanel.analysis.site_types.classifier import Classifier
from citepanel.analysis.site_types.site_lists import read_own_types
from extractors.normaliser import site_of


@dataclass(frozen=True)
class Typing:
    classifier: Classifier
    warnings: list[str]

    def with_types(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Adds each `site`'s `type` and `basis`."""
        sites = lines["site"].drop_nulls().unique().to_list()
        found = list(map(self.classifier.type_of, sites))
        columns = {"site": sites, "type": [one.type for one in found]}
        types = pl.DataFrame(
            columns | {"basis": [one.basis or None for one in found]},
            dict.fromkeys(("site", "type", "basis"), pl.String),
        )
        return lines.join(types, on="site", how="left", maintain_order="left")


def study_typing(sample: Sample, own_file: Path | None) -> Typing:
    settings = sample.study.settings() if sample.study else Settings()
    return typing_for(sample, [*filter(None, [settings.brand]), *settings.competitors], own_file)


def typing_for(sample: Sample, brands: list[Brand], own_file: Path | None = None) -> Typing:
    if own_file is None and sample.study and (name := sample.study.settings().site_types):
        own_file = sample.study.folder / name
    own = read_own_types(own_file) if own_file else None
    addresses = [f"https://{domain}" for brand in brands for domain in brand.domains]
    addresses += sample.every_place["website"].drop_nulls().unique().to_list()
    businesses = filter(None, map(site_of, addresses))
    return Typing(Classifier(own.types if own else {}, businesses), own.warnings if own else [])
