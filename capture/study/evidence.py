"""What each attempt saw, stored once under its sha256."""

import gzip
import hashlib
import zlib
from dataclasses import dataclass
from pathlib import Path

from capture.files.access import retry_while_busy, write_atomically
from capture.study.records import DocumentType, PageType

MEGABYTE = 1_000_000
BYTES_PER_TRIAL = 750_000
"""The room that a page and its screenshot usually take."""

# Level 3 takes half the time of the default, for files a tenth larger.
_COMPRESSION = 3


@dataclass(frozen=True, slots=True)
class Evidence:
    folder: Path

    def page_path(self, sha256: str, page_type: PageType | DocumentType = "html") -> Path:
        return self.folder / page_file(sha256, page_type)

    def screenshot_path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / f"{sha256}.jpg"

    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*/*") if not path.name.startswith("."))

    def intact_page(self, sha256: str) -> bytes | None:
        return contents(self.page_path(sha256)) or contents(self.page_path(sha256, "json"))

    def store_page(self, page: bytes, page_type: PageType | DocumentType = "html") -> str:
        sha256 = hashlib.sha256(page).hexdigest()
        if contents(path := self.page_path(sha256, page_type)) is None:
            write_atomically(path, gzip.compress(page, _COMPRESSION, mtime=0))
        return sha256

    def store_screenshot(self, jpeg: bytes) -> str:
        sha256 = hashlib.sha256(jpeg).hexdigest()
        if contents(path := self.screenshot_path(sha256)) is None:
            write_atomically(path, jpeg)
        return sha256


def page_file(sha256: str, page_type: PageType | DocumentType) -> str:
    """Returns a page's path within the evidence folder, with a forward slash on any system."""
    return f"{sha256[:2]}/{sha256}.{page_type}.gz"


def contents(path: Path) -> bytes | None:
    """Returns what was stored, or None if the file is missing or has lost the hash in its name."""
    try:
        data = retry_while_busy(path.read_bytes)
        data = gzip.decompress(data) if path.suffix == ".gz" else data
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
        return None
    return data if hashlib.sha256(data).hexdigest() == path.name.partition(".")[0] else None
