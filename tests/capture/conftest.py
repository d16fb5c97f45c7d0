import pytest

from capture.importing.importer import Import, import_pages
from capture.window.request import Request


@pytest.fixture
def bring(study):
    """Imports files. Gives the refusals; the warnings are in `bring.warnings`."""

    def run(*paths, window="W1", prompt=None, dry_run=False, **options):
        order = Import(Request(window, study, **options), list(paths), prompt)
        run.warnings = []
        filings = list(import_pages(order, run.warnings.append, dry_run=dry_run))
        run.filed = sum(filing.trial is not None for filing in filings)
        return [filing.refusal for filing in filings if filing.refusal]

    return run
