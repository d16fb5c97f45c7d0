"""Measure which sources Google's AI Overview and AI Mode cite. `__all__` is the promised API."""

from importlib import import_module
from typing import TYPE_CHECKING

from capture.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from capture.errors import InputError
    from capture.rules.lookup import builtin_rule
    from capture.study.rows import Row, read_rows
    from citepanel.rule_tools.extract import extract_page
    from extractors.addresses import is_source
    from extractors.citations import Citation
    from extractors.extraction import Extraction
    from extractors.finding import Finding, Link, Listing, PaidLink, Rule, Stretch
    from extractors.outcomes import Outcome, Status
    from extractors.page import Page
    from extractors.visibility import visible_text

__all__ = [
    "Citation",
    "Extraction",
    "Finding",
    "InputError",
    "Link",
    "Listing",
    "Outcome",
    "Page",
    "PaidLink",
    "Row",
    "Rule",
    "Status",
    "Stretch",
    "__version__",
    "builtin_rule",
    "extract_page",
    "is_source",
    "read_rows",
    "visible_text",
]

# Each is imported at first use, so that `citepanel --help` stays quick.
_MODULES = {
    name: module
    for module, names in {
        "capture.errors": "InputError",
        "capture.rules.lookup": "builtin_rule",
        "capture.study.rows": "Row read_rows",
        "citepanel.rule_tools.extract": "extract_page",
        "extractors.addresses": "is_source",
        "extractors.extraction": "Extraction",
        "extractors.finding": "Finding Link Listing PaidLink Rule Stretch",
        "extractors.outcomes": "Outcome Status",
        "extractors.page": "Page",
        "extractors.citations": "Citation",
        "extractors.visibility": "visible_text",
    }.items()
    for name in names.split()
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'citepanel' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
