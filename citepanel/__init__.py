"""Measure which sources Google's AI Overview and AI Mode cite. `__all__` is the promised API."""

from importlib import import_module
from typing import TYPE_CHECKING

from capture.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from capture.errors import InputError
    from capture.study.rows import Row
    from citepanel.reading import read_rows
    from citepanel.saved_pages import extract_page
    from extractors.extraction import Extraction
    from extractors.outcomes import Outcome, Status
    from extractors.results import Citation

__all__ = [
    "Citation",
    "Extraction",
    "InputError",
    "Outcome",
    "Row",
    "Status",
    "__version__",
    "extract_page",
    "read_rows",
]

# Each is imported at first use, so that `citepanel --help` stays quick.
_MODULES = {
    "Citation": "extractors.results",
    "Extraction": "extractors.extraction",
    "InputError": "capture.errors",
    "Outcome": "extractors.outcomes",
    "Row": "capture.study.rows",
    "Status": "extractors.outcomes",
    "extract_page": "citepanel.saved_pages",
    "read_rows": "citepanel.reading",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'citepanel' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
