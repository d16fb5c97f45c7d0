"""A study's codes, groups and home country, and the signs by which codes are drafted."""

import hashlib
import re
import unicodedata
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from capture.files.access import write_atomically
from capture.files.toml import SettingsModel, read_toml, validated
from capture.study.brands import host_and_rest, plain_domain
from capture.study.coding_records import CodeField
from capture.study.folder import Study
from citepanel.analysis.site_types.classifier import TYPE_OF_KIND, TYPES
from extractors.addresses import split

FIELDS: tuple[CodeField, ...] = get_args(CodeField)
PUBLISHER_FIELDS: tuple[CodeField, ...] = ("source_type", "country")
"""The fields that describe a publisher, which every site needs."""

FOREIGN, PLATFORM, UNKNOWN_COUNTRY = "foreign", "platform", "unknown"
UNCODED, CLEAR = "uncoded", "clear"
BUNDLED = Path(str(resources.files(__package__).joinpath("codebook.toml")))

_NAME = re.compile(r"[^\W_][\w-]{0,59}")


def plain_code(text: str) -> str:
    """Returns a form of a code that is the same however the code was typed."""
    return re.sub(r"[\s_.\-\u2010-\u2015]+", "", unicodedata.normalize("NFKC", text).casefold())


def _address_start(text: str) -> str:
    host, rest = host_and_rest(text)
    return f"{host}/{rest}/" if rest else f"{host}/"


Texts = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
Words = Annotated[Texts, AfterValidator(lambda words: [word.lower().strip("./") for word in words])]


class HomeCountry(SettingsModel):
    """The country that the study counts as home, and the signs of a publisher there."""

    country: str = Field(
        description="The country's two letters in ISO 3166, which are also its code"
    )
    endings: Words = Field(
        [], description="The domain endings of its sites. Default: the country's letters"
    )
    calling_code: str = Field("", description="The country's telephone code, without the plus")
    places: Texts = Field([], description="The names of the country, its regions and its cities")
    postcode: str = Field("", description="The form of the country's postcodes, as a phrase")
    entities: Texts = Field([], description="Phrases for the country's forms of company")
    foreign_entities: Texts = Field(
        [], description="Phrases for forms of company found only abroad"
    )

    @field_validator("country")
    @classmethod
    def _two_letters(cls, value: str) -> str:
        if not re.fullmatch("[A-Za-z]{2}", value):
            raise ValueError("give the country's two letters, such as MY or GB")
        return value.upper()

    @field_validator("calling_code", mode="before")
    @classmethod
    def _digits(cls, value: object) -> str:
        return re.sub(r"\D", "", str(value))

    @property
    def iso(self) -> str:
        return iso_country(self.country)

    def owns_ending(self, site: str) -> bool:
        endings = self.endings or ["uk" if self.iso == "GB" else self.iso.lower()]
        return f".{site}".endswith(tuple(f".{ending}" for ending in endings))


def iso_country(letters: str) -> str:
    """Returns a country's ISO code. The United Kingdom's domains, and Google's `gl`, say UK."""
    return "GB" if letters.upper() == "UK" else letters.upper()


class Group(SettingsModel):
    """A group of source types, whose sites are either named in public or withheld."""

    named: bool = Field(False, description="Whether the group's sites may be named in public")
    withheld_as: str = Field(
        "", description="The label, in brackets, that replaces the name of each withheld site"
    )

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if self.named == bool(self.withheld_as):
            raise ValueError('give either named = true or a label, as in withheld_as = "[agency]"')
        if self.withheld_as and not re.fullmatch(r"\[[^\d\[\]]+\]", self.withheld_as):
            raise ValueError('withheld_as must be in brackets and have no digit, as "[agency]"')
        return self


class SourceType(SettingsModel):
    """One code for a kind of publisher, with the signs by which it is drafted."""

    group: str = Field(description="The group that the type belongs to. T4 compares the groups")
    meaning: str = Field(
        "", description="The code's definition, for coders and for readers of the package"
    )
    kinds: Words = Field(
        [], description="The kinds and types of site that are drafted with this code"
    )
    sites: Texts = Field([], description="Further sites that are drafted with this code")
    calls_itself: Texts = Field([], description="Phrases by which such a publisher presents itself")
    unless: Texts = Field(
        [], description="Phrases in a home page's title that rule out `calls_itself`"
    )
    when_ranking: str = Field(
        "", description="The code for a page on such a site that ranks providers"
    )
    platform: bool = Field(
        False, description="Whether a page about one firm takes that firm's country"
    )
    full_address: bool = Field(
        False, description="Whether the addresses of such sites are published whole"
    )
    in_t8: bool = Field(
        False, description="Whether T8 counts this type. Default: the withheld groups"
    )
    unresolved: bool = Field(
        False, description="Whether this is the code for a link whose site is not known"
    )

    @field_validator("kinds")
    @classmethod
    def _known_kinds(cls, value: list[str]) -> list[str]:
        known = list(dict.fromkeys([*TYPE_OF_KIND, *TYPES]))
        if unknown := [kind for kind in value if kind not in known]:
            raise ValueError(f"there is no kind {unknown[0]}; use {', '.join(known)}")
        return value

    @field_validator("sites")
    @classmethod
    def _domains(cls, value: list[str]) -> list[str]:
        return list(map(plain_domain, value))


class PageKind(SettingsModel):
    """One code for a type of page, with the signs by which it is drafted."""

    meaning: str = Field(
        "", description="The code's definition, for coders and for readers of the package"
    )
    shape: Literal["", "root", "article", "profile"] = Field(
        "", description="The pages that are drafted with this code: `root`, `article` or `profile`"
    )
    folders: Words = Field(
        [], description="Folders in a path whose pages are drafted with this code"
    )
    pages: Words = Field([], description="Whole paths that are drafted with this code")
    of_providers: bool = Field(
        False, description="Whether this code is drafted only on withheld sites"
    )


def _bundled_page_types() -> dict[str, PageKind]:
    tables = read_toml(BUNDLED, "codebook")["page_types"]
    return {name: PageKind.model_validate(table) for name, table in tables.items()}


class Codebook(SettingsModel):
    """The contents of a codebook.toml."""

    home: HomeCountry = Field(description="The home country, in a table [home]")
    groups: dict[str, Group] = Field(
        description="The groups of source types, each in a table [groups.NAME]"
    )
    source_types: dict[str, SourceType] = Field(
        description="The source types, each in a table [source_types.CODE]"
    )
    page_types: dict[str, PageKind] = Field(
        default_factory=_bundled_page_types,
        description="The page types, each in a table [page_types.CODE]. Default: the bundled ones",
    )
    prompt_id: str = Field(
        "", description="A regular expression whose named groups are the parts of a prompt's id"
    )
    rankings: Texts = Field([], description="Phrases that show a ranking of providers")
    go_betweens: Texts = Field(
        [], description="Hosts, or paths on them, whose pages have many publishers"
    )
    trade_words: Words = Field(
        [], description="Common words of the trade, which may spell a site's name by chance"
    )

    @field_validator("go_betweens")
    @classmethod
    def _address_starts(cls, value: list[str]) -> list[str]:
        return list(map(_address_start, value))

    @field_validator("prompt_id")
    @classmethod
    def _pattern(cls, value: str) -> str:
        try:
            re.compile(value)
        except re.error as error:
            raise ValueError(f"it is not a regular expression ({error})") from None
        return value

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for names in (self.groups, self.source_types, self.page_types):
            _check_names(list(names))
        for name, kind in self.source_types.items():
            if kind.group not in self.groups:
                known = ", ".join(self.groups)
                raise ValueError(f"{name} is in the group {kind.group}; use one of {known}")
            if kind.when_ranking and kind.when_ranking not in self.source_types:
                raise ValueError(f"when_ranking of {name} is {kind.when_ranking}, which is no code")
        if sum(kind.unresolved for kind in self.source_types.values()) != 1:
            raise ValueError(
                "give one source type the line unresolved = true, for links of unknown site"
            )
        return self

    @cached_property
    def meanings(self) -> dict[CodeField, dict[str, str]]:
        """The codes of each field, in order, with their meanings."""
        return {
            "source_type": {name: kind.meaning for name, kind in self.source_types.items()},
            "country": {
                self.home.country: "A site with the home country's ending, or a stated address or "
                "company there",
                FOREIGN: "A stated base in another country, or a well-known company from one",
                PLATFORM: "A platform's page about one business whose country is not clear",
                UNKNOWN_COUNTRY: "None of these can be established",
            },
            "page_type": {name: kind.meaning for name, kind in self.page_types.items()},
            "sponsored": {"yes": "The page was paid for", "no": "Nothing says that it was"},
        }

    @cached_property
    def unresolved(self) -> str:
        """The source type of a link whose site is not known."""
        return next(name for name, kind in self.source_types.items() if kind.unresolved)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The label that replaces a site's name in public, for each withheld source type."""
        labels = (
            (name, self.groups[kind.group].withheld_as) for name, kind in self.source_types.items()
        )
        return {name: label for name, label in labels if label}

    @cached_property
    def in_t8(self) -> list[str]:
        """The source types that table T8 counts."""
        return [name for name, kind in self.source_types.items() if kind.in_t8] or list(self.labels)

    @cached_property
    def sha256(self) -> str:
        """The hash of the codebook's values, which comments and line ends do not change."""
        values = unicodedata.normalize("NFC", self.model_dump_json(exclude_defaults=True))
        return hashlib.sha256(values.encode()).hexdigest()

    def go_between(self, url: str) -> str | None:
        """Returns the entry of `go_betweens` that covers an address, without its last slash."""
        parts = split(url)
        host, path = f".{parts.hostname}".rstrip("."), f"{parts.path.lower()}/"
        for entry in self.go_betweens:
            domain, _, start = entry.partition("/")
            if host.endswith(f".{domain}") and path.startswith(f"/{start}"):
                return entry.rstrip("/")
        return None


def _check_names(names: list[str]) -> None:
    taken = {UNCODED, CLEAR, "first", "second"}  # These have a meaning of their own in a sheet.
    for name in names:
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} cannot be a code: use letters, digits and hyphens")
        if plain_code(name) in taken:
            raise ValueError(f"the name {name} is taken, or is too like another. Rename it")
        taken.add(plain_code(name))


def study_codebook(study: Study) -> Codebook:
    """Returns the study's own codebook, or else the bundled one."""
    return read_codebook(study.codebook_path if _has_own(study) else BUNDLED)


def read_codebook(path: Path) -> Codebook:
    return validated(Codebook, read_toml(path, "codebook"), path)


def keep_codebook(study: Study) -> bool:
    """Copies the bundled codebook into a study that has none, and returns whether it did.

    A later version of citepanel then cannot change the study's codes.
    """
    if _has_own(study):
        return False
    write_atomically(study.codebook_path, BUNDLED.read_bytes())
    return True


def _has_own(study: Study) -> bool:
    # Notepad's codebook.toml.txt is reported, rather than passed over for the default.
    return study.codebook_path.exists() or Path(f"{study.codebook_path}.txt").exists()
