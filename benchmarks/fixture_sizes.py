"""Measures how small `fixture add` makes saved pages, and how quickly. It writes nothing."""

import argparse
import gzip
import statistics
import time
from pathlib import Path

from citepanel.rule_tools.fixtures.adding import make_fixture
from citepanel.rule_tools.fixtures.folders import PAGE
from citepanel.rule_tools.named_page import SavedSource

TARGET = 1 / 5
SHARED = Path(__file__).parents[2] / "shared/pages"


def measure(path: Path) -> dict[str, float]:
    saved = path.read_bytes()
    start = time.process_time()
    fixture = make_fixture(SavedSource(path.name, saved))
    seconds = time.process_time() - start
    page = fixture.files[PAGE]
    packed = len(saved if path.suffix == ".gz" else gzip.compress(saved))
    return {
        "kB": len(page) / 1000,
        "page / original": len(page) / fixture.original_size,
        "folder / original": sum(map(len, fixture.files.values())) / fixture.original_size,
        "page / original.gz": len(page) / packed,
        "page.gz / original.gz": len(gzip.compress(page)) / packed,
        "CPU seconds": seconds,
        "reading changed": fixture.is_redacted,
    }


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", default=SHARED, help="A folder of saved pages."
    )
    rows = [measure(path) for path in sorted(parser.parse_args().folder.glob("*.*htm*"))]
    if not rows:
        parser.error("the folder holds no saved page")
    changed = sum(row.pop("reading changed") for row in rows)
    print(f"{len(rows)} pages, {len(rows) - changed:.0f} with their extraction unchanged")
    print(f"{'':22}{'median':>9}{'most':>9}")
    for name in rows[0]:
        values = [row[name] for row in rows]
        print(f"{name:22}{statistics.median(values):9.3f}{max(values):9.3f}")
    return statistics.median(row["page / original"] for row in rows) <= TARGET


if __name__ == "__main__":
    raise SystemExit(not main())
