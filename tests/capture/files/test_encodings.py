"""A file that is not Unicode says how it was read."""

import pytest

from capture.files.encodings import served_text
from capture.study.settings import write_settings
from tests.in_process import invoked
from tests.samples import card, overview_page

SETTINGS = '[brand]\nname = "Şişli Diş"\ndomains = ["sisli.example"]\n'


def status(folder, encoding):
    (folder / "study.toml").write_bytes(SETTINGS.encode(encoding))
    (folder / "panel.csv").write_text("prompt\ntea\n")
    return invoked("run", "W1", "--dry-run", "--study", folder).stderr


def test_settings_in_a_code_page_say_once_how_they_were_read(tmp_path, monkeypatch):
    assert status(tmp_path, "cp1254").count('read as cp1252, which gives "Þiþli Diþ"') == 1
    monkeypatch.setattr("locale.getencoding", lambda: "cp1254")
    assert 'read as cp1254, which gives "Şişli Diş"' in status(tmp_path, "cp1254")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_needs_no_word(tmp_path, encoding):
    assert "read as" not in status(tmp_path, encoding)


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
def test_changing_a_setting_does_not_make_misread_letters_permanent(tmp_path):
    path = tmp_path / "study.toml"
    path.write_bytes(SETTINGS.encode("cp1254"))
    write_settings(path, {"panel": "new.csv"})
    assert {'name = "Şişli Diş"', 'panel = "new.csv"'} <= set(path.read_text("cp1254").split("\n"))


def test_a_saved_page_in_a_code_page_says_so(tmp_path):
    page = overview_page("Un café.", card("https://a.example/"))
    (tmp_path / "page.html").write_bytes(page.encode("cp1252"))
    done = invoked("extract", tmp_path / "page.html")
    assert "Un café." in done.stdout
    assert "read as cp1252" in done.stderr


@pytest.mark.parametrize(
    ("body", "charset", "text"),
    [
        ("3 €".encode("cp1252"), "ISO-8859-1", "3 €"),
        ('<meta charset="shift_jis">潮'.encode("cp932"), None, '<meta charset="shift_jis">潮'),
        ("3 € é".encode()[:-1], None, "3 € \ufffd"),
        ("é".encode("utf-16"), "no-such-encoding", "é"),
    ],
)
def test_a_served_page_reads_as_in_a_browser(body, charset, text):
    assert served_text(body, charset) == text
