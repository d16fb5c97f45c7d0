"""Installs citepanel on a machine that has only Python, and runs the demo, the tests or a shell.

    python bootstrap.py demo           captures a demo study
    python bootstrap.py shell          makes `citepanel` a command of this terminal, in any folder
    python bootstrap.py test           runs all tests, skipping those of models that are not here
    python bootstrap.py test --quick   leaves out the tests that need a browser or a model
    python bootstrap.py test --models  downloads the two models (950 MB) and requires their tests

Further options go to `citepanel demo` or to pytest. Packages are kept in .venv, beside this file.
"""

# This file runs before anything is installed, so it imports only the standard library.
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
    """Makes .venv if it is missing, and returns the pip command that installs into it."""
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
    """Returns the cause of a failed install and its remedy, from what pip wrote on stderr."""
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
    """Installs citepanel, unless the same requirements were installed before for this folder."""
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
    """Opens a shell with .venv on its PATH, since PowerShell by default refuses `activate`."""
    if os.name == "nt":
        shell = ["cmd"] if "PROMPT" in os.environ else ["powershell", "-NoLogo"]  # cmd sets PROMPT.
    else:
        shell = [os.environ.get("SHELL") or "sh"]
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    say("`citepanel` now works here, in any folder, until you type `exit` or close the terminal.")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command that is running.
    return run(*shell)


def python_command() -> str:
    """Returns Python's name here. Windows may have only `py`, and macOS has only `python3`."""
    names = ("py", "python") if os.name == "nt" else ("python", "python3")
    return next(filter(shutil.which, names), sys.executable)


def run_demo(options: "list[str]") -> int:
    if status := run(CITEPANEL, "browser", "install"):
        return status
    status = run(CITEPANEL, "demo", *options)
    say(f"\nTo use `citepanel` in a terminal, first run this in {ROOT}:")
    say(f"  {python_command()} bootstrap.py shell")
    return status


def run_tests(options: "list[str]") -> int:
    quick, with_models = "--quick" in options, "--models" in options
    if quick and with_models:
        say("--quick leaves out the tests that --models requires. Choose one of the two.")
        return 2
    install("[dev]")
    # Browser tests depend on timing, so only two of them run at once.
    workers = "auto" if quick else "2"
    pytest_options = [f"--numprocesses={workers}", "--dist=loadfile", "--no-loadscope-reorder"]
    if quick:
        pytest_options += ["-m", "not browser and not model"]
    elif status := run(CITEPANEL, "browser", "install"):
        return status
    if with_models:
        say("Downloading the two models, unless they are here already.")
        # The example has pairs for both models, and judging a pair downloads its model.
        if status := run(CITEPANEL, "verify", "pairs", ROOT / "docs/example/pairs.jsonl"):
            return status
        os.environ["REQUIRE_MODELS"] = "1"
    pytest_options += [option for option in options if option not in ("--quick", "--models")]
    return run(PYTHON, "-m", "pytest", *pytest_options, cwd=ROOT)


def main(arguments: "list[str]") -> int:
    if sys.version_info[:2] < OLDEST_PYTHON:
        say("citepanel needs Python 3.11 or later: https://www.python.org/downloads/")
        return 2
    if not arguments or arguments[0] not in ("demo", "test", "shell"):
        say(__doc__)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    task, *options = arguments
    if task == "test":
        return run_tests(options)
    install("[api]")
    return open_shell() if task == "shell" else run_demo(options)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
