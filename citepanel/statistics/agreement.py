"""How far two coders agree, in exact fractions."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Agreement:
    confusion: Counter[tuple[str, str]]
    """By the first coder's code and the second's."""

    @property
    def total(self) -> int:
        return self.confusion.total()

    @property
    def agreed(self) -> int:
        return sum(count for (first, second), count in self.confusion.items() if first == second)

    @property
    def kappa(self) -> Fraction | None:
        """Cohen's. None if chance alone would make them agree: both used one and the same code."""
        firsts: Counter[str] = Counter()
        seconds: Counter[str] = Counter()
        for (first, second), count in self.confusion.items():
            firsts[first] += count
            seconds[second] += count
        chance = sum(count * seconds[code] for code, count in firsts.items())
        room = self.total**2 - chance
        return Fraction(self.total * self.agreed - chance, room) if room else None
