"""What each attempt saw, stored once under its sha256."""

import gzip
import hashlib
from dataclasses import dataclass
from pathlib import Path

from capture.files import write_whole

# Level 3 takes half the time of the default, for files a tenth larger.
_COMPRESSION = 3


@dataclass(frozen=True, slots=True)
class Evidence:
    folder: Path

    def page_path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / f"{sha256}.html.gz"

    def screenshot_path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / f"{sha256}.jpg"

    def store_page(self, page: bytes) -> str:
        sha256 = hashlib.sha256(page).hexdigest()
        if not (path := self.page_path(sha256)).exists():
            write_whole(path, gzip.compress(page, _COMPRESSION, mtime=0))
        return sha256

    def store_screenshot(self, jpeg: bytes) -> str:
        sha256 = hashlib.sha256(jpeg).hexdigest()
        if not (path := self.screenshot_path(sha256)).exists():
            write_whole(path, jpeg)
        return sha256
