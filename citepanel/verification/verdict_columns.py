"""What is shown of a judgement, by `verify pairs` and `verify claims` alike."""

from capture.study.verdict_records import Judgement

COLUMNS = {
    "verdict": "`exact`, `minor`, `major` or `unverifiable`; empty if it is not judged yet",
    "stage": "The stage that decided",
    "reason": "Why",
    "field": "What differs: `number`, `unit`, `currency`, `date` or `name`",
    "claimed": "What the claim has there",
    "stated": "What the page has in its place, if anything",
    "passage": "The words of the page that decided, or that come nearest",
    "section": "The heading that they stand under, or their page of a PDF",
    "model": "The model, if one was asked",
    "support": "Its score, with the fields' evidence: higher is better supported",
}
LEADS = (
    "A verdict is a lead for review, not a finding: read the passage before you act on it, or "
    "quote it."
)


def judgement_fields(judgement: Judgement | None) -> dict[str, object]:
    if judgement is None:
        return dict.fromkeys(COLUMNS)
    quote = next(iter(judgement.quotes), None)
    own = {"verdict": judgement.severity.value, "section": (quote and quote.section) or None}
    return {name: own[name] if name in own else getattr(judgement, name) for name in COLUMNS}
