"""The domains of the user's own site, from the command line or from the study's brand."""

from collections.abc import Sequence
from pathlib import Path

from capture.errors import InputError
from capture.study.brands import plain_domain
from capture.study.folder import Study, open_study


def typed_domains(typed: Sequence[str]) -> list[str]:
    try:
        return list(dict.fromkeys(plain_domain(host) for text in typed for host in text.split(",")))
    except ValueError as error:
        raise InputError(f"--domain: {error}.") from None


def brand_domains(study: Study) -> list[str]:
    brand = study.settings().brand
    return brand.domains if brand else []


def site_domains(typed: Sequence[str], study: Path | None) -> list[str]:
    """Returns the typed domains, or else those of the study's brand, which must then have some."""
    domains = typed_domains(typed)
    if study and not (domains := domains or brand_domains(open_study(study))):
        raise InputError(
            "Your site is not named. Give --domain HOST, or add domains to [brand] in study.toml."
        )
    return domains
