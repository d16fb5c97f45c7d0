import pytest

from capture.importing.importer import ImportJob, import_files
from capture.window.request import Request


@pytest.fixture
def bring(study):
    """Imports files. Gives the refusals; the warnings are in `bring.warnings`."""

    def run(*paths, window="W1", prompt=None, dry_run=False, **options):
        order = ImportJob(Request(window, study, **options), list(paths), prompt)
        run.warnings = []
        results = list(import_files(order, run.warnings.append, dry_run=dry_run))
        run.filed = sum(result.trial is not None for result in results)
        return [result.refusal for result in results if result.refusal]

    return run
