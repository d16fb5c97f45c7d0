"""Writes data to stdout and messages to stderr, and quotes commands for the user to type next.

Text from users and pages stays text: a terminal is never given a character that it would act on.
"""

import io
import os
import re
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from capture.errors import InputWarning
from citepanel.cli.options import HERE

if TYPE_CHECKING:
    from capture.study.records import TrialKey


_CONTROL_CHARACTER = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)
_NEEDS_NO_QUOTES = re.compile(r"[\w./:\\=-]+")


def use_utf8() -> None:
    """Sets both output streams to UTF-8.

    On Windows, a pipe or a file would get the ANSI code page, which lacks most scripts.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def terminal_safe(text: str) -> str:
    """Escapes the characters that a terminal would act on."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """Escapes text for a terminal, and turns its tabs and line ends into spaces."""
    return terminal_safe(re.sub(r"[\t\n]", " ", text))


def say(message: str) -> None:
    """Prints a message on stderr."""
    # A full disk under a log file, or a closed terminal, must not end a window.
    with suppress(OSError):
        print(terminal_safe(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"Warning: {message}")


@contextmanager
def showing_input_warnings() -> Iterator[None]:
    """Shows each InputWarning once as a plain message, however often its file is read."""
    show_other, shown = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if category is not InputWarning:
            show_other(message, category, *where)
        elif str(message) not in shown:
            shown.add(str(message))
            warn(str(message))

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def write_data(data: bytes) -> None:
    """Writes bytes to stdout, after any text that is waiting there."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def command_line(*arguments: str) -> str:
    """Returns a citepanel command, quoted for the user's shell."""
    quote = quoted_for_windows if os.name == "nt" else shlex.quote
    return " ".join(["citepanel", *map(quote, arguments)])


def quoted_for_windows(word: str) -> str:
    """Quotes a word for cmd and PowerShell.

    `list2cmdline` alone leaves & and brackets bare, and both shells act on them.
    """
    quoted = subprocess.list2cmdline([word])
    return quoted if quoted.startswith('"') or _NEEDS_NO_QUOTES.fullmatch(word) else f'"{quoted}"'


def option_words(given: Mapping[str, object]) -> list[str]:
    """Turns options and their values into a command's words.

    An option that is True is a flag, and one that is None or False is left out.
    """
    words = []
    for name, value in given.items():
        if value is True:
            words.append(name)
        elif value is not None and value is not False:
            words += [name, f"{value:g}" if isinstance(value, float) else str(value)]
    return words


def study_option(folder: Path) -> list[str]:
    """Returns the `--study` option for a folder, or nothing if it is the current folder."""
    return option_words({"--study": folder != HERE and folder})


def debug_command(key: "TrialKey", study: Path) -> str:
    """Returns the command that shows a trial: `debug` for a page, or `rows` for an API's answer."""
    window, prompt_id, engine, profile, draw = key
    if not engine.is_surface:
        return command_line("rows", window, *study_option(study))
    given = option_words({"--engine": engine, "--profile": profile, "--draw": draw > 1 and draw})
    return command_line("debug", f"{window}/{prompt_id}", *given, *study_option(study))
