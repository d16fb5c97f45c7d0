"""Where things are in a study, and making a new one."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from capture.errors import InputError
from capture.files.access import write_atomically
from capture.profile import Profile, load_profile, profile_names
from capture.study.brands import Brand
from capture.study.evidence import Evidence
from capture.study.ledger import header_of, ledgers_in
from capture.study.records import Header
from capture.study.settings import Settings, one_or_list, preset, read_settings, write_settings


@dataclass(frozen=True, slots=True)
class Study:
    """A study folder, with the path of everything in it."""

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
    def register(self) -> Path:
        return self.folder / "register"

    @property
    def resolutions(self) -> Path:
        return self.folder / "resolutions"

    @property
    def deviations(self) -> Path:
        return self.folder / "deviations"

    @property
    def fetches(self) -> Path:
        return self.folder / "fetches"

    @property
    def codes(self) -> Path:
        return self.folder / "codes"

    @property
    def verdicts(self) -> Path:
        return self.folder / "verdicts"

    @property
    def logs(self) -> list[Path]:
        """The folders of ledgers that belong to no one window."""
        return [self.resolutions, self.deviations, self.fetches, self.codes, self.verdicts]

    @property
    def codebook_path(self) -> Path:
        return self.folder / "codebook.toml"

    @property
    def locks(self) -> Path:
        return self.folder / "locks"

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.folder / "evidence")

    @property
    def rules(self) -> Path:
        return self.folder / "rules"

    @property
    def traces(self) -> Path:
        return self.folder / "traces"

    def rule_path(self, sha256: str) -> Path:
        return self.rules / f"{sha256}.py"

    def exists(self) -> bool:
        return self.settings_path.is_file() or bool(self.windows())

    def settings(self) -> Settings:
        # Notepad's study.toml.txt is reported, rather than passed over for the defaults.
        if self.settings_path.exists() or Path(f"{self.settings_path}.txt").exists():
            return read_settings(self.settings_path)
        return Settings()

    def profile(self, name: str | None = None) -> tuple[str, Profile]:
        """Loads the named profile, or else the first that the study lists."""
        return load_profile(self.settings().profiles[0] if name is None else name, self.folder)

    def profiles(self, named: str | None = None) -> dict[str, Profile]:
        """Loads the profiles that are named, with commas between, or else all that it lists."""
        names = self.settings().profiles if named is None else profile_names(named) or [named]
        return dict(map(self.profile, names))

    def windows(self) -> list[str]:
        """Lists the windows that have a ledger, alphabetically. A `Timeline` gives their order."""
        folders = sorted(self.ledgers.glob("*/"))
        own = (folder for folder in folders if any(map(Path.exists, ledgers_in(folder))))
        return list(map(window_of_folder, own))

    def chosen_windows(self, name: str | None) -> list[str]:
        """Lists the named window alone, or else every window."""
        windows = self.windows()
        if name is None:
            return windows
        if (name := unicodedata.normalize("NFC", name)) not in windows:
            known = f"Choose from {', '.join(windows)}." if windows else "It has none yet."
            raise InputError(f"The study has no window called {name}. {known}")
        return [name]

    def window_ledgers(self, window: str) -> list[Path]:
        # Bare names are compared, since this is asked for each of what may be hundreds of windows.
        names = os.listdir(self.ledgers) if self.ledgers.is_dir() else []  # noqa: PTH208
        own = sorted(name for name in names if unicodedata.normalize("NFC", name) == window)
        return [path for name in own for path in ledgers_in(self.ledgers / name)]

    def all_ledgers(self) -> list[Path]:
        folders = [*sorted(self.ledgers.glob("*/")), *self.logs]
        return [path for folder in folders for path in ledgers_in(folder)]

    def headers(self) -> list[Header]:
        """Lists the headers of every window's ledgers, oldest first, without reading further."""
        paths = (path for window in self.windows() for path in self.window_ledgers(window))
        found = filter(None, map(header_of, paths))
        return sorted(found, key=lambda header: header.created_at)


def window_of_folder(folder: Path) -> str:
    """Returns the window's name as it was typed. macOS may decompose a folder's name."""
    return unicodedata.normalize("NFC", folder.name)


def open_study(folder: Path) -> Study:
    study = Study(folder)
    if not study.exists():
        raise InputError(
            f"There is no study in {folder.absolute()}. "
            "Name its folder with --study, or start one with `citepanel init`."
        )
    return study


def create_study(
    folder: Path,
    profile: str | None = None,
    protocol: str | None = None,
    brands: Sequence[Brand] = (),
) -> Study:
    """Writes commented settings, and an example panel unless the folder has a panel.

    `profile` may name several markets. `brands` has the user's own first.
    """
    study = Study(folder)
    check_can_hold_study(folder)
    if study.exists():
        raise InputError(f"There is already a study in {folder}. Choose another folder.")
    choices: dict[str, object] = {"profile": one_or_list(list(study.profiles(profile)))}
    choices |= preset(protocol) if protocol else {}
    if tables := [brand.model_dump() for brand in brands]:
        choices |= {"brand": tables[0], "competitors": tables[1:]}
    panel = folder / Settings().panel
    if not panel.exists() and (others := other_saves(panel)):
        panel = others[0]
    write_settings(study.settings_path, choices | {"panel": panel.name})
    if not panel.exists():
        write_atomically(panel, _example())
    return study


def is_example(panel: Path) -> bool:
    return panel.stat().st_size == len(_example()) and panel.read_bytes() == _example()


def _example() -> bytes:
    text = resources.files("capture.panel").joinpath("example.csv").read_text("utf-8")
    # The byte-order mark makes Excel keep the file as UTF-8 when prompts are added.
    return text.encode("utf-8-sig")


def other_saves(panel: Path) -> list[Path]:
    """Lists files of the same name in other formats, as "Save As" leaves them, newest first."""
    endings = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".txt")
    paths = [path for ending in endings if (path := panel.with_suffix(ending)).is_file()]
    return sorted((path for path in paths if path != panel), key=lambda path: -path.stat().st_mtime)


def check_can_hold_study(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a study is a folder. Choose another name.")
