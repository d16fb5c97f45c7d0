"""Text with its typographic differences removed, and the way back to the original offsets."""

import re
import unicodedata
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

TRADE_MARK = "\u00ae"
LONG_DASH = "\u2014"

_REPLACED = {
    **dict.fromkeys("\u2018\u2019\u201b\u02bc\u02b9\u00b4\u2032\uff07", "'"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d", "-"),
    **dict.fromkeys("\u2015\ufe58", LONG_DASH),
    **dict.fromkeys("\u2122\u2120\u00a9", TRADE_MARK),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    "\u0130": "I",
    "\u0131": "i",
}
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_NON_ASCII = re.compile(r"([^\x00-\x7f]+)")
_DOT_ABOVE = "\u0307"
_CACHED_RUN = 24


class _Forms(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __init__(self, *, keeps_case: bool) -> None:
        self._keeps_case = keeps_case

    def __missing__(self, code: int) -> str:
        form = _plain_form(chr(code))
        self[code] = form if self._keeps_case else unicodedata.normalize("NFD", form.casefold())
        return self[code]


_CASED, _CASELESS = _Forms(keeps_case=True), _Forms(keeps_case=False)


class Folded:
    """`text` is decomposed and has no capitals, so it may differ in length from the original."""

    def __init__(self, original: str) -> None:
        # Runs of ASCII alternate with runs of other characters, which alone need a table.
        self._runs = [original] if original.isascii() else _NON_ASCII.split(_undotted(original))
        self._folded_runs = self._runs.copy()
        self._folded_runs[::2] = map(str.lower, self._runs[::2])
        self._folded_runs[1::2] = [
            _fold_word(run) if len(run) <= _CACHED_RUN else _fold_run(run)
            for run in self._runs[1::2]
        ]
        self.text = "".join(self._folded_runs)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if len(self._runs) == 1:
            return start, end
        return self._origin(start), self._origin(end - 1) + 1

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        return (
            list(accumulate(map(len, self._runs), initial=0)),
            list(accumulate(map(len, self._folded_runs), initial=0)),
        )

    @cached_property
    def _ends_by_run(self) -> dict[int, list[int]]:
        return {}

    def _origin(self, offset: int) -> int:
        starts, folded_starts = self._starts
        run = bisect_right(folded_starts, offset) - 1
        within = offset - folded_starts[run]
        if run % 2:
            if run not in self._ends_by_run:
                forms = map(_CASELESS.__getitem__, map(ord, self._runs[run]))
                self._ends_by_run[run] = list(accumulate(map(len, forms)))
            within = bisect_right(self._ends_by_run[run], within)
        return starts[run] + within


def cased_letters(text: str) -> str:
    """The letters and digits alone, with their capitals: equal if two spellings agree in case."""
    return "".join(filter(str.isalnum, text if text.isascii() else text.translate(_CASED)))


def _plain_form(character: str) -> str:
    category = unicodedata.category(character)
    if character in _REPLACED:
        return _REPLACED[character]
    if category == "Cf" or _VARIATION_SELECTOR.match(character):
        return ""
    if category == "Zs":
        return " "
    # Spelling out a symbol or a footnote's raised digit would join it to the word before it.
    is_width = unicodedata.decomposition(character).startswith(("<wide>", "<narrow>", "<small>"))
    is_letter = category[0] in "LM" or category in ("Nd", "Nl")
    return unicodedata.normalize("NFKD" if is_width or is_letter else "NFD", character)


def _undotted(text: str) -> str:
    """A decomposed Turkish i loses its dot to a character that folds to nothing."""
    if _DOT_ABOVE not in text:
        return text
    return text.replace(f"I{_DOT_ABOVE}", "I\u200b").replace(f"i{_DOT_ABOVE}", "i\u200b")


def _fold_run(run: str) -> str:
    # Each character is decomposed already, so this only puts stacked accents in one order.
    return unicodedata.normalize("NFD", run.translate(_CASELESS))


_fold_word = lru_cache(maxsize=65536)(_fold_run)
