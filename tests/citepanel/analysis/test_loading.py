"""A sample's tables must hold just what `read_rows` gives."""

import shutil
import warnings
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capture.errors import InputError
from capture.study.folder import Study, open_study
from capture.study.ledger import Ledger, header_of, read_ledger
from capture.study.records import Ending, Reading, Resolution, Selection
from citepanel import read_rows
from citepanel.analysis.loading import load_sample
from tests.written_studies import FIRST_DAY, WrittenTrial, write_study

LINKS = st.sampled_from(["a.example/1", "a.example/2", "docs.b.example/1", "?a.example", "?"])
ENDS = ["https://a.example/1", "https://c.example/", None]
TRIES = st.builds(
    lambda prompt, window, links, outcome, ending, place: WrittenTrial(
        prompt,
        " ".join(links),
        window=window,
        outcome=outcome,
        places=[("A Shop", "https://shop.example/")] * place,
        attempt={"ending": ending, "draw": 1},
    ),
    st.sampled_from(["p1", "p2", "p3"]),
    st.sampled_from(["W1", "W2"]),
    st.lists(LINKS, max_size=5),
    st.sampled_from([None, None, None, "absent", "walled", "unrecognised"]),
    st.sampled_from([Ending.FINISHED] * 3 + [Ending.CUT]),
    st.booleans(),
)


def of_rows(folder):
    with warnings.catch_warnings(action="ignore"):
        rows = read_rows(folder)
    return {
        row.attempt_id: (
            (row.window, row.engine, row.prompt_id, row.draw, row.outcome, row.status, row.reason),
            [
                (link.key, link.url, link.site, len(link.positions), min(link.positions or [None]))
                for link in row.citations * (row.status == "completed")
            ],
            [(place.name, place.website) for place in row.places * (row.status == "completed")],
        )
        for row in rows
    }


def of_sample(folder):
    sample = load_sample(open_study(folder))
    names = ("window", "engine", "prompt_id", "draw", "outcome", "status", "reason")
    return {
        line["attempt_id"]: (
            tuple(line[name] for name in names),
            sample.citations.filter(trial=line["trial"])
            .select("key", "url", "site", "entries", "position")
            .rows(),
            sample.places.filter(trial=line["trial"]).select("name", "website").rows(),
        )
        for line in sample.trials.to_dicts()
    }


def readings_of(study):
    paths = [path for window in study.windows() for path in study.window_ledgers(window)]
    return [
        (path, line) for path in paths for line in read_ledger(path) if isinstance(line, Reading)
    ]


def read_again(study, path, reading, *, select):
    """By another rule, which loses the first citation."""
    header, later = header_of(path), FIRST_DAY + timedelta(days=30)
    changes = {"rule": "newer", "read_at": later, "citations": reading.citations[1:]}
    choice = Selection(window=header.window, engine="aio", rule="newer", selected_at=later)
    header = header.model_copy(update={"opens": [], "created_at": later})
    Ledger(path.parent, header, reading.model_copy(update=changes), *[choice] * select).close()


@given(tries=st.lists(TRIES, min_size=1, max_size=8), data=st.data())
def test_retries_rereadings_and_redirects_count_as_in_the_rows(tmp_path_factory, tries, data):
    for number, trial in enumerate(tries, 1):
        trial.attempt["attempt"] = number
    study = Study(write_study(tmp_path_factory.mktemp("study"), tries))
    readings = readings_of(study)
    with closing(Ledger(study.resolutions)) as log:
        for link in (link for _, read in readings for link in read.citations if not link.url):
            url = data.draw(st.sampled_from(ENDS))
            ending = "resolved" if url else "failed"
            log.append(
                Resolution(raw_url=link.raw_url, url=url, ending=ending, resolved_at=FIRST_DAY)
            )
    for path, reading in data.draw(st.lists(st.sampled_from(readings), max_size=2, unique_by=id)):
        read_again(study, path, reading, select=data.draw(st.booleans()))
    assert of_sample(study.folder) == of_rows(study.folder)


def test_a_study_of_the_first_format_loads_as_its_rows():
    kept = Path(__file__).parents[2] / "studies" / "format-1" / "study"
    assert of_sample(kept) == of_rows(kept) != {}


def test_a_damaged_line_is_refused_and_a_shortened_ledger_warned_of(study):
    write_study(study, [WrittenTrial("p1", "a.example"), WrittenTrial("p2", "b.example")])
    (ledger,) = Study(study).window_ledgers("W1")
    lines = ledger.read_bytes().splitlines(keepends=True)
    ledger.write_bytes(b"".join(lines[:4]))
    sample = load_sample(Study(study))
    assert (sample.trials.height, sample.not_asked) == (1, {("W1", "aio", "uk"): ["p2"]})
    assert "missing" in sample.warnings[0]
    ledger.write_bytes(b"".join([*lines[:3], b"{}\n", *lines[4:]]))
    with pytest.raises(InputError, match=r"Line 4 .* is damaged"):
        load_sample(Study(study))


def test_a_copy_of_a_windows_folder_adds_no_trial(study):
    write_study(
        study, [WrittenTrial("p1", "a.example"), WrittenTrial("p1", "b.example", window="W2")]
    )
    before = of_rows(study)
    shutil.copytree(study / "ledgers/W1", study / "ledgers/W1 - Copy")
    assert load_sample(Study(study)).trials.height == len(read_rows(study)) == 2
    assert of_sample(study) == before


def test_a_number_that_no_table_could_hold_is_damage(study):
    write_study(study, [WrittenTrial("p1", "a.example", attempt={"draw": 2**70})])
    with pytest.raises(InputError, match="damaged"):
        load_sample(Study(study))
