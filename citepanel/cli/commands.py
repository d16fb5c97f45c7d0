"""Commands for the user to type next, quoted for their shell."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from citepanel.cli.options import HERE

if TYPE_CHECKING:
    from capture.study.records import TrialKey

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
