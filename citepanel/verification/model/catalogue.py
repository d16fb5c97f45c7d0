"""The two entailment models, and the calibration that turns their scores into support."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from citepanel.verification.text.languages import ENGLISH

_SUREST = 1e-4


@dataclass(frozen=True, slots=True)
class Scores:
    """What a model makes of a claim and the passages chosen for it."""

    entailment: float
    contradiction: float
    alignment: float
    """The mean, over the claim's content tokens, of the highest similarity to a passage token."""
    denial: float = 0
    """The contradiction, as far as the nearest passage alone bears it out."""

    @property
    def log_odds(self) -> float:
        chance = min(max(self.entailment, _SUREST), 1 - _SUREST)
        return math.log(chance / (1 - chance))


class Features(NamedTuple):
    """The features that speak for or against a claim, or the weight of each feature."""

    log_odds: float
    alignment: float
    lacks_figure: float
    lacks_name: float


@dataclass(frozen=True, slots=True)
class Calibration:
    """A logistic regression on the features, as `python -m benchmarks.verdicts` fits it."""

    weights: Features
    offset: float
    major_below: float
    """The support below which a claim may be a major error."""

    def support(self, signs: Features) -> float:
        """Returns the log odds of support.

        At 0, a labelled claim was as likely supported as not.
        """
        return self.offset + sum(a * b for a, b in zip(self.weights, signs, strict=True))


@dataclass(frozen=True, slots=True)
class Model:
    repository: str
    revision: str
    weights_sha256: str
    megabytes: int
    languages: frozenset[str]
    calibration: Calibration

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:7]}"


ENGLISH_MODEL = Model(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    380,
    frozenset([ENGLISH]),
    Calibration(Features(0.02, 5.97, -1.84, -1.08), -3.02, -1.19),
)
MULTILINGUAL_MODEL = Model(
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
    570,
    # These are the 15 in which it learnt entailment, and the commoner ones of its pre-training.
    frozenset(
        """
        ar bg de el en es fr hi ru sw th tr ur vi zh
        af bn ca cs da et fa fi he hr hu it ja ko lt lv ms nl no pl pt ro sk sl sv ta tl uk
        """.split()  # noqa: SIM905
    ),
    Calibration(Features(0.07, 5.5, -1.69, -1.03), -2.48, -1.16),
)
MODELS = (ENGLISH_MODEL, MULTILINGUAL_MODEL)


def model_for(languages: set[str]) -> Model | None:
    """Returns the first model that reads all the languages, if one does."""
    return next((model for model in MODELS if languages <= model.languages), None)
