"""Which ledgers a study has had, so that a window cannot vanish unnoticed.

Each run and import leaves an entry in `register/`. A window that has none still shows in its empty
folder, in its receipts, in the logs, or in the saved pages that no row points to.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from capture.files.access import retry_while_busy, write_atomically
from capture.study.folder import Study, window_of_folder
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
    write_atomically(_entry(study, ledger), f"{entry}\n".encode())


def _entry(study: Study, ledger: Path) -> Path:
    return study.register / f"{ledger.stem}.json"


@dataclass(frozen=True, slots=True)
class Losses:
    """The ledgers that a study once had, and has no longer."""

    windows: Sequence[str] = ()
    """The windows that have lost some or all of their ledgers."""
    spare_pages: int = 0
    """Saved pages that only a lost ledger explains, where no window is known to have lost one."""
    removed: Sequence[str] = ()
    """The windows whose loss the user has said was meant. They are not among `windows`."""

    def objections(self) -> list[str]:
        setting = json.dumps([*self.removed, *(self.windows or ["NAME"])], ensure_ascii=False)
        if self.windows:
            loss = f"A ledger is missing from {' and from '.join(self.windows)}"
        elif self.spare_pages:
            loss = f"No row points to {self.spare_pages:,} saved answers, so a ledger is missing"
        else:
            return []
        return [
            f"{loss}. The figures leave those answers out, and no change is reported. Restore the "
            "folder ledgers from a copy of the study. If the window was removed on purpose, write "
            f"removed_windows = {setting} at the top of study.toml."
        ]


def losses(study: Study, removed: Sequence[str]) -> Losses:
    # Listed first, so that a run that is going on adds no page that the ledgers seem to lack.
    pages = _saved_pages(study)
    expected = [path for folder in study.ledgers.glob("*/") for path in ledgers_in(folder)]
    ledgers = [path for path in expected if path.exists() and path.stat().st_size]
    # A ledger in a folder that was renamed is still read, under the name in its header.
    present = {window_of_folder(path.parent) for path in ledgers}
    present |= {header.window for header in map(header_of, ledgers) if header}
    lost = {*_empty_folders(study), *_logged(study)} - present
    lost |= {window_of_folder(path.parent) for path in set(expected) - set(ledgers)}
    lost.update(_registered(study, {path.stem for path in ledgers}))
    if not lost and (spare := _spare_pages(study, pages, ledgers)):
        # Only the user knows the name of the window that these pages were of.
        return Losses(removed=removed) if removed else Losses(spare_pages=spare)
    meant = {name.casefold() for name in removed}
    excused = sorted(name for name in lost if name.casefold() in meant)
    return Losses(sorted(lost.difference(excused)), removed=excused)


def _registered(study: Study, found: set[str]) -> Iterator[str]:
    """Yields the window of each registered ledger that is not among those found."""
    for path in study.register.glob("[!.]*.json"):
        # A sync service adds words to the name of its copy of an entry.
        if path.stem not in found and not any(map(path.stem.startswith, found)):
            with suppress(ValueError, KeyError, TypeError):
                yield str(json.loads(retry_while_busy(path.read_bytes))["window"])


def _empty_folders(study: Study) -> Iterator[str]:
    """Yields the windows whose folders are empty, unless a run died before its first line."""
    for folder in study.ledgers.glob("[!.]*/"):
        if not any(path.is_dir() or path.suffix == ".part" for path in folder.iterdir()):
            yield window_of_folder(folder)


def _logged(study: Study) -> Iterator[str]:
    """Yields the windows that the study's logs name."""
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
    """Counts the pages that no record points to, unless crashes or a cut ledger explain them."""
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
        # Beside a registered import that was stopped, one page is no sign of a loss either.
        is_unclosed = not path.with_suffix(RECEIPT).exists()
        is_import = not loads and _entry(study, path).exists()
        explained += max(loads - attempts, is_unclosed, is_import)
    return len(spare) if len(spare) > explained else 0


def _blocks(path: Path) -> Iterator[bytes]:
    """Yields a file's whole lines, many at a time."""
    with suppress(FileNotFoundError), retry_while_busy(lambda: path.open("rb")) as file:
        while block := file.read(_BLOCK):
            yield block + file.readline()
