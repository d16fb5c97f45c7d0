import random
from dataclasses import replace

import pytest

from tests.citepanel.coding.commands import code
from tests.citepanel.report.reading import Reader, written
from tests.citepanel.verification.conftest import _own_priority, server  # noqa: F401
from tests.written_studies import BRANDS, simulated, write_study

LONG_NAME = "The International Consolidated Bookkeeping Company"


@pytest.fixture
def reader(context):
    reader = Reader(context.new_page())
    yield reader
    assert reader.faults == []


@pytest.fixture(scope="session")
def jpeg(browser):
    tab = browser.new_page(viewport={"width": 900, "height": 1200})
    yield tab.screenshot(type="jpeg")
    tab.close()


@pytest.fixture(scope="session")
def uneven(tmp_path_factory):
    """A coded study with gaps, failures, hidden links, missing texts and a place on Maps."""
    chance = random.Random(2)
    trials = simulated(prompts=5, windows=3, draws=2, links=4, sites=9, results=3)
    trials = [trial for trial in trials if chance.random() > 0.05]
    for trial in chance.sample(trials, 5):
        trial.outcome, trial.cites = chance.choice(["walled", "absent"]), ""
    for trial in chance.sample([trial for trial in trials if trial.cites], 6):
        hidden = chance.choice(["?", "?reddit.com"])
        trial.cites, trial.text = f"{trial.cites} {hidden}", chance.choice(["", trial.text])
    trials[-1].places, trials[-2].text = [("Harbor Ledger KL", None)], "HarborLedger it is."
    for trial in trials:
        trial.prompt = "is Tallyhouse any good" if trial.prompt_id == "p04" else trial.prompt
    study = write_study(tmp_path_factory.mktemp("uneven"), trials, BRANDS)
    code(study, "draft", "--offline")
    return study


@pytest.fixture(scope="session")
def two_markets(tmp_path_factory):
    """A small study with a long name, long addresses, topics and two markets."""
    trials = [
        replace(trial, profile=profile, cites=f"{trial.cites} long.example/{'x' * 150}")
        for seed, profile in enumerate(["uk", "us"])
        for trial in simulated(prompts=6, windows=2, draws=1, sites=12, seed=seed, results=4)
    ]
    topics = {f"p0{number}": {"Topic": ["Tax", "Payroll"][number % 2]} for number in range(6)}
    settings = BRANDS.replace("Quillbook", LONG_NAME)
    return write_study(tmp_path_factory.mktemp("markets"), trials, settings, topics)


@pytest.fixture(scope="session")
def two_markets_page(two_markets):
    return written(two_markets)
