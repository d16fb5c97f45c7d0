"""Measure which sources Google's AI Overview and AI Mode cite. `__all__` is the promised API."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from capture.errors import InputError
    from capture.rules.lookup import builtin_rule
    from capture.study.rows import Row, read_rows
    from capture.version import VERSION as __version__  # noqa: N811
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
    if name == "__version__":
        return import_module("capture.version").VERSION
    if name not in _MODULES:
        raise AttributeError(f"module 'citepanel' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def _check_not_hidden(package: str) -> None:
    """Refuse to go on if a user's file has the name of one of our packages, without running it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:  # A folder with no `__init__.py` hides nothing.
        return
    origin = Path(spec.origin)
    if origin.resolve() != (Path(__file__).parents[1] / package / "__init__.py").resolve():
        found = origin.parent if spec.submodule_search_locations else origin
        raise ImportError(
            f"{found} hides the package `{package}`, which is part of citepanel. "
            f"Rename it, for example to my_{found.name}.",
            name=__name__,  # With this name, `python -m citepanel` shows no traceback.
        )


_check_not_hidden("capture")
_check_not_hidden("extractors")
