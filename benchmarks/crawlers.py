"""Compares the peak memory of `verify crawlers` on a 1 GB log and on a tenth of it.

Its time is compared with that of only reading the lines. A fifth of the requests are crawlers', and
most ask for a new address.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

TARGET = 1.2
BROWSER = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/{}.0 Safari/537.36"
CRAWLER = (
    "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; {}/1.0; +https://a.example)"
)
TOKENS = ("GPTBot", "OAI-SearchBot", "ChatGPT-User", "ClaudeBot", "PerplexityBot", "Googlebot")
JUST_READ = "import sys; sum(1 for _ in open(sys.argv[1], encoding='utf-8'))"


def write_log(path: Path, size: int) -> Counter[str]:
    """Writes a log of `size` bytes, and returns how many requests each crawler made."""
    rng, written, number = random.Random(1), Counter(), 0
    with path.open("wb") as file:
        while file.tell() < size:
            number += 1
            minute = 28 * 1440 * file.tell() // size
            time = f"{minute // 1440 + 1:02}/Jan/2027:{minute // 60 % 24:02}:{minute % 60:02}:00"
            agent, target, status = BROWSER.format(rng.randrange(50_000)), "/", 200
            if rng.random() < 0.2:
                written[token := rng.choice(TOKENS)] += 1
                agent, (target, status) = CRAWLER.format(token), random_request(rng, number)
            request = f'"GET {target} HTTP/1.1" {status} 5120 "https://a.example/" "{agent}"'
            file.write(f"203.0.113.{number % 250} - - [{time} +0000] {request}\n".encode())
    return written


def random_request(rng: random.Random, number: int) -> tuple[str, int]:
    """Returns the target and status of a crawler's request."""
    requests = [
        (f"/guides/{rng.randrange(200)}/", 200),
        (f"/products/item-{number}", 200),
        (f"/search?q={number}&utm_source=chatgpt.com", 200),
        (f"/images/{number}.png", 200),
        (f"/backup-{number}.php", 404),
    ]
    return rng.choices(requests, (5, 65, 10, 10, 10))[0]


def measure_python(*words: object) -> tuple[float, float]:
    """Runs Python with these arguments, and returns its CPU seconds and peak resident megabytes."""
    process = subprocess.Popen([sys.executable, *map(str, words)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    largest = parser.parse_args().megabytes
    runs = []
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "access.log")
        for size in (largest // 10, largest):
            written, out = write_log(log, size * 10**6), Path(scratch, f"{size}.json")
            seconds, peak = measure_python(
                "-m", "citepanel", "verify", "crawlers", log, "--out", out
            )
            runs.append(
                (size, written, out, seconds, measure_python("-c", JUST_READ, log)[0], peak)
            )
        # A child's peak starts from its parent's size, so the results are opened last.
        exact = [report_run(*run) for run in runs]
    ratio = runs[1][-1] / runs[0][-1]
    print(f"peak memory, larger / smaller = {ratio:.2f} (target {TARGET})")
    return all(exact) and ratio <= TARGET


def report_run(
    size: int, written: Counter[str], out: Path, seconds: float, read_seconds: float, peak: float
) -> bool:
    """Prints one run's figures, and says whether its counts match the log that was written."""
    found = json.loads(out.read_bytes())
    exact = {line["agent"]: line["requests"] for line in found["agents"]} == written
    print(
        f"{size} MB, {found['lines']:,} lines: {peak:.0f} MB at most; {seconds:.1f} s / reading "
        f"{read_seconds:.2f} s = {seconds / read_seconds:.0f}; "
        f"{len(found['pages']):,} addresses listed, "
        f"{found['unlisted_requests']:,} requests not; counts {'exact' if exact else 'WRONG'}"
    )
    return exact


if __name__ == "__main__":
    sys.exit(not main())
