"""From a machine that has only Python to a captured window, or to passing tests.

    python bootstrap.py demo [options of `citepanel demo`]
    python bootstrap.py test [options of pytest]

Both keep their packages in .venv, beside this file. Only the standard library is used here.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CITEPANEL = PYTHON.with_name("citepanel.exe" if os.name == "nt" else "citepanel")
OLDEST_PYTHON = (3, 11)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: object, cwd: "Path | None" = None) -> int:
    return subprocess.run([str(word) for word in command], cwd=cwd).returncode


def has_pip(python: object) -> bool:
    try:
        done = subprocess.run([str(python), "-m", "pip", "--version"], capture_output=True)
    except OSError:
        return False
    return done.returncode == 0


def make_environment() -> "list[object]":
    """Returns the pip command that installs into it."""
    if not has_pip(PYTHON):
        say(f"Making the environment {ENVIRONMENT}")
        venv = [sys.executable, "-m", "venv", "--clear", str(ENVIRONMENT)]
        # Debian and Ubuntu ship venv without the part that gives it pip.
        if subprocess.run(venv, capture_output=True).returncode:
            if not has_pip(sys.executable) or run(*venv, "--without-pip"):
                sys.exit(
                    "Python cannot make an environment here. On Debian or Ubuntu, run "
                    f"`sudo apt-get install python3-venv`. Also check that {ROOT} is writable."
                )
            return [sys.executable, "-m", "pip", "--python", PYTHON]
    return [PYTHON, "-m", "pip"]


def install(extras: str) -> None:
    """Skipped when the same requirements were installed before, for this same folder."""
    stamp = ENVIRONMENT / f"installed{extras}.txt"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.is_file() and stamp.read_text("ascii") == wanted:
        return
    pip = make_environment()
    say("Installing citepanel and the packages that it needs")
    options = ["--quiet", "--disable-pip-version-check", "--editable", f".{extras}"]
    if run(*pip, "install", *options, cwd=ROOT):
        sys.exit("The packages could not be installed. Check the network, and try again.")
    stamp.write_text(wanted, "ascii")


def main(arguments: "list[str]") -> int:
    if sys.version_info[:2] < OLDEST_PYTHON:
        say("citepanel needs Python 3.11 or later: https://www.python.org/downloads/")
        return 2
    if not arguments or arguments[0] not in ("demo", "test"):
        say(__doc__)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    task, *options = arguments
    install("[dev]" if task == "test" else "[api]")
    if status := run(CITEPANEL, "browser", "install"):
        return status
    if task == "test":
        say("Trying the entailment models. If they cannot be had, their tests are skipped.")
        run(CITEPANEL, "verify", "pairs", ROOT / "docs/example/pairs.jsonl")
        return run(
            PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *options, cwd=ROOT
        )
    status = run(CITEPANEL, "demo", *options)
    activate = r".venv\Scripts\activate" if os.name == "nt" else "source .venv/bin/activate"
    say(f"\nTo have `citepanel` on the PATH of this terminal, run: {activate}")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
