import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capture.errors import InputError
from capture.panel.panel_file import MAX_PROMPTS, read_panel
from capture.panel.prompts import Prompt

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
    "spaced.csv": 'id,category,prompt\nA1,WEB,"café, near me" \nA2,SEO,"say ""hi""" \n',
    "panel.json": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"prompts": OBJECTS}),
    "panel.jsonl": "\n".join(map(json.dumps, OBJECTS)),
    "commented.jsonl": "// exported today\n" + "\n".join(map(json.dumps, OBJECTS)),
    "settings.json": json.dumps({"text": "Q1", "engines": ["aio"], "prompts": OBJECTS}),
    "mixed-case.json": json.dumps(OBJECTS).replace('"prompt"', '"Prompt"', 1),
    "fenced.json": f"```json\n{json.dumps(OBJECTS)}\n```\n",
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "exported.csv": "Keyword,seo agency\nCountry,MY\n" + CLEAN,
    "twice.csv": CLEAN.replace("A2", "id,prompt,category\nA2"),
    "markdown.md": '|id|prompt|Category|\n|---|---|---|\n|A1|café, near me|WEB|\n|A2|say "hi"|SEO|',
    "json-inside.txt": json.dumps(OBJECTS),
    "csv-inside.json": CLEAN,
    "csv-inside.xlsx": CLEAN,
}


@pytest.mark.parametrize("name", SAVES)
def test_every_way_of_saving_reads_the_same(read, name):
    panel = read(SAVES[name], name)
    assert [(prompt.id, prompt.text, prompt.columns) for prompt in panel.prompts] == PROMPTS
    assert panel.sha256() == read(CLEAN).sha256()


def test_a_guessed_encoding_is_warned_of_with_a_sample(read):
    (warning,) = read(CLEAN.encode("cp1252")).warnings
    assert "cp1252" in warning
    assert "café" in warning


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("лучшее агентство", "cp1251"), ("广告公司", "gbk"), ("najlepszy mały sklep", "cp1250")],
)
def test_another_code_page_is_read_where_it_is_the_systems(read, monkeypatch, text, encoding):
    data = f"prompt\n{text}\n".encode(encoding)
    assert "read as cp1252" in read(data).warnings[0]
    monkeypatch.setattr("locale.getencoding", lambda: encoding)
    panel = read(data)
    assert panel.prompts[0].text == text
    assert f"read as {encoding}" in panel.warnings[0]


@pytest.mark.parametrize(("name", "header"), [("panel.csv", "Keyword\n"), ("panel.txt", "")])
def test_one_column_keeps_commas_and_quotes(read, name, header):
    lines = ["cost, per month; in RM", '"best" agency', "question", "email, text, or call", "x"]
    assert [prompt.text for prompt in read(header + "\n".join(lines), name).prompts] == lines


def test_derived_ids_follow_the_text_not_the_order(read):
    panel, reordered = read("prompt\na\nb\n"), read("prompt\nb\na\n")
    assert [prompt.id for prompt in panel.prompts] == [
        prompt.id for prompt in reversed(reordered.prompts)
    ]
    assert panel.sha256() == reordered.sha256() != read("prompt\na\nc\n").sha256()


def test_among_several_likely_columns_the_prompt_wins_and_is_named(read):
    panel = read("id,Keyword,Prompt text\nA,seo,which agency is best\n")
    assert panel.prompts[0].text == "which agency is best"
    assert "Prompt text is taken as the prompt" in panel.warnings[0]


def test_a_line_with_no_prompt_is_reported(read):
    assert "skipped: 3" in read("id,prompt\nA,one\nB,\n").warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,prompt\n\n", "is empty"),
        ("id,prompt\nA,one\na,two\n", "lines 2 and 3 have a duplicate id a"),
        ("prompt,retired\none,no\none,yes\n", "duplicate prompt"),
        ("id,soalan\nA,one\n", "no column is headed prompt"),
        ("id,prompt\nA,cost, per month\n", "line 2 has more cells"),
        ('id,prompt\nA,"open\nB,two\n', "line 2 cannot be read"),
        ("prompt,Prompt\na,b\n", "two columns"),
        ("prompt\na\x1b[31m\n", "control character"),
        ("prompt\n" + "x" * 9000, "over 8,192"),
        ("id,prompt\nA,#NAME?\n", "the prompt in line 2 is the spreadsheet error #NAME"),
        ("id,prompt\n#REF!,one\n", "the id in line 2 is the spreadsheet error"),
        ("Notes\nprompt,arm\n", "no column is headed prompt"),
        ("soalan\nsatu dua\n", "no column is headed prompt"),
        ("A1,best agency\nA2,cost of SEO\n", "no column is headed prompt"),
        ("prompt,evidenceTag,Evidence Tag\na,b,c\n", "two columns"),
        ("Prompt_,prompt\na,b\n", "two columns"),
        ("prompt" + "," * 1000 + "\na", "more than 1,000 columns"),
        ("prompt\n" + "\n".join(map(str, range(MAX_PROMPTS + 1))), "more than 100,000"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_panel_names_its_fault(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "best agency\ncost of SEO\0\nweb design\n", "line 2 holds a control character"),
        ("a.txt", "A1\tbest agency\nA2\tcost of SEO\n", "no column is headed prompt"),
        ("a.txt", r"{\rtf1 best agency}", "a document, not a table"),
        ("a.jsonl", '{"prompt": "a"}\n\n{"prompt": "b",}\n', "line 3 is not valid JSON"),
        ("a.json", '[\n"a",\n"b",\nc"]', "line 4 is not valid JSON"),
        ("a.json", '[["id", "prompt"], ["A", "one"]]', "entry 1 is not text"),
        ("a.json", '{"id": ["A"], "prompt": ["one"]}', "entry 1 is not text"),
        ("a.json", '[{"prompt": "a", "prompt": "b"}]', "a key twice .prompt"),
        ("a.json", r'["a \ud83d"]', "half of an emoji"),
        ("a.json", "[" * 100_000 + "]", "too deep"),
        ("a.json", json.dumps(["a"] * (MAX_PROMPTS + 1)), "more than 100,000"),
        ("a.jsonl", '"a"\n' * (MAX_PROMPTS + 1), "more than 100,000"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_list_or_json_file_names_its_fault(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_the_largest_panel_is_read(read):
    assert len(read("\n".join(map(str, range(MAX_PROMPTS))), "a.txt").prompts) == MAX_PROMPTS


def test_well_known_columns_get_one_spelling(read):
    panel = read("Prompt,CATEGORY,Intent ,phrasing:,Arm,Evidence Tag,My Notes\na,1,2,3,4,5,6\n")
    names = ["category", "intent", "phrasing", "arm", "evidenceTag", "My Notes"]
    assert panel.prompts[0].columns == dict(zip(names, "123456", strict=True))


def test_typed_json_values_read_as_a_spreadsheet_would_save_them(read):
    typed = r'[{"id": 1.0, "prompt": "a\r\nb", "brand": true, "arm": NaN, "intent": "e\u0301"}]'
    saved = 'id,prompt,brand,arm,intent\n1,"a\nb",TRUE,,é\n'
    expected = (Prompt("1", "a\nb", {"brand": "true", "intent": "é"}),)
    assert read(typed, "a.json").prompts == read(saved).prompts == expected


def test_a_tsv_file_need_not_quote_its_quotes(read):
    panel = read('id\tprompt\nA\t"best" agency\nB\t"near me"\n', "a.tsv")
    assert [prompt.text for prompt in panel.prompts] == ['"best" agency', '"near me"']


def test_a_keyword_in_brackets_is_not_json(read):
    assert [prompt.text for prompt in read("[seo kl]\n[web]\n", "a.txt").prompts] == [
        "[seo kl]",
        "[web]",
    ]


@pytest.mark.parametrize(
    ("content", "texts", "warning"),
    [
        ('best agency\n"cost, in RM"\n', ["best agency", "cost, in RM"], "there is no header"),
        ("Our panel\n\nprompt\na\n", ["a"], "taken as a title"),
        ("Prompts\nQuery\na\n", ["a"], "taken as a title"),
        ("prompt\na\nprompt\nb\n", ["a", "b"], "repeat the header were skipped: 3"),
        ("id,prompt,\nA,a,note\n", ["a"], "no heading, which were left out: 2"),
        ("prompt,arm\na,1\nb, c,\n", ["a", "b"], "more separators than the header: 3"),
        ("prompt,arm\na,#N/A\n", ["a"], "spreadsheet error such as #N/A, kept as text: 2"),
        ("prompt,volume\na,5\nTotal,5\n", ["a", "Total"], "row of totals"),
        ("prompt\n1. a\n#b\n- c\n", ["1. a", "#b", "- c"], "as it stands: line 2, 4"),
        ("prompt\ncafÃ©\nSÃO\n", ["cafÃ©", "SÃO"], "as it stands: line 2."),
        ('prompt\n"a\nb"\n', ["a\nb"], "line break"),
        ("prompt,category\na,WEB\nb,web.\n", ["a", "b"], '"WEB" and "web." count as different'),
    ],
)
def test_a_doubtful_reading_is_never_silent(read, content, texts, warning):
    panel = read(content)
    assert [prompt.text for prompt in panel.prompts] == texts
    (only,) = panel.warnings
    assert warning in only


def test_a_clean_panel_has_no_warning(read):
    assert read(CLEAN).warnings == ()


@pytest.mark.parametrize(
    ("mark", "retired"),
    [
        *((mark, True) for mark in ("Yes", "y", "TRUE", "1", "X", "✓", "✔️", "✅", "Retired")),
        *((date, True) for date in ("2027-01-04", "4/1/27", "31.01.2027", "2027-01-04T10:00:00Z")),
        *((date, True) for date in ("4-Jan-27", "4th January 2027", "Jan 4, 2027", "Jan 2027")),
        *((mark, False) for mark in ("", " ", "No", "n", "FALSE", "0")),
    ],
)
def test_the_retired_column_marks_a_prompt_and_does_not_travel(read, mark, retired):
    assert read(f'id,prompt,RETIRED\nA,a,"{mark}"\n').prompts == (Prompt("A", "a", {}, retired),)


@pytest.mark.parametrize("mark", ["maybe", "2", "not yet", "-", "1.5", "#N/A"])
def test_an_unclear_mark_is_refused(read, mark):
    with pytest.raises(InputError, match=f'line 3 has "{mark}" under Retired.*Write yes or'):
        read(f"prompt,Retired?\na,\nb,{mark}\n")


def test_a_status_can_retire_a_prompt_and_travels(read):
    panel = read("prompt,Status\na,Retired\nb,active\nc,not retired\nd,retired in May\ne,\n")
    assert [prompt.retired for prompt in panel.prompts] == [True, False, False, True, False]
    assert panel.prompts[1].columns == {"Status": "active"}
    assert read(panel.to_json(), "frozen.json").prompts == panel.prompts


def test_how_a_prompt_was_marked_is_no_part_of_the_hash(read):
    as_json = read('["b", {"prompt": "a", "retired": true}]', "a.json")
    assert as_json.sha256() == read("prompt,Retired on\na,2027-01-04\nb,no\n").sha256()
    assert read("prompt,retired\na,no\n").sha256() == read("a", "a.txt").sha256()


CELLS = st.text(st.sampled_from("ab ,;\t|\"'=&#+é中\n"), max_size=12).map(lambda text: f"<{text}>")


@given(texts=st.lists(CELLS, min_size=1, max_size=4), separator=st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(tmp_path_factory, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "prompt"), *enumerate(texts)])
    path = tmp_path_factory.mktemp("panel") / "panel.csv"
    path.write_bytes(file.getvalue().encode())
    assert [prompt.text for prompt in read_panel(path).prompts] == texts
