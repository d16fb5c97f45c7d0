"""The words of a text in the form in which they are compared, and the names among them."""

import unicodedata
from functools import lru_cache

import regex
import snowballstemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(f"[{_UNSPACED}]+")
_WORD = regex.compile(rf"[{_UNSPACED}]+|\d+|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+", regex.V1)
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+|\p{Cf}")
_LETTERS_A_WORD = 2
_LONGEST_STEMMED = 30
_STEMMER = snowballstemmer.stemmer("english")
_PART = r"(?:\p{Lu}|\p{Ll}+\p{Lu})[\p{L}\p{M}\d]*(?:[.&'\u2019-][\p{L}\d]+)*"
_NAME = regex.compile(rf"(?<![\p{{L}}\d]){_PART}(?: (?:(?:of|de|van|von|bin|binti|&) )?{_PART})*")
_OPENS = regex.compile(r"(?:^|[.:!?|]\s)[\W\d]*$")
_OWN = regex.compile(r"['\u2019]s$")

FUNCTION_WORDS = frozenset(
    """
    a about after also an and any are as at be been before being between both but by can could did
    do does during each for from had has have he her him his i if in into is it its may might more
    most no not of on or other our over s she so some such than that the their them then there
    these they this those to was we were when where which while who whom whose will with would you
    your ada adalah akan anda atau bagi dalam dan dari daripada dengan di ialah ini itu juga kami
    ke kepada oleh pada untuk yang
    """.split()  # noqa: SIM905
)


def folded(text: str) -> str:
    """Returns the text without capitals, accents and invisible marks."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words(text: str) -> list[str]:
    """Returns every word in order.

    In a script without spaces, each two adjacent letters are one.
    """
    found: list[str] = []
    for word in _WORD.findall(folded(text)):
        if not word.isascii() and _RUN.match(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            found.append(word)
    return found


def content_words(text: str) -> list[str]:
    """Returns the stems of the words that are not function words."""
    return [_stem(word) for word in words(text) if word not in FUNCTION_WORDS]


def length(text: str) -> int:
    """Returns the number of words, estimated from the letters in a script without spaces."""
    unspaced = 0 if text.isascii() else sum(map(len, _RUN.findall(text)))
    return len(text.split()) + unspaced // _LETTERS_A_WORD


@lru_cache(2**16)
def _stem(word: str) -> str:
    is_plain = word.isascii() and len(word) <= _LONGEST_STEMMED
    return str(_STEMMER.stemWord(word)) if is_plain else word


GENERIC_STEMS = frozenset(
    content_words(
        """
        just only all now new up down out around roughly approximately nearly almost least less
        price prices priced cost costs fee rate total average start starts starting begin pay
        charge get save take takes rose rise grew grow grown fell fall increase decrease drop go
        went came come reach per usually typically plus off including excluding
        harga kos bermula hanya sahaja
        """
    )
)
"""The stems of the words that go with any figure, and do not say what it is a figure of."""


def names_in(sentence: str) -> list[str]:
    """Returns the names in a sentence, known by their capitals.

    A lone word that opens the sentence is left out, since it has a capital anyway.
    """
    names = []
    for match in _NAME.finditer(sentence):
        parts = _OWN.sub("", match[0]).split()
        opens = _OPENS.search(sentence[: match.start()])
        if opens and len(parts) == 1 and parts[0][1:].islower():
            continue
        while parts and parts[0].istitle() and parts[0].lower() in FUNCTION_WORDS:
            del parts[0]
        if content_words(name := " ".join(parts)):
            names.append(name)
    return names


def initials(name: str) -> str:
    """Returns a name's initials: KL for Kuala Lumpur, and for K.L. too."""
    if " " not in name:
        return name.replace(".", "") if name.isupper() else ""
    return "".join(part[0] for part in name.split() if part[0].isupper())
