from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capture.files.safe_names import safe_name
from capture.profile import Profile, load_profile
from citepanel import InputError
from extractors.outcomes import Engine


def write(folder, text, name="own.toml", encoding="utf-8"):
    (folder / "profiles").mkdir(parents=True, exist_ok=True)
    (folder / "profiles" / name).write_text(text, encoding)


@pytest.mark.parametrize(
    ("name", "gl", "timezone"),
    [
        ("malaysia", "my", "Asia/Kuala_Lumpur"),
        ("us", "us", "America/New_York"),
        ("uk", "gb", "Europe/London"),
    ],
)
def test_shipped_profiles(tmp_path, name, gl, timezone):
    _, profile = load_profile(name.upper(), tmp_path)
    assert (profile.gl, profile.hl, profile.timezone) == (gl, "en", timezone)
    assert (profile.pause, profile.timeout, profile.absent_after) == (20, 45, 3)


def test_the_studys_profile_comes_before_the_users_and_the_shipped_one(tmp_path, home):
    write(home, 'gl = "sg"', "malaysia.toml")
    assert load_profile("malaysia", tmp_path)[1].gl == "sg"
    write(tmp_path, 'gl = "id"', "malaysia.toml")
    assert load_profile("malaysia", tmp_path)[1].gl == "id"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_as_notepad_saves_it(tmp_path, encoding):
    write(
        tmp_path,
        'GL = "MY"\nLocale = "en_my"\ntimezone = "asia/kuala_lumpur"',
        "Own.toml.txt",
        encoding,
    )
    assert load_profile("own", tmp_path) == (
        "own",
        Profile(gl="my", locale="en-MY", timezone="Asia/Kuala_Lumpur"),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('hl = "en"', "gl is missing"),
        ('gl = "malaysia"', "two-letter"),
        ('gl = "my"\npuase = 3', "did you mean pause"),
        ('gl = "my"\npause = -1', "greater than or equal to 0"),
        ('gl = "my"\ntimezone = "Mars/Base"', "IANA"),
        ('gl = "my"\nparams = { udm = 14 }', "sets udm itself"),
        ("gl = “my”", "curly quotes"),
        ('gl = "my"\nbrowser_path = "C:\\Users\\x"', "single quotes"),
        ('gl = "my"\nbrowser_path = "C:\\bin\\new"', "single quotes"),
    ],
)
def test_a_bad_profile_names_its_fault(tmp_path, text, message):
    write(tmp_path, text)
    with pytest.raises(InputError, match=message):
        load_profile("own", tmp_path)


@given(st.text(min_size=1))
def test_any_prompt_goes_into_the_address_unchanged(prompt):
    profile = Profile(gl="my", params={"uule": "w+CAIQ="})
    url = profile.search_url("https://www.google.com", prompt, Engine.AI_MODE)
    assert parse_qs(urlsplit(url).query) == {
        "q": [prompt],
        "gl": ["my"],
        "hl": ["en"],
        "uule": ["w+CAIQ="],
        "udm": ["50"],
    }


@pytest.mark.parametrize(
    "name",
    [
        "",
        "..",
        "../W1",
        "a\\b",
        "W:1",
        "W1.",
        "W1 ",
        "con",
        "NUL.txt",
        "COM1",
        "a\nb",
        "W?",
        "x" * 65,
    ],
)
def test_names_that_some_system_refuses(name):
    with pytest.raises(InputError, match="cannot name a window"):
        safe_name(name, "window", "W1")


@pytest.mark.parametrize("name", ["W1", "2027-01-04", "week 1.5", "第1週", "console"])
def test_ordinary_names(name):
    assert safe_name(name, "window", "W1") == name
