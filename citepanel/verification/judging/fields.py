"""Compares a claim with the pages, field by field: numbers, units, currencies, dates and names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from capture.study.verdict_records import FieldName
from citepanel.verification.judging import misapplied_figures
from citepanel.verification.judging.misquotes import misquote
from citepanel.verification.judging.retrieval import Hit, Retrieved
from citepanel.verification.judging.sources import SourceText
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure, FigureKind
from citepanel.verification.text.figure_parser import without
from citepanel.verification.text.words import GENERIC_STEMS, content_words, initials, names_in

_COMPARED = 12
_SAME_MATTER = {FigureKind.MONEY: 0.5, FigureKind.MEASURE: 0.6}
"""The share of a claim's words that a passage needs, for its figure to be about the same thing."""
_SAME_WORDS = 0.8
"""The share that is needed for dates and plain numbers, which are everywhere."""


@dataclass(frozen=True, slots=True)
class Difference:
    """A detail of a claim that the pages lack, or give in another way."""

    field: FieldName
    claimed: str
    stated: str | None = None
    """What the passage about the same thing gives in its place."""
    hit: Hit | None = None
    is_absent: bool = True
    """Whether no page has what is claimed, other than as outdated or as another thing's."""
    is_plain: bool = False
    """Whether the passage is so like the claim that the two cannot both be right."""
    is_misquoted: bool = False
    """Whether the page has the figure itself, and qualifies it in another way."""


def figure_differences(
    claim: Statement, sources: Sequence[SourceText], found: Retrieved
) -> list[Difference]:
    """Returns the claim's figures that the pages do not bear out, the most serious first."""
    differences = []
    for at, figure in enumerate(claim.figures):
        bearing = [hit for hit in found.ranked if hit.terms.get(at) == 1]
        is_absent = not bearing or _lacks_year(figure, sources)
        conflict = _outdated(claim, figure, bearing) or _conflict(claim, figure, found, bearing)
        if conflicts := list(filter(None, (conflict, _misquoted(claim, at, bearing)))):
            differences += conflicts
        elif is_absent and (figure.units or not figure.in_words):  # "Two" may be a list of two.
            field: FieldName = "date" if figure.kind is FigureKind.DATE else "number"
            differences.append(Difference(field, figure.text))
    return sorted(
        differences, key=lambda difference: (not difference.is_plain, difference.stated is None)
    )


def _lacks_year(figure: Figure, sources: Sequence[SourceText]) -> bool:
    year = figure.days[0][0] if figure.days else None
    stated = (
        other for source in sources for piece in source.with_figures for other in piece.figures
    )
    return year is not None and not any(day[0] == year for other in stated for day in other.days)


def _outdated(claim: Statement, figure: Figure, bearing: list[Hit]) -> Difference | None:
    """Returns a difference if every passage that has the figure gives it as a former one."""
    if not bearing or not all(
        misapplied_figures.is_outdated(claim, figure, hit) for hit in bearing
    ):
        return None
    stated, is_plain = f"{figure.text} only as outdated", _has_subject(claim, bearing[0])
    return Difference("number", figure.text, stated, bearing[0], is_plain=is_plain)


def _misquoted(claim: Statement, at: int, bearing: list[Hit]) -> Difference | None:
    """Returns a difference if the nearest passages all qualify the figure otherwise."""
    subject = claim.stems - GENERIC_STEMS
    most = max((len(subject & hit.piece.scope) for hit in bearing), default=0)
    nearest = [hit for hit in bearing if len(subject & hit.piece.scope) == most][:_COMPARED]
    found = (misquote(claim, at, hit.source, hit.piece) for hit in nearest)
    if not ((first := next(found, None)) and all(found)):
        return None
    hit = nearest[0]
    is_plain = first.is_opposed and _has_subject(claim, hit)
    return Difference(
        first.field, first.claimed, first.stated, hit, is_plain=is_plain, is_misquoted=True
    )


def _has_subject(claim: Statement, hit: Hit) -> bool:
    subject = claim.stems - GENERIC_STEMS
    return len(subject & hit.piece.scope) >= _SAME_MATTER[FigureKind.MONEY] * len(subject)


def _conflict(
    claim: Statement, figure: Figure, found: Retrieved, bearing: list[Hit]
) -> Difference | None:
    """Returns a difference if the passage most like the claim gives another figure.

    There is none if a passage that is just as like the claim bears the figure out.
    """
    rivals = [
        (hit, rival) for hit in found.ranked[:_COMPARED] if (rival := _rival(claim, figure, hit))
    ]
    if not rivals:
        return None
    hit, rival = max(rivals, key=lambda pair: _share(claim, pair[0]))
    share = _share(claim, hit)
    is_plain = share >= _SAME_MATTER.get(figure.kind, _SAME_WORDS)
    is_best = share > 0 and share >= max(_share(claim, other) for other in found.ranked[:_COMPARED])
    if any(_share(claim, other) >= share for other in bearing) or not (is_plain or is_best):
        return None
    field = _field(figure, rival)
    is_absent = all(misapplied_figures.is_of_another(claim, hit, other) for other in bearing)
    is_plain = is_plain or (is_absent and bool(bearing) and share >= _SAME_MATTER[FigureKind.MONEY])
    return Difference(field, figure.text, rival.text, hit, is_absent, is_plain and is_best)


def _share(claim: Statement, hit: Hit) -> float:
    """Returns the share of the claim's stems that a passage has.

    If it has any, those in the page's title count half, since a page seldom repeats them.
    """
    if not claim.stems:
        return 1
    shared = claim.stems & hit.piece.scope
    titled = claim.stems & hit.source.title.stems if shared and hit.source.title else frozenset()
    return (len(shared) + len(titled - shared) / 2) / len(claim.stems)


def _rival(claim: Statement, figure: Figure, hit: Hit) -> Figure | None:
    """Returns the passage's figure that stands where the claim has this one."""
    stated = hit.piece.figures
    if any(map(figure.is_borne_out_by, stated)):
        return None
    spare = [
        other
        for other in stated
        if not any(claimed.is_borne_out_by(other) for claimed in claim.figures)
    ]
    rivals = [other for other in spare if _is_comparable(figure, other)]
    if any(_allows(figure, low, high) for low, high in _ranges(rivals)):
        return None
    return min(rivals, key=lambda other: not figure.has_digits_of(other), default=None)


def _ranges(figures: list[Figure]) -> Iterator[tuple[Figure, Figure]]:
    """Yields the low and high end of each range. A lone figure is both ends of its own."""
    for at, figure in enumerate(figures):
        yield (figures[at - 1] if at and figure.ends_range else figure), figure


def _allows(figure: Figure, low: Figure, high: Figure) -> bool:
    """Whether the two can both be true, as RM 4,000 and RM 3,000 to RM 5,000 can."""
    if not (figure.usual and low.usual and high.usual and figure.has_like_unit(high)):
        return False
    rates = ((figure.period, high.period), (figure.per, high.per))
    if any(mine and theirs and mine != theirs for mine, theirs in rates):
        return False
    value, least, most = figure.usual[0], low.usual[0], high.usual[0]
    above_least = value >= least or figure.bound > 0 or low.bound < 0
    return above_least and (value <= most or figure.bound < 0 or high.bound > 0)


def _is_comparable(figure: Figure, other: Figure) -> bool:
    if figure.kind is not other.kind:
        return False
    if figure.kind is FigureKind.NUMBER:
        is_a_word = any(side.in_words and not side.noun for side in (figure, other))
        return figure.noun == other.noun and not is_a_word
    if figure.kind is FigureKind.DATE:
        parts = list(zip(figure.days[0], other.days[0], strict=True))
        return any(mine and theirs and mine != theirs for mine, theirs in parts)
    return figure.has_like_unit(other) or figure.has_digits_of(other)


def _field(figure: Figure, rival: Figure) -> FieldName:
    if figure.kind is FigureKind.DATE:
        return "date"
    if not figure.has_digits_of(rival):
        return "number"
    return (
        "currency"
        if figure.kind is FigureKind.MONEY and not figure.has_like_unit(rival)
        else "unit"
    )


def name_differences(
    claim: Statement, sources: Sequence[SourceText], found: Retrieved
) -> list[Difference]:
    """Returns the claim's names that the pages lack.

    Only the model can tell whether the pages have another name for the same thing.
    """
    claimed = _names(Statement(claim.labelled[1]))
    stated = [name for hit in found.ranked[:_COMPARED] for name in _names(hit.piece)]

    def is_given(name: str) -> bool:
        stems = set(content_words(name))
        known = sum(any(stem in source.by_stem for source in sources) for stem in stems)
        short = initials(name)
        return known > len(stems) / 2 or (len(short) > 1 and short in map(initials, stated))

    hit = next(iter(found.ranked), None)
    others = [
        name
        for name in (_names(hit.piece) if hit and _share(claim, hit) >= 0.5 else ())
        if not set(content_words(name)) <= claim.stems
    ]
    instead = others[0] if len(others) == 1 else None
    return [Difference("name", name, instead, hit) for name in claimed if not is_given(name)]


def _names(statement: Statement) -> list[str]:
    return names_in(without(statement.figures, statement.text, ", x, "))
