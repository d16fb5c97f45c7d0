"""A study's codes, groups and home country, and the signs by which codes are drafted."""

import hashlib
import re
import unicodedata
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from capture.files.access import write_whole
from capture.files.toml import Typed, checked, read_toml
from capture.study.brands import host_and_rest, plain_domain
from capture.study.coding_records import CodeField
from capture.study.folder import Study
from citepanel.analysis.site_types.classifier import TYPE_OF_KIND, TYPES
from extractors.addresses import split

FIELDS: tuple[CodeField, ...] = get_args(CodeField)
OF_PUBLISHER: tuple[CodeField, ...] = ("source_type", "country")
"""The fields that every site needs."""

FOREIGN, PLATFORM, UNKNOWN_COUNTRY = "foreign", "platform", "unknown"
UNCODED, CLEAR = "uncoded", "clear"
BUNDLED = Path(str(resources.files(__package__).joinpath("codebook.toml")))

_NAME = re.compile(r"[^\W_][\w-]{0,59}")


def plain_code(text: str) -> str:
    """The same for every way of typing a code."""
    return re.sub(r"[\s_.\-\u2010-\u2015]+", "", unicodedata.normalize("NFKC", text).casefold())


def _address_start(text: str) -> str:
    host, rest = host_and_rest(text)
    return f"{host}/{rest}/" if rest else f"{host}/"


Texts = Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]
Words = Annotated[Texts, AfterValidator(lambda words: [one.lower().strip("./") for one in words])]


class Home(Typed):
    country: str = Field(description="Its two letters, as in ISO 3166, which are also its code")
    endings: Words = Field([], description="Endings of its sites. Default: the country's letters")
    calling_code: str = Field("", description="That of its telephone numbers, without the plus")
    places: Texts = Field([], description="Its own name, and those of its regions and cities")
    postcode: str = Field("", description="The form of its postcodes, as a phrase")
    entities: Texts = Field([], description="Phrases for its forms of company")
    foreign_entities: Texts = Field([], description="Phrases for forms that it does not have")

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
    """The United Kingdom's domains, and Google's `gl`, depart from the standard."""
    return "GB" if letters.upper() == "UK" else letters.upper()


class Group(Typed):
    named: bool = Field(False, description="Whether its sites may be named in public")
    withheld_as: str = Field("", description="Or else what stands for each of them, in brackets")

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if self.named == bool(self.withheld_as):
            raise ValueError('give either named = true or a label, as in withheld_as = "[agency]"')
        if self.withheld_as and not re.fullmatch(r"\[[^\d\[\]]+\]", self.withheld_as):
            raise ValueError('withheld_as must be in brackets and have no digit, as "[agency]"')
        return self


class SourceType(Typed):
    group: str = Field(description="One of the groups, which T4 compares")
    meaning: str = Field("", description="For the coder, and for readers of the package")
    kinds: Words = Field([], description="Kinds and types of site that are drafted as this")
    sites: Texts = Field([], description="Further sites that are")
    calls_itself: Texts = Field([], description="Phrases by which such a publisher presents itself")
    unless: Texts = Field([], description="Phrases in its home page's title that rule that out")
    when_ranking: str = Field("", description="The code of a ranking on such a site")
    platform: bool = Field(False, description="Whether its pages about a firm take that country")
    full_address: bool = Field(False, description="Whether its addresses are published whole")
    in_t8: bool = Field(False, description="Whether T8 counts it. Default: the withheld groups")
    unresolved: bool = Field(False, description="Whether it is the code of a link of unknown site")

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


class PageKind(Typed):
    meaning: str = Field("", description="For the coder, and for readers of the package")
    shape: Literal["", "root", "article", "profile"] = Field(
        "", description="The pages that are drafted as this: `root`, `article` or `profile`"
    )
    folders: Words = Field([], description="Parts of a path that show it, with a page below them")
    pages: Words = Field([], description="Whole paths that show it")
    of_providers: bool = Field(False, description="Whether it is drafted only on withheld sites")


def _bundled_page_types() -> dict[str, PageKind]:
    tables = read_toml(BUNDLED, "codebook")["page_types"]
    return {name: PageKind.model_validate(table) for name, table in tables.items()}


class Codebook(Typed):
    home: Home = Field(description="The home country, in a table [home]")
    groups: dict[str, Group] = Field(description="Each in a table [groups.NAME]")
    source_types: dict[str, SourceType] = Field(description="Each in a table [source_types.CODE]")
    page_types: dict[str, PageKind] = Field(
        default_factory=_bundled_page_types,
        description="Each in a table [page_types.CODE]. Default: those that ship",
    )
    prompt_id: str = Field("", description="A regular expression that names the parts of an id")
    rankings: Texts = Field([], description="Phrases that show a ranking of providers")
    go_betweens: Texts = Field([], description="Hosts, or parts of them, with no one publisher")
    trade_words: Words = Field([], description="Words of which a site's name may be made by chance")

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
            raise ValueError(f"it is no regular expression ({error})") from None
        return value

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for names in (self.groups, self.source_types, self.page_types):
            _check_names(list(names))
        for name, one in self.source_types.items():
            if one.group not in self.groups:
                known = ", ".join(self.groups)
                raise ValueError(f"{name} is in the group {one.group}; use one of {known}")
            if one.when_ranking and one.when_ranking not in self.source_types:
                raise ValueError(f"when_ranking of {name} is {one.when_ranking}, which is no code")
        if sum(one.unresolved for one in self.source_types.values()) != 1:
            raise ValueError(
                "give one source type the line unresolved = true, for links of unknown site"
            )
        return self

    @cached_property
    def meanings(self) -> dict[CodeField, dict[str, str]]:
        """Each field's codes, in order."""
        return {
            "source_type": {name: one.meaning for name, one in self.source_types.items()},
            "country": {
                self.home.country: "A site with the home country's ending, or a stated address or "
                "company there",
                FOREIGN: "A stated base in another country, or a well-known company from one",
                PLATFORM: "A platform's page about one business whose country is not clear",
                UNKNOWN_COUNTRY: "None of these can be established",
            },
            "page_type": {name: one.meaning for name, one in self.page_types.items()},
            "sponsored": {"yes": "The page was paid for", "no": "Nothing says that it was"},
        }

    @cached_property
    def unresolved(self) -> str:
        return next(name for name, one in self.source_types.items() if one.unresolved)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What stands for a site in public, for each source type that is withheld."""
        labels = (
            (name, self.groups[one.group].withheld_as) for name, one in self.source_types.items()
        )
        return {name: label for name, label in labels if label}

    @cached_property
    def in_t8(self) -> list[str]:
        return [name for name, one in self.source_types.items() if one.in_t8] or list(self.labels)

    @cached_property
    def sha256(self) -> str:
        """Of what it says, whatever its comments and line ends."""
        values = unicodedata.normalize("NFC", self.model_dump_json(exclude_defaults=True))
        return hashlib.sha256(values.encode()).hexdigest()

    def go_between(self, url: str) -> str | None:
        """The entry that the address falls under, without its last slash."""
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
    return read_codebook(study.codebook_path if _has_own(study) else BUNDLED)


def read_codebook(path: Path) -> Codebook:
    return checked(Codebook, read_toml(path, "codebook"), path)


def keep_codebook(study: Study) -> bool:
    """Gives the study a copy, so that no later citepanel changes its codes. False if it has one."""
    if _has_own(study):
        return False
    write_whole(study.codebook_path, BUNDLED.read_bytes())
    return True


def _has_own(study: Study) -> bool:
    # Notepad's codebook.toml.txt is reported, rather than passed over for the default.
    return study.codebook_path.exists() or Path(f"{study.codebook_path}.txt").exists()
