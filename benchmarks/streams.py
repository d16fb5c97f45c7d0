"""Checks on seeded loads that no failed load is a result, and each whole one is read exactly.

Half are streams that stall, pause and break, asked with no pause. The others are the kinds in
`loads`, asked with the default pause.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.loads import KINDS, Load, LoadKinds, serving
from benchmarks.replay_runs import start_run
from capture.profile import Profile
from capture.replay.scenes import AnswerParagraph, AnswerSource, StreamedAnswer
from citepanel import Row, read_rows
from extractors.outcomes import Outcome, Status

WORDS = ("harga", "café", "agency", "代理", "quote", "R&D", "<b>", "studio", "“best”", "RM3,000")


def seeded_answer(seed: int, longest_stall: float = 5.0) -> StreamedAnswer:
    rng = random.Random(seed)
    sources = [AnswerSource(f"https://s{n}.example/p?id={seed}", f"Source {n}") for n in range(8)]
    claims = tuple(
        AnswerParagraph(
            f"Claim {n} of {seed}: {' '.join(rng.choices(WORDS, k=8))}.",
            tuple(rng.sample(sources[:6], rng.randint(0 if n else 1, 3))),
        )
        for n in range(rng.randint(2, 5))
    )
    stalls = [rng.uniform(0, 0.15) for _ in range(len(claims) + 1)]
    if rng.random() < 0.6:
        stall = rng.choice([longest_stall, rng.uniform(0, longest_stall)])
        stalls[rng.randrange(len(stalls))] = stall
    early_cards = rng.random() < 0.25
    # After a page that looks whole, an unpaced run promises to wait only for `quiet`.
    gap = rng.uniform(0, 0.5 if early_cards else longest_stall)
    breaks_after = rng.randint(1, len(claims)) if rng.random() < 0.25 else None
    # After the last claim, a page that gives up may find that its stream has already ended.
    may_abort = breaks_after != len(claims)
    return StreamedAnswer(
        claims,
        early_cards=early_cards,
        behind_show_all=tuple(sources[6:]) if rng.random() < 0.3 else (),
        block_delay=rng.choice([0, 0, rng.uniform(0, longest_stall / 3)]),
        stalls=tuple(stalls),
        gap=gap if rng.random() < 0.35 else None,
        early_footer=rng.random() < 0.3,
        loader=rng.random() < 0.7,
        address=rng.choice([None, f"/v{seed}/reply"]),
        reader=rng.choice(["fetch", "fetch", "xhr"]),
        no_store=rng.random() < 0.5,
        scrambled=rng.random() < 0.15,
        background=rng.choice([None, "silent", "heartbeat"]),
        breaks_after=breaks_after,
        breaks_by="abort" if may_abort and rng.random() < 0.4 else "cut",
    )


def stream_load(answer: StreamedAnswer) -> Load:
    if answer.breaks_after is not None:
        return Load(answer, ("incomplete",))
    return Load(answer, ("rendered",), answer)


def traits(answer: StreamedAnswer) -> list[str]:
    """Names the difficulties that a stream has, by which the results are grouped."""
    present = {
        "streams": True,
        "5 s stall": max(answer.stalls) == 5,
        "no-store reader": answer.no_store and answer.reader == "fetch",
        "gap between requests": answer.gap is not None,
        "endless background request": answer.background,
        "cards and footer first": answer.early_cards,
        "renamed address": answer.address,
        "renamed and encoded": answer.address and answer.scrambled,
    }
    return [trait for trait, has in present.items() if has]


def rows_of_run(study: Path, prompts: list[str], url: str, options: list[str]) -> list[Row]:
    study.mkdir()
    (study / "study.toml").write_text("max_failures = 99", "utf-8")
    for _ in prompts:  # Each wall stops the run.
        start_run(study, prompts, url, *options).wait()
        if len(rows := read_rows(study)) == len(prompts):
            break
    return rows


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--browsers", type=int, default=6)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.loads // 2)
    loads, kinds = {}, {}
    for seed in seeds:
        answer = seeded_answer(seed)
        loads[f"stream {seed}"], kinds[f"stream {seed}"] = stream_load(answer), traits(answer)
        turn, index = divmod(seed, len(KINDS))
        kind = list(KINDS)[index]
        load = KINDS[kind](LoadKinds(f"load {seed}", turn // 2, fails=(turn + index) % 2 == 0))
        loads[f"load {seed}"], kinds[f"load {seed}"] = load, [kind]
    paced = ["--engine", "aio", "--pause", str(Profile(gl="my").pause)]
    batches = []
    for n in range(options.browsers):
        # Failures in a row lengthen the pause, so neighbours stay together: they alternate.
        batch_seeds = seeds[
            n * len(seeds) // options.browsers : (n + 1) * len(seeds) // options.browsers
        ]
        batches.insert(0, ([f"load {seed}" for seed in batch_seeds], paced))
        batches.append(
            ([f"stream {seed}" for seed in batch_seeds], ["--engine", ("aio", "ai-mode")[n % 2]])
        )
    with (
        serving(loads) as server,
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(options.browsers) as pool,
    ):
        runs = [
            pool.submit(rows_of_run, Path(scratch, str(n)), prompts, server.url, run_options)
            for n, (prompts, run_options) in enumerate(batches)
        ]
        rows = [row for run in runs for row in run.result()]
    seen, right = Counter(), Counter()
    for row in rows:
        load = loads[row.prompt]
        is_failure = Outcome(load.outcomes[0]).status is Status.ERROR
        groups = ["all", "failed" if is_failure else "whole", *kinds[row.prompt]]
        seen.update(groups)
        if load.matches(row):
            right.update(groups)
        else:
            print(f"{row.prompt} on {row.engine}: {row.outcome} ({row.reason})")
    for group, count in seen.most_common():
        print(f"{group}: {right[group]} of {count} right")
    return right["all"] == len(loads)


if __name__ == "__main__":
    sys.exit(not main())
