"""A brand or competitor as it is typed in a study's settings: its names and its domains."""

import re
import unicodedata
from typing import Self

from pydantic import Field, field_validator, model_validator

from capture.files.toml import SettingsModel

_PLURALS = {"alias": "aliases", "domain": "domains"}
_ADDRESS = re.compile(r"(?:([a-z][a-z0-9+.-]*)://|//)?([^/?#\\]*)(.*)", re.DOTALL)
_LABEL = re.compile(r"[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_DOTS = re.compile("[.\u3002\uff0e\uff61]")
_KEPT_BY_BROWSERS = re.compile("[\u00df\u03c2]")
_EXAMPLE = "such as example.com"


class Brand(SettingsModel):
    name: str = Field("", description="The name that answers use, and that reports show.")
    aliases: list[str] = Field(
        default_factory=list, description="Other names and spellings that count as a mention."
    )
    domains: list[str] = Field(
        default_factory=list,
        description="The brand's domains. A link to one, or to a subdomain of one, is a citation.",
    )
    case_sensitive: bool | list[str] = Field(
        False,
        description="Whether capitals must be as typed: true for every name, or a list of names.",
    )

    @property
    def label(self) -> str:
        return self.name or self.domains[0]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.name, *self.aliases])) if self.name else []

    def is_case_sensitive(self, name: str) -> bool:
        if isinstance(self.case_sensitive, bool):
            return self.case_sensitive
        return _caseless(name) in map(_caseless, self.case_sensitive)

    @model_validator(mode="before")
    @classmethod
    def _singular_keys(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        plural = {_PLURALS.get(str(key).lower(), key): value for key, value in values.items()}
        if len(plural) < len(values):
            raise ValueError("a setting is there twice, in the singular and the plural")
        return plural

    @field_validator("aliases", "domains", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("case_sensitive", mode="before")
    @classmethod
    def _switch_or_names(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        switches = {"true": True, "yes": True, "false": False, "no": False}
        return switches.get(value.strip().lower(), [value])

    @field_validator("name")
    @classmethod
    def _composed(cls, value: str) -> str:
        """Composes the name, since a Mac may type an accent as a character of its own."""
        return unicodedata.normalize("NFC", value)

    @field_validator("aliases")
    @classmethod
    def _filled(cls, value: list[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, value)))

    @field_validator("domains")
    @classmethod
    def _plain_domains(cls, value: list[str]) -> list[str]:
        return list(dict.fromkeys(map(plain_domain, filter(None, value))))

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not self.name and (self.aliases or not self.domains):
            raise ValueError('a brand has no name. Give it one, as in name = "Harbor Ledger"')
        for name in self.names:
            if not any(map(str.isalnum, name)):
                raise ValueError(f"the name {name!r} has no letter or digit. Type it in full")
        known = set(map(_caseless, self.names))
        for name in self.case_sensitive if isinstance(self.case_sensitive, list) else []:
            if _caseless(name) not in known:
                raise ValueError(
                    f"case_sensitive lists {name!r}, which is not a name or alias of "
                    f"{self.label}. List only those, or set it to true"
                )
        return self


def plain_domain(text: str) -> str:
    """Returns the domain in lower-case ASCII, however it was typed or pasted."""
    host, rest = host_and_rest(text)
    if rest:
        raise ValueError(
            f"{text.strip()!r} is one page or part of {host}, and links are matched by whole "
            f"domain. Give {host} alone if all of it is the brand's, or else leave it out"
        )
    return host


def host_and_rest(text: str) -> tuple[str, str]:
    """Returns the host of a typed domain or address, without `www.`, and what follows it."""
    typed = _INVISIBLE.sub("", text).strip()
    parts = _ADDRESS.fullmatch(unicodedata.normalize("NFKC", typed).lower())
    scheme, authority, rest = parts.groups() if parts else (None, "", "")
    if scheme not in (None, "http", "https"):
        raise ValueError(f"{typed!r} is not a web address. Give a domain, {_EXAMPLE}")
    if "@" in authority:
        raise ValueError(f"{typed!r} holds an @, as e-mail does. Give the domain alone, {_EXAMPLE}")
    if re.search(r"[\s,;]", authority):
        raise ValueError(f"{typed!r} is not one domain. Give each by itself, {_EXAMPLE}")
    host = ascii_host(re.sub(r"^\*?\.|:\d+$", "", authority)) or ""
    labels = host.split(".")
    is_number = labels[-1].isdecimal() and not (len(labels) == 4 and "".join(labels).isdecimal())
    if is_number or not all(map(_LABEL.fullmatch, labels)):
        raise ValueError(f"{typed!r} is not a domain. Give one {_EXAMPLE}")
    if len(labels) == 1:
        raise ValueError(f"{typed!r} has no ending. Give the whole domain, such as {host}.com")
    return host.removeprefix("www.") if len(labels) > 2 else host, rest.strip("/")


def ascii_host(host: str) -> str | None:
    """Returns a host as the DNS has it, or None if it cannot be spelt so."""
    if host.isascii():
        return host.lower().removesuffix(".")
    try:
        return ".".join(map(_ascii_label, _DOTS.split(host.lower()))).removesuffix(".")
    except UnicodeError:
        return None


def _ascii_label(label: str) -> str:
    # Python's codec turns a sharp s into "ss", which may be another owner's domain.
    if _KEPT_BY_BROWSERS.search(label):
        return "xn--" + unicodedata.normalize("NFKC", label).encode("punycode").decode()
    return label.encode("idna").decode()


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
