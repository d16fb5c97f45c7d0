import os
import shlex

import pytest

from capture.browser.launch import working_browser
from capture.profile import Profile
from tests.samples import in_thread

# Stands in for a system that forbids the sandbox, and notes how it was started.
WRAPPER = """#!/bin/sh
case "$*" in
  *--no-sandbox*) echo off >> "$0.log"; exec {program} "$@" ;;
  *) echo on >> "$0.log"; echo "No usable sandbox!" >&2; exit 1 ;;
esac
"""


@pytest.mark.skipif(os.name != "posix", reason="wraps the browser in a shell script")
def test_the_sandbox_is_tried_first_and_left_off_only_where_it_fails(
    tmp_path, monkeypatch, browser_type_launch_args
):
    wrapper = tmp_path / "browser"
    program = shlex.quote(str(browser_type_launch_args["executable_path"]))
    wrapper.write_text(WRAPPER.format(program=program))
    wrapper.chmod(0o755)
    monkeypatch.setattr("capture.browser.launch.is_root", lambda: False)
    browser = in_thread(working_browser, Profile(gl="my", browser_path=str(wrapper)))
    assert (tmp_path / "browser.log").read_text().split() == ["on", "off"]
    assert not browser.sandboxed
