"""Commands for the user to type next, quoted for their shell."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from citepanel.cli.options import HERE


def command_line(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["citepanel", *arguments])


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
