"""The current rules on the real saved pages: against a bare lxml parse, WebSearcher, and size."""

import argparse
import gzip
import json
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from lxml import etree

from capture.cores import usable_cores
from citepanel import extract_page
from extractors import addresses, normaliser

PAGES = Path(__file__).parents[2] / "shared/pages"
ROUNDS = 9
TARGET = 2
GROWTH_TARGET = 15
"""Ten times as much may take this many times as long. Quadratic growth would take 100."""
GROWN = {
    "results page": ("absent-2026-02-donald-trump", "//body", 1),
    "classic answer": ("aio-2025-04-mobile-app-dev", '//*[@id="eKIzJc"]//*[@data-rl]', 10),
    "aimc answer": ("mode-2026-01-restaurants-pl", '//*[@data-container-id="main-col"]', 10),
}
"""An answer is a small part of its page, so it starts at ten copies."""
IDS = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]{18,}")
# Runs in WebSearcher's own environment, and answers each line with the time of one round.
# It raises an exception on some pages, which only shortens its time.
RIVAL = """
import contextlib, json, logging, sys, time
import WebSearcher
logging.disable()
pages = json.loads(input())
for _ in sys.stdin:
    start = time.process_time()
    for page in pages:
        with contextlib.suppress(Exception):
            WebSearcher.parse_serp(page)
    print(time.process_time() - start, flush=True)
"""


def load(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def parse(page: bytes):
    return etree.fromstring(page, etree.HTMLParser(encoding="utf-8", huge_tree=True))


def seconds(work, page: bytes) -> float:
    start = time.process_time()
    work(page)
    return time.process_time() - start


def one_round(pages: list[bytes]) -> tuple[float, float]:
    """The parser's CPU time and ours, page by page in turn, with no address remembered."""
    for function in (*vars(addresses).values(), normaliser.clean_url, normaliser._registrable):
        getattr(function, "cache_clear", lambda: None)()
    times = [(seconds(parse, page), seconds(extract_page, page)) for page in pages]
    return tuple(map(sum, zip(*times, strict=True)))


def against_lxml(pages: list[bytes]) -> bool:
    rounds = [one_round(pages) for _ in range(ROUNDS)]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(ours / bare for bare, ours in rounds)
    print(f"{len(pages)} pages: rules {ours:.2f} s / lxml {bare:.2f} s = {ratio:.2f}", end=" ")
    print(f"(target {TARGET})")
    return ratio <= TARGET


def against_websearcher(pages: list[bytes], python: str) -> bool:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-c", RIVAL], **pipes) as rival:
        print(json.dumps([page.decode(errors="replace") for page in pages]), file=rival.stdin)
        rounds = []
        for _ in range(ROUNDS):
            print(file=rival.stdin, flush=True)
            rounds.append((float(rival.stdout.readline()), one_round(pages)[1]))
    theirs, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"rules {ours:.2f} s / parse_serp {theirs:.2f} s = {ours / theirs:.2f} (target 1)")
    return ours < theirs


def grown(name: str, path: str, times: int) -> bytes:
    """The page with the content of one element repeated, each copy with ids of its own."""
    page = etree.tostring(root := parse(load(PAGES / f"{name}.html.gz")), method="html")
    content = b"".join(etree.tostring(child, method="html") for child in root.xpath(path)[0])
    copies = (IDS.sub(rb"\g<0>%d" % number, content) for number in range(1, times))
    return page.replace(content, content + b"".join(copies))


def growth() -> bool:
    met = True
    for what, (name, path, copies) in GROWN.items():
        pages = [grown(name, path, times) for times in (copies, 10 * copies)]
        outcomes = {extract_page(page).outcome for page in pages}
        rounds = [[one_round([page])[1] for page in pages] for _ in range(ROUNDS)]
        ratio = statistics.median(large / small for small, large in rounds)
        sizes = " to ".join(f"{len(page) / 1e6:.1f}" for page in pages)
        print(f"{what} ten times over, {sizes} MB: {ratio:.1f} times as long", end=" ")
        print(f"(target {GROWTH_TARGET}); {', '.join(outcomes)}")
        met &= ratio <= GROWTH_TARGET and outcomes <= {"rendered", "absent"}
    return met


def cores(paths: list[Path]) -> None:
    program = shutil.which("citepanel", path=sysconfig.get_path("scripts"))
    paths = paths * 10
    start = time.perf_counter()
    for path in paths:
        extract_page(path.read_bytes())
    alone = time.perf_counter() - start
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        command = [program, "extract", "--json", *paths]
        subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, check=True)
        together = time.perf_counter() - start
    print(
        f"{len(paths)} files: one core {alone:.1f} s / `extract` on {usable_cores()} cores, "
        f"start-up included, {together:.1f} s = {alone / together:.2f}"
    )


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--websearcher", metavar="PYTHON", help="a Python that has WebSearcher")
    python = parser.parse_args().websearcher
    paths = sorted(PAGES.glob("*.html*"))
    if not paths:
        sys.exit("The real saved pages are not beside this checkout, in ../shared/pages.")
    pages = list(map(load, paths))
    one_round(pages)  # Imports and the suffix list are loaded once for a whole study.
    met = [against_lxml(pages), growth()]
    if python:
        met.append(against_websearcher(pages, python))
    else:
        print("WebSearcher was not measured: give --websearcher.")
    cores(paths)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
