"""The command line, run in the tests' own process, which saves a second or more of imports."""

import logging
import os
import sys
import threading
import warnings
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryFile
from unittest.mock import patch

from typer.testing import CliRunner

from citepanel.cli import app, main
from tests.samples import in_thread

_HIDDEN_BY_PYTHON = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def invoked(*words, typed=None):
    """Runs a command and lets its exceptions through, so that a test can expect an `InputError`.

    It runs in a thread, because a command that fetches starts an event loop of its own.
    """
    invoke = partial(CliRunner().invoke, input=typed, catch_exceptions=False)
    return in_thread(invoke, app, list(map(str, words)))


def run_in_process(command, *, cwd, env, encoding=None):
    """Runs a command through `main()`, and returns what `subprocess.run` would have returned."""
    with (
        Path(os.devnull).open(encoding="utf-8") as stdin,
        # Real files also receive what the command's forked workers print.
        TemporaryFile("w+", buffering=1, encoding="utf-8") as stdout,
        TemporaryFile("w+", buffering=1, encoding="utf-8") as stderr,
        patch.multiple(sys, argv=command, stdin=stdin, stdout=stdout, stderr=stderr),
        patch.dict(os.environ, env, clear=True),
        chdir(cwd),
        _diagnostics_on_stderr(),
        # `verify claims` lowers its priority, which could not be raised again for later tests.
        patch("psutil.Process.nice"),
    ):
        status = in_thread(_exit_status)
        return CompletedProcess(command, status, _read(stdout, encoding), _read(stderr, encoding))


def _exit_status():
    try:
        main()
    except SystemExit as ending:
        return ending.code or 0
    return 0


def _read(file, encoding):
    file.seek(0)
    if encoding is None:
        return file.buffer.read()
    file.reconfigure(encoding=encoding, errors="strict")
    return file.read()


@contextmanager
def _diagnostics_on_stderr():
    """Prints the logs, warnings and threads' errors that a user would see and pytest would keep."""

    def show_warning(message, category, filename, line_number, *_):
        sys.stderr.write(warnings.formatwarning(message, category, filename, line_number))

    with (
        warnings.catch_warnings(),
        patch.object(logging.root, "handlers", []),
        patch.object(threading, "excepthook", threading.__excepthook__),
        patch.object(sys, "unraisablehook", sys.__unraisablehook__),
    ):
        for category in _HIDDEN_BY_PYTHON:
            warnings.simplefilter("ignore", category)
        warnings.showwarning = show_warning
        yield
