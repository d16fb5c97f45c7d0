"""Whether a piece of text gives away a name, a path, a pseudonym or part of an answer."""

import re
from collections.abc import Iterable, Iterator

import polars as pl
import regex

from citepanel.coding.coded import Coded
from citepanel.coding.publishing.addresses import NO_PATH, Addresses, host_and_path
from citepanel.coding.publishing.allowing import UNNAMED, AllowList
from citepanel.coding.publishing.spellings import decoded, folded
from extractors.normaliser import site_of

_RUN = 8
"""Words in a row that count as a quotation."""
_SHORTEST_ANSWER = 4
_TELLING_PATH = 12
"""Letters. A shorter path, such as /about, says nothing without its site."""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TOKEN = regex.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_PUNCTUATION = re.compile(r"[^\w\s]|_")
_ADDRESS = re.compile(r"""[^\s"'<>()\[\]|`]*/[^\s"'<>()\[\]|`]+""")

_Run = tuple[str, ...]


class Leaks:
    def __init__(self, coded: Coded, allowed: AllowList, addresses: Addresses) -> None:
        self._coded, self._allowed, self._addresses = coded, allowed, addresses
        self._paths: set[tuple[str, str]] = set()
        whole: set[tuple[str, str]] = set()
        pages = coded.every_row.drop_nulls(["site", "url"]).select("site", "url", "source_type")
        for site, url, source_type in pages.unique().iter_rows():
            public = addresses.public(site, url, source_type) if site in allowed.named else NO_PATH
            paths = {(site, form) for form in _forms(host_and_path(url)[1])}
            (self._paths if public.endswith("]") else whole).update(paths)
        self._paths -= whole
        self._telling = {path for _, path in self._paths if len(path) >= _TELLING_PATH}
        self._telling -= {path for _, path in whole}
        labels = {UNNAMED, *coded.codebook.labels.values()}
        stems = "|".join(re.escape(folded(label[1:-1])) for label in labels)
        self._pseudonym = re.compile(
            rf"\[(?:{stems})(?:[ _#-]*\d\w*|[ _#-]+\w)\]|\[(?:{stems})\][_#-]?\d"
            rf"|\b(?:{stems}) ?#\d"
        )

    def in_texts(self, texts: Iterable[str]) -> dict[str, str]:
        """What is wrong with each of those that have a fault."""
        texts = list(texts)
        quoted = dict.fromkeys(self._quoting(texts), "text from an answer")
        return quoted | {text: fault for text in texts if (fault := self._fault(text))}

    def _fault(self, text: str) -> str | None:
        if name := self._allowed.names.in_text(text, self._allowed.named):
            return f"the name of {name}"
        plain = folded(decoded(text))
        if match := self._pseudonym.search(plain):
            return f"the pseudonym {match[0]}"
        return next(filter(None, map(self._path_fault, _ADDRESS.findall(plain))), None)

    def _path_fault(self, address: str) -> str | None:
        host, path = host_and_path(address.rstrip(".,;:!?"))
        site = site_of(f"https://{host}") or ""
        if path != "/" and self._addresses.listed.holds(host, path):
            return f"the listed path {path}"
        known = (one for one in _forms(path) if (site, one) in self._paths or one in self._telling)
        return next((f"the withheld path {one}" for one in known), None)

    def _quoting(self, texts: list[str]) -> Iterator[str]:
        """An answer may repeat its prompt, which is public."""
        trials = self._coded.whole.trials
        runs: dict[_Run, list[str]] = {}
        for text in texts:
            for run in _runs(_tokens(text), range(_SHORTEST_ANSWER, _RUN + 1)):
                runs.setdefault(run, []).append(text)
        for prompt in trials["prompt"].unique():
            for run in _runs(_tokens(prompt), range(_SHORTEST_ANSWER, _RUN + 1)):
                runs.pop(run, None)
        for answer in trials.select(pl.col("text").drop_nulls().unique())["text"]:
            tokens = _tokens(answer)
            for run in runs.keys() & _runs(tokens, [max(min(len(tokens), _RUN), 1)]):
                yield from runs[run]


def _forms(path: str) -> set[str]:
    """With and without its query."""
    return {one.rstrip("/") for one in (path, path.partition("?")[0])} - {""}


def _tokens(text: str) -> list[str]:
    plain = _PUNCTUATION.sub("", folded(text))
    return plain.split() if plain.isascii() else _TOKEN.findall(plain)


def _runs(tokens: list[str], lengths: Iterable[int]) -> Iterator[_Run]:
    for length in lengths:
        yield from zip(*(tokens[start:] for start in range(length)), strict=False)
