"""How far two coders agree, in exact fractions."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Agreement:
    confusion: Counter[tuple[str, str]]
    """The number of items for each pair of the first coder's code and the second's."""

    @property
    def total(self) -> int:
        return self.confusion.total()

    @property
    def agreed(self) -> int:
        return sum(count for (first, second), count in self.confusion.items() if first == second)

    @property
    def kappa(self) -> Fraction | None:
        """Cohen's kappa. It is None if both coders used only one code, and the same one."""
        first_counts: Counter[str] = Counter()
        second_counts: Counter[str] = Counter()
        for (first, second), count in self.confusion.items():
            first_counts[first] += count
            second_counts[second] += count
        chance = sum(count * second_counts[code] for code, count in first_counts.items())
        beyond_chance = self.total**2 - chance
        return Fraction(self.total * self.agreed - chance, beyond_chance) if beyond_chance else None
