"""From a machine that has only Python to a captured window, or to passing tests.

    python bootstrap.py demo [options of `citepanel demo`]
    python bootstrap.py test [options of pytest]
    python bootstrap.py shell      makes `citepanel` a command of this terminal, in any folder

All keep their packages in .venv, beside this file. Only the standard library is used here.
"""

import hashlib
import os
import re
import shutil
import signal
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


def why_not_installed(errors: str) -> str:
    """The cause and the remedy, from what pip wrote on stderr."""
    missing = re.findall(r"No matching distribution found for ([\w.-]+)", errors)
    # pip says the same of a package when it cannot ask. It asks first for setuptools, whose one
    # wheel serves every machine.
    if "setuptools" in missing or re.search("Retrying|Could not fetch URL|timed out", errors):
        return (
            "The packages could not be downloaded. Check the network, and try again. "
            "Behind a proxy, set HTTPS_PROXY to its address."
        )
    if missing or "ResolutionImpossible" in errors:
        package = f"The package {missing[0]}" if missing else "One of the packages above"
        return (
            f"{package} has no wheel (a ready-built copy) for this Python on this machine. "
            "Install the 64-bit Python 3.13 from https://www.python.org/downloads/ (on Windows, "
            f"not the one for ARM), and delete the folder {ENVIRONMENT}. Then run this command "
            f"again, with `{'py -3.13' if os.name == 'nt' else 'python3.13'}` in place of `python`."
        )
    return "The packages could not be installed. The cause is in the lines above."


def install(extras: str) -> None:
    """Skipped when the same requirements were installed before, for this same folder."""
    stamp = ENVIRONMENT / f"installed{extras}.txt"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.is_file() and stamp.read_text("ascii") == wanted:
        return
    pip = make_environment()
    say("Installing citepanel and the packages that it needs")
    # Without a wheel, pip would start a compiler, which few users have.
    options = ["--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    command = [*map(str, pip), "install", *options, "--editable", f".{extras}"]
    done = subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        say(done.stderr)
        sys.exit(why_not_installed(done.stderr))
    stamp.write_text(wanted, "ascii")


def open_shell() -> int:
    """It runs no script, since PowerShell's default policy refuses `activate`."""
    if os.name == "nt":
        shell = ["cmd"] if "PROMPT" in os.environ else ["powershell", "-NoLogo"]  # cmd sets PROMPT.
    else:
        shell = [os.environ.get("SHELL") or "sh"]
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    say("`citepanel` now works here, in any folder, until you type `exit` or close the terminal.")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command that is running.
    return run(*shell)


def python_command() -> str:
    """Windows may have only `py`, and macOS has only `python3`."""
    names = ("py", "python") if os.name == "nt" else ("python", "python3")
    return next(filter(shutil.which, names), sys.executable)


def main(arguments: "list[str]") -> int:
    if sys.version_info[:2] < OLDEST_PYTHON:
        say("citepanel needs Python 3.11 or later: https://www.python.org/downloads/")
        return 2
    if not arguments or arguments[0] not in ("demo", "test", "shell"):
        say(__doc__)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    task, *options = arguments
    install("[dev]" if task == "test" else "[api]")
    if task == "shell":
        return open_shell()
    if status := run(CITEPANEL, "browser", "install"):
        return status
    if task == "test":
        say("Trying the entailment models. If they cannot be had, their tests are skipped.")
        run(CITEPANEL, "verify", "pairs", ROOT / "docs/example/pairs.jsonl")
        return run(
            PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *options, cwd=ROOT
        )
    status = run(CITEPANEL, "demo", *options)
    say(f"\nTo use `citepanel` in a terminal, first run this in {ROOT}:")
    say(f"  {python_command()} bootstrap.py shell")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
