"""The conditions of capture, and where the files that hold them are found."""

import ipaddress
import re
import zoneinfo
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlencode

from pydantic import Field, field_validator

from capture.errors import InputError
from capture.files.access import home_folder
from capture.files.safe_names import safe_name
from capture.files.toml import Typed, checked, read_toml
from extractors.addresses import is_web, split
from extractors.outcomes import Engine

DEFAULT_PROFILE = "malaysia"
GOOGLE = "https://www.google.com"
Channel = Literal["chrome", "msedge", "chromium"]

_OWN_PARAMETERS = ("q", "gl", "hl", "udm")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


class Viewport(Typed):
    width: int = Field(1366, ge=320, le=7680)
    height: int = Field(900, ge=320, le=7680)


class Profile(Typed):
    gl: str = Field(description="The country to search from, as two letters")
    hl: str = Field("en", description="The language of Google's interface")
    params: dict[str, str] = Field(
        default_factory=dict, description="Further URL parameters, such as `uule` for a town"
    )
    city: str | None = Field(
        None, description="Names the market in rows. Google is only told of it through `params`"
    )
    timezone: str | None = Field(
        None, description="The browser's time zone, such as `Europe/London`; else the machine's"
    )
    locale: str | None = Field(
        None, description="The browser's language, such as `en-GB`; else `hl`"
    )
    viewport: Viewport = Field(Viewport(), description="The page's `width` and `height` in pixels")
    channel: Channel | None = Field(
        None, description="`chrome`, `msedge` or `chromium`; else the first one found"
    )
    browser_path: str | None = Field(None, description="The browser's program file")
    pause: float = Field(20, ge=0, le=86_400, description="Seconds between loads")
    timeout: float = Field(
        45, gt=0, le=3600, description="Seconds before an unfinished page is `incomplete`"
    )
    absent_after: float = Field(
        3, gt=0, description="Seconds that a loaded page must show no AI block to be `absent`"
    )
    quiet: float = Field(
        0.7, gt=0, description="Seconds that an answer with its footer and sources must be still"
    )
    patience: float = Field(
        6, gt=0, description="Seconds that a page must be still when more may yet come"
    )

    @field_validator("gl")
    @classmethod
    def _country(cls, value: str) -> str:
        if not re.fullmatch(r"[A-Za-z]{2}", value):
            raise ValueError('use a two-letter country code, such as "my"')
        return value.lower()

    @field_validator("hl", "locale")
    @classmethod
    def _language(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if not _LANGUAGE.fullmatch(tag := value.replace("_", "-")):
            raise ValueError('use a language code, such as "en" or "ms-MY"')
        language, *rest = tag.split("-")
        return "-".join([language.lower(), *(p.upper() if len(p) == 2 else p for p in rest)])

    @field_validator("params", mode="before")
    @classmethod
    def _further_parameters(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        if own := [key for key in value if str(key).lower() in _OWN_PARAMETERS]:
            raise ValueError(f"citepanel sets {own[0]} itself, so take it out of params")
        return {str(key).lower(): str(v) if type(v) is int else v for key, v in value.items()}

    @field_validator("timezone")
    @classmethod
    def _zone(cls, value: str | None) -> str | None:
        if value is None:
            return None
        for zone in zoneinfo.available_timezones():
            if zone.lower() == value.lower().replace(" ", "_"):
                return zone
        raise ValueError('use a name from the IANA list, such as "Asia/Kuala_Lumpur"')

    @field_validator("browser_path")
    @classmethod
    def _path(cls, value: str | None) -> str | None:
        if value and not value.isprintable():
            raise ValueError("put a Windows path in single quotes, so that \\ stays as it is")
        return value

    def search_url(self, base_url: str, prompt: str, engine: Engine) -> str:
        query = {"q": prompt, "gl": self.gl, "hl": self.hl, **self.params}
        if engine is Engine.AI_MODE:
            query["udm"] = "50"
        return f"{base_url}/search?{urlencode(query, quote_via=quote)}"

    def market(self) -> str:
        parts = [self.city, f"gl={self.gl}", f"hl={self.hl}", *self.params, self.timezone]
        return ", ".join(filter(None, parts))


def load_profile(name: str, study: Path) -> tuple[str, Profile]:
    """The profile and its name in lower case. The study's own file comes first."""
    name = safe_name(name.lower().removesuffix(".toml"), "profile", DEFAULT_PROFILE)
    shipped = Path(str(resources.files("citepanel_profiles")))
    folders = (shipped, home_folder() / "profiles", study / "profiles")
    files = {
        path.name.lower().removesuffix(".txt").removesuffix(".toml"): path
        for folder in filter(Path.is_dir, folders)
        for path in sorted(folder.iterdir(), reverse=True)
        if path.name.lower().endswith((".toml", ".toml.txt"))
    }
    if name not in files:
        raise InputError(
            f"There is no profile called {name}. Choose from {', '.join(sorted(files))}, "
            f"or write {study / 'profiles' / name}.toml."
        )
    return name, checked(Profile, read_toml(files[name], "profile"), files[name])


# JOINED: The address that stands in for Google's, or for an API's.


def checked_base_url(url: str, name: str = "--base-url", example: str = GOOGLE) -> str:
    parts = split(url)
    if not is_web(url) or parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError(f"{name} must be a plain http or https address, such as {example}.")
    return url.strip().rstrip("/")


def host_of(url: str) -> str:
    return split(url).hostname or ""


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host_of(url)).is_loopback
    return host_of(url) == "localhost"


# JOINED: The countries of ISO 3166, from the table that comes with the time zones.


def iso_countries() -> list[tuple[str, str]]:
    """Each country's two capital letters, with its English name."""
    table = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if line[:1].isalpha())
    return [(row[0], row[1]) for row in rows]
