"""A figure that a page has, but for another period, as another limit or as another step."""

import re
from dataclasses import dataclass, replace

from capture.study.verdict_records import FieldName
from citepanel.verification.judging.sources import Piece, SourceText
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure, FigureKind
from citepanel.verification.text.languages import ENGLISH, language_of
from citepanel.verification.text.qualifiers import (
    ChangeRole,
    Limit,
    Qualifier,
    Qualifiers,
    hinted,
    hinted_for,
    leading_bases,
)

_LANGUAGES = (None, ENGLISH, "ms", "id")
"""The languages whose qualifiers are known well enough to tell that a sentence has none."""
_LINES_OF_A_CARD = 2
_ONCE = re.compile(r"\b(?:one[- ](?:time|off)|once|lifetime|flat)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Misquote:
    """A figure as the claim qualifies it, and as the page does."""

    field: FieldName
    claimed: str
    stated: str
    is_opposed: bool
    """Whether the two cannot both be right. Otherwise one side only says more than the other."""


def misquote(claim: Statement, at: int, source: SourceText, piece: Piece) -> Misquote | None:
    """Returns how the claim misquotes its figure number `at`, unless the passage has it so too."""
    figure = claim.figures[at]
    places = [place for place, stated in enumerate(piece.figures) if figure.is_borne_out_by(stated)]
    # A bare number bears out any amount, and must not excuse a misquote of the amount itself.
    places = [place for place in places if piece.figures[place].units] or places
    found = [_Comparison(claim, at, source, piece, place).misquote() for place in places]
    return found[0] if found and all(found) else None


class _Comparison:
    """A figure of a claim beside the figure of a passage that bears it out."""

    def __init__(
        self, claim: Statement, at: int, source: SourceText, piece: Piece, place: int
    ) -> None:
        self.claim, self.source, self.piece = claim, source, piece
        self.figure, self.claimed = claim.figures[at], claim.qualifiers[at]
        self.given = piece.figures[place]
        self.stated = _with_card(piece.qualifiers[place], self.given, source, piece)

    def misquote(self) -> Misquote | None:
        if self.figure.units and not (self.given.units or self.figure.has_digits_of(self.given)):
            return None  # A bare number that is merely near the amount may be anything.
        is_opposed = self._is_opposed()
        if not (is_opposed or self._drops_a_qualifier() or self._adds_a_qualifier()):
            return None
        field: FieldName = "number" if self.claimed.bases == self.stated.bases else "unit"
        return Misquote(field, self.claimed.wording, self.stated.wording, is_opposed)

    def _is_opposed(self) -> bool:
        claimed, stated = self.claimed, self.stated
        limits, steps = (claimed.limit, stated.limit), (claimed.step, stated.step)
        if all(limits) and claimed.limit != stated.limit and self._compares_limits():
            return True
        # After "by 5% to", 10% may be a level or the end of a range. The first figure tells.
        is_second = self.figure.ends_range and self.given.ends_range and self._has_partner()
        return all(steps) and claimed.step != stated.step and not is_second

    def _drops_a_qualifier(self) -> bool:
        dropped = self._surplus(self.stated, self.claimed)
        # An allowance of "up to 10 users" or "up to 10 GB" is fairly given without its limit.
        matters = self.stated.partner or self.given.units - {"data"}
        is_lost = not self.claimed.limit and self._compares_limits() and not self._has_partner()
        if self.stated.limit and matters and is_lost:
            dropped.add(self.stated.limit)
        if not dropped - self._hints_of_the_claim():
            return False
        language, is_sure = language_of(self.claim.text)
        language = language if is_sure else self.source.language
        return language in _LANGUAGES or self.claim.stems <= self.piece.scope

    def _adds_a_qualifier(self) -> bool:
        added = self._surplus(self.claimed, self.stated)
        limit = self.claimed.limit if self.figure.kind is FigureKind.MONEY else None
        is_new = not self.stated.limit and self._compares_limits()
        if limit and is_new and not self._ends_the_list(limit):
            added.add(limit)
        if not added:
            return False
        added -= hinted_for(self.piece.text, self.given)
        added -= self.piece.heading.hints if self.piece.heading else set()
        if not _ONCE.search(self.piece.text):
            added -= self.source.price_hints & self.claimed.bases
        is_read = self.source.language in _LANGUAGES or self.piece.stems <= self.claim.stems
        return bool(added) and is_read

    def _hints_of_the_claim(self) -> frozenset[Qualifier]:
        """Returns the qualifiers that the claim hints at.

        A word that the passage has beside its limit, as in "the Max plan", hints at none.
        """
        beside = hinted(self.piece.text.replace(self.stated.wording, " "))
        names = beside.intersection(Limit) if self.stated.partner else frozenset()
        return hinted_for(self.claim.text, self.figure) - names

    def _surplus(self, more: Qualifiers, less: Qualifiers) -> set[Qualifier]:
        """Returns the bases and the step that only `more` has.

        A period or a unit that both sides give is left out: the values were compared across those.
        """
        surplus: set[Qualifier] = set(more.bases - less.bases)
        if self.figure.period and self.given.period:
            surplus = {basis for basis in surplus if not isinstance(basis, float)}
        if self.figure.per and self.given.per:
            surplus &= {self.figure.period, self.given.period}
        if more.step is ChangeRole.BY and not less.step:
            surplus.add(ChangeRole.BY)
        return surplus

    def _compares_limits(self) -> bool:
        """Whether the claim gives the page's own figure. "Over 100" is true of any 120."""
        return not self.figure.bound or self.figure.has_digits_of(self.given)

    def _has_partner(self) -> bool:
        """Whether the claim gives the other end of the page's range too."""
        partner = self.stated.partner
        return partner is not None and any(
            figure.is_borne_out_by(partner) and not figure.bound for figure in self.claim.figures
        )

    def _ends_the_list(self, limit: Limit) -> bool:
        """Whether the page has a price beyond this one, as "from $29" is true of $29 and $59."""
        sign = 1 if limit is Limit.LOWEST else -1
        return any(
            sign * (other.usual[0] - self.given.usual[0]) > 0
            for piece in self.source.with_figures
            for other in piece.figures
            if other.kind is self.given.kind and other.has_like_unit(self.given) and other.usual
        )


def _with_card(stated: Qualifiers, figure: Figure, source: SourceText, piece: Piece) -> Qualifiers:
    """Adds to a price the period that a card of prices sets below it, on a line of its own."""
    if figure.kind is not FigureKind.MONEY or piece.text[figure.end :].strip(" *"):
        return stated
    below = source.pieces[piece.place + 1 : piece.place + 1 + _LINES_OF_A_CARD]
    text = " ".join(line.text for line in below)
    bases, end = leading_bases(text) if text.lower().startswith(("/", "per ", "a ")) else ((), 0)
    wording = f"{stated.wording} {text[:end]}".strip()
    return replace(stated, wording=wording, bases=stated.bases.union(bases))
