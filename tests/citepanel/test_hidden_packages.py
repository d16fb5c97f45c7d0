"""A user's own `capture.py` or `extractors.py`, beside the script that imports citepanel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import citepanel
from tests.samples import posix_only

NO_BYTECODE = shutil.ignore_patterns("__pycache__")


def python_in(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["capture.py", "extractors.py", "capture/__init__.py"])
def test_the_file_to_rename_is_named_and_not_run(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("print('ran')")
    done = python_in(tmp_path, "-c", "import citepanel")
    hiding = name.split("/")[0]
    assert f"{tmp_path / hiding} hides the package" in done.stderr
    assert f"Rename it, for example to my_{hiding}." in done.stderr
    assert (done.returncode, done.stdout) == (1, "")


def test_a_script_that_is_itself_called_capture_is_told_so(tmp_path):
    (tmp_path / "capture.py").write_text("import citepanel")
    assert "my_capture.py" in python_in(tmp_path, "capture.py").stderr


def test_the_command_gives_the_message_without_a_traceback(tmp_path):
    (tmp_path / "extractors.py").touch()
    done = python_in(tmp_path, "-m", "citepanel", "--help")
    assert "my_extractors.py" in done.stderr
    assert "Traceback" not in done.stderr


def test_other_files_hide_nothing(tmp_path):
    (tmp_path / "my_capture.py").touch()
    done = python_in(tmp_path, "-c", "import citepanel; print(citepanel.__version__)")
    assert done.stdout.strip().count(".") == 2


def test_a_folder_with_no_python_in_it_hides_nothing(tmp_path):
    (tmp_path / "capture").mkdir()
    assert python_in(tmp_path, "-m", "citepanel", "--version").stdout.startswith("citepanel ")


@posix_only
def test_an_install_made_of_linked_files_hides_nothing(tmp_path):
    for package in ("capture", "citepanel", "extractors"):
        source = Path(citepanel.__file__).parents[1] / package
        shutil.copytree(source, tmp_path / package, copy_function=os.symlink, ignore=NO_BYTECODE)
    done = python_in(tmp_path, "-c", "import citepanel; print(citepanel.__file__)")
    assert done.stdout.startswith(str(tmp_path))
