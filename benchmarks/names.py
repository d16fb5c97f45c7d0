"""Counts false mentions of invented brands in real text, and times the search for names.

    python -m benchmarks.names FILE [--show]

FILE has a JSON object on each line, with a `text`, as `citepanel extract --json` prints. The brands
are made from the text's own ordinary words, so that each has the most chances to be found wrongly.
"""

import argparse
import json
import re
import timeit
from collections import Counter
from pathlib import Path

from capture.study.brands import Brand
from citepanel.analysis.matching.names import NameFinder

BRANDS_PER_KIND = 300
TIMED_BRANDS = ["Harbor Ledger", "Dropbox", "Notion", "Marks & Spencer", "Nestlé", "Microsoft"]


def invented_brands(texts: list[str]) -> dict[str, list[str]]:
    all_text = " ".join(texts)
    counts = Counter(re.findall(r"(?<= )[a-z]{2,}(?= )", all_text))
    words = [word for word, _ in counts.most_common() if len(word) > 2]
    pairs = Counter(re.findall(r" ([a-z]+) and ([a-z]+) ", all_text)).most_common()
    halves = (
        f"{word[:cut]} {word[cut:]}"
        for word in words
        for cut in range(2, len(word) - 1)
        if counts[word[:cut]] > 2 and counts[word[cut:]] > 2
    )
    kinds = {
        "a word": [word.title() for word in words],
        "a word and Ltd": [f"{word.title()} Ltd" for word in words],
        "a word with an accent": [word.replace("e", "é").title() for word in words if "e" in word],
        "a word cut in two": [name.title() for name in halves],
        "two words and &": [f"{first} & {second}".title() for (first, second), _ in pairs],
    }
    return {kind: names[:BRANDS_PER_KIND] for kind, names in kinds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="Print each mention.")
    options = parser.parse_args()
    lines = options.file.read_text("utf-8").split("\n")
    texts = [text for line in lines if line and (text := json.loads(line).get("text"))]
    print(f"{len(texts):,} texts of {sum(map(len, texts)):,} characters")
    for kind, names in invented_brands(texts).items():
        finder, found = NameFinder([Brand(name=names[0], aliases=names[1:])]), 0
        for text in texts:
            mentions = {mention.name: mention for mention in finder.find(text)}
            found += len(mentions)
            for name, mention in mentions.items() if options.show else ():
                print(f"  {name}: {text[max(mention.start - 30, 0) : mention.end + 30]!r}")
        print(f"{kind}: {len(names)} brands, {found:,} mentions in {len(names) * len(texts):,}")
    finder = NameFinder([Brand(name=name) for name in TIMED_BRANDS])
    seconds = min(timeit.repeat(lambda: list(map(finder.find, texts)), number=1, repeat=100))
    print(f"{seconds / len(texts) * 1e6:.0f} microseconds a text, for {len(TIMED_BRANDS)} brands")


if __name__ == "__main__":
    main()
