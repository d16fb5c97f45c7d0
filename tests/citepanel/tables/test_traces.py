"""Every figure that a table can trace opens exactly the things that it counts."""

import random

import pytest

from citepanel.report.build import ReportRequest, prepare_report
from tests.citepanel.coding.commands import code
from tests.written_studies import BRANDS, simulated, write_study

# A table, its traced column, and the columns with that figure's hits, most hits and denominator.
FIGURES = [
    ("rates", "searches_rate", "hits", "hits_most", "searches"),
    ("brands", "cited_rate", "cited", "cited_most", "searches"),
    ("brands", "cited_answers_rate", "cited", "cited_most", "completed"),
    ("brands", "mentioned_rate", "mentioned", "mentioned_most", "text_searches"),
    ("brands", "both_rate", "both", "both_most", "text_searches"),
    ("brands", "named_first", "named_first", "named_first", "voice"),
    ("brands", "voice_rate", "voice", "voice", "all_voices"),
    ("sites", "pages", "pages", "pages", "pages"),
    ("T3", "citations", "citations", "citations", "of"),
    ("T7", "kept", "kept", "kept", "of"),
    ("sites", "cited_rate", "cited", "cited_most", "searches"),
    ("sites", "answers_rate", "cited", "cited_most", "completed"),
    ("gaps", "rival_found", "rival_found", "rival_found", "completed"),
    ("changes", "before", "before", "before_most", "before_searches"),
    ("changes", "after", "after", "after_most", "after_searches"),
]
# A table, its traced column, and the columns that add up to the trials that it is made from.
TOTALS = [
    ("steps", "change", ["before_searches", "after_searches"]),
    ("outcomes", "walled", ["walled"]),
    ("conditions", "searches", ["searches"]),
    ("T1", "error", ["error"]),
    ("T9", "draws", ["draws"]),
]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """The report's tables for a study with gaps, failures, hidden links and missing texts."""
    chance = random.Random(2)
    trials = [trial for trial in simulated(prompts=8, draws=3, sites=12) if chance.random() > 0.1]
    for trial in chance.sample(trials, 24):
        trial.outcome, trial.cites = chance.choice(["walled", "absent"]), ""
    for trial in chance.sample([trial for trial in trials if trial.cites], 16):
        trial.cites, trial.text = f"{trial.cites} ?", chance.choice(["", trial.text])
    study = write_study(tmp_path_factory.mktemp("uneven"), trials, BRANDS)
    code(study, "draft", "--offline")
    return prepare_report(ReportRequest(study)).findings.result.by_name


@pytest.mark.parametrize(("name", "column", "hits", "most", "whole"), FIGURES)
def test_a_fraction_opens_its_hits_and_its_denominator(tables, name, column, hits, most, whole):
    table = tables[name]
    assert len(table)
    for line in table.lines:
        assert table.tracers[column](line).counts == (line[hits], line[most], line[whole])


@pytest.mark.parametrize(("name", "column", "parts"), TOTALS)
def test_any_other_figure_opens_the_trials_that_it_is_made_from(tables, name, column, parts):
    table = tables[name]
    assert len(table)
    for line in table.lines:
        trials = table.tracers[column](line).things["trial"]
        trials = trials.explode() if trials.dtype.is_nested() else trials
        assert trials.n_unique() == sum(line[part] for part in parts)
