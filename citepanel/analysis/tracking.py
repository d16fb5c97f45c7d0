"""The brand and its competitors, from flags and from the study's settings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from capture.errors import InputError
from capture.study.brands import Brand
from capture.study.settings import Settings
from capture.toml_files import checked
from citepanel.matching.domains import domain_doubts

_LIKE_A_LIST = re.compile(r"[;|]|,(?!\d|\s*(?:inc|ltd|llc|llp|co|corp|plc)\b)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BrandFlags:
    brand: Sequence[str] = ()
    """Its name, then any aliases."""
    domains: Sequence[str] = ()
    competitors: Sequence[str] = ()
    """Each `NAME` or `NAME=HOST,HOST`."""
    case_sensitive: Sequence[str] = ()


def tracked_brands(settings: Settings, flags: BrandFlags) -> list[Brand]:
    """The user's own comes first. A name that the settings know brings its aliases and domains."""
    known = [settings.brand, *settings.competitors] if settings.brand else settings.competitors
    if any(not text.strip() for text in (*flags.brand, *flags.domains, *flags.competitors)):
        raise InputError("A --brand, --domain or --competitor is empty. Give it a value.")
    own = settings.brand
    if flags.brand or flags.domains:
        own = _from_flags(flags.brand, _hosts(flags.domains), known, "--brand and --domain")
    rivals = [_rival(text, known) for text in flags.competitors]
    if own is None:
        if rivals or flags.case_sensitive:
            raise no_brand()
        return []
    # Audited in its turn, a competitor has the study's own brand among its rivals.
    field = known if _known_as(own, known) else settings.competitors
    brands = [own, *(rivals or (one for one in field if not _known_as(own, [one])))]
    _check_apart(brands)
    return _with_case(brands, flags.case_sensitive)


def no_brand() -> InputError:
    return InputError(
        "No brand is named. Give --brand NAME and --domain HOST, or add [brand] to study.toml."
    )


def brand_doubts(brands: list[Brand]) -> list[str]:
    domains = [(domain, brand.label) for brand in brands for domain in brand.domains]
    nested = [
        f"{inner} of {one} is within {outer} of {other}, so a link to it counts for both."
        for (inner, one), (outer, other) in permutations(domains, 2)
        if one != other and inner.endswith(f".{outer}")
    ]
    lists = [
        f'"{name}" is looked for as one name. If it is several, give each by itself.'
        for brand in brands
        for name in brand.names
        if _LIKE_A_LIST.search(name)
    ]
    return [*domain_doubts([domain for domain, _ in domains]), *nested, *lists]


def _hosts(texts: Sequence[str]) -> list[str]:
    return [host for text in texts for host in re.split(r"[,;]", text) if host.strip()]


def _rival(text: str, known: list[Brand]) -> Brand:
    name, _, hosts = text.partition("=")
    return _from_flags([name] if name.strip() else [], _hosts([hosts]), known, "--competitor")


def _from_flags(names: Sequence[str], hosts: list[str], known: list[Brand], flag: str) -> Brand:
    typed = {"name": names[0] if names else "", "aliases": list(names[1:]), "domains": hosts}
    given = checked(Brand, typed, flag)
    if (same := _known_as(given, known)) is None:
        return given
    aliases = [name for name in (*same.aliases, *given.names) if not _among(name, [same.name])]
    changes = {"aliases": list(dict.fromkeys(aliases)), "domains": given.domains or same.domains}
    return same.model_copy(update=changes | {"name": same.name or given.name})


def _known_as(brand: Brand, known: list[Brand]) -> Brand | None:
    by_name = (one for one in known if brand.name and _among(brand.name, one.names))
    nameless = (one for one in known if not (brand.name and one.name))
    by_domain = (one for one in nameless if set(brand.domains) & set(one.domains))
    return next(by_name, None) or next(by_domain, None)


def _among(name: str, names: Sequence[str]) -> bool:
    return name.strip().casefold() in (other.strip().casefold() for other in names)


def _check_apart(brands: list[Brand]) -> None:
    owners: dict[str, Brand] = {}
    for brand in brands:
        for mark in {brand.label.casefold(), *brand.domains}:
            if (other := owners.setdefault(mark, brand)) is not brand:
                raise InputError(
                    f"{other.label} and {brand.label} are both tracked with {mark}, "
                    "and each would get the other's figures. Leave it to one of them."
                )


def _with_case(brands: list[Brand], names: Sequence[str]) -> list[Brand]:
    every = [name for brand in brands for name in brand.names]
    if unknown := [name for name in names if not _among(name, every)]:
        raise InputError(
            f"--case-sensitive names {unknown[0]}, which is not tracked. "
            f"Choose from {', '.join(every)}."
        )

    def strict(brand: Brand) -> Brand:
        own = [one for one in brand.names if brand.is_case_sensitive(one) or _among(one, names)]
        return brand.model_copy(update={"case_sensitive": own})

    return list(map(strict, brands)) if names else brands
