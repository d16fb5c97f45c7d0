"""Asks a model whether passages entail a claim, on the CPU."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import safe_open
from tokenizers import Tokenizer

from capture.cores import usable_cores
from citepanel.verification.model.catalogue import Scores
from citepanel.verification.model.files import CONFIG, TOKENIZER, WEIGHTS, NoModelError
from citepanel.verification.model.graph import Array, ModelConfig, distances, serialised
from citepanel.verification.text.words import FUNCTION_WORDS, words

_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
_START, _SEPARATOR = 1, 2
_PASSAGE_TOKENS = 400
_MOST_THREADS = 8


class EntailmentModel:
    """A loaded model, which scores pairs of passages and claim."""

    def __init__(self, folder: Path) -> None:
        try:
            config = json.loads((folder / CONFIG).read_text("utf-8"))
            self._shape = ModelConfig(
                **{field.name: config[field.name] for field in fields(ModelConfig)}
            )
            self._labels = {name: int(at) for at, name in config["id2label"].items()}
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        except (ValueError, KeyError, TypeError):
            raise NoModelError(
                f"{CONFIG} or {TOKENIZER} in {folder} is damaged. Delete both, and download "
                "them again."
            ) from None
        with safe_open(folder / WEIGHTS, "np") as file:
            graph = serialised(self._shape, lambda name: file.get_tensor(name).astype(np.float32))
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A pair on each core is quicker than each pair on all, and sums in one order everywhere.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It keeps a plan for each length.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        del graph
        with safe_open(folder / WEIGHTS, "np") as file:
            self._embeddings = file.get_tensor(_EMBEDDINGS)

    def each(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Scores]:
        """Yields the scores of each (passages, claim) pair in order, using several cores."""
        threads = min(usable_cores(), _MOST_THREADS)
        pool = ThreadPoolExecutor(threads)
        waiting: deque[Future[Scores]] = deque()
        try:
            for pair in pairs:
                waiting.append(pool.submit(self.scores, *pair))
                if len(waiting) > 2 * threads:
                    yield waiting.popleft().result()
            yield from (future.result() for future in waiting)
        finally:
            pool.shutdown(cancel_futures=True)

    def scores(self, passages: str, claim: str) -> Scores:
        given, asked = self._tokens(passages)[:_PASSAGE_TOKENS], self._tokens(claim)
        tokens = [_START, *given, _SEPARATOR, *asked, _SEPARATOR]
        inputs = {"embedded": self._embeddings[tokens].astype(np.float32)}
        logits, states = self._session.run(None, inputs | distances(self._shape, len(tokens)))
        odds = np.exp(logits[0] - logits.max())
        chances = {name: float(odds[at] / odds.sum()) for name, at in self._labels.items()}
        similarities = _best_similarities(states, len(given))
        of_content = (
            similarities[[self._is_content(token) for token in asked]] if len(similarities) else ()
        )
        alignment = float(np.mean(of_content)) if len(of_content) else 0
        return Scores(chances["entailment"], chances["contradiction"], alignment)

    def _is_content(self, token: int) -> bool:
        return not FUNCTION_WORDS.issuperset(words(self._tokenizer.decode([token])))

    def _tokens(self, text: str) -> list[int]:
        """Returns the ids of a text's tokens. A page's own "[SEP]" stays text."""
        return self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True
        ).ids


def _best_similarities(states: Array, given: int) -> Array:
    """Returns, for each claim token, its highest cosine similarity to any passage token."""
    centred = states - states[1:-1].mean(0)
    directions = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    # BLAS is avoided, since its threads would spin on the cores that the model needs.
    pairs = np.einsum("ik,jk->ij", directions[given + 2 : -1], directions[1 : given + 1])
    return np.asarray(pairs.max(1, initial=0))
