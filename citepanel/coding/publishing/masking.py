"""`--mask`: what stands for the texts of a study that would fail the gate, and cannot be edited."""

from dataclasses import dataclass, field

from citepanel.coding.coded import CodedStudy
from citepanel.coding.prompt_columns import prompt_column
from citepanel.coding.publishing.addresses import WITHHELD
from citepanel.coding.publishing.columns import OF_PROMPTS
from citepanel.coding.publishing.gate import Leaks


@dataclass(frozen=True)
class Mask:
    faults: dict[str, str] = field(default_factory=dict)
    """By the text at fault."""
    used: dict[str, str] = field(default_factory=dict)
    """What has been replaced, and why."""

    def __call__(self, text: str, what: str, instead: str = WITHHELD) -> str:
        if text not in self.faults:
            return text
        self.used[what] = self.faults[text]
        return instead


def mask_for(coded: CodedStudy, leaks: Leaks) -> Mask:
    texts = [*coded.sample.values("prompt"), *coded.sample.values("prompt_id")]
    texts += [cell for name in OF_PROMPTS for cell in prompt_column(coded, name).cells.values()]
    return Mask(leaks.in_texts({*texts, *(one.text for one in coded.sample.deviations())}))
