"""Verdicts as tables: a line for each claim, and counts by window and engine."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from datetime import timedelta
from functools import partial

import polars as pl

from capture.study.verdict_records import Severity
from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.sample import GROUP
from citepanel.statistics.rates import UNDEFINED, rate_interval
from citepanel.tables.figures import ColumnFormatter, TableLine, counted, rate
from citepanel.tables.table import AnalysisResult, Table, TableSpec, View, rate_columns
from citepanel.tables.traces import Trace
from citepanel.verification.claims.answers import Claim, StudyClaims
from citepanel.verification.verdict_columns import REVIEW_NOTE, VERDICT_COLUMNS, judgement_fields

EVERY, OWN = "any page", "your pages"
NOT_JUDGED = "not_judged"
EXACT_SHARE = "exact, where all was read"
_STALE = timedelta(days=7)
_RANKS = {name: at for at, name in enumerate(("major", "minor", "unverifiable", None, "exact"))}


exact_share = ColumnFormatter(
    "exact_rate",
    lambda line: (
        "not all judged" if line[NOT_JUDGED] else rate("read_exact", "read", "exact")(line)
    ),
)


COUNTS = TableSpec(
    "verdict_counts",
    "The verdicts on the claims that have a citation attached.",
    {
        "citing": f"`{EVERY}`, or `{OWN}` for the claims that cite one of the domains",
        "claims": "Claims, each once in an answer",
        "exact": "Claims that their pages support",
        "minor": "Claims that their pages support in part",
        "major": "Claims that their pages contradict, or do not support",
        "unverifiable": "Claims with a page that could not be read, or not all of it",
        NOT_JUDGED: "Claims with no verdict yet",
        "read": "Claims that were judged with every one of their pages read whole",
        "read_exact": "The claims in `read` that are `exact`",
        **rate_columns("exact", "`read_exact` / `read`; empty until every claim is judged"),
    },
    (
        View(
            "Verdicts",
            {
                **{name: name for name in ("citing", "claims", *map(str, Severity))},
                "not judged": NOT_JUDGED,
                EXACT_SHARE: exact_share,
            },
        ),
    ),
)
VERDICTS = TableSpec(
    "verdicts",
    "Each claim that has a citation attached, the gravest first.",
    {
        "prompt_id": "The prompt's id",
        "attempt_id": "The attempt whose answer has the claim",
        "claim": "The claim's words",
        **VERDICT_COLUMNS,
        "url": "The page that the passage is from",
        "urls": "Every page attached to the claim, with spaces between",
        "page_sha256": "The hash of the evidence that the passage is from",
        "claim_sha256": "The hash of the claim",
        "judged_at": "When the claim was judged",
    },
    (
        View(
            "Major, for review",
            {"claim": "claim", "why": "reason"},
            pl.col("verdict") == Severity.MAJOR.value,
            capped_by=(),
        ),
    ),
)


def severity_of(claim: Claim) -> str:
    return claim.verdict.severity.value if claim.verdict else NOT_JUDGED


def count_table(checked: StudyClaims, scopes: dict[str, list[Claim]]) -> Table:
    units = dict(checked.sample.trials.select("attempt_id", "unit").rows())
    groups = checked.sample.trials.select(GROUP).unique(maintain_order=True).rows()
    grouped: defaultdict[tuple[str, ...], list[Claim]] = defaultdict(list)
    for scope, claims in scopes.items():
        for claim in claims:
            answer = claim.answer
            grouped[answer.window, answer.engine, answer.profile, scope].append(claim)
    lines: list[TableLine] = [
        {**dict(zip(GROUP, group, strict=True)), "citing": scope, **_counts(claims, units)}
        for group in groups
        for scope in scopes
        if (claims := grouped[*group, scope])
    ]

    trials = dict(checked.sample.trials.select("attempt_id", "trial").rows())

    def trace(column: str, line: TableLine) -> Trace:
        claims = grouped[*(line[name] for name in GROUP), line["citing"]]
        if column == "exact_rate":
            claims, column = list(filter(_is_read, claims)), Severity.EXACT
        things = [
            (trials[claim.answer.attempt_id], claim.text, column in ("claims", severity_of(claim)))
            for claim in claims
        ]
        frame = pl.DataFrame(things, ["trial", "label", "hit"], orient="row")
        return Trace(frame.with_columns(quote="label", maybe=False), "claim")

    columns = ("claims", *map(str, Severity), NOT_JUDGED, "exact_rate")
    traced = {column: partial(trace, column) for column in columns}
    return table_with_conditions(checked.sample, COUNTS, lines, traced)


def _is_read(claim: Claim) -> bool:
    """Whether a claim was judged with every one of its pages read whole."""
    if claim.verdict is None or claim.verdict.severity is Severity.UNVERIFIABLE:
        return False
    return not any(page.doubt for page in claim.verdict.pages)


def _counts(claims: list[Claim], units: dict[str, str]) -> TableLine:
    """Counts the verdicts, and gives the share that is exact once every claim is judged.

    The stages that need no model find the clearest cases, so a part gives no rate. Where a page was
    not read, support can be found and its lack cannot, so such claims are left out of the rate.
    """
    counts = Counter(map(severity_of, claims))
    read, exact = Counter[str](), Counter[str]()
    for claim in filter(_is_read, claims):
        read[units[claim.answer.attempt_id]] += 1
        exact[units[claim.answer.attempt_id]] += severity_of(claim) == Severity.EXACT
    share = rate_interval([exact[unit] for unit in read], list(read.values()))
    limits = astuple(UNDEFINED if counts[NOT_JUDGED] else share)
    return {
        "claims": len(claims),
        **{name: counts[name] for name in (*map(str, Severity), NOT_JUDGED)},
        "read": read.total(),
        "read_exact": exact.total(),
        **dict(zip(rate_columns("exact", ""), limits, strict=True)),
    }


def verdict_table(checked: StudyClaims, claims: Sequence[Claim]) -> Table:
    lines = sorted(map(_line, claims), key=lambda line: _RANKS[line["verdict"]])
    return table_with_conditions(checked.sample, VERDICTS, lines)


def _line(claim: Claim) -> TableLine:
    answer, verdict = claim.answer, claim.verdict
    url = verdict.quotes[0].url if verdict and verdict.quotes else None
    pages = verdict.pages if verdict else []
    return {
        **{name: getattr(answer, name) for name in (*GROUP, "prompt_id", "attempt_id")},
        "claim": claim.text,
        **judgement_fields(verdict),
        "url": url,
        "urls": " ".join(claim.urls),
        "page_sha256": next((page.page_sha256 for page in pages if page.url == url), None),
        "claim_sha256": claim.sha256,
        "judged_at": verdict and verdict.logged_at.isoformat(timespec="seconds"),
    }


def scopes_of(
    checked: StudyClaims, domains: Sequence[str], *, only_own: bool
) -> dict[str, list[Claim]]:
    """Gives the claims that cite any page, and those that cite the domains, under their labels."""
    own = {OWN: [claim for claim in checked.claims if claim.cites(domains)]}
    return own if only_own else {EVERY: checked.claims} | own


def claim_result(checked: StudyClaims, domains: Sequence[str], *, only_own: bool) -> AnalysisResult:
    scopes = scopes_of(checked, domains, only_own=only_own)
    claims = next(iter(scopes.values()))
    counts = Counter(map(severity_of, claims))
    totals = {name: counts[name] for name in (*map(str, Severity), NOT_JUDGED)}
    parts = (f"{count:,} {name.replace('_', ' ')}" for name, count in totals.items() if count)
    cited = f"a citation of {', '.join(domains)}" if only_own else "a citation"
    summary = f"{counted(len(claims), 'claim')} with {cited}"
    return result_of(
        checked.sample,
        [verdict_table(checked, claims), count_table(checked, scopes)],
        headline={"claims": len(claims), **totals},
        findings=[f"{summary}: {', '.join(parts)}." if claims else f"There are {summary}."],
        notes=claim_notes(checked, claims),
        warnings=claim_warnings(checked, claims),
    )


def claim_notes(checked: StudyClaims, claims: Sequence[Claim]) -> Iterator[str]:
    yield f"{REVIEW_NOTE} An interval allows for the choice of prompts, and not for wrong verdicts."
    if uncited := len(checked.uncited):
        yield (
            f"Statements with no citation attached, which are not checked: {uncited:,}. "
            "One chip at the end of a list is attached to its last item only."
        )
    doubts = Counter(
        next((page.doubt for page in claim.verdict.pages if page.doubt), claim.verdict.reason)
        for claim in claims
        if claim.verdict and claim.verdict.severity is Severity.UNVERIFIABLE
    )
    if doubts:
        common = "; ".join(f"{doubt}, {count:,}" for doubt, count in doubts.most_common(4))
        yield f"What most often made a claim unverifiable: {common}."


def claim_warnings(checked: StudyClaims, claims: Sequence[Claim]) -> Iterator[str]:
    yield from checked.log.warnings
    tied = {claim.answer.attempt_id for claim in checked.claims}
    if loose := sum(
        bool(answer.citations) and answer.attempt_id not in tied for answer in checked.answers
    ):
        yield (
            f"In {loose:,} of {len(checked.answers):,} answers, no source is attached to a claim, "
            "so nothing in them is checked. Imported answers seldom say which source is for what."
        )
    if late := sum(map(_is_late, claims)):
        yield (
            f"For {counted(late, 'claim')}, a page was read over {_STALE.days} days after the "
            "answer was given. It may have changed in between."
        )


def _is_late(claim: Claim) -> bool:
    pages = claim.verdict.pages if claim.verdict else []
    return any(
        page.fetched_at and page.fetched_at - claim.answer.given_at > _STALE for page in pages
    )
