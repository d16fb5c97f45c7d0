"""Verdicts on the user's own pairs of claim and source text."""

import gzip
import io
import math
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from capture.errors import InputError
from capture.files.access import read_limited
from capture.study.verdict_records import Judgement
from capture.tables.json_files import json_values, without_lone_surrogates
from capture.tables.reader import errors_about, table_text
from citepanel.verification.judging.cascade import ModelQuestion, examine
from citepanel.verification.judging.model_stage import ModelJudge
from citepanel.verification.judging.sources import SourceText, plain_blocks, source_from_blocks
from citepanel.verification.judging.statements import Statement
from citepanel.verification.model.files import NoModelError
from citepanel.verification.verdict_columns import judgement_fields

MAX_BYTES = 200_000_000
_WHAT = "file of pairs"
_SHAPE = '{"id": "1", "claim": "\u2026", "source_text": "\u2026"}'


@dataclass(frozen=True, slots=True)
class ClaimPair:
    id: object
    claim: str
    sources: list[str]


def read_pairs(path: Path, warn: Callable[[str], None]) -> list[ClaimPair]:
    """Reads a JSON Lines file of pairs, plain or gzipped.

    A pair with no id gets its line number.
    """
    data = read_limited(path, _WHAT, MAX_BYTES)
    data = _unzipped(data, path) if data.startswith(b"\x1f\x8b") else data
    with errors_about(path, _WHAT):
        text, warnings = table_text(data, path)
        values = list(json_values(text))
    for warning in warnings:
        warn(warning)
    pairs = [_pair(value, line, path) for line, value in values]
    if not pairs:
        raise InputError(f"The {_WHAT} {path} is empty. Each line should read {_SHAPE}.")
    return pairs


def _unzipped(data: bytes, path: Path) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            whole = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"The {_WHAT} {path} is damaged or cut short. Copy it again.") from None
    if len(whole) > MAX_BYTES:
        raise InputError(f"The {_WHAT} {path} unpacks to over {MAX_BYTES // 10**6} MB. Split it.")
    return whole


def _pair(value: object, line: int, path: Path) -> ClaimPair:
    def refusal(fault: str) -> InputError:
        return InputError(f"In the {_WHAT} {path}, line {line} {fault}. It should read {_SHAPE}.")

    if not isinstance(value, dict):
        raise refusal("is not a JSON object")
    given = {re.sub(r"[\W_]", "", name.lower()): item for name, item in value.items()} | value
    claim = given.get("claim")
    if not isinstance(claim, str):
        raise refusal("has no text as its claim")
    texts = given.get("source_text", given.get("sourcetext", False))
    texts = texts if isinstance(texts, list) else ["" if texts is None else texts]
    if not all(isinstance(text, str) for text in texts):
        raise refusal("has no text, or list of texts, as its source_text")
    name = given.get("id", line)
    if isinstance(name, dict | list) or (isinstance(name, float) and not math.isfinite(name)):
        raise refusal("has an id that is neither text nor a number")
    return ClaimPair(
        name, without_lone_surrogates(claim), [without_lone_surrogates(text) for text in texts]
    )


def judge_pairs(
    pairs: list[ClaimPair], asking: ModelJudge
) -> Iterator[tuple[ClaimPair, Judgement | None]]:
    """Yields each pair with its judgement, in the order given.

    If the model cannot be run, the pairs that need it get None, and `NoModelError` is raised after
    the last pair.
    """
    examined = dict(enumerate(map(_examined, pairs)))
    questions = {at: result for at, result in examined.items() if isinstance(result, ModelQuestion)}
    answers, failure = asking.answered(questions), None
    for at, pair in enumerate(pairs):
        try:
            while isinstance(examined[at], ModelQuestion) and not failure:
                key, examined[key] = next(answers)
        except NoModelError as error:
            failure = error
        judgement = examined[at]
        yield pair, None if isinstance(judgement, ModelQuestion) else judgement
    if failure:
        raise failure


def _examined(pair: ClaimPair) -> Judgement | ModelQuestion:
    sources = [_source(text, at, len(pair.sources)) for at, text in enumerate(pair.sources, 1)]
    return examine(Statement(" ".join(pair.claim.split())), sources)


@lru_cache(4)
def _source(text: str, number: int, count: int) -> SourceText:
    return source_from_blocks(f"source {number}" if count > 1 else "", plain_blocks(text))


def pair_fields(pair: ClaimPair, judgement: Judgement | None) -> dict[str, object]:
    """Returns the fields that `verify pairs` prints for a pair."""
    lacking = {"reason": "it needs the model"}
    return {"id": pair.id, **(judgement_fields(judgement) | ({} if judgement else lacking))}
