"""Where things are in a study, and making a new one."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from capture.errors import InputError
from capture.files import write_whole
from capture.profile import Profile, load_profile
from capture.study.evidence import Evidence
from capture.study.ledger import read_ledger
from capture.study.records import Record
from capture.study.settings import Settings, read_settings, write_settings


@dataclass(frozen=True, slots=True)
class Study:
    folder: Path

    @property
    def settings_path(self) -> Path:
        return self.folder / "study.toml"

    @property
    def panels(self) -> Path:
        return self.folder / "panels"

    @property
    def ledgers(self) -> Path:
        return self.folder / "ledgers"

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.folder / "evidence")

    def exists(self) -> bool:
        return self.settings_path.is_file() or bool(self.windows())

    def settings(self) -> Settings:
        # Notepad's study.toml.txt is reported, rather than passed over for the defaults.
        if self.settings_path.exists() or Path(f"{self.settings_path}.txt").exists():
            return read_settings(self.settings_path)
        return Settings()

    def profile(self, name: str | None = None) -> tuple[str, Profile]:
        """The named profile, or else the one that the study remembers."""
        return load_profile(self.settings().profile if name is None else name, self.folder)

    def windows(self) -> list[str]:
        """Their names as typed: macOS may hand a folder's name back decomposed."""
        folders = {path.parent.name for path in self.ledgers.glob("*/*.jsonl")}
        return [unicodedata.normalize("NFC", name) for name in sorted(folders)]

    def records(self) -> Iterator[Record]:
        for path in sorted(self.ledgers.glob("*/*.jsonl")):
            # macOS leaves "._" files beside the real ones on foreign disks.
            if not path.name.startswith("."):
                yield from read_ledger(path)


def open_study(folder: Path) -> Study:
    study = Study(folder)
    if not study.exists():
        raise InputError(
            f"There is no study in {folder.absolute()}. "
            "Name its folder with --study, or start one with `citepanel init`."
        )
    return study


def create_study(folder: Path, profile: str | None = None) -> Study:
    """Commented settings and an example panel. A panel that is already there is kept."""
    study = Study(folder)
    check_can_hold_study(folder)
    if study.exists():
        raise InputError(f"There is already a study in {folder}. Choose another folder.")
    name, _ = study.profile(profile)
    write_settings(study.settings_path, {"profile": name})
    if not (panel := folder / Settings().panel).exists():
        example = resources.files("capture.panel").joinpath("example.csv").read_text("utf-8")
        # The byte-order mark makes Excel keep the file as UTF-8 when prompts are added.
        write_whole(panel, example.encode("utf-8-sig"))
    return study


def check_can_hold_study(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a study is a folder. Choose another name.")
