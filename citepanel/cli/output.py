"""Data to stdout and messages to stderr, with text from users and pages staying text."""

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


_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def use_utf8() -> None:
    """On Windows, a pipe or a file would get the ANSI code page, which lacks most scripts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def inert(text: str) -> str:
    """Spell out the characters that a terminal would act on."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return inert(re.sub(r"[\t\n]", " ", text))


def say(message: str) -> None:
    # A full disk under a log file, or a closed terminal, must not end a window.
    with suppress(OSError):
        print(inert(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"Warning: {message}")


@contextmanager
def showing_input_warnings() -> Iterator[None]:
    """Shows each InputWarning once as a plain message, however often its file is read."""
    usual, shown = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if category is not InputWarning:
            usual(message, category, *where)
        elif str(message) not in shown:
            shown.add(str(message))
            warn(str(message))

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def write_data(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


# JOINED: Commands for the user to type next, quoted for their shell.

_PLAIN = re.compile(r"[\w./:\\=-]+")


def command_line(*arguments: str) -> str:
    quote = quoted_for_windows if os.name == "nt" else shlex.quote
    return " ".join(["citepanel", *map(quote, arguments)])


def quoted_for_windows(word: str) -> str:
    """`list2cmdline` leaves & and brackets bare, which cmd and PowerShell both act on."""
    quoted = subprocess.list2cmdline([word])
    return quoted if quoted.startswith('"') or _PLAIN.fullmatch(word) else f'"{quoted}"'


def options(given: Mapping[str, object]) -> list[str]:
    """True is a flag, and None or False is left out."""
    words = []
    for name, value in given.items():
        if value is True:
            words.append(name)
        elif value is not None and value is not False:
            words += [name, f"{value:g}" if isinstance(value, float) else str(value)]
    return words


def in_study(folder: Path) -> list[str]:
    return options({"--study": folder != HERE and folder})


def debug_command(key: "TrialKey", study: Path) -> str:
    window, prompt_id, engine, _, draw = key
    if not engine.is_surface:
        return command_line("rows", window, *in_study(study))
    given = options({"--engine": engine, "--draw": draw > 1 and draw})
    return command_line("debug", f"{window}/{prompt_id}", *given, *in_study(study))
