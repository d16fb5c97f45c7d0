"""A paragraph cut into sentences."""

import re

from sentencex import segment

# Short forms that the splitter's English list lacks, and that never end a sentence.
_GOES_ON = re.compile(
    r"\b(?:Sdn|Pte|Pty|Pvt|Jln|Tmn|Hj|Hjh|Dato|Mohd|Rp|Rs|approx|incl|excl)\.\s*$"
)
_OWN_CAPITALS = re.compile(r"[a-z]+[A-Z]")
"""As iPhone and eBay have, even at the start of a sentence."""


def sentences(paragraph: str) -> list[str]:
    found: list[str] = []
    for part in segment("en", " ".join(paragraph.split())):
        starts_small = part[:1].islower() and not _OWN_CAPITALS.match(part)
        if found and (starts_small or _GOES_ON.search(found[-1][-10:])):
            found[-1] += part
        else:
            found.append(part)
    return [sentence for part in found if (sentence := part.strip())]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'\u201d\u2019) ").endswith(("?", "\uff1f", "\u061f"))
