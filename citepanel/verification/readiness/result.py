"""What `verify readiness` finds, as tables."""

import re
from collections.abc import Iterator
from dataclasses import asdict

from citepanel.crawlers.agents import AGENTS
from citepanel.tables.figures import TableLine, counted
from citepanel.tables.table import NO_CONDITIONS, AnalysisResult, TableSpec, View
from citepanel.verification.judging.sources import source_from_blocks
from citepanel.verification.page_text import UNSEEN_SECTIONS, document_blocks
from citepanel.verification.readiness.page_to_check import PageToCheck
from citepanel.verification.readiness.statements import REMEDIES, flags_of, statements_of

STATEMENTS = TableSpec(
    "statements",
    "Each fault of a statement that cannot stand alone, in the order of the page.",
    {
        "statement": "The sentence, or the row of a table",
        "section": "The heading above the statement",
        "fault": "The fault: " + ", ".join(f"`{name}`" for name in REMEDIES),
        "words": "The words that have the fault",
        "remedy": "The change that would mend the fault",
    },
    of_trials=False,
)
ACCESS = TableSpec(
    "access",
    "What the site's robots.txt says to each AI crawler.",
    {
        "agent": "The crawler's name in robots.txt",
        "operator": "The company that runs the crawler",
        "purpose": "The crawler's purpose: `training`, `search` or `user`",
        "allowed": "Whether the crawler may fetch this page",
        "home_allowed": "Whether the crawler may fetch the home page",
        "group": "The `User-agent` whose rules apply; empty if none does",
        "remark": "What else the crawler is used for, or that it may not heed robots.txt",
    },
    (
        View(
            "Crawlers",
            {name: name for name in ("agent", "operator", "purpose")}
            | {"this page": lambda line: "allowed" if line["allowed"] else "SHUT OUT"}
            | {"rules for": "group", "remark": lambda line: line["remark"] or ""},
        ),
    ),
    of_trials=False,
)
_KEEPS_OUT = re.compile(r"\b(?:noindex|nosnippet|none|max-snippet: ?0)\b(?<!preview:none)", re.I)
_REFUSED = (401, 403, 429)
_SITE = "https://site.invalid"


def readiness_result(draft: PageToCheck) -> AnalysisResult:
    """Returns the faults of a page's statements, and which AI crawlers may fetch the page."""
    blocks, doubt = document_blocks(draft.page, draft.name)
    source = source_from_blocks(draft.name, blocks, draft.unread or doubt)
    statements = statements_of(
        block for block in source.blocks if block.section not in UNSEEN_SECTIONS
    )
    flags = [list(flags_of(*statement)) for statement in dict.fromkeys(statements)]
    lines = [
        asdict(flag) | {"remedy": REMEDIES[flag.fault]}
        for of_statement in flags
        for flag in of_statement
    ]
    agents = list(_access(draft))
    shut_out = [line["agent"] for line in agents if not line["allowed"]]
    flagged = sum(map(bool, flags)) if source.blocks else None
    findings = [
        f"{flagged:,} of {counted(len(flags), 'statement')} cannot stand alone when quoted."
        if source.blocks
        else f"The statements of {draft.name} are not checked: {source.doubt}.",
        f"{draft.robots_from} shuts out of {draft.path or 'the home page'}: "
        f"{', '.join(shut_out) or 'no AI crawler'}."
        if agents
        else _why_no_robots(draft),
    ]
    warnings = [*_warnings(draft)]
    if source.blocks and source.doubt:
        warnings.append(f"Not all of the page is checked: {source.doubt}.")
    if source.language not in (None, "en"):
        warnings.append(
            f"The page seems to be in {source.language}, and the rules are for English."
        )
    return AnalysisResult(
        NO_CONDITIONS,
        [STATEMENTS.table(lines), ACCESS.table(agents)],
        {"page": draft.name, "flagged": flagged, "shut_out": shut_out if agents else None},
        findings,
        ["A firewall or CDN may also turn crawlers away: `citepanel verify crawlers` shows that."]
        * bool(agents),
        warnings,
    )


def _access(draft: PageToCheck) -> Iterator[TableLine]:
    if draft.robots is None or draft.robots.failure:
        return
    for agent in AGENTS:
        group = draft.robots.group_for(agent.token, agent.fallback_token)
        remark = agent.note if agent.obeys_robots else "may not heed robots.txt"
        yield {
            "agent": agent.token,
            "operator": agent.operator,
            "purpose": agent.purpose.value,
            "allowed": group.allows(_SITE + (draft.path or "/")),
            "home_allowed": group.allows(f"{_SITE}/"),
            "group": group.name,
            "remark": remark or None,
        }


def _why_no_robots(draft: PageToCheck) -> str:
    if draft.robots is None:
        return "No robots.txt is checked. Add --url with the page's address, or --robots FILE."
    return (
        f"{draft.robots_from} could not be read: {draft.robots.failure}. If a crawler cannot "
        "read it, it fetches nothing. To check a copy of it, add --robots FILE."
    )


def _warnings(draft: PageToCheck) -> Iterator[str]:
    if draft.robots and draft.robots.http_status in _REFUSED:
        yield (
            f"{draft.robots_from} gave HTTP {draft.robots.http_status}, which counts as no rules. "
            "The site may show others a file that it refused here: give that with --robots."
        )
    if draft.robots and draft.path is None:
        yield "The page's address is not known, so the rules are for the home page. Add --url."
    meta = draft.page.meta if draft.page.page_type == "html" else {}
    for name in ("robots", *(agent.token.lower() for agent in AGENTS)):
        if found := _KEEPS_OUT.search(meta.get(name, "").replace("preview: ", "preview:")):
            yield f"The page's {name} meta tag says {found[0]}, which keeps it out of answers."
