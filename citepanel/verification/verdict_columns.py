"""What is shown of a judgement, by `verify pairs` and `verify claims` alike."""

from capture.study.verdict_records import Judgement

VERDICT_COLUMNS = {
    "verdict": "`exact`, `minor`, `major` or `unverifiable`; empty if it is not judged yet",
    "stage": "The stage of judging that decided the verdict",
    "reason": "The reason for the verdict",
    "field": "The kind of detail that differs: `number`, `unit`, `currency`, `date` or `name`",
    "claimed": "The detail as the claim gives it",
    "stated": "The detail as the page gives it, if it does",
    "passage": "The words of the page that decided the verdict, or that come nearest to the claim",
    "section": "The heading above the passage, or its page number in a PDF",
    "model": "The entailment model, if one was asked",
    "support": "The model's score, lowered for missing details. Higher is better supported",
}
REVIEW_NOTE = (
    "A verdict is a lead for review, not a finding: read the passage before you act on it, or "
    "quote it."
)


def judgement_fields(judgement: Judgement | None) -> dict[str, object]:
    """Returns the value of each column. They are all None for a claim that is not judged yet."""
    if judgement is None:
        return dict.fromkeys(VERDICT_COLUMNS)
    quote = next(iter(judgement.quotes), None)
    derived = {"verdict": judgement.severity.value, "section": (quote and quote.section) or None}
    return {
        name: derived[name] if name in derived else getattr(judgement, name)
        for name in VERDICT_COLUMNS
    }
