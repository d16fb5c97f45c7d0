"""Which names may be found where no brand is meant, judged by their length and by word lists."""

from functools import cache
from importlib.resources import files

from citepanel.analysis.matching.folding import FoldedText, cased_letters
from citepanel.analysis.matching.patterns import is_unspaced

_SHORT_LETTERS = 3


def ambiguity_of(name: str, case_sensitive: bool) -> str | None:
    """Return any reason to review a name's matches, as a clause that starts with "it"."""
    words = FoldedText(name).text.replace("-", " ").split()
    if is_short(name):
        return "it is short, so it may stand for something else"
    if (
        len(words) == 1
        and "." in words[0]
        and is_listed("common_words", words[0].partition(".")[0])
    ):
        return "it is a common word with the ending of a web address"
    # Two rarer words seldom meet by chance, so a phrase is judged by a shorter list.
    word_list = "common_words" if len(words) == 1 else "phrase_words"
    if not words or not all(is_listed(word_list, word) for word in words):
        return None
    what = "a common word" if len(words) == 1 else "made of common words"
    if not case_sensitive or name.islower():
        return f"it is {what}"
    # Capitals set a phrase apart, but any single word has one at the start of a sentence.
    if len(words) == 1 and name.istitle():
        return f"it is {what}, which also has a capital at the start of a sentence"
    return None


def is_written_as_a_word(name: str, matched: str) -> bool:
    """Return whether a name with capitals was found in lower case, as an ordinary word would be."""
    is_domain = "." in name.strip(".") and " " not in name
    return not is_domain and name != name.lower() and matched.islower()


def is_short(name: str) -> bool:
    letters = [letter for letter in name if letter.isalnum()]
    # A Chinese character or a Korean syllable says as much as two or three letters.
    if any(is_unspaced(letter) or "\uac00" <= letter <= "\ud7a3" for letter in letters):
        return len(letters) < _SHORT_LETTERS
    return len(cased_letters(name)) <= _SHORT_LETTERS or name.isdecimal()


def is_english(word: str) -> bool:
    """Return whether a word, given in lower case, is in any list of ordinary words."""
    return is_frequent(word) or is_listed("dictionary_words", word)


def is_frequent(word: str) -> bool:
    return is_listed("common_words", word) or is_listed("frequent_words", word)


def is_listed(word_list: str, word: str) -> bool:
    """Return whether a word or its stem is in the bundled list of that name."""
    words = _words(word_list)
    stems = (word.removesuffix(ending) for ending in ("", "s", "es", "'s", "ing", "ed"))
    return word == "&" or any(stem in words for stem in stems)


@cache
def _words(word_list: str) -> frozenset[str]:
    lines = files(__package__).joinpath(f"{word_list}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
