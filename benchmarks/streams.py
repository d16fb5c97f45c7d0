"""Seeded streams that stall, pause and break: whole ones must be exact, cut ones `incomplete`."""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.rig import start_run
from capture.replay.scenes import Answer, Claim, Source
from capture.replay.server import ReplayServer
from citepanel import Row, read_rows

WORDS = ("harga", "café", "agency", "代理", "quote", "R&D", "<b>", "studio", "“best”", "RM3,000")


def seeded_answer(seed: int, longest_stall: float = 5.0) -> Answer:
    chance = random.Random(seed)
    sources = [Source(f"https://s{n}.example/p?id={seed}", f"Source {n}") for n in range(8)]
    claims = tuple(
        Claim(
            f"Claim {n} of {seed}: {' '.join(chance.choices(WORDS, k=8))}.",
            tuple(chance.sample(sources[:6], chance.randint(0 if n else 1, 3))),
        )
        for n in range(chance.randint(2, 5))
    )
    stalls = [chance.uniform(0, 0.15) for _ in range(len(claims) + 1)]
    if chance.random() < 0.6:
        stall = chance.choice([longest_stall, chance.uniform(0, longest_stall)])
        stalls[chance.randrange(len(stalls))] = stall
    early_cards = chance.random() < 0.25
    # After a page that looks whole, an unpaced run promises to wait only for `quiet`.
    gap = chance.uniform(0, 0.5 if early_cards else longest_stall)
    breaks_after = chance.randint(1, len(claims)) if chance.random() < 0.25 else None
    # After the last claim, a page that gives up may find that its stream has already ended.
    may_abort = breaks_after != len(claims)
    return Answer(
        claims,
        early_cards=early_cards,
        behind_show_all=tuple(sources[6:]) if chance.random() < 0.3 else (),
        block_delay=chance.choice([0, 0, chance.uniform(0, longest_stall / 3)]),
        stalls=tuple(stalls),
        gap=gap if chance.random() < 0.35 else None,
        early_footer=chance.random() < 0.3,
        loader=chance.random() < 0.7,
        address=chance.choice([None, f"/v{seed}/reply"]),
        reader=chance.choice(["fetch", "fetch", "xhr"]),
        no_store=chance.random() < 0.5,
        scrambled=chance.random() < 0.15,
        background=chance.choice([None, "silent", "heartbeat"]),
        breaks_after=breaks_after,
        breaks_by="abort" if may_abort and chance.random() < 0.4 else "cut",
    )


def is_right(row: Row, answer: Answer) -> bool:
    if answer.breaks_after is not None:
        return row.outcome == "incomplete"
    urls = [citation.url for citation in row.citations]
    return (row.outcome, row.text, urls) == (
        "rendered",
        answer.text,
        [s.url for s in answer.sources],
    )


def traits(answer: Answer) -> list[str]:
    present = {
        "cut": answer.breaks_after is not None,
        "whole": answer.breaks_after is None,
        "5 s stall": max(answer.stalls) == 5,
        "no-store reader": answer.no_store and answer.reader == "fetch",
        "gap between requests": answer.gap is not None,
        "endless background request": answer.background,
        "cards and footer first": answer.early_cards,
        "renamed address": answer.address,
        "renamed and encoded": answer.address and answer.scrambled,
    }
    return [trait for trait, has in present.items() if has]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--browsers", type=int, default=6)
    options = parser.parse_args()
    seeds = [str(options.first_seed + n) for n in range(options.streams)]
    with (
        ReplayServer(lambda search: seeded_answer(int(search.query))) as server,
        tempfile.TemporaryDirectory() as scratch,
    ):
        studies = [Path(scratch, str(n)) for n in range(options.browsers)]
        runs = [
            start_run(
                study, seeds[n :: len(studies)], server.url, "--engine", ("aio", "ai-mode")[n % 2]
            )
            for n, study in enumerate(studies)
        ]
        for run in runs:
            run.wait()
        rows = [row for study in studies for row in read_rows(study)]
    seen, right = Counter(), Counter()
    for row in rows:
        answer = seeded_answer(int(row.prompt))
        seen.update(["all", *traits(answer)])
        if is_right(row, answer):
            right.update(["all", *traits(answer)])
        else:
            print(f"seed {row.prompt} on {row.engine}: {row.outcome} ({row.reason})")
    for trait, count in seen.most_common():
        print(f"{trait}: {right[trait]} of {count} right")
    return right["all"] == options.streams


if __name__ == "__main__":
    sys.exit(not main())
