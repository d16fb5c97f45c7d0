"""Measure which sources Google's AI Overview and AI Mode cite. `__all__` is the promised API."""

from importlib import import_module
from typing import TYPE_CHECKING

from capture.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from capture.errors import InputError
    from capture.study.rows import Row
    from citepanel.reading import extract_page, read_rows
    from extractors.extraction import Extraction
    from extractors.normaliser import Citation
    from extractors.outcomes import Outcome, Status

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
    "Citation": "extractors.normaliser",
    "Extraction": "extractors.extraction",
    "InputError": "capture.errors",
    "Outcome": "extractors.outcomes",
    "Row": "capture.study.rows",
    "Status": "extractors.outcomes",
    "extract_page": "citepanel.reading",
    "read_rows": "citepanel.reading",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'citepanel' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
