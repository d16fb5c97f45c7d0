import pytest


@pytest.fixture(scope="module", autouse=True)
def _no_backing_off():
    """These tests fail many loads in a row on purpose. The window's tests check the back-off."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("capture.window.browser_runner.wait_after", lambda _, pause: pause)
        yield
