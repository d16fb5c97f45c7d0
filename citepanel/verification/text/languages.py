"""Which language a text is in."""

from collections import Counter
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

ENGLISH = "en"
_KIN = {
    "pcm": ENGLISH,
    **dict.fromkeys(("id", "jv", "ace"), "ms"),
    **dict.fromkeys(("wuu", "yue"), "zh"),
    **dict.fromkeys(("ary", "arz"), "ar"),
    **dict.fromkeys(("bs", "sr"), "hr"),
    "nn": "no",
}
"""The language that stands for each one that a sentence is too short to tell from it."""
_NO_LANGUAGE = "zxx"
_SURE = 0.5
_LIKELY = 0.2
_AGAINST_ENGLISH = 20
"""How many times likelier than English an unsure language must be.

Names and prices make a short English sentence look like anything.
"""
_SAMPLED, _SAMPLES = 400, 5


def language_of(text: str) -> tuple[str | None, bool]:
    """Returns a text's language, or None if it cannot be told, and whether that is sure."""
    chances: Counter[str] = Counter()
    for code, chance in _identifier().rank(_sample(text)):
        chances[_KIN.get(code, code)] += chance
    ((code, chance),) = chances.most_common(1)
    if code != ENGLISH and chance < _AGAINST_ENGLISH * chances[ENGLISH] and chance < _SURE:
        return None, False
    is_told = chance >= _LIKELY and code != _NO_LANGUAGE
    return (code, chance >= _SURE) if is_told else (None, False)


def _sample(text: str) -> str:
    if len(text) <= _SAMPLED * _SAMPLES:
        return text
    return " ".join(text[at : at + _SAMPLED] for at in range(0, len(text), len(text) // _SAMPLES))


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
