"""The type of each site in a sample."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.study.brands import Brand
from capture.study.settings import Settings
from citepanel.analysis.sample import Sample
from citepanel.analysis.site_types.classifier import Classifier
from citepanel.analysis.site_types.site_lists import read_user_types
from extractors.normaliser import site_of


@dataclass(frozen=True)
class SampleSiteTypes:
    """The classifier for a sample's sites, with any warnings about the user's file of types."""

    classifier: Classifier
    warnings: list[str]

    def with_types(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the frame with the `type` and `basis` of each row's `site` added."""
        sites = frame["site"].drop_nulls().unique().to_list()
        site_types = list(map(self.classifier.type_of, sites))
        columns = {"site": sites, "type": [site_type.type for site_type in site_types]}
        types = pl.DataFrame(
            columns | {"basis": [site_type.basis or None for site_type in site_types]},
            dict.fromkeys(("site", "type", "basis"), pl.String),
        )
        return frame.join(types, on="site", how="left", maintain_order="left")


def study_site_types(sample: Sample, own_file: Path | None) -> SampleSiteTypes:
    """Return the site types for a sample, using the brands in its study's settings."""
    settings = sample.study.settings() if sample.study else Settings()
    return site_types_for(
        sample, [*filter(None, [settings.brand]), *settings.competitors], own_file
    )


def site_types_for(
    sample: Sample, brands: list[Brand], own_file: Path | None = None
) -> SampleSiteTypes:
    """Return the site types for a sample. The sites of `brands` and of Maps places are businesses.

    `own_file` replaces the file of types that the study's settings name.
    """
    if own_file is None and sample.study and (name := sample.study.settings().site_types):
        own_file = sample.study.folder / name
    user_types = read_user_types(own_file) if own_file else None
    addresses = [f"https://{domain}" for brand in brands for domain in brand.domains]
    addresses += sample.every_place["website"].drop_nulls().unique().to_list()
    businesses = filter(None, map(site_of, addresses))
    return SampleSiteTypes(
        Classifier(user_types.types if user_types else {}, businesses),
        user_types.warnings if user_types else [],
    )
