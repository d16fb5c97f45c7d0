import shutil

import pytest

from tests.capture.browser.assist.person import Person, running


@pytest.fixture
def person(tmp_path, display):
    if not (shutil.which("xdotool") and shutil.which("chromium") and display):
        pytest.skip("real key presses need xdotool, Xvfb and a Chromium that takes extensions")
    person = Person(tmp_path / "everyday browser", display)
    yield person
    person.quit()


@pytest.fixture
def assisted(program, study):
    """Starts `run W1 --assist` on a server."""
    command = [program, "run", "W1", "--assist", "--base-url"]
    return lambda server, *options: running([*command, server.url, *options], study)
