"""The words around a figure that change what it says: "a month", "up to" and "rose by".

A qualifier is read twice. `qualifiers_of` takes only words that surely belong to the figure, and
`hinted` takes any word that could stand for one. A claim is faulted only where one side surely has
a qualifier, and the other gives no hint of it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from citepanel.verification.text.figure import Figure, FigureKind
from citepanel.verification.text.figure_parser import figures_in
from citepanel.verification.text.units import PERIODS, UNITS, either
from citepanel.verification.text.words import FUNCTION_WORDS, content_words, words


class Limit(StrEnum):
    LOWEST = "lowest"
    HIGHEST = "highest"


class ChangeRole(StrEnum):
    """The part that a figure plays in a rise or a fall."""

    FROM = "from"
    BY = "by"
    TO = "to"


Basis = float | str
"""What an amount is charged for each of: a period in seconds, or a name such as "per person"."""
Qualifier = Basis | Limit | ChangeRole


@dataclass(frozen=True, slots=True)
class Qualifiers:
    wording: str
    """The figure as it is written, with the words that qualify it."""
    bases: frozenset[Basis] = frozenset()
    limit: Limit | None = None
    step: ChangeRole | None = None
    partner: Figure | None = None
    """The other figure of a range, or of "from 5 to 8"."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_REACH = 100
"""The number of characters on either side of a figure that are searched for its qualifiers."""
_LABEL_WORDS = 4
_PER_PERSON = "per person"
_PEOPLE = (
    "user|seat|person|head|member|employee|agent|editor|licen[cs]e|pax|guest|adult|teammate"
    "|pengguna|orang|seorang|pp"
)
_TIMES = {name: size for name, (dimension, size) in UNITS.items() if dimension == "time"}
_PERIOD_WORDS = _TIMES | PERIODS | {"annual": PERIODS["yearly"], "annum": PERIODS["yearly"]}
_PERIOD_WORDS |= {"bulanan": PERIODS["monthly"], "tahunan": PERIODS["yearly"]}
_PERIOD_WORDS |= dict.fromkeys(("night", "nightly"), PERIODS["daily"])
_OFTEN = "hourly|daily|nightly|weekly|monthly|quarterly|yearly|annual(?:ly)?|bulanan|tahunan"
_PRICE = (
    r"(?:fee|price|pricing|cost|rate|charge|subscription|plan|rent|salary|wage|pay|payment|premium"
    r"|membership|bill|retainer|yuran|harga)s?"
)
_EACH = r"(?:/\s?|(?:per|(?:for )?(?:each|every)|setiap)[\s-])"
_NOUN = rf"(?:(?:[a-z]+ )?(?=(?:{_PEOPLE})\b))?(?P<noun>{either(UNITS)}|[^\W\d]+)\b"
_TAX = r"(?:(?:\+|plus|excl?\w*\.?|incl?\w*\.?)\s?(?:vat|gst|sst|tax(?:es)?)\)?,?\s)?"
_BILLED = r"(?:billed|paid|charged|payable) "
_COUNTED = either([*_PERIOD_WORDS, *UNITS])
_BASIS_AFTER = _pattern(
    rf"[\s,(*-]*{_TAX}(?:{_BILLED})?"
    rf"(?:(?:{_EACH}(?:\d+ )?|(?:an?|for (?:an?|one))[ -](?=(?:{_PEOPLE}|{_COUNTED})\b)){_NOUN}"
    rf"|(?P<word>{_OFTEN}|{either(PERIODS)}|pp|seorang)(?!\w))(?! (?:ago|earlier|later)\b)"
)
_BASIS_BEFORE = _pattern(
    rf"\b(?P<word>{_OFTEN})(?: (?:[a-z]+ )?{_PRICE}\b(?!.* an? \S+ (?:fee|charge)\b)"
    rf"|(?: at| for)?\W*$)"
    rf"|(?:\b{_PRICE} \(?|^|: |\b(?=per-))(?:per[ -]|/\s?|(?:each|every) (?=\w+,)){_NOUN}"
)
_COUNTED_NOUN = _pattern(r"[\s-]*[^\W\d]+")
_ANY_PERIOD = _pattern(rf"(?<![a-z])(?:{either(_PERIOD_WORDS)})(?![a-z])")
_ANY_PERSON = _pattern(rf"(?<![a-z])(?:{_PEOPLE}|apiece|each(?!\s+\w))\b")
_OF_PRICES = _pattern(rf"\b(?:{_PRICE}|priced|billed|billing|charged|paid)\b")
_CLAUSE_BREAK = _pattern(r";|\b(?:but|while|whereas|plus|with|and|includ\w+|which)\b")

_HEDGE = (
    r"(?:(?:about|around|approximately|roughly|nearly|almost|some|just|only|over|under|another"
    r"|(?:more|less) than|an? (?:\w+ )?\w+ of|an? (?:further|record|estimated|mere|whopping))\s|~)*"
)
_LIMITS_BEFORE = {
    Limit.LOWEST: _pattern(
        r"\b(?:(?:start|begin)\w* (?:at|from)|(?:starting|minimum)(?: \w+)?(?: of| is|:)?|at least"
        rf"|as (?:low|little) as|upwards of|bermula(?: dari\w*)?|serendah)\s{_HEDGE}$"
    ),
    Limit.HIGHEST: _pattern(
        r"\b(?:up ?to|at most|max(?:imum|\.)?(?: \w+)?(?: of| is|:)?|as (?:much|high|long) as"
        rf"|capped at|no more than|sehingga)\s{_HEDGE}$"
    ),
}
_FROM = _pattern(
    r"(?P<verb>\b(?:benefit|profit|deriv|deduct|result|differ|apart|aside)\w* )?"
    rf"\b(?:from|dari):?\s{_HEDGE}$"
)
_LIMITS_AFTER = {
    Limit.LOWEST: _pattern(r",?\s(?:(?:and|or) (?:up|above|more|over)|onwards?|upwards?|ke atas)"),
    Limit.HIGHEST: _pattern(r",?\s(?:(?:and|or) (?:under|below|less)|at most|max(?:imum)?)"),
}
_ENDS_PHRASE = _pattern(r"\s*(?:$|[^\w\s]|(?:for|per|a|in|on|depending)\b)")
_BETWEEN = _pattern(rf"\b(?:between|antara)\s{_HEDGE}$")
_LISTED = _pattern(r"\s?(?:and|or)\s?")

_MOVED = (
    r"r[io]se[ns]?|rising|rais\w+|increas\w+|gr[eo]w\w*|climb\w*|jump\w*|surg(?:e[ds]?|ing)|soar\w*"
    r"|hik\w+|gain\w*|boost\w*|expand\w*|improv\w+|f[ae]ll\w*|drop\w*|declin\w+|decreas\w+"
    r"|reduc\w+|cut\w*|lower\w+|slash\w*|shr[aiu]nk\w*|dip(?:s|ped)?|slid\w*|slip\w*|plung\w+"
    r"|plummet\w*|s[au]nk|tumbl\w+|chang\w+|discounted|doubled|halved|naik|turun|meningkat|menurun"
    r"|(?:go(?:es|ne|ing)?|went|c[ao]mes?|edged|moved|marked|brought) (?:up|down)"
)
_MOVES = _pattern(rf"\b(?:{_MOVED})\b")
_STEP_WORDS = {
    **dict.fromkeys(("by", "sebanyak"), ChangeRole.BY),
    **dict.fromkeys(("to", "kepada"), ChangeRole.TO),
    **dict.fromkeys(("from", "dari", "daripada"), ChangeRole.FROM),
}
_BOUNDED = rf"(?:up to |as much as |at least |between )?{_HEDGE}"
_STEP_BEFORE = _pattern(rf"\b(?P<word>{either(_STEP_WORDS)})\s{_BOUNDED}$")
_MOVED_BY = _pattern(
    rf"(?:\b(?:{_MOVED})(?: of)?|(?:\b(?:is|are|was|were|been)|,) (?:up|down))\s{_BOUNDED}$"
)
_REACHED = _pattern(rf"\b(?:reach\w*|hit(?:s|ting)?|st(?:ands?|ood) at)\s{_HEDGE}$")
_TAKES_AN_OBJECT = _pattern(r"(?:rais|cut|slash|gain)\w*\s(?!of\b)")
_PARTICIPLE = _pattern(r"\b(?:\w+ed|led|made|paid|run|won|held|sold|built|driven|written)\s$")
_STEP_AFTER = _pattern(
    r"\s(?:price )?(?:increase|rise|growth|jump|hike|gain|drop|fall|decline|decrease|reduction|cut"
    r"|discount|off|higher|lower|cheaper)\b"
)
_ADVERB = _pattern(r"\b(?:up|down|went|gone)\s$")
_WENT_UP = _pattern(r"\b(?:went|gone|edged|moved|marked|jumped|climbed|crept|shot) up $")
_SPREAD = _pattern(r"\b(?:rang|var[iy]|start|cost|pric|available)\w*\s(?:anywhere\s)?$")
_HINTS: dict[Limit | ChangeRole, re.Pattern[str]] = {
    Limit.LOWEST: _pattern(
        r"\b(?:cheapest|lowest|low(?:er)? end|least|min(?:imum)?|start(?:s|ing)?|begin\w*|entry"
        r"|base|smallest|shortest|fastest|termurah|bermula)\b"
    ),
    Limit.HIGHEST: _pattern(
        r"\b(?:dearest|priciest|highest|(?:high(?:er)?|upper) end|most expensive|max\w*|top|peak\w*"
        r"|cap(?:s|ped)?|limit\w*|ceiling|largest|longest|reach\w*|within|maksimum"
        r"|(?:can|could|may) (?:cost|be|take|run|go|save|earn|last|pay))\b"
    ),
    ChangeRole.BY: _pattern(
        rf"\b(?:{_MOVED}|up|down|more|less|fewer|extra|add\w*|sav\w+|los\w+|discount\w*|off"
        r"|inflation|differen\w+|margin|\w+er than|higher|lower|cheaper)\b"
    ),
}


def qualifiers_of(text: str, figures: Sequence[Figure]) -> list[Qualifiers]:
    """Returns the qualifiers of each figure. `figures` must be all the figures of the text."""
    found = [_qualifiers_alone(text, figures, at) for at in range(len(figures))]
    for at in range(1, len(figures)):
        first, second = figures[at - 1 : at + 1]
        if second.ends_range and not first.days and not second.days:
            found[at - 1 : at + 1] = _paired(text, first, second, found[at - 1], found[at])
    return found


def hinted(text: str) -> frozenset[Qualifier]:
    """Returns every basis, limit and step that some word of the text could stand for."""
    nouns = {_basis(word) for word in words(text)} - {_PER_PERSON}
    periods = map(_basis, _ANY_PERIOD.findall(text))
    people = [_PER_PERSON] if _ANY_PERSON.search(text) else []
    others = (name for name, pattern in _HINTS.items() if pattern.search(text))
    return frozenset([*nouns, *periods, *people, *others])


def hinted_for(text: str, figure: Figure) -> frozenset[Qualifier]:
    """Returns the hints for a figure, without a later clause such as "and has monthly reports"."""
    own_clause, *later = _CLAUSE_BREAK.split(text[figure.end :])
    kept = (clause for clause in later if _OF_PRICES.search(clause) or _has_a_price(clause))
    return hinted(" ".join([text[: figure.end] + own_clause, *kept]))


def _has_a_price(text: str) -> bool:
    return any(figure.kind is FigureKind.MONEY for figure in figures_in(text))


def is_about_prices(text: str) -> bool:
    """Whether a text speaks of prices, or is as short as the label of a switch beside them."""
    return len(text.split()) <= _LABEL_WORDS or bool(_OF_PRICES.search(text))


def leading_bases(text: str) -> tuple[frozenset[Basis], int]:
    """Returns the bases that a text opens with, as in "/user/month", and where they end."""
    bases: set[Basis] = set()
    end = 0
    while match := _BASIS_AFTER.match(text, end):
        if _is_no_basis(match):
            break
        # After a price, "/m" is more often a month than a metre.
        basis = _basis("month" if match[0].endswith("/m") else match["noun"] or match["word"])
        # In "$24 a month, billed yearly", the second period is not what the price is for.
        if isinstance(basis, float) and any(isinstance(known, float) for known in bases):
            break
        bases.add(basis)
        end = match.end()
    return frozenset(bases), end


def _is_no_basis(match: re.Match[str]) -> bool:
    """Whether the words only look like a basis, as in "$5 each to them" or "$5, per the report"."""
    noun = (match["noun"] or "").lower()
    is_known = noun in _PERIOD_WORDS or noun in UNITS or _basis(noun) == _PER_PERSON
    return bool(noun) and not is_known and (noun in FUNCTION_WORDS or match[0].startswith(","))


def _basis(word: str) -> Basis:
    word = word.lower()
    if word in _PERIOD_WORDS:
        return float(_PERIOD_WORDS[word])
    if re.fullmatch(f"(?:{_PEOPLE})s?", word):
        return _PER_PERSON
    return f"per {UNITS.get(word) or next(iter(content_words(word)), word)}"


def _qualifiers_alone(text: str, figures: Sequence[Figure], at: int) -> Qualifiers:
    """Returns the qualifiers of one figure, as if it were not part of a range."""
    figure = figures[at]
    if figure.kind in (FigureKind.DATE, FigureKind.CODE):
        return Qualifiers(figure.text)
    before = text[max(figure.start - _REACH, 0) : figure.start]
    start, end = figure.start, figure.end
    bases: frozenset[Basis] = frozenset()
    if figure.kind is FigureKind.MONEY:
        earlier = (other.end for other in reversed(figures[:at]) if other.kind is FigureKind.MONEY)
        bases, start, end = _bases(text, figure, max(next(earlier, 0), start - _REACH))
    elif figure.noun or figure.units - {"percent", "points", "time"}:
        if figure.noun and (noun := _COUNTED_NOUN.match(text, end)):
            figure = replace(figure, end=noun.end())
        bases, _, end = _bases(text, figure, start)
        end = end if bases else figures[at].end
    after = text[end : end + _REACH]
    step, step_start = _step(figure, before)
    if not step and (noun := _STEP_AFTER.match(after)):
        step, end = ChangeRole.BY, end + noun.end()
    limit, limit_start, limit_end = _limit(figure, before, after, step)
    start = min(start, figure.start - len(before) + min(step_start, limit_start))
    return Qualifiers(text[start : end + limit_end], bases, limit, step)


def _bases(text: str, figure: Figure, earliest: int) -> tuple[frozenset[Basis], int, int]:
    """Returns a figure's bases, with the start and the end of the words that give them."""
    start, end = figure.start, figure.end
    bases: set[Basis] = {float(figure.period)} if figure.period else set()
    # The figure's own text ends with the bases that are part of its value, as in "$5/user/month".
    inside = re.search(r"\s?/|\sper\s", text[start:end], re.IGNORECASE)
    tail = start + inside.start() if inside and (figure.period or figure.per) else end
    following, length = leading_bases(text[tail : tail + _REACH])
    if tail + length > end and not (figure.period and _only_periods(following)):
        end = tail + length
    bases |= {basis for basis in following if not (figure.period and isinstance(basis, float))}
    earliest = max(
        [earliest, *(cut.end() for cut in _CLAUSE_BREAK.finditer(text, earliest, start))]
    )
    for match in _BASIS_BEFORE.finditer(text[earliest : figure.start].lstrip()):
        basis = _basis(match["noun"] or match["word"])
        if not any(type(known) is type(basis) for known in bases):
            bases.add(basis)
            start = min(start, text.index(match[0].lstrip(":; "), earliest))
    return frozenset(bases), start, end


def _only_periods(bases: frozenset[Basis]) -> bool:
    return all(isinstance(basis, float) for basis in bases)


def _step(figure: Figure, before: str) -> tuple[ChangeRole | None, int]:
    """Returns the step that these words give the figure after them, and where its words start."""
    # A share that is reached may itself be a change, as in "growth reached 5%".
    if "percent" not in figure.units and (match := _REACHED.search(before)):
        return ChangeRole.TO, match.start()
    if match := _STEP_BEFORE.search(before):
        step, rest = _STEP_WORDS[match["word"].lower()], before[: match.start()]
        if _is_a_change(step, rest):
            return step, match.start()
    elif match := _MOVED_BY.search(before):
        # What follows the verb in "cut 200 jobs" or "raised $5 million" is its object.
        is_object = "percent" not in figure.units and _TAKES_AN_OBJECT.match(match[0])
        if not (figure.noun or is_object):
            return ChangeRole.BY, match.start()
    return None, len(before)


def _is_a_change(step: ChangeRole, before: str) -> bool:
    """Whether "by", "to" or "from" after these words belongs to a rise or a fall."""
    if step is ChangeRole.TO and before.lower().endswith("up "):
        return bool(_WENT_UP.search(before))
    if step is ChangeRole.FROM and _is_spread(before):
        return False
    if step is ChangeRole.BY and (verb := _PARTICIPLE.search(before)):
        return bool(_MOVES.search(verb[0]))
    return bool(_MOVES.search(before.rpartition(";")[2]) or _ADVERB.search(before))


def _is_spread(before: str) -> bool:
    """Whether "from" after these words opens a range. In "cut the price from", it does not."""
    return bool(_SPREAD.search(before)) and not _MOVES.search(" ".join(before.split()[-4:-1]))


def _limit(
    figure: Figure, before: str, after: str, step: ChangeRole | None
) -> tuple[Limit | None, int, int]:
    """Returns a lone figure's limit, where its words start, and how far they run after it."""
    if step in (ChangeRole.FROM, ChangeRole.TO):
        return None, len(before), 0
    for limit in reversed(Limit):
        if match := _LIMITS_BEFORE[limit].search(before):
            return limit, match.start(), 0
        if (match := _LIMITS_AFTER[limit].match(after)) and _ENDS_PHRASE.match(after, match.end()):
            return limit, len(before), match.end()
    if figure.kind is FigureKind.MONEY:
        if (match := _FROM.search(before)) and not match["verb"]:
            return Limit.LOWEST, match.start(), 0
        if figure.bound:
            match = re.search(r"(?:\w+ than |\S+\s?)$", before) if "+" not in figure.text else None
            limit = Limit.LOWEST if figure.bound > 0 else Limit.HIGHEST
            return limit, match.start() if match else len(before), 0
    return None, len(before), 0


def _paired(
    text: str, first: Figure, second: Figure, low: Qualifiers, high: Qualifiers
) -> tuple[Qualifiers, Qualifiers]:
    """Returns the qualifiers of two adjacent figures, which may be a range, a change or a list."""
    joiner = text[first.end : second.start]
    if first.kind is second.kind:
        low = replace(low, bases=low.bases or high.bases)
        high = replace(high, bases=high.bases or low.bases)
    is_between = _BETWEEN.search(text[max(first.start - _REACH, 0) : first.start])
    if _LISTED.fullmatch(joiner) and not is_between:
        return low, high
    low, high = replace(low, partner=second), replace(high, partner=first)
    # "Rose by $5 to $25" ends at a level, and "rose by 5 to 10%" is a range.
    is_whole = not re.fullmatch(r"[\d.,]+", text[first.start : first.end])
    if low.step is ChangeRole.FROM or (
        low.step is ChangeRole.BY and joiner.strip() == "to" and is_whole
    ):
        return low, replace(high, step=ChangeRole.TO, limit=None)
    if not first.has_like_unit(second) or first.usual[0] >= second.usual[0]:
        return low, high
    opening = low.wording.partition(text[first.start : first.end])[0]
    closing = high.wording.partition(text[second.start : second.end])[2]
    wording = (opening or (is_between[0] if is_between else "")) + text[first.start : second.end]
    step = low.step or (high.step if high.step is ChangeRole.BY else None)
    return (
        replace(low, wording=wording + closing, limit=Limit.LOWEST, step=step),
        replace(high, wording=wording + closing, limit=Limit.HIGHEST, step=step),
    )
