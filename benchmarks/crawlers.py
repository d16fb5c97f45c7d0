"""Peak memory of `verify crawlers` on a 1 GB log against a tenth of it, and its time against
reading the lines. A fifth of the requests are crawlers', and most ask for a new address."""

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
    """How many requests each crawler made."""
    chance, made, number = random.Random(1), Counter(), 0
    with path.open("wb") as file:
        while file.tell() < size:
            number += 1
            minute = 28 * 1440 * file.tell() // size
            time = f"{minute // 1440 + 1:02}/Jan/2027:{minute // 60 % 24:02}:{minute % 60:02}:00"
            agent, target, status = BROWSER.format(chance.randrange(50_000)), "/", 200
            if chance.random() < 0.2:
                made[token := chance.choice(TOKENS)] += 1
                agent, (target, status) = CRAWLER.format(token), asked(chance, number)
            request = f'"GET {target} HTTP/1.1" {status} 5120 "https://a.example/" "{agent}"'
            file.write(f"203.0.113.{number % 250} - - [{time} +0000] {request}\n".encode())
    return made


def asked(chance: random.Random, number: int) -> tuple[str, int]:
    sorts = [
        (f"/guides/{chance.randrange(200)}/", 200),
        (f"/products/item-{number}", 200),
        (f"/search?q={number}&utm_source=chatgpt.com", 200),
        (f"/images/{number}.png", 200),
        (f"/backup-{number}.php", 404),
    ]
    return chance.choices(sorts, (5, 65, 10, 10, 10))[0]


def measured(*words: object) -> tuple[float, float]:
    """Processor seconds and peak resident megabytes."""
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
            made, out = write_log(log, size * 10**6), Path(scratch, f"{size}.json")
            seconds, peak = measured("-m", "citepanel", "verify", "crawlers", log, "--out", out)
            runs.append((size, made, out, seconds, measured("-c", JUST_READ, log)[0], peak))
        # A child's peak starts from its parent's size, so the results are opened last.
        exact = [described(*run) for run in runs]
    ratio = runs[1][-1] / runs[0][-1]
    print(f"peak memory, larger / smaller = {ratio:.2f} (target {TARGET})")
    return all(exact) and ratio <= TARGET


def described(
    size: int, made: Counter[str], out: Path, seconds: float, reading: float, peak: float
) -> bool:
    """Whether the counts are those of the log that was written."""
    found = json.loads(out.read_bytes())
    exact = {line["agent"]: line["requests"] for line in found["agents"]} == made
    print(
        f"{size} MB, {found['lines']:,} lines: {peak:.0f} MB at most; {seconds:.1f} s / reading "
        f"{reading:.2f} s = {seconds / reading:.0f}; {len(found['pages']):,} addresses listed, "
        f"{found['unlisted_requests']:,} requests not; counts {'exact' if exact else 'WRONG'}"
    )
    return exact


if __name__ == "__main__":
    sys.exit(not main())
