"""The names in a sentence, known by their capitals."""

import regex

from citepanel.verification.text.words import FUNCTION_WORDS, content_words

_PART = r"(?:\p{Lu}|\p{Ll}+\p{Lu})[\p{L}\p{M}\d]*(?:[.&'\u2019-][\p{L}\d]+)*"
_NAME = regex.compile(rf"(?<![\p{{L}}\d]){_PART}(?: (?:(?:of|de|van|von|bin|binti|&) )?{_PART})*")
_OPENS = regex.compile(r"(?:^|[.:!?|]\s)[\W\d]*$")
_OWN = regex.compile(r"['\u2019]s$")


def names_in(sentence: str) -> list[str]:
    """A lone word that opens the sentence is left out: it has a capital anyway."""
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
    """KL for Kuala Lumpur, and for K.L. too."""
    if " " not in name:
        return name.replace(".", "") if name.isupper() else ""
    return "".join(part[0] for part in name.split() if part[0].isupper())
