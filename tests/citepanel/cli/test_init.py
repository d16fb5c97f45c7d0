"""`citepanel init` with a brand, and the settings that it leaves for people to edit."""

import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capture.errors import InputError
from capture.study.folder import Study
from capture.study.new_settings import new_settings_text
from capture.study.settings import Settings, write_settings

BRANDS = ["--brand", "Acme", "--brand", "ACME Ltd", "--domain", "https://www.acme.example/"]
BRANDS += ["--competitor", 'O"Neil \\ 中文=oneil.example,oneil.test', "--competitor", "Quill"]
PASTED = '\n[[competitors]]\nname = "Pasted"\n'


@pytest.fixture
def edit(study):
    """Changes study.toml as a person would, and returns the settings that it then has."""

    def edit(change):
        path = study / "study.toml"
        path.write_text(change(path.read_text("utf-8")), "utf-8")
        return Study(study).settings()

    return edit


def test_the_brand_comes_first_and_the_file_can_still_be_edited(cli, study, edit):
    assert cli("init", study, *BRANDS, "--profile", "us", "--profile", "UK").returncode == 0
    assert next(iter(tomllib.loads((study / "study.toml").read_text("utf-8")))) == "brand"
    edit(lambda text: re.sub(r"# (cost_cap|\[subpanels|draws =)", r"\1", text) + PASTED)
    write_settings(study / "study.toml", {"panel": "new.csv", "window_order": ["W1"]})
    settings = Study(study).settings()
    assert (settings.brand.names, settings.brand.domains) == (
        ["Acme", "ACME Ltd"],
        ["acme.example"],
    )
    assert [(brand.name, brand.domains) for brand in settings.competitors] == [
        ('O"Neil \\ 中文', ["oneil.example", "oneil.test"]),
        ("Quill", []),
        ("Pasted", []),
    ]
    assert (settings.profiles, settings.cost_cap, settings.draws) == (["us", "uk"], 25, 1)
    assert (settings.panel, settings.window_order) == ("new.csv", ["W1"])
    assert settings.subpanels["aio"].draws == 2


def test_the_example_at_the_top_works_once_it_is_uncommented(cli, study, edit):
    cli("init", study)
    text = (study / "study.toml").read_text("utf-8")
    assert (Study(study).settings().brand, text.index("brand.name") < text.index("panel =")) == (
        None,
        True,
    )
    settings = edit(lambda text: re.sub(r"(?m)^# (?=brand\.|  \{|\])", "", text))
    assert (settings.brand.name, settings.competitors[0].name) == ("Harbor Ledger", "Tallyhouse")


def test_a_setting_below_a_pasted_competitor_is_told_where_to_go(cli, study, edit):
    cli("init", study)
    with pytest.raises(InputError, match=r"cost_cap is below .* above the first heading"):
        edit(lambda text: f"{text}{PASTED}cost_cap = 5\n")


@given(
    st.lists(st.sampled_from("a\"'\\#={}[]\n\t\x00\x1b\x7f\u2028é中😀"), min_size=1).map("".join)
)
def test_any_name_stays_text(name):
    values = Settings().model_dump(mode="json") | {"brand": {"name": name}}
    text = new_settings_text(values | {"competitors": [{"name": name}]}, dict.fromkeys(values))
    assert tomllib.loads(text)["brand"] == {"name": name, "competitors": [{"name": name}]}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--competitor", "Quill=quill.example"], "No brand is named"),
        (["--brand", "Acme", "--domain", "acme"], "such as acme.com"),
        (["--brand", "A", "--domain", "a.example", "--competitor", "B=a.example"], "both tracked"),
        (["--profile", "us", "--profile", "mars"], "no profile called mars"),
    ],
)
def test_bad_options_make_no_study(cli, study, words, message):
    done = cli("init", study, *words)
    assert (done.returncode, message in done.stderr, study.exists()) == (2, True, False)
