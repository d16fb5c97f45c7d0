"""Commands for the user to type next, quoted for their shell."""

import os
import shlex
import subprocess


def command_line(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["citepanel", *arguments])
