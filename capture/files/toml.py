"""Settings and profiles: TOML as people type it, checked against a model."""

import difflib
import re
import tomllib
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from capture.errors import InputError, InputWarning
from capture.files.access import read_limited
from capture.files.encodings import file_text
from extractors.api.body import without_keys

MAX_BYTES = 1_000_000


class SettingsModel(BaseModel):
    """The base of settings that people type.

    A key may be in any case, and a misspelt key is refused.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _normalise_keys(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        plain = {re.sub(r"[- ]", "_", str(key).lower()): value for key, value in values.items()}
        if len(plain) < len(values):
            raise ValueError("a setting is given twice, in two spellings")
        return plain


_Model = TypeVar("_Model", bound=SettingsModel)


def read_settings_text(path: Path, what: str) -> str:
    """Return the text of a settings file, with a warning if the file is not Unicode."""
    text, warning = file_text(read_limited(path, what, MAX_BYTES), path)
    if warning:
        warnings.warn(warning, InputWarning, stacklevel=1)
    return text.replace("\xa0", " ")


def read_toml(path: Path, what: str) -> dict[str, Any]:
    text = read_settings_text(path, what)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"The {what} {path} is not valid TOML: {error}. {_syntax_hint(text)}"
        ) from None


def validated(model: type[_Model], values: Mapping[str, object], where: object) -> _Model:
    """Validate settings against a model, or raise an `InputError` that lists every fault.

    `where` is the file or option that the message names as their source.
    """
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = "; ".join(_describe_fault(model, dict(fault)) for fault in error.errors())
        # The message must not quote an API key that was put among the settings.
        raise InputError(f"In {where}: {without_keys(faults)}.") from None


def _describe_fault(model: type[SettingsModel], fault: dict[str, Any]) -> str:
    key = ".".join(str(part) for part in fault["loc"] if not isinstance(part, int))
    if fault["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key, model.model_fields, n=1)
        known = f"did you mean {close[0]}?" if close else f"use {', '.join(model.model_fields)}"
        return f"there is no setting called {key} ({known})"
    if fault["type"] == "missing":
        return f"{key} is missing; add a line that sets it"
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key} = {fault['input']!r} is refused: {message}" if key else str(message)


def _syntax_hint(text: str) -> str:
    settings = "\n".join(line.partition("#")[0] for line in text.splitlines())
    if re.search("[\u201c\u201d\u2018\u2019]", settings):
        return 'Replace the curly quotes with straight ones (").'
    if "\\" in settings:
        return "Put a Windows path in single quotes: 'C:\\folder\\file'."
    return 'Each line reads key = "text" or key = 1.5, and # starts a comment.'
