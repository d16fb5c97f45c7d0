"""Names whose matches a person should look at, each with some of its contexts."""

import polars as pl

from citepanel.analysis.conditions import stated
from citepanel.analysis.marks import Marks
from citepanel.analysis.sample import GROUP, Sample
from citepanel.matching.ambiguity import context, doubt_about
from citepanel.results.figures import Line
from citepanel.results.layouts import Filled, Layout, View

_CONTEXTS = 25

REVIEW = Layout(
    "review",
    f"Up to {_CONTEXTS} contexts of each name that may be found where no brand is meant.",
    {
        "brand": "The brand",
        "name": "Its name or alias",
        "reason": "Why it is flagged",
        "answers": "The answers in which it was found, all of which are counted",
        "context": "The words around it in one of them",
        "prompt_id": "That answer's prompt",
        "page": "Its saved page",
    },
    (
        View(
            "Names to review",
            {"name": "name", "id": "prompt_id", "context": "context"},
            capped_by=("name",),
            cap=5,
        ),
    ),
)


def review_table(sample: Sample, marks: Marks) -> tuple[Filled, list[str]]:
    """With a warning for each name. Those found in lower case are shown first."""
    lines: list[Line] = []
    warnings = []
    within = set(sample.trials["trial"])
    for brand, name in ((one, name) for one in marks.brands for name in one.names):
        seen = [one for one in marks.sightings.get(name, ()) if one[0] in within]
        lower = sum(in_lower_case for _, _, in_lower_case in seen)
        strict = brand.is_case_sensitive(name)
        reason = doubt_about(name, strict)
        if not reason and lower:
            reason = f"{lower:,} of the answers have it only in lower case"
        if not (reason and seen):
            continue
        chosen = sorted(seen, key=lambda one: not one[2])[:_CONTEXTS]
        found = sample.trials.filter(pl.col("trial").is_in([trial for trial, _, _ in chosen]))
        trials = {line["trial"]: line for line in found.to_dicts()}
        lines += [
            {key: trials[trial][key] for key in (*GROUP, "prompt_id", "page")}
            | {"brand": brand.label, "name": name, "reason": reason, "answers": len(seen)}
            | {"context": context(trials[trial]["text"], mention, 40)}
            for trial, mention, _ in chosen
        ]
        remedy = "" if strict else " --case-sensitive NAME counts it only with these capitals."
        warnings.append(
            f"Review the name {name}: {reason}. "
            f"Answers in which it is counted: {len(seen):,}.{remedy}"
        )
    return stated(sample, REVIEW, lines), warnings
