"""A claim against the pages, field by field: numbers, units, currencies, dates and names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from capture.study.verdict_records import FieldName
from citepanel.verification.judging import misuses
from citepanel.verification.judging.misquotes import misquote
from citepanel.verification.judging.retrieval import Hit, Retrieved
from citepanel.verification.judging.sources import Source
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure, Kind
from citepanel.verification.text.figures import without
from citepanel.verification.text.words import OF_ANY_FIGURE, content_words, initials, names_in

_COMPARED = 12
_SAME_MATTER = {Kind.MONEY: 0.5, Kind.MEASURE: 0.6}
"""The share of a claim's words that a passage needs, for its figure to be about the same thing."""
_SAME_WORDS = 0.8
"""The same for dates and plain numbers, which are everywhere."""


@dataclass(frozen=True, slots=True)
class Difference:
    field: FieldName
    claimed: str
    stated: str | None = None
    """What the passage about the same thing gives in its place."""
    hit: Hit | None = None
    is_absent: bool = True
    """Whether no page has what is claimed, or only as outdated or as another thing's."""
    is_plain: bool = False
    """Whether the passage is so like the claim that the two cannot both be right."""
    is_misquoted: bool = False
    """Whether the page has the figure itself, and qualifies it in another way."""


def figure_differences(
    claim: Statement, sources: Sequence[Source], found: Retrieved
) -> list[Difference]:
    """The gravest first."""
    differences = []
    for at, figure in enumerate(claim.figures):
        bearing = [hit for hit in found.ranked if hit.terms.get(at) == 1]
        is_absent = not bearing or _lacks_year(figure, sources)
        conflict = _outdated(claim, figure, bearing) or _conflict(claim, figure, found, bearing)
        if own := list(filter(None, (conflict, _misquoted(claim, at, bearing)))):
            differences += own
        elif is_absent and (figure.units or not figure.in_words):  # "Two" may be a list of two.
            field: FieldName = "date" if figure.kind is Kind.DATE else "number"
            differences.append(Difference(field, figure.text))
    return sorted(differences, key=lambda one: (not one.is_plain, one.stated is None))


def _lacks_year(figure: Figure, sources: Sequence[Source]) -> bool:
    year = figure.days[0][0] if figure.days else None
    stated = (one for source in sources for piece in source.with_figures for one in piece.figures)
    return year is not None and not any(day[0] == year for one in stated for day in one.days)


def _outdated(claim: Statement, figure: Figure, bearing: list[Hit]) -> Difference | None:
    """A difference, if every passage that has the figure gives it as a former one."""
    if not bearing or not all(misuses.is_outdated(claim, figure, hit) for hit in bearing):
        return None
    stated, is_plain = f"{figure.text} only as outdated", _has_subject(claim, bearing[0])
    return Difference("number", figure.text, stated, bearing[0], is_plain=is_plain)


def _misquoted(claim: Statement, at: int, bearing: list[Hit]) -> Difference | None:
    """A difference, if the passages with the figure and most of the subject all say otherwise."""
    subject = claim.stems - OF_ANY_FIGURE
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
    subject = claim.stems - OF_ANY_FIGURE
    return len(subject & hit.piece.scope) >= _SAME_MATTER[Kind.MONEY] * len(subject)


def _conflict(
    claim: Statement, figure: Figure, found: Retrieved, bearing: list[Hit]
) -> Difference | None:
    """With the passage most like the claim, unless one as like it bears the figure out."""
    rivals = [
        (hit, rival) for hit in found.ranked[:_COMPARED] if (rival := _rival(claim, figure, hit))
    ]
    if not rivals:
        return None
    hit, rival = max(rivals, key=lambda pair: _share(claim, pair[0]))
    share = _share(claim, hit)
    is_plain = share >= _SAME_MATTER.get(figure.kind, _SAME_WORDS)
    is_best = share > 0 and share >= max(_share(claim, one) for one in found.ranked[:_COMPARED])
    if any(_share(claim, one) >= share for one in bearing) or not (is_plain or is_best):
        return None
    field = _field(figure, rival)
    is_absent = all(misuses.is_of_another(claim, hit, one) for one in bearing)
    is_plain = is_plain or (is_absent and bool(bearing) and share >= _SAME_MATTER[Kind.MONEY])
    return Difference(field, figure.text, rival.text, hit, is_absent, is_plain and is_best)


def _share(claim: Statement, hit: Hit) -> float:
    """Words of the page's title count, if the passage has any other: a page seldom repeats them."""
    if not claim.stems:
        return 1
    own = claim.stems & hit.piece.scope
    titled = claim.stems & hit.source.title.stems if own and hit.source.title else frozenset()
    return (len(own) + len(titled - own) / 2) / len(claim.stems)


def _rival(claim: Statement, figure: Figure, hit: Hit) -> Figure | None:
    """The passage's figure that stands where the claim has this one."""
    stated = hit.piece.figures
    if any(map(figure.is_borne_out_by, stated)):
        return None
    spare = [one for one in stated if not any(own.is_borne_out_by(one) for own in claim.figures)]
    rivals = [one for one in spare if _is_comparable(figure, one)]
    if any(_allows(figure, low, high) for low, high in _ranges(rivals)):
        return None
    return min(rivals, key=lambda one: not figure.has_digits_of(one), default=None)


def _ranges(figures: list[Figure]) -> Iterator[tuple[Figure, Figure]]:
    for at, one in enumerate(figures):
        yield (figures[at - 1] if at and one.ends_range else one), one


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
    if figure.kind is Kind.NUMBER:
        is_a_word = any(one.in_words and not one.noun for one in (figure, other))
        return figure.noun == other.noun and not is_a_word
    if figure.kind is Kind.DATE:
        parts = list(zip(figure.days[0], other.days[0], strict=True))
        return any(mine and theirs and mine != theirs for mine, theirs in parts)
    return figure.has_like_unit(other) or figure.has_digits_of(other)


def _field(figure: Figure, rival: Figure) -> FieldName:
    if figure.kind is Kind.DATE:
        return "date"
    if not figure.has_digits_of(rival):
        return "number"
    return "currency" if figure.kind is Kind.MONEY and not figure.has_like_unit(rival) else "unit"


def name_differences(
    claim: Statement, sources: Sequence[Source], found: Retrieved
) -> list[Difference]:
    """Names that the pages lack. Only the model can tell whether they have another for it."""
    own = _names(Statement(claim.labelled[1]))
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
    return [Difference("name", name, instead, hit) for name in own if not is_given(name)]


def _names(statement: Statement) -> list[str]:
    return names_in(without(statement.figures, statement.text, ", x, "))
