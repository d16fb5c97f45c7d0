"""A paragraph cut into sentences, and a line without its Markdown.

The rules are here, not in a package, so that claims are the same on every machine.
"""

import re

import regex

BULLET = re.compile(r"^\s*(?:[-*+\u2022>]\s+|\d{1,2}[.)]\s+)+")
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\([^()\s]{0,2000}\)")
_EMPHASIS = re.compile(
    r"\*{2,3}|__|`|(?<![\w*])\*(?=\w)|(?<=\S)\*(?![\w*])|\[\d{1,2}(?:, ?\d{1,2})*\]"
)
_END = regex.compile(
    r"""
    (?P<mark> [.!?]++ | [^\P{Sentence_Terminal}.!?]++ )
    (?: [\p{Pe}\p{Pf}] | ["'](?!\w) )*+
    (?: \ ?\[\d+\] )*+
    """,
    regex.VERBOSE,
)
"""A mark that can end a sentence, with the closing quotes, brackets and footnotes after it."""
_ENCLOSED = regex.compile(
    r"""
    \( [^()]{1,300} \) | \[ [^][]{1,300} \] | \uff08 [^\uff08\uff09]{1,300} \uff09
    | (?<!\S) " [^\s"][^"]{0,300} " | \u201c [^\u201c\u201d]{1,300} \u201d
    | \u300c [^\u300c\u300d]{1,300} \u300d
    """,
    regex.VERBOSE,
)
_NEVER_LAST = """
    Mr Mrs Ms Dr Prof Rev St Mt Ft Gen Maj Col Capt Lt Sgt Gov Sen Rep Hon
    Sdn Pte Pty Pvt Jln Tmn Hj Hjh Dato Mohd Rp Rs approx incl excl vs v cf e.g i.e
"""
_SELDOM_LAST = "Jr Sr Co Corp Inc Ltd Bros a.m p.m"
_BEFORE_NUMBERS = """
    Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec No Nos Vol Fig Art Sec Ch Tel Est
    no vol fig p pp c ca al est ext min max
"""
_FIRST_WORDS = "The This These That It They We You There However If In For"
_GOES_ON = regex.compile(
    r"""
    (?<= \b\L<never_last> ) \.
    | (?<= (?<![\w'\u2019\u00b0]) (?:\L<seldom_last>|\p{Lu}) ) \. (?! \ \L<first_words>\b )
    | (?<= \b\L<before_numbers> ) \. (?= \ \(?\d )
    """,
    regex.VERBOSE,
    never_last=_NEVER_LAST.split(),
    seldom_last=_SELDOM_LAST.split(),
    before_numbers=_BEFORE_NUMBERS.split(),
    first_words=_FIRST_WORDS.split(),
)
"""The full stop of a short form or an initial, where the sentence goes on."""
_STARTS = regex.compile(
    r"""
    \ [^\p{Ll},;:.\u2013\u2014]
    | \ [a-z]+[A-Z]  # iPhone and eBay start a sentence in lower case.
    | (?<= \p{Ll}{2}\W{1,4} ) \p{Lu}\p{Ll}  # A page's text may have lost the space.
    """,
    regex.VERBOSE,
)


def plain_line(line: str) -> str:
    """Returns a line without its bullet, emphasis, footnotes and the addresses of its links."""
    line = BULLET.sub("", line)
    if any(mark in line for mark in "*_`["):
        line = _EMPHASIS.sub("", _LINK.sub(r"\1", line))
    return " ".join(line.split())


def sentences(paragraph: str) -> list[str]:
    """Returns the sentences of a paragraph. A quotation or a remark in brackets stays whole."""
    text = " ".join(paragraph.split())
    enclosed = {at for part in _ENCLOSED.finditer(text) for at in range(*part.span())[1:]}
    ends = (end for end in _END.finditer(text) if end.end() not in enclosed)
    cuts = [end.end() for end in ends if _ends_sentence(text, end)]
    parts = (text[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return list(filter(None, parts))


def _ends_sentence(text: str, end: regex.Match[str]) -> bool:
    if not end["mark"].isascii():  # Scripts with their own marks may have no spaces or capitals.
        return True
    return bool(_STARTS.match(text, end.end())) and not _GOES_ON.match(text, end.start())


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'\u201d\u2019) ").endswith(("?", "\uff1f", "\u061f"))
