"""Times `citepanel --help` against `python -c "import typer"`."""

import shutil
import statistics
import subprocess
import sys
import sysconfig
import time

TARGET = 4
ROUNDS = 30


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> bool:
    citepanel = shutil.which("citepanel", path=sysconfig.get_path("scripts"))
    commands = ([citepanel, "--help"], [sys.executable, "-c", "import typer"])
    rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS)]
    ours, typer = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"--help {ours:.3f} s / import typer {typer:.3f} s = {ours / typer:.2f} (target {TARGET})"
    )
    return ours <= TARGET * typer


if __name__ == "__main__":
    sys.exit(not main())
