import os

import pytest

from capture.replay.server import ReplayServer
from citepanel.verification.model.catalogue import MODELS
from citepanel.verification.model.files import NoModelError, model_folder
from tests.citepanel.verification.commands import PRICES, price_list


@pytest.fixture(autouse=True)
def _own_priority(monkeypatch):
    """A priority cannot be raised again, and later tests of this process time a browser."""
    monkeypatch.setattr("citepanel.verification.claims.checking.lower_priority", lambda: None)


@pytest.fixture
def server():
    with ReplayServer(lambda search: None) as running:
        running.pages[PRICES] = price_list()
        yield running


@pytest.fixture(scope="session")
def models():
    """Their folders. `python bootstrap.py test` downloads them, and CI may not go without."""
    try:
        return {model: model_folder(model, None, print) for model in MODELS}
    except NoModelError as error:
        (pytest.fail if os.environ.get("REQUIRE_MODELS") else pytest.skip)(str(error))


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("citepanel.verification.model.files.find_spec", lambda name: None)
