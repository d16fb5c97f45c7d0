"""A test without the `browser` or `model` marker cannot slow down the quick run with either."""

import pytest
from playwright.async_api import Error

from capture.browser.launch import working_browser
from capture.profile import Profile
from citepanel.verification.model.catalogue import MODELS
from tests.samples import in_thread


def test_an_unmarked_test_cannot_start_a_browser():
    with pytest.raises(Error, match=r"needs-pytest\.mark\.browser"):
        in_thread(working_browser, Profile(gl="my"))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_an_unmarked_test_finds_no_model(model):
    hub = pytest.importorskip("huggingface_hub")
    assert not hub.try_to_load_from_cache(model.repository, "config.json", revision=model.revision)
