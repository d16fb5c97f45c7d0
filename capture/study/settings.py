"""A study's settings file."""

from pathlib import Path

from pydantic import Field, field_validator

from capture.files import write_whole
from capture.profile import DEFAULT_PROFILE
from capture.toml_files import Typed, checked, read_text, read_toml
from extractors.outcomes import Engine

MAX_DRAWS = 1000


class Settings(Typed):
    panel: str = Field(
        "panel.csv",
        description="The file of prompts. Once used, a prompt may not be changed or removed.",
    )
    profile: str = Field(
        DEFAULT_PROFILE,
        description="The market: malaysia, us, uk, or your own profiles/NAME.toml in this folder.",
    )
    engines: list[Engine] = Field(
        [Engine.AIO, Engine.AI_MODE],
        min_length=1,
        description="The surfaces to ask: aio (AI Overview) and ai-mode.",
    )
    draws: int = Field(
        1, ge=1, le=MAX_DRAWS, description="How many times each prompt is asked in a window."
    )
    max_attempts: int = Field(
        3, ge=1, description="How many attempts `run --retry` may give a trial that fails."
    )

    @field_validator("engines", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        names = value.split(",") if isinstance(value, str) else value
        return [str(name).strip().lower() for name in names] if isinstance(names, list) else names


def read_settings(path: Path) -> Settings:
    return checked(Settings, read_toml(path, "settings file"), path)


def write_settings(path: Path, changes: dict[str, object]) -> None:
    """Set some values, keeping the user's comments. A new file gets every setting, explained."""
    import tomlkit  # Not needed to read a study.

    if path.exists():
        document = tomlkit.parse(read_text(path, "settings file"))
    else:
        document = tomlkit.parse("# The settings of a citepanel study.\n")
        for name, value in Settings().model_dump(mode="json").items():
            explanation = tomlkit.comment(str(Settings.model_fields[name].description))
            document.add(tomlkit.nl()).add(explanation).add(name, value)
    for name, value in changes.items():
        document[next((key for key in document if key.lower() == name), name)] = value
    write_whole(path, tomlkit.dumps(document).encode())
