import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capture.errors import InputError
from capture.panel.reading import MAX_PROMPTS, read_panel

CLEAN = 'id,prompt,category\nA1,"café, near me",WEB\nA2,"say ""hi""",SEO\n'
PROMPTS = [("A1", "café, near me", {"category": "WEB"}), ("A2", 'say "hi"', {"category": "SEO"})]
OBJECTS = [{"id": id_, "prompt": text, **columns} for id_, text, columns in PROMPTS]


@pytest.fixture
def read(tmp_path):
    def read(content, name="panel.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_panel(tmp_path / name)

    return read


SAVES = {
    "clean.csv": CLEAN,
    "excel-utf8.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel-ansi.csv": CLEAN.encode("cp1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "excel-unicode.txt": 'id\tprompt\tcategory\nA1\tcafé, near me\tWEB\nA2\tsay "hi"\tSEO'.encode(
        "utf-16"
    ),
    "semicolons.csv": 'sep=;\nID;Prompt;category\nA1;café, near me;WEB\nA2;"say ""hi""";SEO\n',
    "title.csv": "Prompts,,\n,,\n" + CLEAN + ",,\n\n",
    "padded.csv": CLEAN.replace("A1,", " A1 , ").replace("id,prompt", "Prompt ID, Query "),
    "pasted.csv": CLEAN.replace("near me", "near\xa0me"),
    "panel.json": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"prompts": OBJECTS}),
    "panel.jsonl": "\n".join(map(json.dumps, OBJECTS)),
}


@pytest.mark.parametrize("name", SAVES)
def test_every_way_of_saving_reads_the_same(read, name):
    panel = read(SAVES[name], name)
    assert [(p.id, p.text, p.columns) for p in panel.prompts] == PROMPTS
    assert panel.sha256() == read(CLEAN).sha256()


def test_a_guessed_encoding_is_warned_of_with_a_sample(read):
    (warning,) = read(CLEAN.encode("cp1252")).warnings
    assert "cp1252" in warning
    assert "café" in warning


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("лучшее агентство", "cp1251"), ("广告公司", "gbk"), ("najlepszy mały sklep", "cp1250")],
)
def test_another_code_page_is_read_rightly_or_refused(read, text, encoding):
    try:
        assert read(f"prompt\n{text}\n".encode(encoding)).prompts[0].text == text
    except InputError as error:
        assert "CSV UTF-8" in str(error)


@pytest.mark.parametrize(("name", "header"), [("panel.csv", "Keyword\n"), ("panel.txt", "")])
def test_one_column_keeps_commas_and_quotes(read, name, header):
    lines = ["cost, per month; in RM", '"best" agency', "question", "email, text, or call", "x"]
    assert [p.text for p in read(header + "\n".join(lines), name).prompts] == lines


def test_derived_ids_follow_the_text_not_the_order(read):
    one, other = read("prompt\na\nb\n"), read("prompt\nb\na\n")
    assert [p.id for p in one.prompts] == [p.id for p in reversed(other.prompts)]
    assert one.sha256() == other.sha256() != read("prompt\na\nc\n").sha256()


def test_among_several_likely_columns_the_prompt_wins_and_is_named(read):
    panel = read("id,Keyword,Prompt text\nA,seo,which agency is best\n")
    assert panel.prompts[0].text == "which agency is best"
    assert "Prompt text is what is asked" in panel.warnings[0]


def test_a_line_with_no_prompt_is_reported(read):
    assert "skipped: 3" in read("id,prompt\nA,one\nB,\n").warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,prompt\n\n", "is empty"),
        ("id,prompt\nA,one\na,two\n", "lines 2 and 3 have a duplicate id a"),
        ("prompt\none\none\n", "duplicate prompt"),
        ("id,soalan\nA,one\n", "no column is headed prompt"),
        ("id,prompt\nA,cost, per month\n", "line 2 has more cells"),
        ('id,prompt\nA,"open\nB,two\n', "line 2 cannot be read"),
        ("prompt,Prompt\na,b\n", "two columns"),
        ("prompt\na\x1b[31m\n", "control character"),
        ("prompt\n" + "x" * 9000, "over 8,192"),
        (b"PK\x03\x04", "workbook"),
        ("prompt\n" + "\n".join(map(str, range(MAX_PROMPTS + 1))), "more than 100,000"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_panel_names_its_fault(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


CELLS = st.text(st.sampled_from("ab ,;\t|\"'=&#+é中\n"), max_size=12).map(lambda text: f"<{text}>")


@given(texts=st.lists(CELLS, min_size=1, max_size=4), separator=st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(tmp_path_factory, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "prompt"), *enumerate(texts)])
    path = tmp_path_factory.mktemp("panel") / "panel.csv"
    path.write_bytes(file.getvalue().encode())
    assert [prompt.text for prompt in read_panel(path).prompts] == texts
