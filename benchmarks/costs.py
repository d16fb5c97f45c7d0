"""The time and memory of a command, today and at the released commit. For Linux and macOS."""

import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RELEASED = "c1723dd"
TODAY = Path(shutil.which("citepanel", path=sysconfig.get_path("scripts")))


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s and {self.peak_bytes // 10**6:,} MB"


def install_released(folder: Path) -> Path:
    """Install the released commit in an environment of its own, and return its command."""
    archive, environment = folder / "released.tar.gz", folder / "released"
    uv = [sys.executable, "-m", "uv", "--quiet"]
    for command in (
        ["git", "archive", "--prefix=citepanel/", "--output", archive, RELEASED],
        [*uv, "venv", "--python", sys.executable, environment],
        [*uv, "pip", "install", "--compile-bytecode", "--python", environment, archive],
    ):
        subprocess.run(command, cwd=Path(__file__).parents[1], check=True)
    return environment / "bin/citepanel"


def cost_of(program: Path, arguments: list[str], study: Path) -> Cost:
    """Run a command in the study's folder. Python's own start and its imports are counted."""
    with tempfile.TemporaryFile() as messages:
        began = time.perf_counter()
        process = subprocess.Popen(
            [program, *arguments], cwd=study, stdout=subprocess.DEVNULL, stderr=messages
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            sys.exit(messages.read().decode())
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def typical(costs: list[Cost]) -> Cost:
    """The median time and the highest memory of several rounds."""
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.peak_bytes for cost in costs))
