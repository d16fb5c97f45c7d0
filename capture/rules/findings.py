"""What a user's rule returns is checked, since a slip there would become a figure."""

from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from extractors.addresses import is_source
from extractors.finding import Finding
from extractors.outcomes import Outcome, Status


class RuleError(Exception):
    """A fault in a user's rule, in words for its author."""

    def __repr__(self) -> str:
        return str(self)


def checked_finding(found: object, *, on_page: bool) -> Finding:
    """Lists may stand for tuples, and words for outcomes."""
    if not isinstance(found, Finding):
        raise RuleError(f"it returned {type(found).__name__}, not a Finding")
    try:
        finding = _adapter().validate_python(_adapter().dump_python(found, warnings=False))
    except ValidationError as error:
        fault = error.errors()[0]
        raise RuleError(f"in {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    if contradiction := _contradiction(finding, on_page):
        raise RuleError(contradiction)
    if finding.outcome.status is Status.COMPLETED:
        return replace(finding, reason=None)
    return replace(finding, reason=finding.reason or "the rule gave no reason")


def _contradiction(finding: Finding, on_page: bool) -> str | None:
    outcome, links = finding.outcome, finding.links
    if stray := [link.raw_url for link in links if on_page and not is_source(link.raw_url)]:
        return f"it cited {stray[0][:80]!r}, which leads to no source. Test links with is_source"
    if outcome is Outcome.RENDERED and not links:
        return "it returned rendered with no link. An answer that cites nothing is zero-link"
    if links and outcome is not Outcome.RENDERED and outcome.status is not Status.ERROR:
        return f"it returned {outcome} with links. An answer with a citation is rendered"
    if outcome.status is Status.COMPLETED and not (finding.text or "").strip():
        return f"it returned {outcome} with no text"
    cited = {link.raw_url for link in links}
    if any(not cited.issuperset(passage.raw_urls) for passage in finding.passages):
        return "a passage has an address that is not among the links"
    if any(link.position is not None and link.position < 1 for link in links):
        return "a link's position is under 1. Count from 1, or leave it out"
    return None


@cache
def _adapter() -> TypeAdapter[Finding]:
    return TypeAdapter(Finding)
