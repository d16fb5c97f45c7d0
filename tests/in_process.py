"""The command line, run in this process, so that a test can patch what it calls."""

from functools import partial

from typer.testing import CliRunner

from citepanel.cli import app
from tests.scenery import in_thread


def invoked(*words, typed=None):
    """In a thread, since a command that fetches starts an event loop of its own."""
    invoke = partial(CliRunner().invoke, input=typed, catch_exceptions=False)
    return in_thread(invoke, app, list(map(str, words)))
