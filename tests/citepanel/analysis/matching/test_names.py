"""A name is found as a whole word, however it is set in type, and nowhere else."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capture.errors import InputError
from capture.study.brands import Brand
from citepanel.analysis.matching.ambiguous_names import ambiguity_of, is_written_as_a_word
from citepanel.analysis.matching.names import Mention, NameFinder, mention_context

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def found(name, text, **more):
    mentions = NameFinder([Brand(name=name, **more)]).find(text)
    return [text[mention.start : mention.end] for mention in mentions]


@pytest.mark.parametrize(
    ("name", "before", "written", "after"),
    [
        ("Harbor Ledger", "Try ", "HARBOR ledger", "."),
        ("Harbor Ledger", "", "Harbor\xa0Ledger", "’s export"),
        ("Harbor Ledger", "", "Harbor \r\n Ledger", ""),
        ("Harbor Ledger", "", "Harbor   Ledger", ""),
        ("Harbor Ledger", "", "Harbor\u2011Ledger", "-based"),
        ("Harbor Ledger", "**", "Harbor** **Ledger", "**"),
        ("Harbor Ledger", "", "Harbor® Ledger", "™ is"),
        ("Harbor Ledger", "é ß ﬁ \u200b ", "Har\xadbor Led\u200bger", ""),
        ("Harbor Ledger™", "", "Harbor Ledger", " is"),
        ("Notion", "__", "Notion", "__"),
        ("Notion", "", "Notion", "¹"),
        ("Notion", "", "Notion", "…and"),
        ("Notion", "🙂", "Ｎｏｔｉｏｎ", "—a tool"),
        ("Notion", "我用", "Notion", "是"),
        ("Notion", "アプリ", "Notion", "は"),
        ("Notion", "", "Notion", "은"),
        ("Notion", "[", "Notion", "](https://notion.so/notion)"),
        ("Notion", "https://a.example/x，", "Notion", ""),
        ("Monday", "", "monday", ".com"),
        ("Apple", "le prix d’", "Apple", ""),
        ("McDonald's", "", "McDonald’s", ""),
        ("Coca-Cola", "", "Coca–Cola", ""),
        ("Coca-Cola", "", "Coca Cola", ""),
        ("Nestlé", "", "NESTLE\u0301", ""),
        ("Nestle\u0301", "", "Nestlé", ""),
        ("Việt", "", "Viê\u0323t", ""),
        ("Straße", "", "STRASSE", ""),
        ("Strauss", "", "Strauß", ""),
        ("İş Bankası", "", "IŞ BANKASI", ""),
        ("iş bankası", "", "I\u0307ş Bankası", "'nın"),
        ("ΟΔΟΣ", "", "οδος", ""),
        ("C++", "in ", "C++", "17"),
        ("you.com", "at ", "You.com", "."),
        ("you.com", "https://www.", "you.com", "/search"),
        ("Yahoo!", "", "Yahoo!", " is"),
        ("AT&T", "(", "AT&T", ")"),
        ("M&S", "", "M & S", ""),
        (".NET", "on ", ".NET", " 8"),
        ("3M", "by ", "3M", ","),
        ("LI", "", "Li", " Auto"),
        ("小米", "我买了", "小米", "手机"),
        ("Google地图", "用", "Google 地图", "找"),
        ("ソニー", "私が", "ｿﾆｰ", "の"),
        ("ガスト", "", "ｶﾞｽﾄ", "で"),
        ("삼성", "", "삼성", "은"),
        ("삼성", "\u1100\u1173 ", "\u1109\u1161\u11b7\u1109\u1165\u11bc", "은"),
        ("Notion", "\ud83d ⚠\ufe0f\u200b", "Notion", "\u200b"),
        ("삼성", "그 ", "삼성", "에서는 "),
        ("삼성 전자", "", "삼성전자", "입니다."),
        ("ทรู", "ของ", "ทรู", "มูฟ"),
        ("टाटा", "यह ", "टाटा", " है"),
    ],
)
def test_a_name_is_found_where_it_is_written(name, before, written, after):
    assert NameFinder([Brand(name=name)]).find(before + written + after) == [
        Mention(0, Brand(name=name).name, len(before), len(before + written))
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("LI", "Link to a list, alibi"),
        ("Notion", "notional Notion2 my_notion_db Notion\xadal éNotion"),
        ("you.com", "thankyou.com you.com.au thank-you.com you.company youxcom"),
        ("you.com", "[a](https://you.com/) https://a.example/you.com"),
        ("Harbor Ledger", "https://directory.example/harbor-ledger"),
        ("Harbor Ledger", "the harbor. Ledger, harbor\n\nLedger, harbor - ledger, harbor—ledger"),
        (".NET", "ASP.NET example.net .NETwork"),
        ("C", "C++ and C#"),
        ("AT", "AT&T"),
        ("Don", "don’t"),
        ("T-Mobile", "it isn't mobile, nor AT&T mobile"),
        ("3M", "$3M or 1.3M"),
        ("Cafe", "Café Cafe\u0301"),
        ("Straus", "Strauß"),
        ("राम", "रामायण आराम"),
        ("ทร", "ทรู"),
        ("ライン", "オンライン ラインナップ"),
        ("はか", "はが"),
        ("삼성", "삼성전자 삼성동 신삼성 삼성SDS"),
        ("카카오", "카카온"),
    ],
)
def test_a_name_is_not_found_inside_something_else(name, text):
    assert found(name, text) == []


def test_the_longest_of_overlapping_names_wins():
    finder = NameFinder([Brand(name="Harbor"), Brand(name="Harbor Ledger", aliases=["Ledger"])])
    assert finder.find("Ledger, Harbor Ledger, Harbor") == [
        Mention(1, "Ledger", 0, 6),
        Mention(1, "Harbor Ledger", 8, 21),
        Mention(0, "Harbor", 23, 29),
    ]


def test_case_counts_for_the_names_that_ask_for_it():
    text = "a notion, Notion, NOTION, Ｎotion, notionhq"
    assert found("Notion", text, case_sensitive=True) == ["Notion", "Ｎotion"]
    some = found("Notion", text, aliases=["NotionHQ"], case_sensitive=["notion"])
    assert some == ["Notion", "Ｎotion", "notionhq"]


def test_two_spellings_of_one_name_count_once():
    assert found("Coca-Cola", "coca cola", aliases=["Coca Cola"]) == ["coca cola"]


def test_one_name_on_two_brands_is_refused():
    with pytest.raises(InputError, match="two brands, Coca-Cola and Pepsi"):
        NameFinder([Brand(name="Coca-Cola"), Brand(name="Pepsi", aliases=["coca cola"])])


def test_case_sensitive_names_may_differ_by_case_alone():
    finder = NameFinder([Brand(name=name, case_sensitive=True) for name in ("SAGE", "Sage")])
    assert [mention.brand for mention in finder.find("Sage sage SAGE")] == [1, 0]


def test_a_brand_without_a_name_is_never_mentioned():
    assert found("", "see a.example", domains=["a.example"]) == []


@seeded
@given(st.text(max_size=30), st.text(max_size=30), st.sampled_from(["NFC", "NFD"]))
def test_offsets_hold_whatever_surrounds_the_name(before, after, form):
    written = unicodedata.normalize(form, "Café Straße")
    mentions = NameFinder([Brand(name="CAFÉ STRASSE")]).find(f"{before} {written} {after}")
    assert [(mention.start - len(before), mention.end - len(before)) for mention in mentions] == [
        (1, 1 + len(written))
    ]


@seeded
@given(st.text(max_size=12).filter(lambda name: any(map(str.isalnum, name))))
def test_any_name_is_found_in_itself(name):
    assert len(found(name, f"( {name} )", case_sensitive=True)) == 1


@pytest.mark.parametrize("name", ["0--0", "Acme--Tools", "R&&D", "Acme-&-Co"])
def test_a_name_with_two_gaps_in_a_row_is_found(name):
    assert len(found(name, f"Try {name} first.")) == 1


@pytest.mark.parametrize(
    ("name", "case_sensitive", "reason"),
    [
        ("LI", True, "short"),
        ("小米", False, "short"),
        *((name, False, "common word") for name in ("Notion", "Apple", "Monday", "Square")),
        ("Staples", False, "common word"),
        ("Notion", True, "start of a sentence"),
        ("Right at Home", False, "made of common words"),
    ],
)
def test_ambiguous_names_are_flagged(name, case_sensitive, reason):
    assert reason in ambiguity_of(name, case_sensitive)


@pytest.mark.parametrize(
    ("name", "case_sensitive"),
    [
        *((name, False) for name in ("Visiting Angels", "Harbor Ledger", "Xero", "阿里巴巴")),
        ("Right at Home", True),
    ],
)
def test_distinctive_names_are_not(name, case_sensitive):
    assert ambiguity_of(name, case_sensitive) is None


def test_a_name_that_is_a_common_word_with_an_ending_is_flagged():
    assert "web address" in ambiguity_of("you.com", False)
    assert ambiguity_of("xero.com", False) is None


def test_lower_case_is_a_sign_of_an_ordinary_word():
    assert is_written_as_a_word("Gusto", "gusto")
    assert not is_written_as_a_word("Gusto", "GUSTO")
    assert not is_written_as_a_word("adidas", "adidas")
    assert not is_written_as_a_word("You.com", "you.com")


def test_context_is_one_line_and_shows_where_it_is_cut():
    text = "one two\nthree\x1b Notion\u2028four five"
    (mention,) = NameFinder([Brand(name="Notion")]).find(text)
    assert mention_context(text, mention) == "one two three Notion four five"
    assert mention_context(text, mention, 5) == "…ree Notion four…"


def test_a_name_is_found_alike_among_few_brands_and_many():
    names = ["Harbor Ledger", "B2 Works", "Müller & Co", "you.com", "小米", "3M", "A Plus Care"]
    few = [Brand(name=name) for name in names]
    many = [*few, *(Brand(name=f"Filler{number}") for number in range(70))]
    text = "HarborLedger, B2 Works, Mueller and Co, You.com, 买小米, 3M and APlusCare are named."
    mentions = NameFinder(few).find(text)
    assert [mention.name for mention in mentions] == names
    assert NameFinder(many).find(text) == mentions
