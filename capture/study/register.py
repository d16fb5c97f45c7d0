"""Which ledgers a study has had, so that a window cannot vanish unnoticed.

Each run and import leaves an entry in `register/`. A window that has none still shows in its empty
folder, in its receipts, in the logs, or in the saved pages that no row points to.
"""

import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from capture.files import patiently, write_whole
from capture.study.folder import Study
from capture.study.ledger import header_of, ledgers_in
from capture.study.seals import RECEIPT, lines_promised

# Searching the bytes is many times quicker than decoding them. A quote in a value is escaped.
_TEXT = rb'"(?:[^"\\]|\\.)*"'
_WINDOWS = re.compile(rb'"window(?:s|s_before)?": (%s|\[(?:%s(?:, )?)*\])' % (_TEXT, _TEXT))
_PAGE = re.compile(rb'"page_sha256": (?:"(\w+)"|null)')
_STARTED = b'{"kind": "started"'
_BLOCK = 2**22


def register(study: Study, window: str, ledger: Path) -> None:
    entry = json.dumps({"window": window}, ensure_ascii=False)
    write_whole(study.register / f"{ledger.stem}.json", f"{entry}\n".encode())


@dataclass(frozen=True, slots=True)
class Losses:
    gone: Sequence[str] = ()
    """Windows with no ledger left."""
    thinned: Sequence[str] = ()
    """Windows that have lost a ledger together with its receipt."""
    spare_pages: int = 0
    """Saved pages that only a lost ledger explains, where no window is known to have lost one."""
    removed: Sequence[str] = ()
    """The windows whose loss the user has said was meant. They are in none of the other fields."""

    def doubts(self) -> list[str]:
        if self.gone:
            setting = json.dumps([*self.removed, *self.gone], ensure_ascii=False)
            return [
                f"The ledgers of {', '.join(self.gone)} are missing, so the figures leave those "
                "answers out and no change is reported. Restore them to the folder ledgers from a "
                "copy of the study. If they were removed on purpose, write "
                f"removed_windows = {setting} at the top of study.toml."
            ]
        spare = (
            f"No row points to {self.spare_pages:,} of the saved answers, so a window's ledgers "
            "seem to be missing, and no change is reported. Restore them to the folder ledgers "
            "from a copy of the study. If they were removed on purpose, name their window in "
            'removed_windows = ["..."] at the top of study.toml.'
        )
        return [spare] if self.spare_pages else []

    def cautions(self) -> list[str]:
        return [
            f"A ledger of {window} is missing, so its figures may be wrong. Restore it from a copy "
            f"of the study. If it was removed on purpose, add {window} to removed_windows in "
            "study.toml."
            for window in self.thinned
        ]


def losses(study: Study, removed: Sequence[str]) -> Losses:
    # Listed first, so that a run that is going on adds no page that the ledgers seem to lack.
    pages = _saved_pages(study)
    expected = [path for folder in study.ledgers.glob("*/") for path in ledgers_in(folder)]
    ledgers = [path for path in expected if path.exists()]
    # A ledger in a folder that was renamed is still read, under the name in its header.
    present = {_folder_name(path.parent) for path in ledgers}
    present |= {header.window for header in map(header_of, ledgers) if header}
    unlisted = set(_registered(study, {path.stem for path in expected}))
    named = {*unlisted, *study.windows(), *_empty_folders(study), *_logged(study)}
    lost = sorted((named - present) | unlisted)
    spare = 0 if lost or len(ledgers) < len(expected) else _spare_pages(study, pages, ledgers)
    meant = {name.casefold() for name in removed}
    excused = [name for name in lost if name.casefold() in meant]
    if spare:  # Only the user knows the name of the window that these pages were of.
        excused = [name for name in removed if name not in present]
    unmeant = [name for name in lost if name not in excused]
    return Losses(
        gone=[name for name in unmeant if name not in present],
        thinned=[name for name in unmeant if name in present],
        spare_pages=0 if excused else spare,
        removed=excused,
    )


def _folder_name(folder: Path) -> str:
    return unicodedata.normalize("NFC", folder.name)


def _registered(study: Study, found: set[str]) -> Iterator[str]:
    """The window of each registered ledger that is not among those found."""
    for path in study.register.glob("[!.]*.json"):
        # A sync service adds words to the name of its copy of an entry.
        if path.stem not in found and not any(map(path.stem.startswith, found)):
            with suppress(ValueError, KeyError, TypeError):
                yield str(json.loads(patiently(path.read_bytes))["window"])


def _empty_folders(study: Study) -> Iterator[str]:
    """One that holds a draft is that of a run that died before its first line."""
    for folder in study.ledgers.glob("[!.]*/"):
        if not any(path.is_dir() or path.suffix == ".part" for path in folder.iterdir()):
            yield _folder_name(folder)


def _logged(study: Study) -> Iterator[str]:
    folders = (study.deviations, study.fetches, study.codes, study.verdicts)
    blocks = (block for folder in folders for path in ledgers_in(folder) for block in _blocks(path))
    for value in {value for block in blocks for value in _WINDOWS.findall(block)}:
        with suppress(ValueError):
            names = json.loads(value)
            yield from [names] if isinstance(names, str) else names


def _saved_pages(study: Study) -> set[str]:
    names = (name for _, _, files in os.walk(study.evidence.folder) for name in files)
    return {name[:64] for name in names if re.fullmatch(r"[0-9a-f]{64}\.\w+\.gz", name)}


def _spare_pages(study: Study, pages: set[str], ledgers: list[Path]) -> int:
    """How many no record points to, or 0 if crashes or a shortened ledger explain them."""
    spare, explained = set(pages), 0
    for path in [*ledgers, *ledgers_in(study.fetches)] if pages else ():
        lines = loads = attempts = 0
        for block in _blocks(path):
            hashes = _PAGE.findall(block)
            spare.difference_update(sha256.decode() for sha256 in hashes)
            lines, attempts = lines + block.count(b"\n"), attempts + len(hashes)
            loads += block.count(_STARTED)
        if lines < lines_promised(path):
            return 0
        # Whatever died between saving a page and recording it left one page for each load.
        explained += max(loads - attempts, not path.with_suffix(RECEIPT).exists())
    return len(spare) if len(spare) > explained else 0


def _blocks(path: Path) -> Iterator[bytes]:
    """Whole lines, many at a time."""
    with suppress(FileNotFoundError), patiently(lambda: path.open("rb")) as file:
        while block := file.read(_BLOCK):
            yield block + file.readline()
